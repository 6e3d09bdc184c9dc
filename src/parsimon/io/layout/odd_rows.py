"""Rows inside a table that are no objects: units, totals, and the header over again."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.io.cells import PlainNumbers, WrittenCells
from parsimon.io.layout.headers import JUDGED_COLUMNS
from parsimon.io.numerals import MissingMarkers, numbers_in

_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|totale|totaal|sum|summe|suma|gesamt|合計|合计|итого)\W*(\(.*\))?",
    re.IGNORECASE,
)
_MEAN = re.compile(r"(mean|average|avg)\W*", re.IGNORECASE)
_SUMMARY = re.compile(
    rf"{_TOTAL.pattern}|{_MEAN.pattern}|(median|min|max|count|sd|std|stdev)\W*", re.IGNORECASE
)
_NUMERAL = re.compile(r"^[^a-zA-Z]*\d")
_MOST_SUMMARY_ROWS = 8
_MOST_FURTHER_HEADERS = 2
_FEWEST_ANSWERS = 20
_FEWEST_REPEATS = 5
_MISSING = MissingMarkers(None).among_numbers

Columns = list[WrittenCells]


class OddRows(NamedTuple):
    what: str
    positions: list[int]
    certain: bool = True


def find_odd_rows(header: list[str] | None, columns: Columns) -> list[OddRows]:
    judged = columns[:JUDGED_COLUMNS] + columns[JUDGED_COLUMNS:][-1:]
    found = [_summaries(judged)]
    if header is not None:
        repeats = _repeats_of(header, columns)
        found.append(OddRows("the header over again", repeats))
        if 0 not in repeats:
            found.append(OddRows("units or a second header", _further_headers(judged)))
    return [each for each in found if each.positions]


def _repeats_of(header: list[str], columns: Columns) -> list[int]:
    same: Any = len(columns) > 1
    for name, cells in zip(header, columns, strict=True):
        if not np.any(same := same & cells.holding(name)):
            break
    return np.flatnonzero(same).tolist()


def _further_headers(columns: Columns) -> list[int]:
    """The first rows, if they hold units, questions or the like, as a survey's export has."""
    most = 0
    while most < min(_MOST_FURTHER_HEADERS, len(columns[0]) - 2) and _is_unlike(columns, most):
        most += 1
    for count in range(most, 0, -1):
        if all(_stands_above_data(columns, row, count) for row in range(count)):
            return list(range(count))
    return []


def _is_unlike(columns: Columns, row: int) -> bool:
    """Whether the row has no number, and no word that another row has."""
    if any(isinstance(it, PlainNumbers) and not np.isnan(it.values[row]) for it in columns):
        return False
    if not all(it.text_at(row) in _MISSING or _is_alone(it, row) for it in columns):
        return False
    return bool(np.isnan(numbers_in([cells.text_at(row) for cells in columns])).all())


def _stands_above_data(columns: Columns, row: int, start: int) -> bool:
    """Whether its words stand above numbers, or above a few answers that come again and again."""
    telling = 0
    for cells in (each for each in columns if each.text_at(row) not in _MISSING):
        below = map(cells.text_at, range(len(cells))[start:100])
        known = [text for text in below if text not in _MISSING]
        are_answers = len(known) >= max(_FEWEST_ANSWERS, _FEWEST_REPEATS * len(set(known)))
        telling += are_answers or (len(known) > 0 and not np.isnan(numbers_in(known)).any())
    return telling > 1 or (telling == 1 and columns[-1].text_at(row) in _MISSING)


def _is_alone(cells: WrittenCells, row: int) -> bool:
    return np.count_nonzero(cells.holding(cells.text_at(row))) == 1


@np.errstate(over="ignore", invalid="ignore")
def _summaries(columns: Columns) -> OddRows:
    """The last rows, if they are called totals or the like, or hold the sums of the others."""
    start = height = len(columns[0])
    while start > max(1, height - _MOST_SUMMARY_ROWS) and _is_called(_SUMMARY, columns, start - 1):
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


def _is_called(word: re.Pattern[str], columns: Columns, row: int) -> bool:
    places = (*columns[:2], columns[-1])
    return any(word.fullmatch(cells.text_at(row)) and _is_alone(cells, row) for cells in places)


def _values(cells: WrittenCells) -> NDArray[np.float64]:
    if isinstance(cells, PlainNumbers):
        return cells.values
    values = numbers_in(cells.texts)
    return np.where(np.isinf(values), np.nan, values)[cells.codes]


def _sums_up(columns: Columns, end: int, row: int, statistic: Callable[..., Any]) -> bool:
    """Whether half the numbers of `row` or more are the `statistic` of those before row `end`."""
    matches = []
    for values in map(_values, columns):
        above = values[:end][~np.isnan(values[:end])]
        if not np.isnan(values[row]) and (above != values[row]).any():
            matches.append(bool(np.isclose(values[row], statistic(above), rtol=0.005)))
    return any(matches) and 2 * sum(matches) >= len(matches)


def _holds_sums(columns: Columns) -> bool:
    """Whether each number of the last row is its column's sum, too often for chance."""
    telling = 0
    for cells in sorted(columns, key=lambda each: not isinstance(each, PlainNumbers)):
        if not _NUMERAL.search(cells.text_at(len(cells) - 1)):
            continue
        if np.isfinite(last := (values := _values(cells))[-1]):
            known = values[:-1][~np.isnan(values[:-1])]
            if len(known) and not math.isclose(last, known.sum(), rel_tol=1e-6, abs_tol=1e-8):
                return False
            telling += int(np.count_nonzero(known) > 2 and abs(last) > np.abs(known).max())
    return telling > 1
