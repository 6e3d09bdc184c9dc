"""Where the sets go: a file, a file that a checkpoint can go on with, or a folder of parts."""

import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, Protocol

from parsimon.errors import InputError
from parsimon.storage.atomic import PathLike, atomic_write, naming_write_errors, put_in_place
from parsimon.testors.running.jobs import DRAFT_PREFIX, Outcome
from parsimon.testors.running.scheduling import Written
from parsimon.testors.running.set_text import Cells, lines_of

STANDARD_OUTPUT = "-"

Accepted = Callable[[], Written]
"""Tells how much of the output the search's state accounts for. Anything after that is dropped."""


class Output(Protocol):
    def add(self, outcome: Outcome, written: Written) -> Written: ...

    def sync(self) -> None:
        """Make what was added durable, before a checkpoint counts on it."""


class _File:
    def __init__(self, file: BinaryIO, cells: Cells) -> None:
        self._file, self._cells = file, cells

    def add(self, outcome: Outcome, written: Written) -> Written:
        assert outcome.bundles is not None
        length, checksum = written
        for text in lines_of(outcome.bundles, self._cells):
            self._file.write(text)
            length, checksum = length + len(text), zlib.crc32(text, checksum)
        return Written(length, checksum)

    def sync(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())


@contextmanager
def open_file(path: PathLike, cells: Cells, accepted: Accepted) -> Iterator[Output]:
    to_terminal = path == STANDARD_OUTPUT
    with nullcontext(sys.stdout.buffer) if to_terminal else atomic_write(path) as file:
        yield _File(file, cells)
        if not to_terminal and Path(file.name).is_file():
            file.truncate(accepted().length)


def check_resumable(path: PathLike) -> None:
    if path == STANDARD_OUTPUT or (Path(path).exists() and not Path(path).is_file()):
        raise InputError(f"A checkpoint cannot go on with output to {path}. Name a plain file.")


@contextmanager
def open_resumable_file(path: PathLike, cells: Cells, accepted: Accepted) -> Iterator[Output]:
    """Write to PATH.partial, which outlives a crash, and rename it when a run ends in order."""
    target = Path(path).resolve()
    draft = target.with_name(f"{target.name}.partial")
    with naming_write_errors(path):
        if accepted().length:
            _recover(target, draft, accepted())
        with draft.open("ab") as file:
            file.truncate(accepted().length)
            output = _File(file, cells)
            yield output
            file.truncate(accepted().length)
            output.sync()
    put_in_place(draft, target)


def _recover(target: Path, draft: Path, written: Written) -> None:
    for path in (draft, target):
        if path.is_file() and _starts_with(path, written):
            path.replace(draft)
            return
    raise InputError(
        f"{target} is missing or has changed: it does not hold the sets that the checkpoint has "
        "counted. Put it back, or delete the checkpoint to start again."
    )


def _starts_with(path: Path, written: Written) -> bool:
    left, checksum = written.length, 0
    with path.open("rb") as file:
        while piece := file.read(min(left, 1 << 22)):
            left, checksum = left - len(piece), zlib.crc32(piece, checksum)
    return not left and checksum == written.checksum


class _Folder:
    """Workers write drafts. A draft becomes a part when its job's outcome is accepted."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def part(self, number: int) -> Path:
        return self._folder / f"part-{number:06}.txt"

    def add(self, outcome: Outcome, written: Written) -> Written:
        if outcome.draft is None:
            return written
        draft = self._folder / outcome.draft
        if not draft.exists():
            raise InputError(
                f"A worker's part is not in {self._folder}: all must share the folder."
            )
        draft.replace(self.part(written.length))
        return Written(written.length + 1)

    def sync(self) -> None:
        """Drafts are durable when they are written."""

    def drop_after(self, written: Written) -> None:
        for draft in self._folder.glob(f"{DRAFT_PREFIX}*"):
            draft.unlink(missing_ok=True)
        number = written.length
        while self.part(number).exists():
            self.part(number).unlink()
            number += 1


@contextmanager
def open_folder(folder: Path, accepted: Accepted, resumed: bool) -> Iterator[Output]:
    output = _Folder(folder)
    with naming_write_errors(folder):
        folder.mkdir(exist_ok=True)
        if not resumed and any(folder.glob("part-*.txt")):
            raise InputError(f"{folder} already holds parts. Name an empty or a new folder.")
        for path in map(output.part, range(accepted().length)):
            if not path.exists():
                raise InputError(f"{path} is missing. Put it back, or delete the checkpoint.")
        output.drop_after(accepted())
        yield output
        output.drop_after(accepted())
