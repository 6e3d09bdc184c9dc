"""Rows inside a table that are no objects: units, totals, and the header over again."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parsimon.tables.layout.headers import JUDGED_COLUMNS
from parsimon.tables.raw import TextCells
from parsimon.tables.spelling.missing import MissingMarkers
from parsimon.tables.spelling.numerals import numbers_in

_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|totale|totaal|sum|summe|suma|gesamt|合計|合计|итого)\W*(\(.*\))?",
    re.IGNORECASE,
)
_MEAN = re.compile(r"(mean|average|avg)\W*", re.IGNORECASE)
_STATISTIC = re.compile(r"(median|min|max|count|sd|std|stdev)\W*", re.IGNORECASE)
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
        same &= pc.equal(cells.texts, name).to_numpy(zero_copy_only=False)[cells.codes]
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


@np.errstate(over="ignore", invalid="ignore")
def _summaries(columns: list[TextCells]) -> OddRows:
    """The last rows, if they are called totals or the like, or hold the sums of the others."""
    start = height = len(columns[0].codes)
    while start > max(1, height - _MOST_SUMMARY_ROWS) and any(
        _is_called(word, columns, start - 1) for word in (_TOTAL, _MEAN, _STATISTIC)
    ):
        start -= 1
    rows = list(range(start, height))
    if not rows:
        return OddRows("totals", [height - 1] if _holds_sums(columns) else [])
    certain = any(
        _is_called(word, columns, row) and _sums_up(columns, start, row, statistic)
        for row in rows
        for word, statistic in ((_TOTAL, np.sum), (_MEAN, np.mean))
    )
    return OddRows("totals", rows, certain)


def _is_called(word: re.Pattern[str], columns: list[TextCells], row: int) -> bool:
    return any(
        word.fullmatch(cells.text_at(row)) and cells.counts[cells.codes[row]] == 1
        for cells in (*columns[:2], columns[-1])
    )


def _values(cells: TextCells) -> NDArray[np.float64]:
    values = numbers_in(cells.texts)
    return np.where(np.isinf(values), np.nan, values)[cells.codes]


def _sums_up(columns: list[TextCells], end: int, row: int, statistic: Callable[..., Any]) -> bool:
    """Whether half the numbers of `row` or more are the `statistic` of those before row `end`."""
    matches = []
    for values in map(_values, columns):
        above = values[:end][~np.isnan(values[:end])]
        if not np.isnan(values[row]) and (above != values[row]).any():
            matches.append(bool(np.isclose(values[row], statistic(above), rtol=0.005)))
    return any(matches) and 2 * sum(matches) >= len(matches)


def _holds_sums(columns: list[TextCells]) -> bool:
    """Whether each number of the last row is its column's sum, too often for chance."""
    last = numbers_in([cells.text_at(-1) for cells in columns])
    telling = 0
    for at in np.flatnonzero(np.isfinite(last)):
        above = _values(columns[at])[:-1]
        known = above[~np.isnan(above)]
        if len(known) and not np.isclose(last[at], known.sum(), rtol=1e-6):
            return False
        telling += int(np.count_nonzero(known) > 2 and abs(last[at]) > np.abs(known).max())
    return telling > 1
