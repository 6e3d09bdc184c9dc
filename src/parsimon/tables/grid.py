"""Rows of text as they lie in a file or on a sheet, before the table is found among them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parsimon.tables.limits import check_limit, check_shape

_BLOCK_CELLS = 1 << 18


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


def in_blocks(rows: Iterable[list[str]]) -> Iterator[pa.ListArray]:
    """Gather rows into Arrow arrays, so that few cells are Python objects at a time."""
    block: list[list[str]] = []
    cells = 0
    for row in rows:
        block.append(row)
        cells += len(row) + 1
        if cells >= _BLOCK_CELLS:
            yield pa.array(block, pa.list_(pa.string()))
            block, cells = [], 0
    if block:
        yield pa.array(block, pa.list_(pa.string()))


def make_grid(blocks: Iterable[pa.ListArray], source: str, delimiter: str | None = None) -> Grid:
    """Trim the cells of each block of rows, and file them by column."""
    transposed: list[tuple[pa.StringArray, int]] = []
    lengths, filled = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    height = width = 0
    for block in blocks:
        lengths.append(np.diff(block.offsets.to_numpy()))
        height, width = height + len(block), max(width, int(lengths[-1].max()))
        check_shape(height, width, source)
        cells = _by_column(block, lengths[-1])
        sizes = pc.utf8_length(cells).to_numpy().reshape(-1, len(block))
        check_limit("characters in a cell", sizes.max(initial=0), source)
        filled.append((sizes > 0).sum(axis=0, dtype=np.int32))
        transposed.append((cells, len(block)))
    columns = [
        pa.chunked_array([_column_of(cells, rows, position) for cells, rows in transposed])
        for position in range(width)
    ]
    return Grid(columns, np.concatenate(lengths), np.concatenate(filled), source, delimiter)


def trimmed(cells: pa.Array) -> pa.Array:
    """Without the spaces round each cell, those of no width too."""
    return pc.utf8_trim(cells, " \t\n\r\x0b\x0c\xa0\u2007\u2009\u200b\u202f\u3000\ufeff")


def _by_column(block: pa.ListArray, lengths: NDArray[np.int32]) -> pa.StringArray:
    """The cells of a block, padded, one column after another."""
    cells = pa.concat_arrays([trimmed(block.values), pa.array([""])])
    positions = np.arange(lengths.max(), dtype=np.int32)[:, None]
    indices = np.where(
        positions < lengths, block.offsets.to_numpy()[:-1] + positions, len(cells) - 1
    )
    return cells.take(indices.ravel())


def _column_of(cells: pa.StringArray, rows: int, position: int) -> pa.StringArray:
    return (
        cells.slice(position * rows, rows) if position * rows < len(cells) else pa.repeat("", rows)
    )
