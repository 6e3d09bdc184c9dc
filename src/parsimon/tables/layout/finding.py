"""Find the table in a grid: its header, its rows and its columns."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from parsimon.errors import InputError
from parsimon.tables.layout.grid import Grid
from parsimon.tables.layout.headers import Rows, count_titles, is_prose, looks_like_data, usual
from parsimon.tables.layout.odd_rows import OddRows, find_odd_rows
from parsimon.tables.raw import RawTable, ReadSettings, TextCells
from parsimon.wording import counted, listed, named, quoted

_MOST_NOTES = 30


def find_table(grid: Grid, settings: ReadSettings, notices: list[str]) -> RawTable:
    """The table in `grid`, whose columns are used up on the way."""
    has_header, guess = settings.header is not False, isinstance(settings.header, bool | None)
    rows = _from_first_row(grid, settings, notices)
    rows = _without_notes(grid, rows, notices)
    names = grid.row(rows[0]) if has_header else [""] * len(grid.columns)
    body = rows[1:] if has_header else rows
    if not len(body):
        raise InputError(f"There are no rows in {grid.source}, only the header {listed(names)}.")
    _check_lengths(grid, rows, has_header)
    is_data = settings.header is None and looks_like_data(grid, rows)
    if is_data:
        notices.append(
            f"Row {rows[0] + 1} is read as the header, but looks like data: {listed(names)}. "
            f"If it is, give --no-header; if not, --header-row {rows[0] + 1}."
        )
    names, columns = _used_columns(grid, names, body, notices)
    raw = RawTable(names, [*columns], body + 1, grid.source, notices, delimiter=grid.delimiter)
    odd_rows = find_odd_rows(names if has_header and not is_data else None, columns)
    _settle_odd_rows(raw, odd_rows, guess, header_row=rows[0] + 1)
    return raw


def unskipped(numbers: NDArray[np.int64], settings: ReadSettings, source: str) -> NDArray[np.bool_]:
    """Which of the rows with these numbers the user has not left out."""
    if (last := max(settings.skip_rows, default=0)) > numbers.max(initial=0):
        raise InputError(f"There is no row {last} in {source} (given to --skip-row).")
    return ~np.isin(numbers, settings.skip_rows)


def _from_first_row(grid: Grid, settings: ReadSettings, notices: list[str]) -> Rows:
    """The rows that are not blank, from the header on; or from the first of data, with none."""
    wanted = unskipped(np.arange(len(grid.filled)) + 1, settings, grid.source)
    rows = np.flatnonzero(wanted & (grid.filled > 0))
    if not len(rows):
        raise InputError(f"There are no rows in {grid.source}: it is empty.")
    if not isinstance(settings.header, bool | None):
        if settings.header - 1 not in rows:
            raise InputError(f"Row {settings.header} of {grid.source} (--header-row) is empty.")
        return rows[rows >= settings.header - 1]
    titles = count_titles(grid, rows, has_header=settings.header is not False)
    if titles:
        notices.append(
            f"Left out {named('row', rows[:titles] + 1)} above the table, starting "
            f"{quoted(next(filter(None, grid.row(rows[0]))))}. If the header is not row "
            f"{rows[titles] + 1}, give --header-row."
        )
    return rows[titles:]


def _without_notes(grid: Grid, rows: Rows, notices: list[str]) -> Rows:
    """Leave out the lines of prose, such as a source, that end the table."""
    width, end = grid.filled[rows[0]], len(rows)
    while end > max(2, len(rows) - _MOST_NOTES) and 2 * grid.filled[rows[end - 1]] <= width:
        end -= 1
    # A row of data may have many gaps too, but it has all its cells, or no prose to start with.
    length = usual(grid.lengths, rows[:end])
    for start in range(end, len(rows)):
        short, apart = grid.lengths[rows[start]] < length, rows[start] > rows[start - 1] + 1
        if (short or apart) and is_prose(grid, rows[start]):
            notices.append(
                f"Left out {named('row', rows[start:] + 1)} as a note below the table: "
                f"{quoted(grid.row(rows[start], 1)[0])}."
            )
            return rows[:start]
    return rows


def _check_lengths(grid: Grid, rows: Rows, has_header: bool) -> None:
    """Refuse a row that is shorter or longer than the first, but for empty cells at its end."""
    lengths = grid.lengths[rows]
    uneven = rows[lengths != lengths[0]]
    if not len(uneven):
        return
    width = max(at for at, cell in enumerate(grid.row(rows[0])) if cell) + 1
    ragged = grid.lengths[uneven] < width
    for column in grid.columns[width:]:
        ragged |= pc.binary_length(column).to_numpy()[uneven] > 0
    if ragged.any():
        row, count = uneven[ragged][0], int(ragged.sum())
        first = "the header" if has_header else f"row {rows[0] + 1}"
        in_all = f" ({count:,} rows are uneven)" if count > 1 else ""
        raise InputError(
            f"Row {row + 1} of {grid.source} has {counted(grid.lengths[row], 'cell')}, but {first} "
            f"has {lengths[0]}{in_all}. Mend it, quoting any cell that holds {grid.delimiter!r}; "
            f"or give --skip-row {row + 1}, --header-row or --delimiter."
        )


def _used_columns(
    grid: Grid, names: list[str], body: Rows, notices: list[str]
) -> tuple[list[str], list[TextCells]]:
    """All columns but the nameless ones that are empty, or hold only remarks beside the table."""
    last_named = max((at for at, name in enumerate(names) if name), default=len(names))
    used: list[str] = []
    columns, remarks, nameless = [], [], []
    for at, name in enumerate(names):
        cells = TextCells.of(grid.columns.pop(0)[body[0] : body[-1] + 1])
        if len(cells.codes) > len(body):
            cells = cells[body - body[0]]
        if not name:
            filled = cells.counts[pc.binary_length(cells.texts).to_numpy() > 0].sum()
            if not filled:
                continue
            if at > last_named and 2 * filled < len(body):
                remarks.append(at + 1)
                continue
            nameless.append(f"x{len(used)}")
        used.append(name)
        columns.append(cells)
    if remarks:
        notices.append(f"Left out {named('column', remarks)}: it has no name and few cells.")
    if nameless and any(names):
        notices.append(f"Where the header has no name, the column is called {listed(nameless)}.")
    return used, columns


def _settle_odd_rows(raw: RawTable, odd_rows: list[OddRows], guess: bool, header_row: int) -> None:
    kept = np.ones(len(raw.row_numbers), bool)
    for what, positions, certain in odd_rows:
        numbers = raw.row_numbers[positions]
        if guess and certain:
            kept[positions] = False
            raw.notices.append(
                f"Left out {named('row', numbers)} as {what}. With --header-row {header_row}, "
                "such rows are kept."
            )
        else:
            raw.notices.append(
                f"The cells of {named('row', numbers)} may be {what} and not data. If so, give "
                f"--skip-row {numbers[0]}."
            )
    if not kept.any():
        raise InputError(f"There are no rows of data in {raw.source}. {raw.notices[-1]}")
    raw.keep_rows(kept)
