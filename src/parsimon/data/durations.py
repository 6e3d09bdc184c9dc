"""Lengths of time and times of day, as people and programs write them, to seconds."""

import re

SECONDS = {
    "years": 31_557_600.0,  # of 365.25 days
    "months": 2_629_800.0,
    "weeks": 604_800.0,
    "days": 86_400.0,
    "hours": 3_600.0,
    "minutes": 60.0,
    "seconds": 1.0,
    "milliseconds": 0.001,
}
_SHORT = {
    "years": "y yr yrs",
    "months": "mo mos mon mons mth mths",
    "weeks": "w wk wks",
    "days": "d",
    "hours": "h hr hrs",
    "minutes": "min mins",
    "seconds": "s sec secs",
    "milliseconds": "ms",
}
_UNITS = {
    word: unit for unit, short in _SHORT.items() for word in (unit, unit[:-1], *short.split())
}
_CLOCK = re.compile(
    r"(?P<sign>[-+]?)(?P<first>\d{1,4})(?::(?P<second>[0-5]\d))?(?::(?P<third>[0-5]\d))?"
    r"(?P<fraction>[.,]\d+)?\s?(?:(?P<half>[ap])\.?m\.?|Z|UTC|(?(third)[+-]\d\d|\+00):\d\d)?",
    re.IGNORECASE | re.ASCII,
)
_AMOUNT = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]\d+)?) ?([a-z]+)\.?,? ?(?:and )?", re.ASCII)
_ISO = re.compile(r"p((?:[\d.]+[ymwd])*)(?:t((?:[\d.]+[hms])+))?", re.ASCII)
_DOT_NET = re.compile(r"^(\d+)\.(?=\d\d:\d\d:)")


def time_unit(word: str) -> str:
    """The key of `SECONDS` that `word` names, or nothing. A lone m may be metres."""
    return _UNITS.get(word.lower().removesuffix("."), "")


def clock_seconds(text: str, unit: str = "minutes") -> float | None:
    """Of 14:30, 2:30 pm or 25:10:05. In 14:30, the 30 is in `unit`: minutes or seconds."""
    found = _CLOCK.fullmatch(text)
    if not found or not (found["second"] or found["half"]):
        return None
    first, second, half = int(found["first"]), int(found["second"] or 0), found["half"]
    fraction = float((found["fraction"] or "0").replace(",", "."))
    if half:
        if not 0 <= first <= 12 or (fraction and not found["third"]):
            return None
        first = first % 12 + 12 * (half in "pP")
    if not found["third"] and not half and (fraction or unit == "seconds"):
        seconds = 60 * first + second + fraction
    else:
        seconds = 3600 * first + 60 * second + int(found["third"] or 0) + fraction
    return -seconds if found["sign"] == "-" else seconds


def duration_seconds(text: str, unit: str = "minutes") -> float | None:
    """Of 3 days 04:00:00, 1h 30m, 2 weeks or PT90M. An m is a month if `unit` is as long as one."""
    text = _DOT_NET.sub(r"\1 days ", text.lower())
    if iso := _ISO.fullmatch(text):
        text = iso[1].replace("m", "mo") + (iso[2] or "").replace("m", "min")
    lone_m = "months" if unit in ("months", "years") else "minutes"
    parts, at = [], 0
    while found := _AMOUNT.match(text, at):
        if not (own := lone_m if found[2] == "m" else time_unit(found[2])):
            return None
        parts.append(float(found[1]) * SECONDS[own])
        at = found.end()
    if parts and text[0] == "-":  # all of -1h 30m is negative, but not the clock of -1 days +23:00
        parts = [-abs(part) for part in parts]
    if rest := text[at:]:
        if rest.endswith("m") or (seconds := clock_seconds(rest)) is None:
            return None
        parts.append(seconds)
    return sum(parts) if parts else None


def fitting_unit(seconds: list[float], in_weeks: bool = False) -> str:
    """The longest unit of which all are whole numbers, or from days down, most are ten or more."""
    sizes = sorted(map(abs, seconds))
    for unit, length in SECONDS.items():
        if unit == "weeks" and not in_weeks:
            continue
        if sizes[-1] and not any(size % length for size in sizes):
            return unit
        if length <= SECONDS["days"] and sizes[len(sizes) // 2] >= 10 * length:
            return unit
    return "seconds"
