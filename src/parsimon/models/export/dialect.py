"""What a model needs to write itself down in any language.

An expression is text. Parentheses, `+`, `-`, `*`, `/`, `<`, `<=`, `>` and `>=` mean the same in
every language, so a model joins expressions with these itself. All else goes through a `Dialect`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from parsimon.models.conditions import AnyTest, Condition, Interval, Membership
from parsimon.models.decisions import Decision
from parsimon.models.model import Model

# Parsers limit the depth of an expression, and a chain is as deep as it is long.
_TERMS_IN_A_ROW = 40


class Dialect(ABC):
    AND: str
    OR: str
    TRUE: str
    FALSE: str

    def __init__(self, model: Model) -> None:
        self._model = model
        self._values: dict[str, str] = {}
        """The variable that holds each column's number or category, or nothing for a gap."""

    @abstractmethod
    def source(self) -> str:
        """The whole file."""

    @abstractmethod
    def literal(self, value: Any) -> str:
        """A text, a finite number or a boolean."""

    @abstractmethod
    def define(self, expressions: Mapping[str, str]) -> list[str]:
        """One step that computes these, named about so. Returns the variables that hold them."""

    @abstractmethod
    def case(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        """The value of the first pair whose truth value, which comes first, holds."""

    @abstractmethod
    def rounded(self, number: str) -> str:
        """The nearest whole number. A half goes away from zero."""

    @abstractmethod
    def _is_missing(self, value: str, *, negated: bool = False) -> str: ...

    @abstractmethod
    def _is_among(self, value: str, categories: Sequence[str]) -> str: ...

    def number(
        self, feature: str, missing: float, low: float = -math.inf, high: float = math.inf
    ) -> str:
        """A numeric column's value, clipped from `low` to `high`; for a gap, `missing`."""
        value = self._values[feature]
        branches = [(self._is_missing(value), self.literal(missing))]
        for sign, bound in (("<", low), (">", high)):
            if math.isfinite(bound):
                branches.append((f"{value} {sign} {self.literal(bound)}", self.literal(bound)))
        return self.case(branches, value)

    def passes(self, condition: Condition) -> str:
        """A truth value, for `case`."""
        return self.all_of(list(map(self._test, condition)))

    def all_of(self, truths: Sequence[str]) -> str:
        return _chained(truths, self.AND) or self.TRUE

    def total(self, numbers: Sequence[str]) -> str:
        return f"({_chained(numbers, '+')})" if numbers else "0"

    def greatest(self, variables: Sequence[str], results: Sequence[str]) -> str:
        """The result that goes with the greatest of the variables; the first, on a tie."""
        branches = [
            (self.all_of([f"{one} >= {other}" for other in variables[at + 1 :]]), results[at])
            for at, one in enumerate(variables[:-1])
        ]
        return self.case(branches, results[-1])

    def decided(self, probabilities: Sequence[str], decision: Decision, labels: Any) -> str:
        """As `Decision.decide`, from variables that hold the probability of each class."""
        classes = self._model.target.categories  # type: ignore[union-attr]
        results, costs = list(map(self.literal, labels)), decision.costs(classes).tolist()
        worth = [
            each if cost == 1 else f"{each} * {self.literal(cost)}"
            for each, cost in zip(probabilities, costs, strict=True)
        ]
        if decision.threshold is None or decision.positive is None:
            return self.greatest(worth, results)
        code = classes.index(decision.positive)
        del worth[code]
        found = f"{probabilities[code]} >= {self.literal(decision.threshold)}", results.pop(code)
        return self.case([found], self.greatest(worth, results))

    def _test(self, test: AnyTest) -> str:
        value = self._values[test.feature]
        known = self._bounds(test) if isinstance(test, Interval) else self._among(test)
        if known is None:
            return self._is_missing(value) if test.missing else self.FALSE
        if test.missing:
            return f"({self._is_missing(value)}{self.OR.center(4)}{known})"
        return known

    def _bounds(self, test: Interval) -> str | None:
        if test.low >= test.high:
            return None
        value = self._values[test.feature]
        comparisons = [
            f"{value} {sign} {self.literal(bound)}"
            for sign, bound in ((">", test.low), ("<=", test.high))
            if math.isfinite(bound)
        ]
        return self.all_of(comparisons or [self._is_missing(value, negated=True)])

    def _among(self, test: Membership) -> str | None:
        value = self._values[test.feature]
        return self._is_among(value, test.categories) if test.categories else None


def _chained(items: Sequence[str], operator: str) -> str:
    if len(items) > _TERMS_IN_A_ROW:
        starts = range(0, len(items), _TERMS_IN_A_ROW)
        parts = [f"({_chained(items[at : at + _TERMS_IN_A_ROW], operator)})" for at in starts]
        return _chained(parts, operator)
    return f" {operator} ".join(items)
