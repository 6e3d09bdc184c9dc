"""A Dask cluster as an executor that trusts only workers with this version of parsimon."""

import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future
from typing import Any

import parsimon
from parsimon.errors import InputError

SECONDS_FOR_A_WORKER = 30
SECONDS_BETWEEN_LOOKS = 1
_SMALL_BYTES = 200_000


class ClusterError(InputError):
    """The cluster cannot go on. What it has done so far is good."""


class Roster:
    """The workers of a cluster, which may come and go."""

    def __init__(self, client: Any) -> None:
        self._client, self._address = client, client.scheduler.address
        self._checked: set[str] = set()
        self._manned = time.monotonic()

    def count_threads(self) -> int:
        """Refuses a worker that is new and unfit, and a cluster that has long had none."""
        try:
            return self._count_threads()
        except (OSError, CancelledError, RuntimeError) as error:
            raise ClusterError(
                f"Lost the Dask scheduler at {self._address} ({type(error).__name__}). Check that "
                "it runs."
            ) from error

    def _count_threads(self) -> int:
        threads = self._client.nthreads()
        if threads:
            self._manned = time.monotonic()
        elif time.monotonic() - self._manned > SECONDS_FOR_A_WORKER:
            raise ClusterError(
                f"The scheduler at {self._address} has had no workers for {SECONDS_FOR_A_WORKER} "
                f"seconds. Start one with: dask worker {self._address}"
            )
        if new := threads.keys() - self._checked:
            self._check(new)
        return sum(threads.values())

    def _check(self, workers: set[str]) -> None:
        # A lambda travels as code, so that a worker without parsimon can run it.
        versions = self._client.run(
            lambda: __import__("parsimon").__version__, workers=list(workers), on_error="return"
        )
        for worker, version in versions.items():
            if isinstance(version, str | ImportError | AttributeError):  # not lost meanwhile
                _check_version(f"The Dask worker at {worker}", version, parsimon.__version__)
                self._checked.add(worker)


def _check_version(who: str, version: object, wanted: str) -> None:
    if version != wanted:
        has = f"has parsimon {version}" if isinstance(version, str) else "cannot import parsimon"
        raise ClusterError(f"{who} {has}. Install version {wanted} there, and start it again.")


class _Checked:
    """A function that checks its worker first, which may have joined since the last look."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._version = function, parsimon.__version__
        self.__name__ = function.__name__

    def __call__(self, *arguments: Any) -> Any:
        _check_version("A Dask worker", parsimon.__version__, self._version)
        return self._function(*arguments)


def _identity(data: Any) -> Any:
    return data


class Cluster(Executor):
    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._roster = Roster(client)
        while not (threads := self._roster.count_threads()):  # a job would kill an unfit worker
            time.sleep(SECONDS_BETWEEN_LOOKS / 10)
        self._threads, self._looked = threads, time.monotonic()

    def count_slots(self) -> int:
        """Two jobs a thread: one runs while the other travels. Whoever waits must keep asking."""
        if time.monotonic() - self._looked > SECONDS_BETWEEN_LOOKS:
            self._threads, self._looked = self._roster.count_threads(), time.monotonic()
        return 2 * max(1, self._threads)

    def share(self, data: Any) -> Any:
        """Small data travels with each job, since Dask crowds jobs onto the holder of their input.

        Large data is a task's result: unlike scattered data, that survives the loss of a worker.
        """
        from dask.sizeof import sizeof

        if sizeof(data) < _SMALL_BYTES:
            return data
        return self._client.submit(_identity, data, pure=False)

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._executor.submit(_Checked(function), *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Jobs in flight are cancelled, not awaited."""
        self._executor.shutdown(wait=False)
