"""Rows of text as they lie in a file or on a sheet, before the table is found among them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from parsimon.io.cells import WrittenCells, split_columns
from parsimon.io.limits import LIMITS, check_limit, check_shape
from parsimon.io.strings import Texts
from parsimon.io.writing import unguarded

_GROUP_CELLS = 1 << 17
"""So many at a time that each step has much to do, and all of it in the processor's cache."""

_ROWS_AT_A_TIME = 256

Rows = NDArray[np.intp]
"""Ascending, and counted from 0."""


@dataclass(eq=False)
class Grid:
    """Row i is the file's row i + 1. Short rows are padded with empty cells."""

    groups: dict[range, Texts]
    """The cells of some neighbouring columns, one column after another, without spaces round."""
    lengths: NDArray[np.int32]
    """Shape (rows,); how many cells each row had before it was padded."""
    filled: NDArray[np.int32]
    """Shape (rows,); how many of them hold text."""
    source: str
    delimiter: str | None = None
    """None for a sheet."""
    percents: Mapping[int, int] = field(default_factory=dict)
    """By column, how many cells of a sheet show 0.2 as 20%."""

    @property
    def width(self) -> int:
        return next(reversed(self.groups)).stop

    def row(self, index: int, columns: int | None = None) -> list[str]:
        """The cells of a row, or only the first `columns` of them."""
        return self.cells(np.array([index]), range(self.width)[:columns]).tolist()

    def cells(self, rows: Rows, columns: range) -> Texts:
        """One column after another."""
        height, parts = len(self.lengths), []
        for own, texts in self.groups.items():
            shared = range(max(own.start, columns.start), min(own.stop, columns.stop))
            starts = (np.arange(shared.start, shared.stop) - own.start) * height
            if len(starts) and len(rows) > 1_000 and rows[-1] - rows[0] == len(rows) - 1:
                parts += [texts.array[at + rows[0] : at + rows[-1] + 1] for at in starts]
            elif len(starts):
                parts.append(texts[(starts[:, None] + rows).ravel()].array)
        return Texts.joined(parts or [Texts.of([]).array])

    def codes(self, rows: Rows, columns: int) -> NDArray[np.int32]:
        """Shape (the first `columns`, rows); equal for equal cells, and -1 for an empty one."""
        codes, texts = self.cells(rows, range(columns)).distinct()
        return np.where((texts.sizes > 0)[codes], codes, -1).reshape(-1, len(rows))

    def columns(self, rows: Rows, missing: Collection[str]) -> list[WrittenCells]:
        """`missing` are the texts that mean a missing number."""

        def split(own: range) -> list[WrittenCells]:
            return split_columns(self.cells(rows, own), len(own), missing)

        return list(chain.from_iterable(_each(split, list(self.groups), len(rows))))


def make_grid(
    cells_of: Callable[[range], Texts], lengths: NDArray[np.int32], source: str, guards: bool = True
) -> Grid:
    """`cells_of` gives some columns, one after another, and is asked once for each.

    With `guards`, the apostrophe that keeps a cell such as +ve from being a formula is dropped.
    """
    height, width = len(lengths), int(lengths.max(initial=1))
    check_shape(height, width, source)
    step = max(1, _GROUP_CELLS // max(1, height))
    ranges = [range(at, min(at + step, width)) for at in range(0, width, step)]

    def cleaned(columns: range) -> Texts:
        texts = cells_of(columns).trimmed()
        if guards and texts.may_hold("'") and texts.have("'", 0).any():
            codes, distinct = texts.distinct()
            texts = Texts.of(list(map(unguarded, distinct.tolist())))[codes]
        return texts

    groups = dict(zip(ranges, _each(cleaned, ranges, height), strict=True))
    filled, what = np.zeros(height, np.int32), "characters in a cell"
    for columns, texts in groups.items():
        sizes = texts.sizes
        if sizes.max(initial=0) > LIMITS[what]:  # bytes are quicker to count
            check_limit(what, max(map(len, texts[sizes > LIMITS[what]].tolist())), source)
        written = sizes.reshape(len(columns), height) > 0
        filled += len(columns) if written.all() else written.sum(axis=0, dtype=np.int32)
    return Grid(groups, lengths, filled, source)


def grid_of_rows(rows: Iterable[list[str]], source: str, guards: bool = True) -> Grid:
    """Few cells are Python objects at a time."""
    rows, parts, counts, size = iter(rows), [Texts.of([""]).array], list[int](), 0
    while some := list(islice(rows, _ROWS_AT_A_TIME)):
        counts += map(len, some)
        parts.append(Texts.of(list(chain.from_iterable(some))).array)
        check_limit("bytes", size := size + parts[-1].buffers()[2].size, source)
    cells, lengths = Texts.joined(parts), np.array(counts, np.int32)
    starts = lengths.cumsum() - lengths + 1

    def cells_of(columns: range) -> Texts:
        places = np.array(columns)[:, None]
        return cells[np.where(places < lengths, starts + places, 0).ravel()]

    return make_grid(cells_of, lengths, source, guards)


def _each(work: Callable[[range], Any], ranges: Sequence[range], height: int) -> list[Any]:
    """On all cores, if the table is large. Arrow and NumPy let go of Python's lock."""
    if height * ranges[-1].stop < 8 * _GROUP_CELLS:
        return list(map(work, ranges))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, ranges))
