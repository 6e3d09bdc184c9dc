"""What a model needs to be written down in any language.

An expression is text. Parentheses, `+`, `-`, `*`, `<`, `<=`, `>`, `>=` and `exp` mean the same in
every language, and so does `/` on a `real`, so a program joins expressions with these itself.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from parsimon.models.conditions import AnyTest, Condition, Membership

_TERMS_IN_A_ROW = 40  # parsers limit the depth of an expression, and a chain is as deep as long
_LONGEST_NAME = 56  # PostgreSQL cuts a name at 63 bytes


class Writer(ABC):
    AND: str
    OR: str
    FALSE: str

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)
        self.values: dict[str, str] = {}
        """The variable that holds each column's number or category, or nothing if it is missing."""

    @abstractmethod
    def literal(self, value: Any) -> str: ...

    @abstractmethod
    def case(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        """The value of the first pair whose truth value, which comes first, holds."""

    @abstractmethod
    def real(self, number: str) -> str: ...

    @abstractmethod
    def whole(self, number: str) -> str: ...

    @abstractmethod
    def is_missing(self, value: str, *, negated: bool = False) -> str: ...

    @abstractmethod
    def is_among(self, value: str, options: Sequence[Any]) -> str: ...

    @abstractmethod
    def _define(self, variable: str, expression: str) -> None: ...

    def let(self, words: str, expression: str) -> str:
        """A new variable, named after `words`, that holds the expression."""
        variable = self.fresh("v_" + "_".join(re.findall("[a-z0-9]+", words.lower())))
        self._define(variable, expression)
        return variable

    def fresh(self, wanted: str) -> str:
        name = stem = wanted.encode()[:_LONGEST_NAME].decode(errors="ignore").rstrip()
        count = 1
        while name.lower() in self._taken:
            name = f"{stem}_{(count := count + 1)}"
        self._taken.add(name.lower())
        return name

    def clipped(self, value: str, low: float, high: float) -> str:
        bounds = [(s, self.literal(at)) for s, at in (("<", low), (">", high)) if math.isfinite(at)]
        return self.case([(f"{value} {sign} {at}", at) for sign, at in bounds], value)

    def number(self, feature: str, missing: float, low: float, high: float) -> str:
        """A numeric column's value, clipped from `low` to `high`; or else `missing`."""
        value = self.values[feature]
        filled = [(self.is_missing(value), self.literal(missing))]
        return self.case(filled, self.clipped(value, low, high))

    def passes(self, condition: Condition) -> str:
        return self.all_of(list(map(self._test, condition)))

    def given(self, truth: str, number: str = "1") -> str:
        return self.case([(truth, number)], "0")

    def all_of(self, truths: Sequence[str]) -> str:
        return _chained(truths, self.AND) or "0 < 1"

    def total(self, numbers: Sequence[str]) -> str:
        return f"({_chained(numbers, '+')})" if numbers else "0"

    def chosen(self, place: str, options: Sequence[str]) -> str:
        """The option whose place, counted from 1, that variable holds."""
        branches = [(self.is_among(place, [at]), each) for at, each in enumerate(options, 1)]
        return self.case(branches[:-1], options[-1])

    def greatest(self, numbers: Sequence[str], results: Sequence[str]) -> str:
        """The result that goes with the greatest of the numbers; the first, on a tie."""
        branches = [
            (self.all_of([f"{one} >= {other}" for other in numbers[at + 1 :]]), results[at])
            for at, one in enumerate(numbers[:-1])
        ]
        return self.case(branches, results[-1])

    def _test(self, test: AnyTest) -> str:
        value, known = self.values[test.feature], ""
        if isinstance(test, Membership):
            known = self.is_among(value, test.categories) if test.categories else ""
        elif test.low < test.high:
            bounds = ((">", test.low), ("<=", test.high))
            inside = [f"{value} {s} {self.literal(at)}" for s, at in bounds if math.isfinite(at)]
            known = self.all_of(inside or [self.is_missing(value, negated=True)])
        if known and test.missing:
            return f"({self.is_missing(value)} {self.OR} {known})"
        return self.is_missing(value) if test.missing else known or self.FALSE


def _chained(items: Sequence[str], operator: str) -> str:
    if len(items) > _TERMS_IN_A_ROW:
        starts = range(0, len(items), _TERMS_IN_A_ROW)
        parts = [f"({_chained(items[at : at + _TERMS_IN_A_ROW], operator)})" for at in starts]
        return _chained(parts, operator)
    return f" {operator} ".join(items)
