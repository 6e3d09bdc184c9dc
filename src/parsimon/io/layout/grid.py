"""Rows of text as they lie in a file or on a sheet, before the table is found among them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.texts import SPACES
from parsimon.io.layout.spans import Spans
from parsimon.io.limits import LIMITS, check_limit, check_shape

_BLOCK_CELLS = 1 << 16


@dataclass(frozen=True, eq=False)
class Grid:
    """Row i is the file's row i + 1. Short rows are padded with empty cells."""

    cells: Spans
    """Shape (columns, rows)."""
    lengths: NDArray[np.int32]
    """Shape (rows,); how many cells each row had before it was padded."""
    filled: NDArray[np.int32]
    """Shape (rows,); how many of them hold text."""
    source: str
    delimiter: str | None
    """None for a sheet."""

    def row(self, index: int, columns: int | None = None) -> list[str]:
        """The cells of a row, or only the first `columns` of them."""
        return self.cells[:columns, index].tolist()

    def of_rows(self, rows: NDArray[np.intp], columns: int | None = None) -> Spans:
        """The cells of some ascending rows, with no copy if those follow each other."""
        unbroken = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        return self.cells[:columns, slice(rows[0], rows[-1] + 1) if unbroken else rows]


class Block(NamedTuple):
    """Some rows in succession."""

    cells: Spans
    """Row after row, without the spaces round them."""
    lengths: NDArray[np.int32]


def in_blocks(rows: Iterable[list[str]]) -> Iterator[Block]:
    """Gather rows into bytes, so that few cells are Python objects at a time."""
    cells: list[str] = []
    lengths: list[int] = []
    for row in rows:
        cells += row
        lengths.append(len(row))
        if len(cells) + len(lengths) >= _BLOCK_CELLS:
            yield Block(spans_of(cells), np.array(lengths, np.int32))
            cells, lengths = [], []
    if lengths:
        yield Block(spans_of(cells), np.array(lengths, np.int32))


def spans_of(cells: list[str]) -> Spans:
    """The cells without the spaces round them."""
    text = "".join(cells)
    if any(space in text for space in SPACES):
        cells = [cell.strip(SPACES) for cell in cells]
        text = "".join(cells)
    data = text.encode(errors="backslashreplace")
    parts = cells if text.isascii() else (cell.encode(errors="backslashreplace") for cell in cells)
    sizes = np.fromiter(map(len, parts), np.int32, len(cells))
    ends = np.cumsum(sizes, dtype=np.int32)
    return Spans(data + b"\n", ends - sizes, ends)


def make_grid(blocks: Iterable[Block], source: str, delimiter: str | None = None) -> Grid:
    data, kept = BytesIO(), []
    height = width = size = 0
    for cells, counts in blocks:
        height, width = height + len(counts), max(width, int(counts.max()))
        size += len(cells.data) - 1
        check_shape(height, width, source)
        check_limit("bytes", size, source)
        _check_cell_lengths(cells, source)
        kept.append((cells.starts + data.tell(), cells.ends + data.tell(), counts))
        data.write(cells.data)
    starts, ends = np.zeros((2, width, height), np.int32)
    lengths, filled = np.zeros((2, height), np.int32)
    top = 0
    for own_starts, own_ends, counts in kept:
        rows = slice(top, top := top + len(counts))
        starts[:, rows] = _by_column(own_starts, counts, width)
        ends[:, rows] = _by_column(own_ends, counts, width)
        lengths[rows] = counts
        filled[rows] = (ends[:, rows] > starts[:, rows]).sum(axis=0, dtype=np.int32)
    return Grid(Spans(data.getvalue(), starts, ends), lengths, filled, source, delimiter)


def _by_column(
    places: NDArray[np.int32], lengths: NDArray[np.int32], width: int
) -> NDArray[np.int32]:
    if len(places) == len(lengths) * width:
        return places.reshape(len(lengths), width).T
    padded = np.zeros((len(lengths), width), np.int32)
    padded[np.arange(width) < lengths[:, None]] = places
    return padded.T


def _check_cell_lengths(cells: Spans, source: str) -> None:
    what = "characters in a cell"
    if len(cells.data) > LIMITS[what]:
        for text in cells[cells.sizes > LIMITS[what]].tolist():  # bytes are quicker to count
            check_limit(what, len(text), source)
