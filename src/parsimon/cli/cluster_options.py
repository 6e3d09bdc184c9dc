"""The option that moves a command's work to a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from parsimon.errors import InputError

_SECONDS_TO_CONNECT = 4
_SECONDS_FOR_A_WORKER = 30


@dataclass(frozen=True)
class ClusterOptions:
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."),
    ] = None

    @contextmanager
    def connected(self) -> Iterator[Any]:
        """The Dask client, or None without a scheduler. Inside, joblib runs on the cluster too."""
        if self.scheduler is None:
            yield None
            return
        from joblib import parallel_config

        with _connect(self.scheduler) as client:
            try:
                client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
            except TimeoutError as error:
                raise InputError(
                    f"The scheduler at {self.scheduler} has no workers. "
                    f"Start one with: dask worker {self.scheduler}"
                ) from error
            try:
                with parallel_config(backend="dask", n_jobs=-1):
                    yield client
            except _failures() as error:
                raise InputError(
                    f"The cluster at {self.scheduler} failed ({type(error).__name__}). Check that "
                    "its scheduler runs, and that each worker has this version of parsimon."
                ) from error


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
