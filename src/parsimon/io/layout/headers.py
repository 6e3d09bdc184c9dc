"""Tell a table's header from the titles above it and the data below."""

import re

import numpy as np
from numpy.typing import NDArray

from parsimon.io.layout.grid import Grid
from parsimon.io.spelling.numerals import numbers_in

JUDGED_COLUMNS = 50
"""Rows are judged by this many cells, so that a wide table takes no longer."""

_JUDGED_ROWS = 1_000
_PROSE = re.compile(r"^#|^\W{3}|\w:(\s|$)|\w \w+ \w")

Rows = NDArray[np.intp]


def usual(counts: NDArray[np.int32], rows: Rows) -> int:
    """What `counts` is for a row of data, judged some way below any titles."""
    sample = rows[:_JUDGED_ROWS]
    later = np.sort(counts[sample[len(sample) // 2 :]])
    return int(later[len(later) // 2])


def is_prose(grid: Grid, row: int) -> bool:
    """Whether a row starts as a comment or a sentence does, and a name or a value seldom."""
    return bool(_PROSE.search(grid.row(row, 1)[0]))


def count_titles(grid: Grid, rows: Rows, has_header: bool) -> int:
    """How many of `rows`, which are not blank, stand above the table."""
    full, length = usual(grid.filled, rows), usual(grid.lengths, rows)
    filled = grid.filled[rows[:_JUDGED_ROWS]]
    if not has_header:  # a row of data may have few cells, so only a lone one is a title
        return int(np.argmax(filled > 1)) if full > 1 else 0
    # Whatever a blank row parts from the first full row is no header.
    gaps = np.flatnonzero(np.diff(rows[: np.argmax(filled >= full) + 1]) > 1)
    titles = int(gaps[-1]) + 1 if len(gaps) else 0
    while titles < len(filled) - 1 and _is_title(grid, rows[titles], full, length):
        titles += 1
    doubtful = titles and filled[:titles].max() > 1
    if doubtful and (titles == len(rows) - 1 or looks_like_data(grid, rows[titles:])):
        return int(np.argmax(filled > 1))  # the header was short, and taken for a title
    return titles


def _is_title(grid: Grid, row: int, full: int, length: int) -> bool:
    if full == 2 and grid.lengths[row] == 2 and not grid.row(row, 1)[0]:
        return False  # the header of a frame's index and one column
    uneven = grid.lengths[row] != length and grid.filled[row] != full
    return bool(2 * grid.filled[row] <= full or (uneven and is_prose(grid, row)))


def counts_up(values: NDArray[np.float64]) -> bool:
    return bool(np.isfinite(values).all() and (values[1:] == values[:-1] + 1).all())


def looks_like_data(grid: Grid, rows: Rows) -> bool:
    """Whether half of the first row's cells are numbers, or occur again below them."""
    cells = grid.row(rows[0], JUDGED_COLUMNS)
    values = numbers_in(cells)
    numbers = ~np.isnan(values)
    judged = grid.of_rows(rows[:_JUDGED_ROWS], JUDGED_COLUMNS)
    again = judged[:, 1:].equal(judged[:, :1])
    recurs = again[:, ~again.all(axis=0)].any(axis=1)  # a repeat of the whole header tells nothing
    if _are_serial_names(values[numbers]) and not (recurs & ~numbers).any():
        return False
    written = np.array(cells) != ""
    return bool(2 * ((numbers | recurs) & written).sum() >= written.sum())


def _are_serial_names(numbers: NDArray[np.float64]) -> bool:
    """Whether columns are named 0, 1, 2, ... as in pandas, by years, or by a long count."""
    return (
        len(numbers) > 2 and counts_up(numbers) and (len(numbers) > 6 or not 0 < numbers[0] < 1000)
    )
