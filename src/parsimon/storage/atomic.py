"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from parsimon.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def naming_write_errors(path: PathLike) -> Iterator[None]:
    """Turn a failure of the disk into a message that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {os.fspath(path)}: {error.strerror or error}.") from error


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only if the block ends without an error."""
    with naming_write_errors(path):
        if Path(path).exists() and not Path(path).is_file():  # a pipe or device is not replaced
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        draft = target.with_name(f".parsimon-{token_hex(6)}.tmp")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
        put_in_place(draft, target)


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
