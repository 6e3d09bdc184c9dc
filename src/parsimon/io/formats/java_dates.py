"""Dates in the patterns of Java's `SimpleDateFormat`, which ARFF files declare."""

import datetime
import re

from parsimon.data.dates import MONTHS, date_text

_FIELD = re.compile(r"'((?:[^']|'')*)'|([a-zA-Z])\2*|.")
_ZONE = r"[A-Za-z]*[+-]\d\d?(?::?\d\d)?|[A-Za-z]+(?: [A-Z][a-z]+ Time)?"
_OFFSET = re.compile(r"(?:GMT|UTC)?([+-])(\d\d?):?(\d\d)?")
_ZONES_BY_HOURS = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT",
    -4: "AST EDT", -3: "ADT BRT", 0: "Z UTC GMT WET", 1: "CET BST WEST MEZ",
    2: "EET CEST MESZ SAST", 3: "EEST MSK", 5.5: "IST", 8: "HKT SGT AWST", 9: "JST KST",
    10: "AEST", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
_HOURS_AHEAD = {name: hours for hours, names in _ZONES_BY_HOURS.items() for name in names.split()}
_YEARS_BACK = 80


def by_java_format(texts: list[str], pattern: str) -> list[str]:
    """Each text in ISO form and UTC, if it follows the pattern, and otherwise as it is.

    A pattern without a year gives the time of day.
    """
    fields = list(_FIELD.finditer(pattern))
    letters = [found[0] for found in fields if found[2]]
    form = re.compile("".join(map(_expression, fields, [*fields[1:], None])), re.ASCII)

    def in_iso(text: str) -> str:
        found = form.fullmatch(text)
        try:
            return _iso(dict(zip(letters, found.groups(), strict=True))) if found else text
        except (KeyError, ValueError, OverflowError):
            return text

    return list(map(in_iso, texts))


def _expression(field: re.Match[str], following: re.Match[str] | None) -> str:
    letter, count = field[2], len(field[0])
    if not letter:
        return re.escape(field[0] if field[1] is None else field[1].replace("''", "'") or "'")
    if letter in "zZX":
        return f"({_ZONE})"
    if letter in "EaG" or (letter in "ML" and count > 2):
        return "([A-Za-z]+)"
    # The count of letters matters only where two numbers touch.
    return rf"(\d{{{count}}})" if following and following[2] else r"(\d+)"


def _iso(texts: dict[str, str]) -> str:
    part = {letters[0].replace("L", "M").replace("Y", "y"): text for letters, text in texts.items()}
    month = part.get("M", "1")
    hour = int(part.get("H", 0)) + int(part.get("k", 0)) % 24
    if half_day := part.get("h") or part.get("K"):
        hour = int(half_day) % 12 + 12 * (part.get("a", "").upper() == "PM")
    moment = datetime.datetime(
        int(part.get("y", 1970)) or 2000,
        int(month) if month.isdigit() else MONTHS[month.lower()],
        1,
        hour,
        int(part.get("m", 0)),
        int(part.get("s", 0)),
    )
    if len(texts.get("yy") or texts.get("y") or "") == 2:
        moment = _within_century(moment)
    moment = moment.replace(day=int(part.get("d", 1)))
    moment += datetime.timedelta(int(part.get("D", 1)) - 1, milliseconds=int(part.get("S", 0)))
    if zone := part.get("z") or part.get("Z") or part.get("X"):
        moment -= datetime.timedelta(hours=_hours_ahead(zone))
    if part.keys().isdisjoint("yMdD"):
        return moment.time().isoformat()
    return date_text((moment - datetime.datetime(1970, 1, 1)) / datetime.timedelta(1))


def _within_century(moment: datetime.datetime) -> datetime.datetime:
    """Java puts a year of two digits from 80 years ago to 20 years ahead."""
    today = datetime.date.today()
    first = today.year - _YEARS_BACK + (moment.month < today.month)
    return moment.replace(year=first + (moment.year - first) % 100)


def _hours_ahead(zone: str) -> float:
    if offset := _OFFSET.fullmatch(zone):
        return (int(offset[2]) + int(offset[3] or 0) / 60) * (1 if offset[1] == "+" else -1)
    return _HOURS_AHEAD["".join(re.findall(r"\b[A-Z]", zone)) if " " in zone else zone.upper()]
