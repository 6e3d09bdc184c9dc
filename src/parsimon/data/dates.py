"""Dates as people write them, to days since 1970-01-01 and back. A time is a day's fraction."""

import datetime
import re
from collections.abc import Iterable

_EPOCH = datetime.datetime(1970, 1, 1)
_DAY = datetime.timedelta(1)
_NAMES = "january february march april may june july august september october november december"
MONTH_NAMES = _NAMES.split()
MONTHS = {name[:size]: number for number, name in enumerate(MONTH_NAMES, 1) for size in (3, 4, 9)}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:T|,? (?:at )?|:)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[AP]M)? ?(?:Z|UTC|GMT|(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(_WEEKDAY + form + _TIME, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",  # unlike the version 1.2.10
        rf"(?P<first>\d\d?)(?P<mark>[-/])(?P<then>\d\d?)(?P=mark){_YEAR}",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ]?(?P<month>[a-z]{{3,9}})[.,]?[- ]?{_YEAR}",
        r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月(?P<day>\d\d?)日",
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)/\d{4}-\d\d-\d\d",  # a week of pandas
    )
]


def day_number(text: str, day_first: bool | None = None) -> float | None:
    """The date that `text` spells, if any. 03/04/2021 is none unless `day_first` says which."""
    for form in _FORMS:
        if match := form.fullmatch(text):
            break
    else:
        return None
    parts = match.groupdict()
    if "first" not in parts:
        return _days(parts)
    first, then = parts["first"], parts["then"]
    readings = {
        _days(parts | {"day": day, "month": month})
        for order, day, month in ((True, first, then), (False, then, first))
        if day_first in (None, order)
    } - {None}
    return readings.pop() if len(readings) == 1 else None


def is_date(text: str) -> bool:
    return day_number(text, True) is not None or day_number(text, False) is not None


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """As the first text like 25/03/2021 or 03/25/2021 shows. None if there is no such text."""
    for match in filter(None, map(_FORMS[3].fullmatch, texts)):
        if max(int(match["first"]), int(match["then"])) > 12:
            return int(match["first"]) > 12
    return None


def date_text(days: float) -> str:
    """ISO text, with a time unless it is midnight."""
    first, last = datetime.datetime.min, datetime.datetime(9999, 12, 31, 23, 59, 59)
    within = min(max(days, (first - _EPOCH) / _DAY), (last - _EPOCH) / _DAY)
    moment = _EPOCH + datetime.timedelta(milliseconds=round(within * 86_400_000))
    text = moment.isoformat(" ", "milliseconds" if moment.microsecond else "seconds")
    return text.removesuffix(" 00:00:00")


def full_year(digits: str) -> int:
    """Two digits are a year from 1969 to 2068, as POSIX has it."""
    return int(digits) if len(digits) > 2 else 1969 + (int(digits) - 69) % 100


def _days(parts: dict[str, str]) -> float | None:
    year, month, hour = full_year(parts["year"]), parts["month"], int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].upper() == "PM")
    try:
        number = int(month) if month.isdigit() else MONTHS[month.lower()]
        moment = datetime.datetime(year, number, int(parts["day"]), hour, int(parts["minute"] or 0))
    except (KeyError, ValueError):
        return None
    since = moment - _EPOCH + datetime.timedelta(seconds=float(parts["second"] or 0))
    if parts["sign"]:
        ahead = datetime.timedelta(hours=int(parts["hours"]), minutes=int(parts["minutes"] or 0))
        since -= ahead if parts["sign"] == "+" else -ahead
    return since / _DAY
