"""Dates as people write them, to days since 1970-01-01 and back. A time is a day's fraction."""

import datetime
import re
from collections.abc import Iterable

_EPOCH = datetime.datetime(1970, 1, 1)
_DAY = datetime.timedelta(1)
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: number for number, name in enumerate(_NAMES.split(), 1) for length in (3, 4, 9)
}
_TIME = (
    r"(?:(?:T|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[AP]M)? ?(?:Z|UTC|(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",  # unlike the version 1.2.10
        rf"(?P<first>\d\d?)(?P<mark>[-/])(?P<then>\d\d?)(?P=mark){_YEAR}",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ]?(?P<month>[a-z]{{3,9}})[.,]?[- ]?{_YEAR}",
        r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
    )
]

_JAVA_FIELD = re.compile(r"'([^']*)'|([a-zA-Z])\2*|%")
_JAVA_CODES = {"yy": "%y", "y": "%Y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j"}
_JAVA_CODES |= {"E": "%a", "EEEE": "%A", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f"}
_JAVA_CODES |= {"a": "%p", "Z": "%z", "X": "%z", "z": "%Z", "%": "%%"}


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


def by_java_format(texts: list[str], pattern: str) -> list[str]:
    """Each text in ISO form, if it is a date in this `SimpleDateFormat`, and otherwise as it is."""

    def code(field: re.Match[str]) -> str:
        if field[1] is not None:
            return field[1].replace("%", "%%") or "'"
        return _JAVA_CODES.get(field[0]) or _JAVA_CODES.get(field[0][0], field[0])

    def in_iso(text: str) -> str:
        try:
            moment = datetime.datetime.strptime(text, form)
        except (ValueError, re.error):
            return text
        since = moment.replace(tzinfo=None) - _EPOCH - (moment.utcoffset() or 0 * _DAY)
        return date_text(since / _DAY)

    form = _JAVA_FIELD.sub(code, pattern)
    return list(map(in_iso, texts)) if "%y" in form.lower() else texts


def date_text(days: float) -> str:
    """ISO text, with a time unless it is midnight."""
    first, last = datetime.datetime.min, datetime.datetime(9999, 12, 31, 23, 59, 59)
    within = min(max(days, (first - _EPOCH) / _DAY), (last - _EPOCH) / _DAY)
    moment = _EPOCH + datetime.timedelta(milliseconds=round(within * 86_400_000))
    text = moment.isoformat(" ", "milliseconds" if moment.microsecond else "seconds")
    return text.removesuffix(" 00:00:00")


def _days(parts: dict[str, str]) -> float | None:
    year, month, hour = int(parts["year"]), parts["month"], int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # as POSIX has it
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].upper() == "PM")
    try:
        number = int(month) if month.isdigit() else _MONTHS[month.lower()]
        moment = datetime.datetime(year, number, int(parts["day"]), hour, int(parts["minute"] or 0))
    except (KeyError, ValueError):
        return None
    since = moment - _EPOCH + datetime.timedelta(seconds=float(parts["second"] or 0))
    if parts["sign"]:
        ahead = datetime.timedelta(hours=int(parts["hours"]), minutes=int(parts["minutes"] or 0))
        since -= ahead if parts["sign"] == "+" else -ahead
    return since / _DAY
