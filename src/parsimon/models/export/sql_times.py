"""SQL that reads dates, periods and times from their text, and gives NULL for any other text.

It is plain arithmetic, since few databases can try a cast, and each has its own idea of zones.
"""

import re
from string import digits

from parsimon.data.durations import SECONDS
from parsimon.data.scales import PERIODS_A_YEAR, value_text
from parsimon.data.table import Spelling
from parsimon.models.export.sql import Sql

_DAYS_TO_1970 = 719_469  # from the day before 1 March of the year 0
_ZONES = ("Z", " UTC", *(sign + rest for sign in "+-" for rest in ("__:__", "__", "____")))


def days_of(sql: Sql, text: str) -> str:
    """The days since 1970, in UTC, of a date or time as ISO 8601 and databases write it."""
    sizes = [(f"{text} LIKE '%:__%{zone}'", str(len(zone))) for zone in _ZONES]
    end = sql.let("end", f"LENGTH({text}) - {sql.case(sizes, '0')}")
    zone = sql.let("zone", f"REPLACE(SUBSTRING({text}, {end} + 1, 6), ':', '') || '00'")
    hours, minutes = _fields(sql, f"SUBSTRING({zone}, 2, 2) || ':' || SUBSTRING({zone}, 4, 2)")
    signs = [(f"{zone} LIKE '{s}%'", f"{s}60 * (60 * {hours} + {minutes})") for s in "+-"]
    local = sql.let("local", f"REPLACE(TRIM(SUBSTRING({text}, 1, {end})), 'T', ' ')")
    local = sql.let("local", sql.case([(f"LENGTH({local}) = 10", f"{local} || ' 00:00'")], local))
    year, month, day = _fields(sql, local, "____-__-__ ")
    is_leap = f"{year} % 4 = 0 AND ({year} % 100 > 0 OR {year} % 400 = 0)"
    last = [(f"{month} = 2", f"28 + {sql.given(is_leap)}"), (f"{month} IN (4, 6, 9, 11)", "30")]
    years = sql.let("years", f"{year} - {sql.given(f'{month} < 3')}")  # they end on the leap day
    leap_days = " + ".join(f"{s}FLOOR({years} / {n})" for s, n in (("", 4), ("-", 100), ("", 400)))
    since_march = f"FLOOR((153 * (({month} + 9) % 12) + 2) / 5)"
    days = sql.real(f"365 * {years} + {leap_days} + {since_march} + {day} - {_DAYS_TO_1970}")
    clock = _seconds(sql, sql.let("clock", f"SUBSTRING({local}, 12, 40)"))
    exists = (
        f"{year} > 0 AND {month} BETWEEN 1 AND 12 AND {day} BETWEEN 1 AND {sql.case(last, '31')}"
    )
    seconds = f"86400 * {days} + {clock} - {sql.case(signs, '0')}"
    return sql.case([(f"{exists} AND {clock} < 86400", f"({seconds}) / 86400")])


def periods_of(sql: Sql, text: str, spelling: Spelling) -> str:
    """The periods since 1970, of one that is written as those of the training table were."""
    count = PERIODS_A_YEAR[spelling.scale]
    names = [value_text(part, spelling) for part in range(count)]
    before, _, after = names[0].partition("1970")
    start = f"LENGTH({text}) - {len(after) + 3}" if before else "1"
    written = sql.let("year", f"SUBSTRING({text}, {start}, 4)")
    [year], name = (
        _fields(sql, written, "____"),
        sql.let("part", f"REPLACE({text}, {written}, '1970')"),
    )
    part = sql.case([(sql.is_among(name, [each]), str(at)) for at, each in enumerate(names)])
    periods = sql.real(f"({year} - 1970) * {count} + {part}")
    return sql.case([(f"{year} BETWEEN 1000 AND 2999", periods)])


def time_of(sql: Sql, text: str, spelling: Spelling) -> str:
    """So many of the column's unit, of 9:30, 14:30:05.2, or 3 days 04:00:00 as a duration."""
    days = "0"
    if spelling.scale == "duration":
        single = f"REPLACE(REPLACE({text}, ' days', ' day'), ' day,', ' day')"
        text = sql.let("days", sql.case([(f"{text} LIKE '% day%'", single)], f"'0 day ' || {text}"))
        sizes = [(f"{text} || ' ' LIKE '{'_' * size} day %'", str(size)) for size in range(1, 6)]
        size = sql.let("size", sql.case(sizes))
        [days] = _fields(sql, f"SUBSTRING('00000' || {text}, {size} + 1, 5)", "_____")
        rest = f"SUBSTRING({text}, {size} + 6, 40)"
        text = sql.let("rest", sql.case([(f"LENGTH({text}) = {size} + 4", "'00:00'")], rest))
    text = sql.let("clock", sql.case([(f"{text} LIKE '_:%'", f"'0' || {text}")], text))
    if (spelling.scale, spelling.unit) == ("clock", "seconds"):
        text = sql.let("clock", sql.case([(f"{text} LIKE '__:__'", f"'00:' || {text}")], text))
    return f"(86400 * {sql.real(days)} + {_seconds(sql, text)}) / {SECONDS[spelling.unit]}"


def _seconds(sql: Sql, clock: str) -> str:
    """Of 14:30, or of 14:30:05 with any fraction."""
    full = sql.let("time", sql.case([(f"{clock} LIKE '__:__'", f"{clock} || ':00'")], clock))
    hours, minutes, seconds = _fields(sql, full, "__:__:__")
    fraction = (
        f"{full} LIKE '________._%' AND {sql.consists_of(f'SUBSTRING({full}, 10, 40)', digits)}"
    )
    parts = [(f"LENGTH({full}) = 8", "0"), (fraction, sql.real(f"SUBSTRING({full}, 9, 40)"))]
    total = f"3600 * {hours} + 60 * {minutes} + {seconds} + {sql.case(parts)}"
    return sql.let("seconds", sql.case([(f"{minutes} < 60 AND {seconds} < 60", total)]))


def _fields(sql: Sql, text: str, form: str = "__:__") -> list[str]:
    """Variables for the numbers in a text that starts as `form`, with a digit for each `_`."""
    parts = [f"SUBSTRING({text}, {at.start() + 1}, {len(at[0])})" for at in re.finditer("_+", form)]
    fits = f"{text} LIKE '{form}%' AND {sql.consists_of(' || '.join(parts), digits)}"
    return [sql.let("field", sql.case([(fits, f"CAST({each} AS BIGINT)")])) for each in parts]
