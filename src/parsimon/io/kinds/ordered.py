"""Tell from its texts that a column has an order: dates, periods, times, durations or bands."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parsimon.data.bands import band_in, in_band_order, without_bound
from parsimon.data.dates import day_comes_first, is_date
from parsimon.data.durations import clock_seconds, duration_seconds, fitting_unit, time_unit
from parsimon.data.scales import PERIODS_A_YEAR, period_form, value_of
from parsimon.data.table import Spelling
from parsimon.data.texts import number_in

FEWEST_RANKS = 3
"""Two categories are told apart as well without an order."""

_SAMPLE = 20
_MOST_BANDS = 1_000


def measured_scale(texts: list[str], plain: Spelling) -> Spelling | None:
    """The scale on which most of the first of these distinct `texts` lie, if any."""
    sample = texts[:_SAMPLE]
    if _most(map(is_date, sample)):
        return replace(plain, scale="date", day_first=day_comes_first(texts))
    # 2010-11 may be a month, but among 2009-10 and 2011-12 it is a season.
    if not all(map(band_in, sample)):
        for scale in PERIODS_A_YEAR:
            if _most(forms := [period_form(text, scale) for text in sample]):
                return replace(plain, scale=scale, form=_usual_form(list(filter(None, forms))))
    amounts = [without_bound(text)[0] for text in sample]
    if _most({duration_seconds(text), clock_seconds(text)} != {None} for text in amounts):
        return _of_time([without_bound(text)[0] for text in texts], plain)
    return None


def band_scale(texts: list[str], plain: Spelling) -> Spelling | None:
    """Ranks of those `texts` that are bands, if most are, and they follow each other."""
    if not FEWEST_RANKS <= len(texts) <= _MOST_BANDS or not _most(map(band_in, texts[:_SAMPLE])):
        return None
    bands = list(filter(band_in, texts))
    if not any(band.low == 1 for band in filter(None, map(band_in, bands))):
        bands = [text for text in bands if text != "None"]  # only below 1-2 is it a count
    ordered = in_band_order(bands) if len(bands) >= FEWEST_RANKS else None
    return ranks(ordered, plain) if ordered else None


def ranks(levels: list[str], plain: Spelling) -> Spelling:
    labels = tuple((text, float(at)) for at, text in enumerate(dict.fromkeys(levels)))
    return replace(plain, scale="rank", labels=labels)


def values_on(spelling: Spelling, texts: list[str]) -> NDArray[np.float64]:
    """The number that each text is, or NaN."""
    return np.array([value_of(text, spelling) if text else None for text in texts], float)


def _most(found: Iterable[object]) -> bool:
    flags = list(map(bool, found))
    return 2 * sum(flags) > len(flags)


def _usual_form(forms: list[str]) -> str:
    """12 may have been padded or not, and May cut short or not: the other periods tell."""
    return min(forms, key=lambda form: ("%n" not in form, "%B" not in form))


def _of_time(texts: list[str], plain: Spelling) -> Spelling | None:
    """A clock, unless some texts name a unit."""
    if all(clock_seconds(text) is not None or duration_seconds(text) is None for text in texts):
        pairs = [text for text in texts if text.count(":") == 1]
        # A stopwatch shows 59:58 beside 1:00:02, or tenths.
        stopwatch = any("." in text and text[-1].isdigit() for text in pairs) or (
            any(text.count(":") == 2 for text in texts)
            and any((clock_seconds(text) or 0) > 24 * 3600 for text in pairs)
        )
        halves = any(text.rstrip(".")[-1:] in ("m", "M") for text in texts)
        unit = "seconds" if stopwatch else "minutes"
        return replace(plain, scale="clock", unit=unit, form="%p" * halves)
    words = set(re.findall("[a-z]+", " ".join(texts).lower()))
    if len({time_unit(word) or word for word in words}) > 1 and any(map(number_in, texts)):
        return None  # a bare number might be in any of the units
    initials = {word[0] for word in words}
    lone_m = "months" if "y" in initials and initials.isdisjoint("hs") else "minutes"
    seconds = [each for text in texts if (each := duration_seconds(text, lone_m)) is not None]
    unit = fitting_unit(seconds or [0.0], in_weeks="w" in initials)
    if lone_m == "months" and "m" in words and unit != "years":
        unit = "months"
    return replace(plain, scale="duration", unit=unit)
