"""Tests of one column, in the user's own names and units. A condition is several such."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.bin_mapper import Bins
from parsimon.data.scales import value_of
from parsimon.data.table import Column, NominalColumn, NumericColumn, Table
from parsimon.errors import InputError
from parsimon.io.learnt.conforming import conform
from parsimon.models.json_data import require
from parsimon.wording import listed, number_text, quoted

Mask = NDArray[np.bool_]
"""Shape (rows,)."""

_LONG_SET = 6
_SINGLE_PRECISION = 1e-7


@dataclass(frozen=True)
class Interval:
    """A test that a number is above `low`, and at most `high`."""

    feature: str
    low: float = -math.inf
    high: float = math.inf
    missing: bool = False
    """Whether a missing value passes too."""
    column: NumericColumn | None = field(default=None, repr=False, compare=False)
    """Without its rows. It knows how a bound is written, as a date for one."""

    def __str__(self) -> str:
        show = self.column.show if self.column else number_text
        if self.low >= self.high:
            return _with_missing(self, None)
        if self.value is not None:
            return _with_missing(self, f"{self.feature} = {show(self.value)}")
        (low, from_low), (high, below_high) = self._edge(self.low), self._edge(self.high)
        if low and high:
            text = f"{low} <{'=' * from_low} {self.feature} <{'=' * (not below_high)} {high}"
        elif high:
            text = f"{self.feature} <{'=' * (not below_high)} {high}"
        else:
            text = f"{self.feature} >{'=' * from_low} {low}" if low else f"{self.feature} is known"
        return _with_missing(self, text)

    def _edge(self, bound: float) -> tuple[str, bool]:
        """The text of a finite bound, and whether the bound lies `just_below` that."""
        if not math.isfinite(bound):
            return "", False
        if self.column is None:
            return number_text(bound), False
        above = 0.0 if bound == just_below(0) else math.nextafter(bound, math.inf)
        own, other = map(self.column.show, (bound, above))
        read = [value_of(each, self.column.spelling) for each in (own, other)]
        return (
            (other, True)
            if read[1] == above and (read[0] != bound or len(other) < len(own))
            else (own, False)
        )

    @property
    def value(self) -> float | None:
        """The one number that passes, if the test is one of `equal_to`."""
        middle = float(f"{self.low / 2 + self.high / 2:.14g}")
        return middle if around(middle) == (self.low, self.high) else None

    def passes(self, column: Any) -> Mask:
        inside = (self.low < column.values) & (column.values <= self.high)
        return inside | np.isnan(column.values) if self.missing else inside


@dataclass(frozen=True)
class Membership:
    """A test that a category is one of `categories`."""

    feature: str
    categories: tuple[str, ...]
    others: tuple[str, ...] = field(repr=False, compare=False)
    """The feature's other categories. One that is in neither counts as missing."""
    missing: bool = False
    """Whether a missing value passes too."""

    def __str__(self) -> str:
        if not self.categories:
            return _with_missing(self, None)
        if not self.printed:
            words = "is known"
        elif len(self.categories) == 1:
            words = f"= {self.categories[0]}"
        else:
            words = f"{'not ' * (self.printed != self.categories)}in {{{', '.join(self.printed)}}}"
        return _with_missing(self, f"{self.feature} {words}")

    @property
    def printed(self) -> tuple[str, ...]:
        """The categories that its text names: those that pass, unless the others are far fewer."""
        is_long = len(self.categories) > max(_LONG_SET, 2 * len(self.others))
        return self.others if is_long or not self.others else self.categories

    def passes(self, column: Any) -> Mask:
        passing = dict.fromkeys(self.others, False) | dict.fromkeys(self.categories, True)
        by_code = [passing.get(category, self.missing) for category in column.categories]
        return np.array([*by_code, self.missing])[column.codes]


AnyTest = Interval | Membership
Condition = tuple[AnyTest, ...]


def _with_missing(test: AnyTest, text: str | None) -> str:
    if text is None:
        return f"{test.feature} is missing"
    return f"({text} or missing)" if test.missing else text


def condition_text(condition: Condition) -> str:
    return " AND ".join(map(str, condition))


def membership(column: NominalColumn, accepted: Iterable[str], missing: bool) -> Membership:
    """The test that `column` holds one of the `accepted` categories."""
    chosen = set(accepted)
    inside = tuple(each for each in column.categories if each in chosen)
    if unknown := sorted(chosen.difference(inside)):
        raise InputError(
            f"The model never saw {listed(unknown)} in {quoted(column.name)}. "
            f"It knows {listed(column.categories)}."
        )
    outside = tuple(each for each in column.categories if each not in chosen)
    return Membership(column.name, inside, outside, missing)


def around(value: float) -> tuple[float, float]:
    """Bounds that hold `value` alone, even when it is stored in single precision."""
    margin = max(abs(value) * _SINGLE_PRECISION, 1e-30)
    return value - margin, value + margin


def just_below(value: float) -> float:
    """The bound that makes `>` mean `>= value`. Some databases take the least floats for 0."""
    return math.nextafter(value, -math.inf) if value else -1e-300


def equal_to(column: NumericColumn, value: float, missing: bool = False) -> Interval:
    return Interval(column.name, *around(value), missing, column.take(np.arange(0)))


def condition_on(bins: Bins, accepted: Mask) -> AnyTest:
    """What accepts these bin codes, the last of which is a missing value's. Numbers need a run."""
    if isinstance(column := bins.column, NominalColumn):
        return membership(column, compress(column.categories, accepted), bool(accepted[-1]))
    edges, run = (-math.inf, *bins.cuts, math.inf), np.flatnonzero(accepted[:-1])
    low, high = (edges[run[0]], edges[run[-1] + 1]) if len(run) else (math.inf, -math.inf)
    return Interval(column.name, low, high, bool(accepted[-1]), column.take(np.arange(0)))


class Matcher:
    """Applies conditions to rows whose columns have the kinds that the tests expect."""

    def __init__(self, table: Table) -> None:
        self._columns, self._rows = {column.name: column for column in table.features}, len(table)

    def __call__(self, condition: Condition) -> Mask:
        passed = np.ones(self._rows, np.bool_)
        for test in condition:
            passed &= test.passes(self._columns[test.feature])
        return passed


def matches(condition: Condition, X: Any) -> Mask:
    """Whether each row of a frame or table passes every test. Columns go by name."""
    from parsimon.io.frames import as_table

    like = {test.feature: _column_of(test) for test in condition}
    return Matcher(conform(as_table(X), tuple(like.values())))(condition)


def _column_of(test: AnyTest) -> Column:
    if isinstance(test, Interval):
        return test.column or NumericColumn(test.feature, np.empty(0))
    return NominalColumn(test.feature, np.empty(0, np.int32), test.categories + test.others)


def condition_to_dict(condition: Condition) -> list[dict[str, Any]]:
    return [
        {"feature": test.feature, "missing": bool(test.missing), **_accepted(test)}
        for test in condition
    ]


def _accepted(test: AnyTest) -> dict[str, Any]:
    if isinstance(test, Membership):
        return {"categories": list(test.categories)}
    if test.low >= test.high:
        return {"above": 0.0, "at most": 0.0}
    bounds = {"above": float(test.low), "at most": float(test.high)}
    return {key: bound for key, bound in bounds.items() if math.isfinite(bound)}


def condition_from_dict(stored: Sequence[Any], columns: dict[str, Column]) -> Condition:
    """`columns` are the model's, by name."""
    return tuple(_test_from_dict(each, columns[each["feature"]]) for each in stored)


def _test_from_dict(stored: dict[str, Any], column: Column) -> AnyTest:
    missing = bool(stored["missing"])
    if isinstance(column, NominalColumn):
        return membership(column, stored["categories"], missing)
    require("categories" not in stored, "tests")
    low, high = float(stored.get("above", -math.inf)), float(stored.get("at most", math.inf))
    low, high = (low, high) if low < high else (math.inf, -math.inf)
    return Interval(column.name, low, high, missing, column)
