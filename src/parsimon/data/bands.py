"""Texts that stand for a stretch of numbers: bounds such as >200, and bands such as 735-739."""

import math
import re
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from parsimon.data.durations import SECONDS, time_unit
from parsimon.data.texts import is_no_answer

_SIDES = {
    "over": r"[>＞]=?|=>|[≥≧⩾]|over|above|(?:more|greater|older|longer) than|at least",
    "under": r"[<＜]=?|=<|[≤≦⩽]|under|below|(?:less|fewer|younger|shorter) than|at most|up to",
    "plus": r"\+| plus| (?:or|and|&) (?:more|over|above|up|older|higher|greater|longer)",
    "minus": r" (?:or|and|&) (?:less|fewer|under|below|younger|lower)",
}
_BOUND = re.compile(
    rf"(?:(?P<over>{_SIDES['over']})|(?P<under>{_SIDES['under']})) ?(?P<after>\W{{0,2}}\d.*)"
    rf"|(?P<before>\W?\d[^+]*?) ?(?:(?P<plus>{_SIDES['plus']})|(?P<minus>{_SIDES['minus']}))"
    r"(?P<unit> ?[^\W\d]+)?",
    re.IGNORECASE,
)
_NOTED = re.compile(
    r"[~≈] ?(\d.*)"
    r"|(-?\d[\d.,]*)(?:\*+| ?\([^\W\d]\D*\)| ?(?:[-–:] |= ?)[^\W\d]\D*)",
    re.IGNORECASE,
)
MAY_BE_BOUND = r"(?i)^([^\w\s$.+-]|[a-z]+ ).*\d|\d.*([+*(=]|[a-z&:–-] \pL|plus)"
"""A quick first test, for RE2."""

_INCLUSIVE = re.compile(r"[=≤≥≦≧⩽⩾]|at |up ", re.IGNORECASE)
_NUMBER = (
    r"[$€£¥₹]? ?(-?(?:\d{1,3}(?:[, ]\d{3})+(?:\.\d+)?|\d+(?:[.,:]\d+)?(?:e[-+]?\d+)?|\.\d+|inf))"
    r" ?((?!to\b|and\b)[a-z%°$€£/]+)?(?: old)?"
)
_SINGLE = re.compile(_NUMBER)
_RANGE = re.compile(rf"(?:between |from )?{_NUMBER} ?(?:[-–—]|to|and) ?(<|under )? ?{_NUMBER}")
_BRACKETS = re.compile(rf"([(\[]){_NUMBER} ?[-–,;] ?{_NUMBER}([)\]])")
_CHAIN = re.compile(rf"{_NUMBER} ?(<=?) ?[a-z.]+ ?(<=?) ?{_NUMBER}")
_SEASON = re.compile(r"([12]\d{3})[-–/](\d\d|\d{4})")
_COUNTED = re.compile(r"^(?:age[ds]?|fy|year|month|week|day|visit|wave) ?(?=\d)")
_FACTORS = {"k": 1e3, "st": 1, "nd": 1, "rd": 1, "th": 1}


class Band(NamedTuple):
    low: float
    high: float
    """Both ends are inside: an open one is moved in by the least step."""
    unit: str
    """Lengths of time are all in seconds."""


def without_bound(text: str) -> tuple[str, int]:
    """The number of >200 or 90+ with its unit; and 1 or -1 if the value is above or below it.

    A note is taken off too, as in ~5, 12* and "5 - fully".
    """
    if not (found := _BOUND.fullmatch(text)):
        noted = _NOTED.fullmatch(text)
        return noted[1] or noted[2] if noted and not is_no_answer(text) else text, 0
    if found["before"]:
        return found["before"] + (found["unit"] or ""), 0
    word = found["over"] or found["under"]
    return found["after"], 0 if _INCLUSIVE.search(word) else 1 if found["over"] else -1


def bound_side(text: str) -> int:
    """1 if `text` is open upwards, -1 if downwards, and 0 if it is no bound."""
    found = _BOUND.fullmatch(text)
    return 0 if not found else 1 if found["over"] or found["plus"] else -1


def beyond(value: float, side: int) -> float:
    """Half a last digit to one side: >200 is 200.5, and <0.01 is 0.005."""
    if not side or not math.isfinite(value):
        return value
    exact = Decimal(repr(value).removesuffix(".0"))
    return float(exact + side * Decimal(5).scaleb(min(int(exact.as_tuple().exponent), 0) - 1))


@lru_cache(4096)
def band_in(text: str) -> Band | None:
    """The stretch that `text` names, as 18-24, (0, 10], under $5k and a single number do."""
    text = _COUNTED.sub("", text.lower().strip("'").replace("−", "-"))
    if (season := _SEASON.fullmatch(text)) and str(int(season[1]) + 1).endswith(season[2]):
        return Band(int(season[1]), int(season[1]) + 1, "")
    if found := _BRACKETS.fullmatch(text):
        opening, low, low_unit, high, unit, closing = found.groups("")
        return _band(low, low_unit or unit, high, unit, opening == "(", closing == ")")
    if found := _CHAIN.fullmatch(text):
        low, low_unit, first, second, high, unit = found.groups("")
        return _band(low, low_unit or unit, high, unit, first == "<", second == "<")
    if found := _RANGE.fullmatch(text):
        low, low_unit, under, high, unit = found.groups("")
        return _band(low, low_unit or unit, high, unit, False, bool(under))
    (rest, strictly), side = without_bound(text), bound_side(text)
    if not (found := _SINGLE.fullmatch(rest if side else "0" if text == "none" else text)):
        return None
    number, unit = found.groups("")
    low, high = "-inf" if side < 0 else number, "inf" if side > 0 else number
    return _band(low, unit, high, unit, strictly > 0, strictly < 0)


def in_band_order(texts: list[str]) -> list[str] | None:
    """Lowest first, if all are bands in one unit, and no two overlap but at their ends."""
    bands = {text: band for text in texts if (band := band_in(text))}
    # An end may go without the unit, but a single 3 beside 3a or 36 hours may mean anything.
    units = {band.unit for band in bands.values() if band.unit or band.low == band.high != 0}
    if len(bands) < len(texts) or len(units) > 1:
        return None
    ordered = sorted(bands.values())
    if any(a.high > b.low or a == b for a, b in pairwise(ordered)):
        return None
    return sorted(texts, key=bands.__getitem__)


def _band(
    low: str, low_unit: str, high: str, unit: str, low_open: bool, high_open: bool
) -> Band | None:
    start, end = _size(low, low_unit), _size(high, unit)
    start = math.nextafter(start, math.inf) if low_open else start
    end = math.nextafter(end, -math.inf) if high_open else end
    common = "seconds" if time_unit(unit) else "" if unit in _FACTORS else unit
    return Band(start, end, common) if start <= end else None


def _size(digits: str, unit: str) -> float:
    plain = re.sub(r"[, ](?=\d{3}\b)", "", digits).replace(",", ".").replace(":", ".")
    return float(plain) * (_FACTORS.get(unit) or SECONDS.get(time_unit(unit), 1))
