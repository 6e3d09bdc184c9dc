"""Where jobs run: in this thread, in several threads, or on a Dask cluster."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from threading import Event
from typing import Any, NamedTuple

from parsimon.deadline import NEVER, Deadline
from parsimon.errors import InputError, check_number
from parsimon.testors.running.cluster import Cluster
from parsimon.wording import option

_WORK_OF_A_SPLIT = 2_000_000


class Allowance(NamedTuple):
    """When a job that cannot be cut short without loss has to give up all the same."""

    work: float = math.inf
    deadline: Deadline = NEVER
    abandoned: Event | None = None

    def is_spent(self, work: int) -> bool:
        abandoned = self.abandoned is not None and self.abandoned.is_set()
        return abandoned or work > self.work or self.deadline.passed


@dataclass(frozen=True)
class Workers:
    """Work is counted in units of very roughly a nanosecond, so that runs are repeatable."""

    executor: Executor
    count_slots: Callable[[], int]
    """How many jobs to keep in flight. A cluster can grow and shrink."""
    share: Callable[[Any], Any] = lambda data: data
    """Turns data that every job needs into a handle to pass in its place."""
    least_work: int = _WORK_OF_A_SPLIT
    most_work: int = 80_000_000
    abandoned: Event | None = None
    """Set once no one waits for the jobs in flight."""

    def budget(self, work_done: int, in_flight: int) -> int:
        """The work of the next job.

        It is a small part of the run so far, so that no one waits long for it; but not so small
        that one thread could not keep up with dispatching all the jobs `in_flight`.
        """
        if not work_done:  # the others wait for this one to split
            return _WORK_OF_A_SPLIT
        if (slots := self.count_slots()) == 1:  # no one to share with
            return self.most_work // 2
        least = self.least_work * max(1, in_flight // 4)
        return min(max(work_done // (8 * slots), least), self.most_work)


class _Threads(Executor):
    """The first job runs in the caller's thread. It is often the last, and then no pool starts."""

    def __init__(self, n_jobs: int | None) -> None:
        self._n_jobs, self._started = n_jobs, False
        self._pool: ThreadPoolExecutor | None = None

    @cached_property
    def _threads(self) -> int:
        return thread_count(self._n_jobs)

    def count_slots(self) -> int:
        """One job waits in the queue, so that a thread never waits for the caller to wake up."""
        return self._threads + 1 if self._started and self._threads > 1 else 1

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if self.count_slots() > 1:
            self._pool = self._pool or ThreadPoolExecutor(self._threads)
            return self._pool.submit(function, *args, **kwargs)
        self._started, future = True, Future[Any]()
        future.set_result(function(*args, **kwargs))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if self._pool:
            self._pool.shutdown(wait, cancel_futures=cancel_futures)


def check_jobs(n_jobs: int | None) -> None:
    if n_jobs is not None:
        check_number(option("n_jobs"), n_jobs, high=1024, whole=True)
        if n_jobs == 0:
            raise InputError(f"{option('n_jobs')} must not be 0. Leave it out to use every core.")


def thread_count(n_jobs: int | None) -> int:
    """None means every core; -1 does too, and -2 all but one, as in scikit-learn."""
    check_jobs(n_jobs)
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    from joblib import cpu_count  # slow to load, but it knows a container's quota

    return max(1, cpu_count() + 1 + int(n_jobs or -1))


@contextmanager
def start_workers(n_jobs: int | None = None, client: Any = None) -> Iterator[Workers]:
    """Threads, or the workers of a Dask `client`. Jobs in flight at the end are abandoned."""
    if client is not None:
        with Cluster(client) as cluster:
            yield Workers(cluster, cluster.count_slots, cluster.share, 80_000_000, 5_000_000_000)
        return
    threads, abandoned = _Threads(n_jobs), Event()
    try:
        yield Workers(threads, threads.count_slots, abandoned=abandoned)
    finally:
        abandoned.set()
        threads.shutdown(cancel_futures=True)
