"""Where jobs run: in this thread, in several threads, or on a Dask cluster."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from joblib import cpu_count

from parsimon.errors import InputError, check_number

_WORK_OF_A_SPLIT = 2_000_000
_SMALL_BYTES = 200_000


class _Inline(Executor):
    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*args, **kwargs))
        return future


def _identity(data: Any) -> Any:
    return data


@dataclass(frozen=True)
class Workers:
    """Work is counted in units of very roughly a nanosecond, so that runs are repeatable."""

    executor: Executor
    count_slots: Callable[[], int]
    """How many jobs to keep in flight. A cluster can grow and shrink."""
    share: Callable[[Any], Any] = _identity
    """Turns data that every job needs into a handle to pass in its place."""
    least_work: int = _WORK_OF_A_SPLIT
    most_work: int = 80_000_000

    def budget(self, work_done: int, in_flight: int) -> int:
        """The work of the next job.

        It is a small part of the run so far, so that no one waits long for it; but not so small
        that one thread could not keep up with dispatching all the jobs `in_flight`.
        """
        if not work_done and self.count_slots() > 1:  # the others wait for this one to split
            return _WORK_OF_A_SPLIT
        least = self.least_work * max(1, in_flight // 4)
        return min(max(work_done // (8 * self.count_slots()), least), self.most_work)


def thread_count(n_jobs: int | None) -> int:
    """None means every core; -1 does too, and -2 all but one, as in scikit-learn."""
    if n_jobs is not None:
        check_number("n_jobs (--jobs)", n_jobs, high=1024, whole=True)
        if n_jobs == 0:
            raise InputError("n_jobs (--jobs) must not be 0. Leave it out to use every core.")
        if n_jobs > 0:
            return n_jobs
    return max(1, cpu_count() + 1 + (n_jobs or -1))


@contextmanager
def start_workers(n_jobs: int | None = None, client: Any = None) -> Iterator[Workers]:
    """Threads, or the workers of a Dask `client`. Jobs in flight at the end are abandoned."""
    if client is not None:
        workers = _cluster_workers(client)
    elif (threads := thread_count(n_jobs)) == 1:
        workers = Workers(_Inline(), lambda: 1, least_work=40_000_000)  # no one to share with
    else:
        # One job waits in the queue, so that a thread never waits for this one to wake up.
        workers = Workers(ThreadPoolExecutor(threads), lambda: threads + 1)
    try:
        yield workers
    finally:
        workers.executor.shutdown(wait=client is None)


def _cluster_workers(client: Any) -> Workers:
    from dask.sizeof import sizeof

    def share(data: Any) -> Any:
        """Small data travels with each job, since Dask crowds jobs onto the holder of their input.

        Large data is a task's result: unlike scattered data, that survives the loss of a worker.
        """
        return data if sizeof(data) < _SMALL_BYTES else client.submit(_identity, data, pure=False)

    @lru_cache(maxsize=1)
    def threads(_second: int) -> int:
        return max(1, sum(client.nthreads().values()))

    return Workers(
        client.get_executor(pure=False),
        # Two jobs a thread: one runs while the other travels.
        count_slots=lambda: 2 * threads(int(time.monotonic())),
        share=share,
        least_work=80_000_000,
        most_work=5_000_000_000,
    )
