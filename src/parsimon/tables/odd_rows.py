"""Rows inside a table that are no objects: units, totals, and the header over again."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from parsimon.tables.headers import JUDGED_COLUMNS
from parsimon.tables.missing import MissingMarkers
from parsimon.tables.numerals import numbers_in
from parsimon.tables.raw import TextCells

_TOTAL = r"(grand |sub-?)?totals?|totale|totaal|sum|summe|suma|gesamt|合計|合计|итого"
_STATISTIC = r"mean|average|avg|median|min|max|count|sd|std|stdev"
_SUMMARY = re.compile(rf"({_TOTAL})\b.{{0,20}}|({_STATISTIC})\W*", re.IGNORECASE)
_MOST_SUMMARY_ROWS = 8


class OddRows(NamedTuple):
    what: str
    positions: list[int]
    certain: bool = True


def find_odd_rows(header: list[str] | None, columns: list[TextCells]) -> list[OddRows]:
    judged = columns[:JUDGED_COLUMNS] + columns[JUDGED_COLUMNS:][-1:]
    found = [_summaries(judged)]
    if header is not None:
        repeats = _repeats_of(header, columns)
        found.append(OddRows("the header over again", repeats))
        if 0 not in repeats and _starts_with_units(judged):
            found.append(OddRows("units or a second header", [0]))
    return [each for each in found if each.positions]


def _repeats_of(header: list[str], columns: list[TextCells]) -> list[int]:
    same = np.full(len(columns[0].codes), len(columns) > 1)
    for name, cells in zip(header, columns, strict=True):
        if not same.any():
            break
        same &= cells.codes == cells.texts.index(name).as_py()
    return np.flatnonzero(same).tolist()


def _starts_with_units(columns: list[TextCells]) -> bool:
    """Whether the first row has words above numbers, and nothing that a row of data would have."""
    first = pa.array([cells.text_at(0) for cells in columns])
    if len(columns[0].codes) < 3 or not np.isnan(numbers_in(first)).all():
        return False
    markers = MissingMarkers(None)
    blank = markers.in_texts(first).missing_among_numbers
    above_numbers = 0
    for cells in (cells for cells, empty in zip(columns, blank, strict=True) if not empty):
        if cells.counts[cells.codes[0]] > 1:
            return False
        below = cells.texts.take(cells.codes[1:100])
        known = below.filter(~markers.in_texts(below).missing_among_numbers)
        above_numbers += len(known) > 0 and not np.isnan(numbers_in(known)).any()
    return above_numbers > 1 or (above_numbers == 1 and bool(blank[-1]))


def _summaries(columns: list[TextCells]) -> OddRows:
    """The last rows, if they are called totals or the like, or hold the sums of the others."""
    height = len(columns[0].codes)
    start = height
    while start > max(2, height - _MOST_SUMMARY_ROWS) and _is_called_summary(columns, start - 1):
        start -= 1
    rows = list(range(start, height))
    if rows:
        certain = not columns[-1].text_at(-1) or any(_sums_up(columns, start, row) for row in rows)
        return OddRows("totals", rows, certain)
    return OddRows("totals", [height - 1] if _holds_sums(columns) else [])


def _is_called_summary(columns: list[TextCells], row: int) -> bool:
    return any(
        _SUMMARY.fullmatch(cells.text_at(row)) and cells.counts[cells.codes[row]] == 1
        for cells in (*columns[:2], columns[-1])
    )


def _values(cells: TextCells) -> NDArray[np.float64]:
    values = numbers_in(cells.texts)
    return np.where(np.isinf(values), np.nan, values)[cells.codes]


def _sums_up(columns: list[TextCells], end: int, row: int) -> bool:
    """Whether most numbers of `row` are the sum or the mean of those before row `end`."""
    matches = []
    for values in map(_values, columns):
        above = values[:end][~np.isnan(values[:end])]
        if len(above) and not np.isnan(values[row]):
            matches.append(np.isclose(values[row], [above.sum(), above.mean()], rtol=0.005).any())
    return 2 * matches.count(np.True_) > len(matches)


def _holds_sums(columns: list[TextCells]) -> bool:
    """Whether each number of the last row is its column's sum, too often for chance."""
    last = numbers_in([cells.text_at(-1) for cells in columns])
    telling = 0
    for at in np.flatnonzero(np.isfinite(last)):
        above = _values(columns[at])[:-1]
        if not np.isclose(last[at], np.nansum(above), rtol=1e-6):
            return False
        telling += int(np.count_nonzero(np.nan_to_num(above)) > 2)
    return telling > 1
