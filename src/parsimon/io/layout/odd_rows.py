"""Rows inside a table that are no objects: units, totals, and the header over again."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.io.cells import PlainNumbers, TextCells
from parsimon.io.layout.headers import JUDGED_COLUMNS
from parsimon.io.layout.spans import Spans
from parsimon.io.spelling.missing import MissingMarkers
from parsimon.io.spelling.numerals import numbers_in

_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|totale|totaal|sum|summe|suma|gesamt|合計|合计|итого)\W*(\(.*\))?",
    re.IGNORECASE,
)
_MEAN = re.compile(r"(mean|average|avg)\W*", re.IGNORECASE)
_SUMMARY = re.compile(
    rf"{_TOTAL.pattern}|{_MEAN.pattern}|(median|min|max|count|sd|std|stdev)\W*", re.IGNORECASE
)
_MOST_SUMMARY_ROWS = 8
_MOST_FURTHER_HEADERS = 2
_FEWEST_ANSWERS = 20
_FEWEST_REPEATS = 5

Columns = list[PlainNumbers | TextCells]


class OddRows(NamedTuple):
    what: str
    positions: list[int]
    certain: bool = True


def find_odd_rows(header: Spans | None, cells: Spans, columns: Columns) -> list[OddRows]:
    """`cells`, of shape (columns, rows), are those that `columns` were made of."""
    judged: Any = slice(None)
    if len(columns) > JUDGED_COLUMNS + 1:
        judged, columns = [*range(JUDGED_COLUMNS), -1], [*columns[:JUDGED_COLUMNS], columns[-1]]
    found = [_summaries(cells[judged], columns)]
    if header is not None:
        repeats = _repeats_of(header, cells)
        found.append(OddRows("the header over again", repeats))
        if 0 not in repeats:
            found.append(OddRows("units or a second header", _further_headers(cells[judged])))
    return [each for each in found if each.positions]


def _repeats_of(header: Spans, cells: Spans) -> list[int]:
    rows = cells[0].equal(header[:1]).nonzero()[0]
    if len(cells) == 1 or not len(rows):
        return []
    return rows[cells[:, rows].equal(header[:, None]).all(axis=0)].tolist()


def _further_headers(cells: Spans) -> list[int]:
    """The first rows, if they hold units, questions or the like, as a survey's export has."""
    most = 0
    while most < min(_MOST_FURTHER_HEADERS, len(cells[0]) - 2) and _is_unlike_data(cells, most):
        most += 1
    for count in range(most, 0, -1):
        if all(_stands_above_data(cells[:, row], cells[:, count:100]) for row in range(count)):
            return list(range(count))
    return []


def _is_unlike_data(cells: Spans, row: int) -> bool:
    """Whether the row has no number, and no word that another row has."""
    texts = cells[:, row].tolist()
    if not np.isnan(numbers_in(texts)).all():
        return False
    gaps = MissingMarkers(None).among_numbers
    return all(text in gaps or _is_alone(cells[at], row) for at, text in enumerate(texts))


def _stands_above_data(row: Spans, below: Spans) -> bool:
    """Whether its words stand above numbers, or above a few answers that come again and again."""
    gaps = MissingMarkers(None).among_numbers
    written = ~row.texts().among(gaps)
    telling = 0
    for at in np.flatnonzero(written):
        known = [text for text in below[at].tolist() if text not in gaps]
        are_answers = len(known) >= max(_FEWEST_ANSWERS, _FEWEST_REPEATS * len(set(known)))
        telling += are_answers or (len(known) > 0 and not np.isnan(numbers_in(known)).any())
    return telling > 1 or (telling == 1 and not written[-1])


def _is_alone(column: Spans, row: int) -> bool:
    """Whether no other cell of the column is like this one. The first few mostly tell."""
    cell = column[row : row + 1]
    return bool(column[:100].equal(cell).sum() < 2 and column.equal(cell).sum() == 1)


@np.errstate(over="ignore", invalid="ignore")
def _summaries(cells: Spans, columns: Columns) -> OddRows:
    """The last rows, if they are called totals or the like, or hold the sums of the others."""
    start = height = len(cells[0])
    while start > max(1, height - _MOST_SUMMARY_ROWS) and _is_called(_SUMMARY, cells, start - 1):
        start -= 1
    rows = list(range(start, height))
    if not rows:
        return OddRows("totals", [height - 1] if _holds_sums(cells, columns) else [])
    certain = any(
        _is_called(word, cells, row) and _sums_up(columns, start, row, statistic)
        for row in rows
        for word, statistic in ((_TOTAL, np.sum), (_MEAN, np.mean))
    )
    return OddRows("totals", rows, certain)


def _is_called(word: re.Pattern[str], cells: Spans, row: int) -> bool:
    texts = cells[:, row].tolist()
    places = (0, min(1, len(texts) - 1), -1)
    return any(word.fullmatch(texts[at]) and _is_alone(cells[at], row) for at in places)


def _values(cells: PlainNumbers | TextCells) -> NDArray[np.float64]:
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


def _holds_sums(cells: Spans, columns: Columns) -> bool:
    """Whether each number of the last row is its column's sum, too often for chance."""
    last = numbers_in(cells[:, -1].tolist())
    telling = 0
    for at in np.flatnonzero(np.isfinite(last)):
        above = _values(columns[at])[:-1]
        known = above[~np.isnan(above)]
        if len(known) and not math.isclose(last[at], known.sum(), rel_tol=1e-6, abs_tol=1e-8):
            return False
        telling += int(np.count_nonzero(known) > 2 and abs(last[at]) > np.abs(known).max())
    return telling > 1
