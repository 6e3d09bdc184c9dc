"""Find the table in a grid: its header, its rows and its columns."""

import numpy as np

from parsimon.errors import InputError
from parsimon.tables.grid import Grid
from parsimon.tables.raw import Cells, RawTable, Settings, TextCells


def find_table(grid: Grid, settings: Settings, notices: list[str]) -> RawTable:
    rows = np.flatnonzero(grid.filled)
    if len(rows) < 2:
        raise InputError(f"{grid.source} has no rows.")
    names = list(grid.rows(rows[0], rows[0] + 1)[0])
    ragged = rows[grid.lengths[rows] != grid.lengths[rows[0]]]
    if len(ragged):
        raise InputError(f"Row {ragged[0] + 1} of {grid.source} is not as long as the header.")
    columns: list[Cells] = [TextCells.of(column)[rows[1:]] for column in grid.columns]
    return RawTable(names, columns, rows[1:] + 1, grid.source, notices)
