"""Tell a table's header from the titles above it and the data below. It may take two rows."""

import re

import numpy as np
from numpy.typing import NDArray

from parsimon.io.layout.grid import CellGrid, Rows
from parsimon.io.numerals import numbers_in

JUDGED_COLUMNS = 50
"""Rows are judged by this many cells, so that a wide table takes no longer."""

_JUDGED_ROWS = 1_000
_COMPARED_ROWS = 200
_PROSE = re.compile(r"^#|^\W{3}|\w:(\s|$)|\w \w+ \w")
_NO_OPTION = ("Response", "Open-Ended Response")
"""What SurveyMonkey writes below a question that has one answer."""


def usual(counts: NDArray[np.int32], rows: Rows) -> int:
    """What `counts` is for a row of data, judged some way below any titles."""
    sample = rows[:_JUDGED_ROWS]
    later = np.sort(counts[sample[len(sample) // 2 :]])
    return int(later[len(later) // 2])


def is_prose(grid: CellGrid, row: int) -> bool:
    """Whether a row starts as a comment or a sentence does, and a name or a value seldom."""
    return bool(_PROSE.search(grid.row(row, 1)[0]))


def count_titles(grid: CellGrid, rows: Rows, has_header: bool) -> int:
    """How many of `rows`, which are not blank, stand above the table."""
    full, length = usual(grid.filled, rows), usual(grid.lengths, rows)
    filled = grid.filled[rows[:_JUDGED_ROWS]]
    if not has_header:  # a row of data may have few cells, so only a lone one is a title
        return int(np.argmax(filled > 1)) if full > 1 else 0
    # Whatever a blank row parts from the first full row is no header.
    blanks = np.flatnonzero(np.diff(rows[: np.argmax(filled >= full) + 1]) > 1)
    titles = int(blanks[-1]) + 1 if len(blanks) else 0
    while titles < len(filled) - 1 and _is_title(grid, rows[titles], full, length):
        titles += 1
    doubtful = titles and filled[:titles].max() > 1
    if doubtful and (titles == len(rows) - 1 or looks_like_data(grid, rows[titles:])):
        return int(np.argmax(filled > 1))  # the header was short, and taken for a title
    return titles


def _is_title(grid: CellGrid, row: int, full: int, length: int) -> bool:
    if full == 2 and grid.lengths[row] == 2 and not grid.row(row, 1)[0]:
        return False  # the header of a frame's index and one column
    uneven = grid.lengths[row] != length and grid.filled[row] != full
    return bool(2 * grid.filled[row] <= full or (uneven and is_prose(grid, row)))


def counts_up(values: NDArray[np.float64]) -> bool:
    return bool(np.isfinite(values).all() and (values[1:] == values[:-1] + 1).all())


def looks_like_data(grid: CellGrid, rows: Rows) -> bool:
    """Whether half of the first row's cells are numbers, or occur again below them."""
    cells = grid.row(rows[0], JUDGED_COLUMNS)
    values = numbers_in(cells)
    numbers = ~np.isnan(values)
    judged = grid.codes(rows[:_COMPARED_ROWS], JUDGED_COLUMNS)
    again = judged[:, 1:] == judged[:, :1]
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


def is_double_header(grid: CellGrid, rows: Rows) -> bool:
    """Whether the first two of `rows` name the columns together, as questions and options do."""
    if len(rows) < 4 or rows[1] != rows[0] + 1 or grid.filled[rows[0]] < 2:
        return False
    lower = grid.row(rows[1], JUDGED_COLUMNS)
    marked = [at for at, cell in enumerate(lower) if cell in _NO_OPTION]
    if not marked and grid.filled[rows[0]] == grid.width:
        return False
    upper = grid.row(rows[0], JUDGED_COLUMNS)
    judged = grid.codes(rows[1:_JUDGED_ROWS], JUDGED_COLUMNS)
    filled = np.count_nonzero(judged[:, 1:] >= 0, axis=1)
    again = (judged[:, 1:] == judged[:, :1]).sum(axis=1)
    if marked:  # "Response" is a usual label in a trial too
        return not again[marked].any() and lower[0] == ""
    above, below = np.array(upper) != "", np.array(lower) != ""
    # A column that only the upper row names would, in a row of data, have had a cell.
    own = above & (~below | (np.array(upper) == lower)) & (filled == len(judged[0]) - 1)
    members = below & ~above & (above.cumsum() > 0)
    # An option is the only text in its column, and any other name does not occur in it.
    names = (again == 0) | (again == filled)
    return bool(
        own.any()
        and members.any()
        and names[below].all()
        and np.isnan(numbers_in([*upper, *(lower[at] for at in np.flatnonzero(~members))])).all()
    )


def joined_names(upper: list[str], lower: list[str]) -> list[str]:
    names, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        group = above or group
        if below in ("", above, *_NO_OPTION):
            names.append(above)
        else:
            names.append(f"{group} - {below}" if group else below)
    return names
