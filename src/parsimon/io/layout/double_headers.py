"""A header of two rows: questions above their options, or groups above their members."""

import numpy as np

from parsimon.io.layout.grid import Grid
from parsimon.io.layout.headers import JUDGED_COLUMNS, Rows
from parsimon.io.spelling.numerals import numbers_in

_NO_OPTION = ("Response", "Open-Ended Response")
"""What SurveyMonkey writes below a question that has one answer."""

_JUDGED_ROWS = 1_000


def is_double_header(grid: Grid, rows: Rows) -> bool:
    """Whether the first two of `rows` name the columns together."""
    if len(rows) < 4 or rows[1] != rows[0] + 1 or grid.filled[rows[0]] < 2:
        return False
    lower = grid.row(rows[1], JUDGED_COLUMNS)
    marked = [at for at, cell in enumerate(lower) if cell in _NO_OPTION]
    if not marked and grid.filled[rows[0]] == len(grid.cells):
        return False
    upper = grid.row(rows[0], JUDGED_COLUMNS)
    judged = grid.of_rows(rows[1:_JUDGED_ROWS], JUDGED_COLUMNS)
    filled = np.count_nonzero(judged[:, 1:].sizes, axis=1)
    again = judged[:, 1:].equal(judged[:, :1]).sum(axis=1)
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
