"""How an exported Python file reads a cell. What it needs of this is copied into it.

So only the standard library and plain Python may be used. A `column` has its `name`, `categories`,
`missing_texts` and `missing_numbers`, and the fields of its `Spelling`.
"""

import math
import re
from array import array
from typing import Any

from parsimon.data.bands import beyond, without_bound
from parsimon.data.dates import is_date
from parsimon.data.scales import value_of
from parsimon.data.texts import ALWAYS_MISSING, SPACES, find_categories
from parsimon.wording import number_text

MISSING = math.nan

_PLAIN = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_THOUSANDS = r"[-+]?[1-9][0-9]{{0,2}}([{}][0-9]{{3}})+([{}][0-9]*)?"
_IN_THOUSANDS = {False: _THOUSANDS.format(",", "."), True: _THOUSANDS.format(".", ",")}


def read_category(row: Any, column: Any) -> Any:
    text = text_of(row[column.name])
    [at] = [None] if text in ALWAYS_MISSING else find_categories([text], column.categories)
    return MISSING if at is None else column.categories[at]


def read_number(row: Any, column: Any) -> float:
    cell = row[column.name]
    text = text_of(cell)
    if text in column.number_of:
        return column.number_of[text]
    if text in column.missing_texts or text.lower().lstrip("+-") in ("inf", "infinity"):
        return MISSING
    bare, side = (text, 0) if column.literal else without_bound(text)
    bare = (bare if side else text).removesuffix(column.unit).strip()
    bare = bare.removeprefix(column.unit).strip() if column.unit in "$€£¥₹" else bare
    comma = column.decimal_comma and isinstance(cell, str)
    if re.fullmatch(_IN_THOUSANDS[comma], bare):
        bare = bare.replace("." if comma else ",", "")
    bare = bare.replace(",", ".") if comma else bare
    if _PLAIN.fullmatch(bare) and math.isfinite(number := beyond(float(bare), side)):
        return MISSING if number in column.missing_numbers else number
    is_bound = column.literal and text[0] in "<>"  # to a model of version 2, >200 is a word
    if column.strays and (is_bound or not any(map(str.isnumeric, text))):
        return MISSING
    if not (column.strays or column.number_of) and text.lower() in ("true", "false"):
        return float(text.lower() == "true")
    raise ValueError(f"{column.name!r} must be a plain number; got {text!r}.")


def read_ordered(row: Any, column: Any) -> float:
    """A date, a period, a time, a share or a rank."""
    text, labels = text_of(row[column.name]), list(column.number_of)
    if text in column.missing_texts and text not in labels:
        return MISSING
    if column.scale == "rank" and (at := find_categories([text], labels)[0]) is not None:
        return float(at)
    if (value := value_of(text, column)) is not None:
        return value
    if column.scale == "rank" or (column.strays and not is_date(text)):
        return MISSING
    form = "date such as 2024-12-31" if column.scale == "date" else column.scale
    raise ValueError(f"{column.name!r} must be a {form}; got {text!r}.")


def _narrowed(number: float) -> float:
    """A data frame hands over the float32 1.1 as 1.100000023841858."""
    for digits in range(6, 10 if len(repr(number)) > 14 else 7) if number % 1 else ():
        if array("f", [short := float(f"{number:.{digits}g}")])[0] == number:
            return short
    return number


def text_of(cell: Any) -> str:
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):  # those of pandas
        return ""
    if isinstance(cell, float):
        return number_text(_narrowed(float(cell)))
    text = (cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)).strip(SPACES)
    return "" if not isinstance(cell, str) and text in ("nan", "NaT") else text
