"""Run parsimon, or Dask, as real processes."""

import socket
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
PARSIMON = [sys.executable, "-m", "parsimon"]


def start(*arguments, program=PARSIMON, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*program, *map(str, arguments)], **pipes | options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the awaited moment never came"
        time.sleep(0.005)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def sorted_lines(*paths):
    return sorted(line for path in paths for line in path.read_bytes().splitlines())
