"""Bundles as arrays of columns, as tuples of names, and as lines of text."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.io.families import set_cell
from parsimon.io.writing import guarded
from parsimon.jit.bits import Words, mask_of
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.testors.matrix.absorption import weights_of
from parsimon.testors.problem import FINISHERS, PREFIX

_BYTES_AT_ONCE = 1 << 22
_SETS_AT_ONCE = 1 << 12
_NEWLINE = ord("\n")


def first_sets(bundles: Words, count: int) -> Words:
    """The bundles of the first `count` sets."""
    ends = np.cumsum(weights_of(bundles[:, FINISHERS]))
    if not len(ends) or int(ends[-1]) <= count:
        return bundles
    kept = bundles[: np.searchsorted(ends, count) + 1].copy()
    finishers = kept[-1, FINISHERS]
    for column in list(each_bit(finishers))[::-1][: ends[len(kept) - 1] - count]:
        finishers ^= mask_of(column, len(finishers))
    return kept


def named_sets(bundles: Words, names: Sequence[Hashable]) -> Iterator[tuple[Hashable, ...]]:
    """Each set as a tuple of names in column order."""
    lookup = np.fromiter(names, object, len(names))
    for members in member_arrays(bundles, len(names)):
        yield from zip(*lookup[members.T].tolist(), strict=True)


def member_arrays(bundles: Words, columns: int) -> Iterator[NDArray[np.int64]]:
    """The sets in pieces of shape (sets, size). Each piece may overwrite the one before."""
    sizes = weights_of(bundles[:, PREFIX]) + 1
    for size in np.unique(sizes):
        alike = bundles[sizes == size]
        members = np.empty((_SETS_AT_ONCE + columns, size), np.int64)
        while len(alike):
            done, sets = _list_members(alike, members)
            yield members[:sets]
            alike = alike[done:]


@kernel
def _list_members(bundles: Words, members: NDArray[np.int64]) -> tuple[int, int]:
    """Returns how many bundles were read and how many sets they made."""
    done = sets = 0
    while done < len(bundles) and sets < _SETS_AT_ONCE:
        for finisher in each_bit(bundles[done, FINISHERS]):
            earlier = 0
            for place, column in enumerate(each_bit(bundles[done, PREFIX])):
                members[sets, place + (column > finisher)] = column
                earlier += column < finisher
            members[sets, earlier] = finisher
            sets += 1
        done += 1
    return done, sets


class Cells(NamedTuple):
    """Each name as it is written in a line, with a tab after it."""

    text: NDArray[np.uint8]
    starts: NDArray[np.int64]


def cells_of(names: Sequence[Hashable], for_spreadsheets: bool = False) -> Cells:
    texts = (guarded(str(name)) if for_spreadsheets else str(name) for name in names)
    cells = [f"{set_cell(text)}\t".encode(errors="backslashreplace") for text in texts]
    text = np.frombuffer(bytearray(b"".join(cells)), np.uint8)
    return Cells(text, np.cumsum([0, *map(len, cells)]))


def lines_of(bundles: Words, cells: Cells) -> Iterator[memoryview]:
    """The text of the sets, a set a line, in pieces. Each piece overwrites the one before."""
    buffer = np.empty(_BYTES_AT_ONCE + len(cells.text), np.uint8)
    done = first_finisher = 0
    while done < len(bundles):
        done, first_finisher, length = _write_lines(bundles, cells, buffer, done, first_finisher)
        yield buffer[:length].data


@kernel
def _write_lines(
    bundles: Words, cells: Cells, buffer: NDArray[np.uint8], done: int, first_finisher: int
) -> tuple[int, int, int]:
    """Returns the bundle and the finisher to go on from, and the length of the text."""
    length = 0
    for index in range(done, len(bundles)):
        for finisher in each_bit(bundles[index, FINISHERS]):
            if index == done and finisher < first_finisher:
                continue
            if length >= _BYTES_AT_ONCE:
                return index, finisher, length
            length = _write_line(bundles[index, PREFIX], finisher, cells, buffer, length)
    return len(bundles), 0, length


@kernel(inline=True)
def _write_line(
    prefix: Words, finisher: int, cells: Cells, buffer: NDArray[np.uint8], length: int
) -> int:
    pending = True
    for column in each_bit(prefix):
        if pending and column > finisher:
            length, pending = _write_cell(finisher, cells, buffer, length), False
        length = _write_cell(column, cells, buffer, length)
    if pending:
        length = _write_cell(finisher, cells, buffer, length)
    buffer[length - 1] = _NEWLINE
    return length


@kernel(inline=True)
def _write_cell(column: int, cells: Cells, buffer: NDArray[np.uint8], length: int) -> int:
    start, size = cells.starts[column], cells.starts[column + 1] - cells.starts[column]
    cell, target = cells.text[start:], buffer[length:]
    for place in short_range(size):
        target[place] = cell[place]
    return length + size
