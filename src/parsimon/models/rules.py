"""Rules in the user's own names and units."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.tables.conforming import conform
from parsimon.tables.frames import as_table, cell_text
from parsimon.tables.table import Column, NominalColumn, NumericColumn
from parsimon.wording import number_text

_LONG_SET = 6


@dataclass(frozen=True)
class Interval:
    """A test that a number is above `low`, and at most `high`."""

    feature: str
    low: float = -math.inf
    high: float = math.inf
    missing: bool = False
    """Whether a missing value passes too."""

    def __str__(self) -> str:
        low, high = number_text(self.low), number_text(self.high)
        if self.low >= self.high:
            return _with_missing(self, None)
        if self.low == -math.inf:
            known = f"<= {high}" if self.high < math.inf else "is known"
            return _with_missing(self, f"{self.feature} {known}")
        if self.high == math.inf:
            return _with_missing(self, f"{self.feature} > {low}")
        return _with_missing(self, f"{low} < {self.feature} <= {high}")

    def _column(self) -> Column:
        return NumericColumn(self.feature, np.empty(0))

    def _accepts(self, column: Any) -> NDArray[np.bool_]:
        return (self.low < column.values) & (column.values <= self.high)


@dataclass(frozen=True)
class Membership:
    """A test that a category is one of `categories`."""

    feature: str
    categories: tuple[str, ...]
    others: tuple[str, ...] = field(repr=False)
    """The feature's other categories. One that is in neither counts as missing."""
    missing: bool = False
    """Whether a missing value passes too."""

    def __str__(self) -> str:
        if not self.categories:
            return _with_missing(self, None)
        if not self.others:
            words = "is known"
        elif len(self.categories) == 1:
            words = f"= {self.categories[0]}"
        elif len(self.categories) > max(_LONG_SET, 2 * len(self.others)):
            words = f"not in {{{', '.join(self.others)}}}"
        else:
            words = f"in {{{', '.join(self.categories)}}}"
        return _with_missing(self, f"{self.feature} {words}")

    def _column(self) -> Column:
        return NominalColumn(self.feature, np.empty(0, np.int32), self.categories + self.others)

    def _accepts(self, column: Any) -> NDArray[np.bool_]:
        return column.codes < len(self.categories)


def _with_missing(test: Interval | Membership, text: str | None) -> str:
    if text is None:
        return f"{test.feature} is missing"
    return f"({text} or missing)" if test.missing else text


@dataclass(frozen=True)
class Rule:
    """IF every test passes THEN `label`. In an ordered list, the first match decides."""

    tests: tuple[Interval | Membership, ...]
    label: Any
    coverage: int
    """The training rows that it matches; in an ordered list, those that no earlier rule does."""
    precision: float | None
    """The share of those rows that have `label`; None if there are none."""

    @cached_property
    def text(self) -> str:
        if not self.tests:
            return f"ELSE {cell_text(self.label)}"
        return f"IF {' AND '.join(map(str, self.tests))} THEN {cell_text(self.label)}"

    def __str__(self) -> str:
        precision = "" if self.precision is None else f", precision {self.precision:.1%}"
        return f"{self.text}  (coverage {self.coverage:,}{precision})"

    def matches(self, X: Any) -> NDArray[np.bool_]:
        """Whether each row passes every test, whatever other rules say. Columns go by name."""
        table = conform(as_table(X), tuple(test._column() for test in self.tests))
        passed = np.ones(len(table), np.bool_)
        for test, column in zip(self.tests, table.features, strict=True):
            passed &= np.where(column.known, test._accepts(column), test.missing)
        return passed
