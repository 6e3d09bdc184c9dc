"""What a model keeps of a column, and what it asks of one. Needs neither Arrow nor pandas."""

from dataclasses import asdict
from typing import Any

import numpy as np

from parsimon.data.durations import SECONDS
from parsimon.data.scales import SCALES
from parsimon.data.table import PLAIN, Column, NominalColumn, NumericColumn, Spelling
from parsimon.data.texts import (
    ALWAYS_MISSING,
    MISSING_AMONG_NUMBERS,
    number_in,
)
from parsimon.errors import InputError


def column_to_dict(column: Column) -> dict[str, Any]:
    """JSON data: all but the rows."""
    usual = asdict(PLAIN)
    return {
        "name": column.name,
        "categories": list(column.categories) if isinstance(column, NominalColumn) else None,
        "spelling": {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in asdict(column.spelling).items()
            if value != usual[key]
        },
    }


def column_from_dict(stored: Any) -> Column:
    """The column without rows. Refuses what `column_to_dict` cannot have written."""
    if not isinstance(stored, dict) or not isinstance(name := stored.get("name"), str):
        raise InputError("A column has no name.")
    categories, spelling = stored.get("categories"), stored.get("spelling", {})
    if not isinstance(spelling, dict) or not all(map(_is_valid, spelling, spelling.values())):
        raise InputError(f"The spelling of the column {name!r} is damaged.")
    record = Spelling(**{key: _frozen(value) for key, value in spelling.items()})
    timed, ranked = record.scale in ("clock", "duration"), record.scale == "rank"
    if (timed and record.unit not in SECONDS) or (ranked and not record.labels):
        raise InputError(f"The spelling of the column {name!r} is damaged.")
    if categories is None:
        return NumericColumn(name, np.empty(0), record)
    if not _are_texts(categories) or len(set(categories)) < len(categories):
        raise InputError(f"The categories of the column {name!r} are damaged.")
    return NominalColumn(name, np.empty(0, np.int32), tuple(categories), record)


def missing_texts(column: Column) -> tuple[str, ...]:
    """The texts that mean a missing cell in this column, once spaces round them are dropped."""
    usual = MISSING_AMONG_NUMBERS if isinstance(column, NumericColumn) else ()
    own = column.spelling.na or ()
    values = column.categories if isinstance(column, NominalColumn) else ()
    always = [text for text in ALWAYS_MISSING if text not in values]
    return tuple(dict.fromkeys([*always, *own, *usual]))


def missing_numbers(column: Column) -> tuple[float, ...]:
    """The user's marks that are numbers, such as -999, which also find -999.0."""
    marks = column.spelling.na if isinstance(column, NumericColumn) else None
    numbers = map(number_in, () if column.spelling.scale else marks or ())
    return tuple(each for each in numbers if each is not None)


def _is_valid(key: str, value: Any) -> bool:
    if key == "na":
        return _are_texts(value)
    if key == "labels":
        return isinstance(value, list) and all(map(_is_label, value))
    if key == "scale":
        return value in SCALES
    return type(value) is (bool if key == "day_first" else type(asdict(PLAIN).get(key, ...)))


def _is_label(pair: Any) -> bool:
    is_pair = isinstance(pair, list | tuple) and len(pair) == 2
    return is_pair and isinstance(pair[0], str) and type(pair[1]) in (int, float)


def _are_texts(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(each, str) for each in value)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
