"""Run programs as their users do, and print what was measured as a Markdown table."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from typing import Any, NamedTuple


class Run(NamedTuple):
    seconds: float
    """Wall time of the whole process."""
    megabytes: float
    """Its peak memory."""
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def run(
    *command: object, cap: float | None = None, environment: dict[str, str] | None = None
) -> Run | None:
    """None if the program had to be stopped after `cap` seconds."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=subprocess.DEVNULL, env=environment
        )
        timer = threading.Timer(cap or threading.TIMEOUT_MAX, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        timer.cancel()
        if cap and seconds >= cap:
            return None
        if status:
            raise SystemExit(f"{command} ended with status {status}.")
        output.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, output.read())


def parsimon(*arguments: object) -> Run:
    finished = run(sys.executable, "-m", "parsimon", *arguments, "--json")
    assert finished is not None
    return finished


def check(name: str, found: object, expected: object) -> None:
    if found != expected:
        raise SystemExit(f"{name} gave {found}, not {expected}.")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|---" + "|---:" * (len(titles) - 1) + "|")


def shown(seconds: float | None, cap: float) -> str:
    return f"over {cap:.2g}" if seconds is None else f"{seconds:.3g}"


def least(times: Iterable[float | None]) -> float | None:
    return min((each for each in times if each is not None), default=None)
