"""Write a file whole or not at all, and let one run at a time own a path."""

import glob
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from parsimon.errors import InputError

PathLike = str | os.PathLike[str]

_SECONDS_TO_LOCK = 60
"""An empty draft that is younger than this may be about to be locked by its writer."""


@contextmanager
def naming_write_errors(path: PathLike) -> Iterator[None]:
    """Turn a failure of the disk into a message that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {os.fspath(path)}: {error.strerror or error}.") from error


def is_stream(path: PathLike) -> bool:
    """Whether `path` is a pipe or a device, which is written to and never replaced."""
    return Path(path).exists() and not Path(path).is_file()


@contextmanager
def atomic_write(path: PathLike, place: Callable[[], PathLike] | None = None) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only if the block ends without an error.

    Till then it is `PATH.<random>.partial`. If its process is killed, the next write to `path`
    removes it. `place` is asked at the end where the file belongs, if that may not be `path`.
    """
    with naming_write_errors(path), ExitStack() as held:
        if is_stream(path):
            yield held.enter_context(Path(path).open("wb"))
            return
        target = Path(path).resolve()
        start = target.name[:50]  # the length of a name is limited
        for earlier in target.parent.glob(f"{glob.escape(start)}.{'[0-9a-f]' * 12}.partial"):
            _remove_if_abandoned(earlier)
        draft = target.with_name(f"{start}.{token_hex(6)}.partial")
        try:
            with draft.open("xb") as file:
                with suppress(OSError):  # where nothing can be locked, nothing is removed
                    held.enter_context(_locked(draft))
                yield file
                file.flush()
                os.fsync(file.fileno())
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
        put_in_place(draft, Path(place()).resolve() if place else target)


@contextmanager
def _locked(draft: Path) -> Iterator[None]:
    """Raises OSError if the draft's writer lives. Windows itself keeps an open file in place."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    with draft.open("r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


def _remove_if_abandoned(draft: Path) -> None:
    with suppress(OSError):
        status = draft.stat()
        if status.st_size or time.time() - status.st_mtime > _SECONDS_TO_LOCK:
            with _locked(draft):
                draft.unlink()


def put_in_place(draft: Path, target: Path) -> None:
    """Rename a finished file. If that fails, it stays, as it may have taken days to make."""
    try:
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {target}: {error.strerror or error}. The finished file is {draft}."
        ) from error


def check_output(path: PathLike | None, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse, before any long work, an output that is one of `inputs` or has no folder."""
    if path is None:
        return
    target = Path(path)
    with naming_write_errors(path):
        if target.is_dir():
            raise InputError(f"Cannot write {target}: it is a folder. Name a file.")
        if not target.resolve().parent.is_dir():
            raise InputError(f"Cannot write {target}: there is no folder {target.parent}.")
        for source in map(Path, filter(None, inputs)):
            linked = target.exists() and source.exists() and target.samefile(source)
            if linked or target.resolve() == source.resolve():
                raise InputError(f"Writing {target} would overwrite {source}. Name another file.")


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
