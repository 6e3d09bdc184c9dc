"""Take in tests that an expert has changed or typed, in the words that they print in."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from parsimon.data.scales import value_of
from parsimon.data.table import Column, NominalColumn, NumericColumn
from parsimon.errors import InputError, suggestion
from parsimon.models.conditions import (
    AnyTest,
    Condition,
    Interval,
    Membership,
    around,
    just_below,
    membership,
)
from parsimon.models.model import Model
from parsimon.wording import quoted

_OR_MISSING = re.compile(r"\((.+) or missing\)", re.DOTALL)
_SET = re.compile(r"(not )?in \{(.*)\}|(!?)= ?(.+)", re.DOTALL)
_RIGHT = re.compile(r"(?P<sign>[<>])(?P<equal>=?)\s*(?P<value>.+)", re.DOTALL)
_LEFT = re.compile(r"(?P<value>.+?)\s*<(?P<equal>=?)", re.DOTALL)
_FORMS = (
    "x <= 3, x < 3, x > 3, x >= 3, 1 < x <= 3, x = a, "
    "x in {a, b}, x not in {a}, x is missing, (x > 3 or missing)"
)


def checked_condition(tests: Any, model: Model) -> Condition:
    """From text, such as "age > 30 AND job in {a, b}", or from tests and texts of tests."""
    columns = {column.name: column for column in model.columns}
    printed = {str(test): test for part in model.parts for test in part.tests}
    if isinstance(tests, str):
        tests = re.split(r"\s+AND\s+", tests) if tests.strip() else ()
    return tuple(
        printed.get(test) or _parsed(test.strip(), columns)
        if isinstance(test, str)
        else _checked(test, columns)
        for test in tests
    )


def _checked(test: Any, columns: dict[str, Column]) -> AnyTest:
    if not isinstance(test, Interval | Membership):
        raise InputError(f"A test must be one of a rule's `tests`, or text; got {test!r}.")
    column = columns.get(test.feature)
    if isinstance(test, Interval) and isinstance(column, NumericColumn):
        if not test.low < test.high and not test.missing:
            raise InputError(f"No value of {quoted(test.feature)} passes {test!r}.")
        return replace(test, column=column)
    if isinstance(test, Membership) and isinstance(column, NominalColumn):
        return membership(column, test.categories, test.missing)
    if column is None:
        raise InputError(
            f"The model did not learn from a column {quoted(test.feature)}."
            f"{suggestion(test.feature, columns)}"
        )
    kind = "numbers" if isinstance(column, NumericColumn) else "categories"
    raise InputError(f"{quoted(test.feature)} holds {kind}, so it cannot take the test {test}.")


def _parsed(text: str, columns: dict[str, Column]) -> AnyTest:
    or_missing = _OR_MISSING.fullmatch(text)
    for before, column, after in _ways_to_split(or_missing[1] if or_missing else text, columns):
        missing = bool(or_missing) or after == "is missing"
        if isinstance(column, NumericColumn):
            if bounds := _bounds(before, after, column):
                return _checked(Interval(column.name, *bounds, missing), columns)
        elif not before and (accepted := _categories(after, column)) is not None:
            return membership(column, accepted, missing)
    raise InputError(
        f"Cannot read the test {quoted(text)}. It must name a column that the model learnt from, "
        f"in one of these forms: {_FORMS}."
    )


def _ways_to_split(text: str, columns: dict[str, Column]) -> Iterator[tuple[str, Column, str]]:
    """What stands before and after each column's name in `text`, the longest names first."""
    for name in sorted((name for name in columns if name in text), key=len, reverse=True):
        for found in re.finditer(re.escape(name), text):
            yield text[: found.start()].strip(), columns[name], text[found.end() :].strip()


def _bounds(before: str, after: str, column: NumericColumn) -> tuple[float, float] | None:
    if not before and after in ("is missing", "is known"):
        return (math.inf, -math.inf) if after == "is missing" else (-math.inf, math.inf)
    if not before and after.startswith("="):
        value = value_of(after[1:].strip(), column.spelling)
        return None if value is None else around(value)
    right, left = _RIGHT.fullmatch(after), _LEFT.fullmatch(before)
    if not right or (before and (not left or right["sign"] == ">")):
        return None
    bounds = {"<": math.inf, ">": -math.inf}
    for side, found in ((right["sign"], right), (">", left)):
        if found:
            if (value := value_of(found["value"], column.spelling)) is None:
                return None
            bounds[side] = just_below(value) if bool(found["equal"]) == (side == ">") else value
    return bounds[">"], bounds["<"]


def _categories(words: str, column: NominalColumn) -> list[str] | None:
    if words in ("is missing", "is known"):
        return [] if words == "is missing" else list(column.categories)
    found = _SET.fullmatch(words)
    if not found:
        return None
    named = [found[4]] if found[4] else _split_set(found[2], column)
    if found[1] or found[3]:
        return list(membership(column, named, False).others)
    return named


def _split_set(text: str, column: NominalColumn) -> list[str]:
    """At its commas, but for those inside a category."""
    pieces, names = text.split(","), []
    while pieces:
        joined = [",".join(pieces[:count]).strip() for count in range(len(pieces), 0, -1)]
        name = next((each for each in joined if each in column.categories), joined[-1])
        names.append(name)
        del pieces[: name.count(",") + 1]
    return names
