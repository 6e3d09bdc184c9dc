"""Rows of text as they lie in a file or on a sheet, before the table is found among them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parsimon.tables.limits import LIMITS, check_limit, check_shape

_BLOCK_CELLS = 1 << 16
_BLOCK_ROWS = 100


@dataclass(frozen=True, eq=False)
class Grid:
    """Row i is the file's row i + 1. Short rows are padded with empty cells."""

    columns: list[pa.ChunkedArray]
    lengths: NDArray[np.int32]
    """Shape (rows,); how many cells each row had before it was padded."""
    filled: NDArray[np.int32]
    """Shape (rows,); how many of them hold text."""
    source: str
    delimiter: str | None
    """None for a sheet."""

    def row(self, index: int, columns: int | None = None) -> list[str]:
        """The cells of a row, or only the first `columns` of them."""
        return [column[index].as_py() for column in self.columns[:columns]]


class Block(NamedTuple):
    """Some rows in succession."""

    cells: pa.StringArray
    """The first cell of each row, then the second of each, and so on; short rows are padded."""
    lengths: NDArray[np.int32]


def in_blocks(rows: Iterable[list[str]], source: str) -> Iterator[Block]:
    """Gather rows into Arrow arrays, so that few cells are Python objects at a time."""
    gathered: list[list[str]] = []
    cells = 0
    for row in rows:
        gathered.append(row)
        cells += len(row) + 1
        if cells >= _BLOCK_CELLS and len(gathered) >= _BLOCK_ROWS:
            yield _transposed(gathered, source)
            gathered, cells = [], 0
    if gathered:
        yield _transposed(gathered, source)


def _transposed(rows: list[list[str]], source: str) -> Block:
    lengths = np.fromiter(map(len, rows), np.int32)
    check_shape(len(rows), int(lengths.max()), source)
    cells = pa.array([*chain.from_iterable(rows), ""], pa.string())
    starts, positions = np.cumsum(lengths) - lengths, np.arange(lengths.max())[:, None]
    indices = np.where(positions < lengths, starts + positions, len(cells) - 1)
    return Block(cells.take(indices.ravel()), lengths)


def make_grid(blocks: Iterable[Block], source: str, delimiter: str | None = None) -> Grid:
    """Trim the cells of each block, and file them by column."""
    kept: list[Block] = []
    filled = [np.empty(0, np.int32)]
    height = width = 0
    for cells, lengths in blocks:
        height, width = height + len(lengths), max(width, int(lengths.max()))
        check_shape(height, width, source)
        kept.append(Block(trimmed(cells), lengths))
        sizes = pc.binary_length(kept[-1].cells).to_numpy().reshape(-1, len(lengths))
        check_cell_lengths(cells, source)
        filled.append((sizes > 0).sum(axis=0, dtype=np.int32))
    columns = [pa.chunked_array([_column_of(block, at) for block in kept]) for at in range(width)]
    all_lengths = np.concatenate([filled[0], *(block.lengths for block in kept)])
    return Grid(columns, all_lengths, np.concatenate(filled), source, delimiter)


def check_cell_lengths(cells: pa.StringArray, source: str) -> None:
    what = "characters in a cell"
    if (pc.max(pc.binary_length(cells)).as_py() or 0) > LIMITS[what]:  # bytes are quicker to count
        check_limit(what, pc.max(pc.utf8_length(cells)).as_py(), source)


def trimmed(cells: pa.StringArray) -> pa.StringArray:
    """Without the spaces round each cell, those of no width too."""
    # As signed bytes, all that is not ASCII lies below the space too.
    if np.frombuffer(cells.buffers()[2] or b"", np.int8).min(initial=127) > ord(" "):
        return cells
    return pc.utf8_trim(cells, " \t\n\r\x0b\x0c\xa0\u2007\u2009\u200b\u202f\u3000\ufeff")


def _column_of(block: Block, position: int) -> pa.StringArray:
    rows = len(block.lengths)
    if position * rows < len(block.cells):
        return block.cells.slice(position * rows, rows)
    return pa.repeat("", rows)
