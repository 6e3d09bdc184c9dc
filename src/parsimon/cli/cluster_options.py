"""The option that moves a command's work to a Dask cluster."""

import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event, Thread
from typing import Annotated, Any

from parsimon.cli.groups import takes
from parsimon.errors import InputError

_SECONDS_TO_CONNECT = 4
_SECONDS_BETWEEN_TRIES = 0.1


@dataclass(frozen=True)
class ClusterOptions:
    scheduler: Annotated[
        str | None, takes("ADDRESS", "Run on the Dask cluster with this scheduler.")
    ] = None

    @contextmanager
    def connected(self) -> Iterator[Any]:
        """The Dask client, or None without a scheduler. Inside, joblib runs on the cluster too."""
        if self.scheduler is None:
            yield None
            return
        from joblib import parallel_config

        with _connect(self.scheduler) as client, _watching(client) as faults:
            try:
                with parallel_config(backend="dask", n_jobs=-1):
                    yield client
            except Exception as error:
                if faults:
                    raise faults[0] from error
                if not isinstance(error, _failures()):
                    raise
                raise InputError(
                    f"The cluster at {self.scheduler} failed ({type(error).__name__}). Check that "
                    "its scheduler runs, and that each worker has this version of parsimon."
                ) from error


@contextmanager
def _watching(client: Any) -> Iterator[list[InputError]]:
    """Wait for a fit worker. If the cluster fails later, note why and close the client.

    That ends the wait for any job, also inside joblib, which would otherwise wait without end.
    """
    from parsimon.testors.running.cluster import SECONDS_BETWEEN_LOOKS, Roster

    roster, faults, finished = Roster(client), list[InputError](), Event()
    while not roster.count_threads():
        time.sleep(_SECONDS_BETWEEN_TRIES)

    def watch() -> None:
        try:
            while not finished.wait(SECONDS_BETWEEN_LOOKS):
                roster.count_threads()
        except InputError as fault:
            faults.append(fault)
            client.close()

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield faults
    finally:
        finished.set()
        watcher.join(_SECONDS_TO_CONNECT)


def _failures() -> tuple[type[BaseException], ...]:
    """What Dask raises once its own retries are spent."""
    from distributed import KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

    return CancelledError, ClosedClientError, CommClosedError, KilledWorker


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask. Install parsimon with its cluster extra: "
            'pip install ".[cluster]" in the checkout.'
        ) from error
    try:
        return Client(address, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address} ({error}). "
            "Check the address, and that `dask scheduler` runs there."
        ) from error
