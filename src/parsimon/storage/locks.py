"""Let one run at a time write to a path."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from parsimon.errors import InputError
from parsimon.storage.atomic import PathLike, naming_write_errors


def _lock_file(path: PathLike) -> Path:
    target = Path(path).resolve()
    return target.with_name(f"{target.name}.parsimon-lock")


def may_be_owned(path: PathLike) -> bool:
    return _lock_file(path).exists()


@contextmanager
def owning(path: PathLike) -> Iterator[None]:
    """Refuse at once if another run owns `path`. The system frees it when a process dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(_lock_file(path), timeout=0, thread_local=False)
    with naming_write_errors(path):
        _lock_file(path).parent.stat()  # the lock would make a missing folder
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"Another run is using {os.fspath(path)}. Wait for it to end, or name another path."
            ) from None
    try:
        yield
    finally:
        # Whoever has the file open by now sees that it is gone, and makes a new one. Windows
        # refuses to delete it here, and there the release does.
        with suppress(OSError):
            _lock_file(path).unlink()
        lock.release()
