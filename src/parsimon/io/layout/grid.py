"""Rows of text as they lie in a file or on a sheet, before the table is found among them."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.io.cells import TextCells, WrittenCells, joined_cells, own_cells, split_columns
from parsimon.io.limits import LIMITS, check_limit, check_shape
from parsimon.io.strings import Codes, Texts
from parsimon.io.writing import unguarded

THREADS = min(8, os.cpu_count() or 1)

_TILE_CELLS = 1 << 17
"""Columns go together up to so many cells, so that each step has much to do."""

_SAMPLE, _ROWS_AT_A_TIME = 1_000, 256
_EMPTY = Texts.of([""])

Rows = NDArray[np.intp]
"""Ascending, and counted from 0."""


class _Tile(NamedTuple):
    """Some neighbouring columns of a block."""

    left: int
    codes: Codes
    """Shape (columns, rows); an index into `texts`."""
    texts: Texts
    """Without spaces round them. Where few repeat, those are not worth finding."""


class Block:
    """Some neighbouring rows. A long file is read a block at a time, on all cores."""

    def __init__(
        self,
        cells_of: Callable[[range], Texts] | tuple[Codes, Texts],
        lengths: NDArray[np.int32],
        source: str,
        guards: bool = True,
    ) -> None:
        """`cells_of` gives some columns, one after another; or it is all the cells, as one tile.

        With `guards`, the apostrophe that keeps a cell such as +ve from being a formula is dropped.
        """
        height, self.width = len(lengths), int(lengths.max(initial=1))
        check_shape(height, self.width, source)
        self.lengths, self.filled, self.tiles = lengths, np.zeros(height, np.int32), list[_Tile]()
        step = max(1, _TILE_CELLS // max(1, height)) if callable(cells_of) else self.width
        for left in range(0, self.width, step):
            columns = range(left, min(left + step, self.width))
            codes, texts = _cleaned(
                cells_of(columns) if callable(cells_of) else cells_of, source, guards
            )
            self.tiles.append(_Tile(left, codes := codes.reshape(len(columns), height), texts))
            written = texts.sizes > 0
            self.filled += len(codes) if written.all() else written.take(codes).sum(0, np.int32)


class CellGrid:
    """Row i is the file's row i + 1. Short rows are padded with empty cells."""

    percents: Mapping[int, int] = {}
    """By column, how many cells of a sheet show 0.2 as 20%."""

    def __init__(self, blocks: list[Block], source: str, delimiter: str | None = None) -> None:
        self.blocks, self.source, self.delimiter = blocks, source, delimiter
        self.width = max(block.width for block in blocks)
        self.lengths = np.concatenate([block.lengths for block in blocks])
        """Shape (rows,); how many cells each row had before it was padded."""
        self.filled = np.concatenate([block.filled for block in blocks])
        """Shape (rows,); how many of them hold text."""
        self._tops = np.cumsum([0, *(len(block.lengths) for block in blocks)])
        self._rows: dict[int, list[str]] = {}
        check_shape(len(self.lengths), self.width, source)

    def row(self, index: int, columns: int | None = None) -> list[str]:
        """The cells of a row, or only the first `columns` of them."""
        if index not in self._rows:
            self._rows[index] = self.cells(np.array([index]), range(self.width)).tolist()
        return self._rows[index][:columns]

    def cells(self, rows: Rows, columns: range) -> Texts:
        """One column after another."""
        places, parts, size = np.zeros((len(columns), len(rows)), np.intp), [_EMPTY.array], 1
        for block, among, own in self._by_block(rows):
            for left, codes, texts in block.tiles:
                first, last = max(left, columns.start), min(left + len(codes), columns.stop)
                if first < last:
                    parts.append(texts[codes[first - left : last - left, own].ravel()].array)
                    found = np.arange(size, size := size + len(parts[-1])).reshape(-1, len(own))
                    places[first - columns.start : last - columns.start, among] = found
        return Texts.joined(parts)[places.ravel()]

    def codes(self, rows: Rows, columns: int) -> Codes:
        """Shape (the first `columns`, rows); equal for equal cells, and -1 for an empty one."""
        codes, texts = self.cells(rows, range(self.width)[:columns]).distinct()
        return np.where((texts.sizes > 0)[codes], codes, -1).reshape(-1, len(rows))

    def columns(self, rows: Rows, missing: Collection[str]) -> list[WrittenCells]:
        """`missing` are the texts that mean a missing number."""

        def split(block: Block, _: slice, own: Rows) -> list[WrittenCells]:
            found = []
            for _left, codes, texts in block.tiles:
                if len(own) < len(block.lengths):
                    kept = own_cells(codes.take(own, axis=1, mode="clip").ravel(), texts)
                    codes, texts = kept.codes.reshape(len(codes), -1), kept.texts
                found += split_columns(codes, texts, missing)
            return found + [TextCells(np.zeros(len(own), np.int32), _EMPTY)] * (
                self.width - block.width
            )

        by_block = on_all_cores(lambda part: split(*part), self._by_block(rows))
        by_column = list(zip(*by_block, strict=True))
        return list((map if len(by_block) == 1 else on_all_cores)(joined_cells, by_column))

    def _by_block(self, rows: Rows) -> list[tuple[Block, slice, Rows]]:
        """Each block that has some of `rows`: where among them they are, and where in it."""
        ends = rows.searchsorted(self._tops).tolist()
        return [
            (block, slice(start, stop), rows[start:stop] - top)
            for block, top, start, stop in zip(
                self.blocks, self._tops, ends, ends[1:], strict=False
            )
            if start < stop
        ]


def _cleaned(cells: Texts | tuple[Codes, Texts], source: str, guards: bool) -> tuple[Codes, Texts]:
    if isinstance(cells, Texts):
        step = len(cells) // _SAMPLE
        varied = step > 4 and len(cells[np.arange(_SAMPLE) * step].distinct()[1]) > 0.95 * _SAMPLE
        codes, texts = (_counting(len(cells)), cells) if varied else cells.distinct()
    else:
        (codes, texts), varied = cells, False
    clean, what = texts.trimmed(), "characters in a cell"
    if guards and clean.may_hold("'") and clean.have("'", 0).any():
        clean = Texts.of(list(map(unguarded, clean.tolist())))
    if clean.sizes.max(initial=0) > LIMITS[what]:  # bytes are quicker to count
        check_limit(what, max(map(len, clean.tolist())), source)
    if varied or clean is texts:
        return codes, clean
    places, texts = clean.distinct()
    return places.take(codes), texts


@lru_cache(THREADS)  # the tiles of a block share it
def _counting(size: int) -> NDArray[np.int32]:
    return np.arange(size, dtype=np.int32)


def grid_of_rows(rows: Iterable[list[str]], source: str, guards: bool = True) -> CellGrid:
    """Few cells are Python objects at a time."""
    rows, parts, counts, size = iter(rows), [_EMPTY.array], list[int](), 0
    while some := list(islice(rows, _ROWS_AT_A_TIME)):
        counts += map(len, some)
        parts.append(Texts.of(list(chain.from_iterable(some))).array)
        check_limit("bytes", size := size + parts[-1].buffers()[2].size, source)
    cells, lengths = Texts.joined(parts), np.array(counts, np.int32)
    starts = lengths.cumsum() - lengths + 1

    def cells_of(columns: range) -> Texts:
        places = np.array(columns)[:, None]
        return cells[np.where(places < lengths, starts + places, 0).ravel()]

    return CellGrid([Block(cells_of, lengths, source, guards)], source)


def on_all_cores(work: Callable[[Any], Any], parts: Sequence[Any]) -> list[Any]:
    """Arrow and NumPy let go of Python's lock."""
    if len(parts) == 1:
        return [work(parts[0])]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, parts))
