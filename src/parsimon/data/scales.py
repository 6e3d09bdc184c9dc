"""Values that have an order but are no plain numbers, to numbers and back. Plain Python.

`Spelling.scale` says what a column's numbers mean:

    date      days since 1970-01-01
    half, quarter, month, week
              periods since the first of 1970; a year has room for 53 weeks
    clock     a:b is 60a + b of the unit, minutes or seconds
    duration  so many of the unit
    share     0.2, shown as 20%
    rank      the position of a band or an ordered category among the labels
"""

from __future__ import annotations

import datetime
import math
import re
from typing import TYPE_CHECKING

from parsimon.data.bands import band_in, beyond, without_bound
from parsimon.data.dates import MONTH_NAMES, MONTHS, date_text, day_number, full_year
from parsimon.data.durations import SECONDS, clock_seconds, duration_seconds, time_unit
from parsimon.wording import number_text

if TYPE_CHECKING:
    from parsimon.data.table import Spelling

PERIODS_A_YEAR = {"half": 2, "quarter": 4, "month": 12, "week": 53}
SCALES = ("", "date", *PERIODS_A_YEAR, "clock", "duration", "share", "rank")

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_YEAR = r"(?P<year>[12]\d{3})"
_PERIODS = {
    scale: [re.compile(form, re.IGNORECASE | re.ASCII) for form in forms]
    for scale, forms in {
        **{
            scale: (
                rf"(?:FY ?)?{_YEAR}[- /]?{letter} ?(?P<part>\d\d?)",
                rf"{letter} ?(?P<part>\d\d?)[- /,']+(?:FY ?)?(?P<year>[12]\d{{3}}|\d\d)",
            )
            for scale, letter in (("half", "H"), ("quarter", "Q"), ("week", "(?:W|Wk|Week)"))
        },
        "month": (
            rf"{_YEAR}(?:[-/]|-?M)(?P<part>\d\d?)",
            rf"(?P<part>\d\d?)[-/]{_YEAR}",
            rf"(?P<name>[a-z]{{3,9}})[-/ .,]*{_YEAR}",
            r"(?P<name>[a-z]{3,9})(?:-| ?')(?P<year>\d\d)",
            rf"{_YEAR}[-/ ](?P<name>[a-z]{{3,9}})",
        ),
    }.items()
}


def value_of(text: str, spelling: Spelling) -> float | None:
    """The number that `text` is in a column so spelt, if any: the inverse of `value_text`."""
    if (labelled := spelling.number_of.get(text)) is not None:
        return labelled
    scale = spelling.scale
    if scale == "date":
        return day_number(text, spelling.day_first)
    if scale in PERIODS_A_YEAR:
        return _period(text, scale)
    if scale == "rank":
        return _rank(text, spelling)
    rest, side = (text, 0) if spelling.literal else without_bound(text)
    value = _amount(rest, spelling)
    return None if value is None else beyond(value, side)


def value_text(value: float, spelling: Spelling) -> str:
    """A cell or a threshold. One between two periods or ranks is shown as the lower."""
    scale, whole = spelling.scale, math.floor(value)
    if scale == "date":
        return date_text(value)
    if scale in PERIODS_A_YEAR:
        return _period_text(whole, spelling)
    if scale == "rank":
        return spelling.labels[min(max(whole, 0), len(spelling.labels) - 1)][0]
    if scale == "clock":
        return _clock_text(value, spelling)
    if scale == "share":
        return f"{100 * value + 0.0:.14g}%"
    return f"{number_text(value)} {spelling.unit[:-1] if value == 1 else spelling.unit}"


def period_form(text: str, scale: str) -> str | None:
    """How `text` writes a period of this scale, as in "Q%n %Y"; None if it is no such period."""
    if not (found := _period_parts(text, scale)):
        return None
    codes = {"year": "%Y", "part": "%N" if len(found.groupdict().get("part", "")) > 1 else "%n"}
    codes["name"] = "%B" if len(found.groupdict().get("name", "")) > 3 else "%b"
    for field in sorted(found.groupdict(), key=found.start, reverse=True):
        text = text[: found.start(field)] + codes[field] + text[found.end(field) :]
    return text


def _period_parts(text: str, scale: str) -> re.Match[str] | None:
    found = next(filter(None, (form.fullmatch(text) for form in _PERIODS[scale])), None)
    return found if found and 1 <= _part(found) <= PERIODS_A_YEAR[scale] else None


def _part(found: re.Match[str]) -> int:
    parts = found.groupdict()
    return int(parts["part"]) if "part" in parts else MONTHS.get(parts["name"].lower(), 0)


def _period(text: str, scale: str) -> float | None:
    """A full date stands for the period that holds it."""
    if found := _period_parts(text, scale):
        year, part = full_year(found["year"]), _part(found)
    elif (days := day_number(text)) is not None:
        day = datetime.date.fromisoformat(date_text(days)[:10])
        year, part = day.year, (day.month - 1) * PERIODS_A_YEAR[scale] // 12 + 1
        if scale == "week":
            year, part, _ = day.isocalendar()
    else:
        return None
    return float((year - 1970) * PERIODS_A_YEAR[scale] + part - 1)


def _period_text(count: int, spelling: Spelling) -> str:
    years, part = divmod(count, PERIODS_A_YEAR[spelling.scale])
    name = MONTH_NAMES[part % 12].title()
    fields = {"Y": 1970 + years, "n": part + 1, "N": f"{part + 1:02}", "B": name, "b": name[:3]}
    return re.sub("%([YnNBb])", lambda code: str(fields[code[1]]), spelling.form or "%Y-%N")


def _rank(text: str, spelling: Spelling) -> float | None:
    """A number, or a band that is no label, goes with the first band that does not end below it."""
    bands = [band_in(label) for label, _ in spelling.labels]
    if (own := band_in(text)) is None or None in bands:
        return None
    known = list(filter(None, bands))
    if own.unit not in {"", *(band.unit for band in known)}:
        return None
    inside = (at for at, band in enumerate(known) if band.low <= own.low <= own.high <= band.high)
    above = (at for at, band in enumerate(known) if own.high <= band.high)
    return float(next(inside, next(above, len(known) - 1)))


def _amount(text: str, spelling: Spelling) -> float | None:
    unit = time_unit(spelling.unit)
    if spelling.scale == "clock" and (seconds := clock_seconds(text, unit)) is not None:
        return seconds / SECONDS[unit]
    converts = spelling.scale or (unit and not spelling.literal)
    if converts and unit and (seconds := duration_seconds(text, unit)) is not None:
        return seconds / SECONDS[unit]
    in_percent = spelling.scale == "share" and text.endswith("%")
    digits = text[:-1] if in_percent else text.removeprefix(spelling.unit)
    digits = digits.removesuffix(spelling.unit).strip()
    if not spelling.decimal_comma and _GROUPED.fullmatch(digits):
        digits = digits.replace(",", "")
    elif "," in digits:
        digits = digits.replace(".", "").replace(",", ".")
    try:
        number = float(f"{digits}e-2" if in_percent else digits)
    except ValueError:
        return None
    # A bare 14 may be an hour, a minute or a spreadsheet's count of days.
    return number if math.isfinite(number) and spelling.scale != "clock" else None


def _clock_text(value: float, spelling: Spelling) -> str:
    milliseconds = round(abs(value) * SECONDS[spelling.unit] * 1000)
    minutes, rest = divmod(milliseconds, 60_000)
    seconds = f":{rest / 1000:06.3f}".rstrip("0").removesuffix(".")
    sign, (hours, past) = "-" * (value < 0), divmod(minutes, 60)
    if spelling.unit == "seconds":
        return f"{sign}{hours}:{past:02}{seconds}" if hours else f"{sign}{minutes}{seconds}"
    tail = f":{past:02}{seconds if rest else ''}"
    if spelling.form and 0 <= value < 24 * 60:
        return f"{(hours - 1) % 12 + 1}{tail} {'PM' if hours >= 12 else 'AM'}"
    return f"{sign}{hours:02}{tail}"
