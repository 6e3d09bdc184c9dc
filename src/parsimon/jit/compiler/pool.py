"""Run warm-ups in other processes, which leave their kernels in the cache.

Numba compiles one function at a time in a process. The workers are plain subprocesses that run this
module, since `multiprocessing` would run the user's own script again in each.
"""

import gc
import os
import subprocess
import sys
import traceback
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, redirect_stdout
from itertools import zip_longest

import numba

from parsimon.deadline import Progress
from parsimon.jit.compiler.cache import PACKAGE, CacheFolder
from parsimon.jit.warm_ups import WarmUp, declared_warm_ups

_SECONDS_BETWEEN_UPDATES = 0.2


class WarmUpError(RuntimeError):
    """A worker could not finish a warm-up."""


def cores() -> int:
    """Those that this process may use, and at most `NUMBA_NUM_THREADS`."""
    from joblib import cpu_count

    return max(1, min(cpu_count(), numba.config.NUMBA_NUM_THREADS))


def check_cache() -> None:
    """Raise `OSError` if the cache cannot be written."""
    CacheFolder(PACKAGE).write("probe")


def pending(warm_ups: Sequence[WarmUp]) -> list[WarmUp]:
    """Those that have not been run since the package last changed."""
    folder = CacheFolder(PACKAGE)
    return [each for each in warm_ups if folder.read("done", each.name) is None]


def run(warm_ups: Sequence[WarmUp], progress: Progress) -> None:
    check_cache()
    waiting, done, folder = deque(_spread_out(warm_ups)), [], CacheFolder(PACKAGE)

    def keep_busy(worker: subprocess.Popen[str]) -> None:
        assert worker.stdin and worker.stdout
        while name := next_name():
            print(name, file=worker.stdin, flush=True)
            if (answer := worker.stdout.readline()) != "\n":
                raise WarmUpError(f"{name} failed.\n{answer}{worker.stdout.read()}")
            folder.write("done", name)
            done.append(name)

    def next_name() -> str | None:
        try:
            return waiting.popleft().name
        except IndexError:
            return None

    count = min(cores(), len(warm_ups))
    with ThreadPoolExecutor(max(1, count)) as threads, ExitStack() as workers:
        busy = [threads.submit(keep_busy, _start_worker(workers)) for _ in range(count)]
        while wait(busy, _SECONDS_BETWEEN_UPDATES).not_done:
            progress(len(done) / len(warm_ups), f"{len(done)} of {len(warm_ups)} parts")
        for each in busy:
            each.result()


def _spread_out(warm_ups: Sequence[WarmUp]) -> list[WarmUp]:
    """Take from each package in turn: two of one package at once would both compile what they
    share, and one after the other finds it in the cache."""
    packages: dict[str, list[WarmUp]] = {}
    for each in warm_ups:
        packages.setdefault(each.name.split(".")[1], []).append(each)
    return [each for turn in zip_longest(*packages.values()) for each in turn if each]


def _start_worker(workers: ExitStack) -> subprocess.Popen[str]:
    """It imports what this process would, starts no pool of its own, and ends with `workers`."""
    settings = {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "NUMBA_NUM_THREADS": "1"}
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        env=os.environ | settings,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    workers.enter_context(worker)
    workers.callback(worker.kill)
    return worker


def _serve() -> None:
    """Answer each name with an empty line once its warm-up has run, or else say why, and end."""
    gc.set_threshold(500_000)
    warm_ups = {each.name: each for each in declared_warm_ups()}
    try:
        for name in sys.stdin:
            with redirect_stdout(sys.stderr):
                warm_ups[name.strip()].run()
            print(flush=True)
    except Exception:
        print(traceback.format_exc())


if __name__ == "__main__":
    _serve()
