"""Where the sets go: a file, a file that a checkpoint can go on with, or a folder of parts."""

import os
import sys
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import BinaryIO

from parsimon.errors import InputError
from parsimon.io.writing import is_for_spreadsheets
from parsimon.storage.atomic import (
    PathLike,
    atomic_write,
    is_stream,
    naming_write_errors,
    put_in_place,
)
from parsimon.storage.partial import PARTIAL_LINE, partial_name, result_path
from parsimon.testors.running.jobs import DRAFT_PREFIX, JobOutcome
from parsimon.testors.running.scheduling import State, Written
from parsimon.testors.running.set_text import Cells, cells_of, lines_of

STANDARD_OUTPUT = "-"
PARTIAL_FOLDER = "_PARTIAL"
"""An empty file that a folder of parts holds until its last part is there."""

Accepted = Callable[[], State]
"""Gives the search's state. Output that it does not account for is dropped."""


class _File:
    """Its `path` is where the sets are, once it is closed."""

    def __init__(self, path: PathLike, file: BinaryIO, cells: Cells) -> None:
        self.path, self._file, self._cells = path, file, cells

    def add(self, outcome: JobOutcome, written: Written) -> Written:
        assert outcome.bundles is not None
        length, checksum = written
        for text in lines_of(outcome.bundles, self._cells):
            self._file.write(text)
            length, checksum = length + len(text), zlib.crc32(text, checksum)
        return Written(length, checksum)

    def sync(self) -> None:
        """Make what was added durable, before a checkpoint counts on it."""
        self._file.flush()
        os.fsync(self._file.fileno())

    def finish(self, state: State) -> None:
        """Settle where the file belongs, and let its last line say if sets are missing.

        One who asks for N sets gets exactly N lines, which may replace an earlier N.
        """
        if _is_piped(self.path):
            self._file.write(PARTIAL_LINE.encode() if state.batches else b"")
            return
        self._file.truncate(state.written.length)
        self._file.seek(state.written.length)
        if state.cut_short and _has_lines(self.path, state.tallies[0].count):
            return
        asked, self.path = Path(self.path), result_path(self.path, state.complete)
        if state.batches or self.path != asked:
            self._file.write(PARTIAL_LINE.encode())


def _has_lines(path: PathLike, count: int) -> bool:
    if not Path(path).exists():
        return False
    with Path(path).open("rb") as file:
        while count >= 0 and (piece := file.read(1 << 22)):
            count -= piece.count(b"\n")
    return count == 0


def _is_piped(path: PathLike) -> bool:
    return path == STANDARD_OUTPUT or is_stream(path)


def _opened(path: PathLike, place: Callable[[], PathLike]) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdout.buffer) if path == STANDARD_OUTPUT else atomic_write(path, place)


@contextmanager
def open_file(path: PathLike, cells: Cells, accepted: Accepted) -> Iterator[_File]:
    with _opened(path, lambda: output.path) as file:
        output: _File = _File(path, file, cells)
        yield output
        output.finish(accepted())


def write_sets(
    path: PathLike,
    sets: Iterable[Iterable[Hashable]],
    is_complete: Callable[[], bool] = lambda: True,
) -> PathLike:
    """Write sets of names as a search would. Returns where they are."""

    def place() -> PathLike:
        return path if _is_piped(path) else written

    @cache
    def cell(name: Hashable) -> bytes:
        return cells_of([name], is_for_spreadsheets(path)).text[:-1].tobytes()

    with _opened(path, place) as file:
        file.writelines(b"\t".join(map(cell, each)) + b"\n" for each in sets)
        file.write(b"" if is_complete() else PARTIAL_LINE.encode())
        written = result_path(path, is_complete())
    return place()


def check_resumable(path: PathLike) -> None:
    if _is_piped(path):
        raise InputError(f"A checkpoint cannot go on with output to {path}. Name a plain file.")


@contextmanager
def open_resumable_file(path: PathLike, cells: Cells, accepted: Accepted) -> Iterator[_File]:
    """Write to PATH.partial, which outlives a crash, and rename it when a run ends in order."""
    target = Path(path).resolve()
    draft = target.with_name(f"{target.name}.partial")
    with naming_write_errors(path):
        if accepted().written.length:
            _recover(Path(path), draft, accepted().written)
        with draft.open("ab") as file:
            file.truncate(accepted().written.length)
            output = _File(path, file, cells)
            yield output
            output.finish(accepted())
            output.sync()
    put_in_place(draft, Path(output.path).resolve())


def _recover(target: Path, draft: Path, written: Written) -> None:
    """Make the draft of the sets so far. A whole file that only starts alike is not theirs."""
    if _rest_of(draft, written) is not None:
        return
    for path in (partial_name(target), target):
        if _rest_of(path, written) in (b"", PARTIAL_LINE.encode()):
            path.resolve().replace(draft)
            return
    raise InputError(
        f"{target} is missing or has changed: it does not hold the sets that the checkpoint has "
        "counted. Put it back, or delete the checkpoint to start again."
    )


def _rest_of(path: Path, written: Written) -> bytes | None:
    """The first bytes after what was `written`; None if the file does not start with that."""
    if not path.is_file():
        return None
    left, checksum = written.length, 0
    with path.open("rb") as file:
        while piece := file.read(min(left, 1 << 22)):
            left, checksum = left - len(piece), zlib.crc32(piece, checksum)
        return None if left or checksum != written.checksum else file.read(1 << 10)


class _Folder:
    """Workers write drafts. A draft becomes a part when its job's outcome is accepted."""

    def __init__(self, folder: Path) -> None:
        self.path = folder

    def part(self, number: int) -> Path:
        return self.path / f"part-{number:06}.txt"

    def add(self, outcome: JobOutcome, written: Written) -> Written:
        if outcome.draft is None:
            return written
        draft = self.path / outcome.draft
        if not draft.exists():
            raise InputError(f"A worker's part is not in {self.path}: all must share the folder.")
        draft.replace(self.part(written.length))
        return Written(written.length + 1)

    def sync(self) -> None:
        """Drafts are durable when they are written."""

    def drop_after(self, written: Written) -> None:
        for draft in self.path.glob(f"{DRAFT_PREFIX}*"):
            draft.unlink(missing_ok=True)
        number = written.length
        while self.part(number).exists():
            self.part(number).unlink()
            number += 1


Output = _File | _Folder


@contextmanager
def open_folder(folder: Path, accepted: Accepted, resumed: bool) -> Iterator[_Folder]:
    output = _Folder(folder)
    with naming_write_errors(folder):
        folder.mkdir(exist_ok=True)
        if not resumed and any(folder.glob("part-*.txt")):
            raise InputError(f"{folder} already holds parts. Name an empty or a new folder.")
        for path in map(output.part, range(accepted().written.length)):
            if not path.exists():
                raise InputError(f"{path} is missing. Put it back, or delete the checkpoint.")
        (folder / PARTIAL_FOLDER).touch()
        output.drop_after(accepted().written)
        yield output
        output.drop_after(accepted().written)
        if accepted().complete:
            (folder / PARTIAL_FOLDER).unlink()
