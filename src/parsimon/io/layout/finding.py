"""Find the table in a grid: its header, its rows and its columns."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Spelling
from parsimon.errors import InputError
from parsimon.io.cells import PlainNumbers, WrittenCells
from parsimon.io.layout.grid import CellGrid, Rows
from parsimon.io.layout.headers import (
    count_titles,
    is_double_header,
    is_prose,
    joined_names,
    looks_like_data,
    usual,
)
from parsimon.io.layout.odd_rows import OddRows, find_odd_rows
from parsimon.io.layout.orange import apply_declarations, read_declarations
from parsimon.io.numerals import MissingMarkers
from parsimon.io.raw import RawTable, ReadSettings
from parsimon.wording import counted, listed, named, option, quoted

_MOST_NOTES = 30


class _Layout(NamedTuple):
    header: int | None
    """The row of the names; the first, if there are two."""
    names: list[str]
    body: Rows
    """The rows of data, and perhaps odd ones among them."""


def find_table(grid: CellGrid, settings: ReadSettings, notices: list[str]) -> RawTable:
    rows, guess = _from_first_row(grid, settings), isinstance(settings.header, bool | None)
    if guess:
        rows = _without_titles(grid, rows, settings.header is not False, notices)
    declared = None if settings.header is False else read_declarations(grid, rows)
    if declared:
        layout = _Layout(rows[0], declared.names, rows[rows >= rows[0] + declared.rows])
    else:
        layout = _guess_layout(grid, rows, settings, notices)
    header, names, body = layout
    if not len(body):
        raise InputError(f"There are no rows in {grid.source}, only the header {listed(names)}.")
    _check_lengths(grid, header, body)
    is_data = settings.header is None and not declared and _doubts_header(grid, layout, notices)
    body = _with_empty_objects(grid, layout, settings, notices)
    found = grid.columns(body, MissingMarkers(settings.na).among_numbers)
    for at, cells in enumerate(found):
        shown = 2 * grid.percents.get(at, 0)
        if isinstance(cells, PlainNumbers) and shown and shown > np.isfinite(cells.values).sum():
            found[at] = replace(cells.as_text(), declared=Spelling(scale="share"))
    used = _used_columns(names, found, notices)
    names, columns = [names[at] for at in used], [found[at] for at in used]
    raw = RawTable(names, [*columns], body + 1, grid.source, notices, delimiter=grid.delimiter)
    if declared:
        apply_declarations(raw, [declared.letters[at] for at in used])
    else:
        top = [] if header is None or is_data else grid.row(header)
        above = [top[at] for at in used] if top else None
        _settle_odd_rows(raw, find_odd_rows(above, columns), guess, int(header or 0) + 1)
    return raw


def unskipped(numbers: NDArray[np.int64], settings: ReadSettings, source: str) -> NDArray[np.bool_]:
    """Which of the rows with these numbers the user has not left out."""
    if (last := max(settings.skip_rows, default=0)) > numbers.max(initial=0):
        raise InputError(f"There is no row {last} in {source} (given to {option('skip_rows')}).")
    return ~np.isin(numbers, settings.skip_rows) if last else np.ones(len(numbers), bool)


def _from_first_row(grid: CellGrid, settings: ReadSettings) -> Rows:
    """The rows that are not blank, from the header on if the user has named it."""
    wanted = unskipped(np.arange(len(grid.filled)) + 1, settings, grid.source)
    rows = np.flatnonzero(wanted & (grid.filled > 0))
    if not len(rows):
        raise InputError(f"There are no rows in {grid.source}: it is empty.")
    if not isinstance(settings.header, bool | None):
        if settings.header - 1 not in rows:
            raise InputError(
                f"Row {settings.header} of {grid.source} ({option('header')}) is empty."
            )
        return rows[rows >= settings.header - 1]
    return rows


def _guess_layout(
    grid: CellGrid, rows: Rows, settings: ReadSettings, notices: list[str]
) -> _Layout:
    rows = _without_notes(grid, rows, notices)
    if settings.header is False:
        return _Layout(None, [""] * grid.width, rows)
    if not isinstance(settings.header, bool | None) or not is_double_header(grid, rows):
        return _Layout(rows[0], grid.row(rows[0]), rows[1:])
    notices.append(
        f"The names are joined from {named('row', rows[:2] + 1)}. If the second is data, give "
        f"{option('header', int(rows[0]) + 1)}. If an empty cell means an option that was not "
        f"ticked, give {option('missing', 'value')}."
    )
    return _Layout(rows[0], joined_names(grid.row(rows[0]), grid.row(rows[1])), rows[2:])


def _doubts_header(grid: CellGrid, layout: _Layout, notices: list[str]) -> bool:
    header, names, body = layout
    if header is None or not looks_like_data(grid, np.concatenate([[header], body])):
        return False
    notices.append(
        f"Row {header + 1} is read as the header, but looks like data: {listed(names)}. If it is, "
        f"give {option('header', False, flag='--no-header')}; if not, "
        f"{option('header', int(header) + 1)}."
    )
    return True


def _without_titles(grid: CellGrid, rows: Rows, has_header: bool, notices: list[str]) -> Rows:
    titles = count_titles(grid, rows, has_header)
    if has_header:  # the upper row of two has few cells, as a title does
        starts = range(max(0, titles - 2), titles)
        titles = next((at for at in starts if is_double_header(grid, rows[at:])), titles)
    if titles:
        notices.append(
            f"Left out {named('row', rows[:titles] + 1)} above the table, starting "
            f"{quoted(next(filter(None, grid.row(rows[0]))))}. If the header is not row "
            f"{rows[titles] + 1}, give {option('header')}."
        )
    return rows[titles:]


def _without_notes(grid: CellGrid, rows: Rows, notices: list[str]) -> Rows:
    """Leave out the lines of prose, such as a source, that end the table."""
    width, end = grid.filled[rows[0]], len(rows)
    while end > max(2, len(rows) - _MOST_NOTES) and 2 * grid.filled[rows[end - 1]] <= width:
        end -= 1
    # A row of data may be nearly empty too, but it has all its cells, or no prose to start with.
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


def _check_lengths(grid: CellGrid, header: int | None, body: Rows) -> None:
    """Refuse a row that is shorter or longer than the first, but for empty cells at its end."""
    top = body[0] if header is None else header
    uneven = body[grid.lengths[body] != grid.lengths[top]]
    if not len(uneven):
        return
    width = max(at for at, cell in enumerate(grid.row(top)) if cell) + 1
    ragged = grid.lengths[uneven] < width
    ragged |= (
        grid.cells(uneven, range(width, grid.width)).sizes.reshape(-1, len(uneven)).any(axis=0)
    )
    if ragged.any():
        row, count = uneven[ragged][0], int(ragged.sum())
        first = f"row {top + 1}" if header is None else "the header"
        in_all = f" ({count:,} rows are uneven)" if count > 1 else ""
        raise InputError(
            f"Row {row + 1} of {grid.source} has {counted(grid.lengths[row], 'cell')}, but {first} "
            f"has {grid.lengths[top]}{in_all}. "
            f"Mend it, quoting any cell that holds {grid.delimiter!r}; "
            f"or give {_skipping(row + 1)}, {option('header')} or {option('delimiter')}."
        )


def _with_empty_objects(
    grid: CellGrid, layout: _Layout, settings: ReadSettings, notices: list[str]
) -> Rows:
    """The body and, among rows to predict, the blank rows that are objects with no value.

    They are if the table has no column beside the model's, whose cell would show the object. Bare
    delimiters below the last row are what a spreadsheet leaves.
    """
    header, names, body = layout
    width, first = sum(map(bool, names)) or len(names), body[0] if header is None else header + 1
    if not settings.wanted and (settings.labelled or settings.lossless or width > 1):
        return body
    written = grid.lengths >= width if grid.delimiter else np.zeros(len(grid.lengths), bool)
    if (width == 1 or not grid.delimiter) and (len(body) < 3 or np.diff(body).min() == 1):
        written[: body[-1]] = True  # a blank line has room for one cell; a sheet writes none
    written[:first] = written[np.array(settings.skip_rows, int) - 1] = False
    if not len(blank := np.flatnonzero(written & (grid.filled == 0))):
        return body
    no_objects = (width > max(1, len(settings.wanted))) | ((width > 1) & (blank > body[-1]))
    if no_objects.any():
        left_out = named("row", blank[no_objects] + 1)
        notices.append(f"Left out {left_out}, where every cell is empty.")
    if not len(blank := blank[~no_objects]):
        return body
    notices.append(
        f"Every value of {named('row', blank + 1)} is missing. If there is nothing to predict, "
        f"give {_skipping(blank[0] + 1)}."
    )
    return np.union1d(body, blank)


def _used_columns(names: list[str], columns: list[WrittenCells], notices: list[str]) -> list[int]:
    """All columns but the nameless ones that are empty, or hold only remarks beside the table."""
    last_named = max((at for at, name in enumerate(names) if name), default=len(names))
    used: list[int] = []
    remarks, nameless = [], []
    for at, name in enumerate(names):
        if not name:
            if not (filled := np.count_nonzero(~columns[at].holding(""))):
                continue
            if at > last_named and 2 * filled < len(columns[at]):
                remarks.append(at + 1)
                continue
            nameless.append(f"x{len(used)}")
        used.append(at)
    if remarks:
        notices.append(f"Left out {named('column', remarks)}: it has no name and few cells.")
    if nameless and any(names):
        notices.append(f"Where the header has no name, the column is called {listed(nameless)}.")
    return used


def _skipping(row: int | np.integer) -> str:
    return option("skip_rows", [int(row)], flag=f"--skip-row {row}")


def _settle_odd_rows(raw: RawTable, odd_rows: list[OddRows], guess: bool, header_row: int) -> None:
    kept = np.ones(len(raw.row_numbers), bool)
    for what, positions, certain in odd_rows:
        numbers = raw.row_numbers[positions]
        if guess and certain:
            kept[positions] = False
            raw.notices.append(
                f"Left out {named('row', numbers)} as {what}. With {option('header', header_row)}, "
                "such rows are kept."
            )
        else:
            raw.notices.append(
                f"The cells of {named('row', numbers)} may be {what} and not data. If so, give "
                f"{_skipping(numbers[0])}."
            )
    if not kept.any():
        raise InputError(f"There are no rows of data in {raw.source}. {raw.notices[-1]}")
    raw.keep_rows(kept)
