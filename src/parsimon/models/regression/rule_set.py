"""Rules that predict a number: the mean of the formulas of those that match."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Column, NumericColumn, Table
from parsimon.errors import InputError, check_number
from parsimon.models.conditions import Mask, Matcher
from parsimon.models.display import Grid
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.models.model import Model
from parsimon.models.regression.formulas import Numbers, Range, Variable, feature_of, values_of
from parsimon.models.regression.rule import RegressionRule, short_text
from parsimon.wording import counted, number_text, quoted

_ROWS_SHUFFLED = 1000


@dataclass(frozen=True, eq=False, kw_only=True)
class RegressionRules(Model):
    """The last rule, and no other, has no test. It predicts where no other rule matches."""

    kind = "regression rules"

    rules: tuple[RegressionRule, ...]
    ranges: Mapping[str, Range]
    """Of each numeric column."""
    limits: tuple[float, float]
    """The least and the greatest prediction: the range of the training target."""
    worth: Mapping[str, float] = field(default_factory=dict)
    """How much predictions vary when a feature's training values are shuffled."""
    error_ratios: tuple[float, ...] = ()
    """Ascending quantiles of a held-out row's error over the `spread` of its rules."""

    @property
    def parts(self) -> tuple[RegressionRule, ...]:
        return self.rules

    def features_read(self) -> Iterable[str]:
        yield from (test.feature for rule in self.rules for test in rule.tests)
        yield from map(feature_of, self.variables)

    def predict(self, rows: Table) -> Numbers:
        return np.clip(self._weighted_mean(self._opinions(rows), len(rows)), *self.limits)

    def half_widths(self, level: float) -> Numbers:
        """For each rule, how far from a prediction this share of new targets should lie."""
        check_number("The level of an interval", level, 0, 1, above=True)
        if not (count := len(self.error_ratios)):
            raise InputError(
                "This model has no intervals. They are measured as it is learnt, unless the rows "
                "are too few or time runs out; an edit or a file of an older version loses them. "
                "Learn it again."
            )
        if (rank := math.ceil((count + 1) * level - 1e-9)) > count:
            raise InputError(
                f"This model's held-out errors support a level of at most "
                f"{math.floor(1000 * count / (count + 1)) / 1000}; got {level}."
            )
        return self.error_ratios[max(rank, 1) - 1] * np.array([rule.spread for rule in self.rules])

    def interval(self, rows: Table, level: float) -> Numbers:
        """Shape (rows, 2); low and high. No low is below `least_low`."""
        half, predicted = self.mean_of(self.half_widths(level), rows), self.predict(rows)
        return np.column_stack([np.maximum(predicted - half, self.least_low), predicted + half])

    @property
    def least_low(self) -> float:
        """0 for a target that was never negative."""
        return 0.0 if self.limits[0] >= 0 else -math.inf

    def mean_of(self, figures: Numbers, rows: Table) -> Numbers:
        """For each row, a figure of each rule averaged as their formulas are."""
        return self._weighted_mean(zip(self.acting_on(rows), figures, strict=True), len(rows))

    def acting_on(self, rows: Table) -> Iterator[Mask]:
        passes, unmatched = Matcher(rows), np.ones(len(rows), np.bool_)
        for rule in self.rules[:-1]:
            matched = passes(rule.tests)
            unmatched &= ~matched
            yield matched
        yield unmatched

    def contributions(self) -> Iterable[tuple[Sequence[str], float]]:
        return (([name], self.worth.get(name, 0.0)) for name in set(self.features_read()))

    def measured(self, rows: Table) -> Self:
        """The model with each rule's coverage and error, and the importances, taken from `rows`."""
        assert isinstance(rows.target, NumericColumn)
        rules = []
        for rule, (covered, values) in zip(self.rules, self._opinions(rows), strict=True):
            errors = abs(np.clip(values, *self.limits) - rows.target.values[covered])
            error = float(errors.mean()) if len(covered) else None
            rules.append(replace(rule, coverage=len(covered), error=error))
        return replace(self, rules=tuple(rules), worth=self._worth_on(rows))

    def records(self) -> list[JsonDict]:
        return [rule.record() for rule in self.rules]

    def grids(self) -> list[Grid]:
        header, weighted = ["coverage", "typical error", "rule"], self._is_weighted
        rows = [
            [f"{rule.coverage:,}", "" if rule.error is None else short_text(rule.error), rule.text]
            for rule in self.rules
        ]
        if weighted:
            header.insert(0, "weight")
            rows = [[short_text(r.weight), *row] for r, row in zip(self.rules, rows, strict=True)]
        return [Grid(" ".join(self._sentences()), header, rows, ">>><"[-len(header) :])]

    def edited(self, parts: Sequence[Any], rows: Table) -> Self:
        """Formulas stay as they are given. Without an ELSE rule, the model keeps its old one."""
        rules = [RegressionRule.given(part, self) for part in parts]
        defaults = [rule for rule in rules if not rule.tests] or [self.rules[-1]]
        if len(defaults) > 1:
            raise InputError(f"Only one rule may have no test, but {len(defaults)} have none.")
        ranges = {**self.ranges} | {
            column.name: self.ranges.get(column.name) or Range.of(column.values[column.known])
            for column in rows.features
            if isinstance(column, NumericColumn)
        }
        ordered = (*(rule for rule in rules if rule.tests), *defaults)
        return replace(self, rules=ordered, ranges=ranges, error_ratios=()).measured(rows)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(dict.fromkeys(each for rule in self.rules for _, each in rule.formula.terms))

    @property
    def _is_weighted(self) -> bool:
        return any(rule.weight != 1 for rule in self.rules)

    def _weighted_mean(self, opinions: Iterable[tuple[Any, Any]], rows: int) -> Numbers:
        total, weight = np.zeros((2, rows))
        for rule, (covered, values) in zip(self.rules, opinions, strict=True):
            total[covered] += rule.weight * values
            weight[covered] += rule.weight
        return total / weight

    def _opinions(self, rows: Table) -> Iterator[tuple[NDArray[np.intp], Numbers]]:
        """For each rule, the rows on which it has a say, and its formula's value on them."""
        columns = {column.name: column for column in rows.features}
        values = {v: values_of(v, columns[feature_of(v)], self.ranges) for v in self.variables}
        for rule, acting in zip(self.rules, self.acting_on(rows), strict=True):
            covered = np.flatnonzero(acting)
            yield covered, rule.formula(values, covered)

    def _worth_on(self, rows: Table) -> dict[str, float]:
        random, spread = np.random.default_rng(0), self.limits[1] - self.limits[0] or 1.0
        rows = rows.take(random.permutation(len(rows))[:_ROWS_SHUFFLED])
        usual, order, worth = self.predict(rows), random.permutation(len(rows)), {}
        for name in dict.fromkeys(self.features_read()):
            features = tuple(
                each.take(order) if each.name == name else each for each in rows.features
            )
            changes = (self.predict(replace(rows, features=features)) - usual) / spread
            worth[name] = float(np.mean(changes**2))
        return worth

    def _sentences(self) -> Iterator[str]:
        size = counted(len(self.rules), "rule") + ("" if self.complete else " (partial)")
        yield f"{size} for {quoted(self.target.name)}."
        if len(self.rules) > 2:
            mean = "weighted mean" if self._is_weighted else "mean"
            yield f"Where several match, the prediction is their {mean}."
        if not all(isinstance(variable, str) for variable in self.variables):
            yield "A test in square brackets counts 1 if it passes, and otherwise 0."
        for column in self.reads:
            if column.name in self.variables and column.spelling.step:
                step, zero = column.spelling.step, column.show(0.0)  # type: ignore[union-attr]
                yield f"In a formula, {quoted(column.name)} counts {step}, from 0 at {zero}."
        low, high = map(number_text, self.limits)
        yield f"Inputs are kept within their training range, and the result from {low} to {high}."

    def _own_to_dict(self) -> JsonDict:
        return {
            "rules": [rule.to_dict() for rule in self.rules],
            "ranges": {name: each._asdict() for name, each in self.ranges.items()},
            "limits": self.limits,
            "worth": self.worth,
            "error ratios": self.error_ratios,
        }

    @classmethod
    def _own_from_dict(cls, stored: JsonDict, columns: dict[str, Column], target: Any) -> JsonDict:
        rules = [RegressionRule.from_dict(each, columns, target.name) for each in stored["rules"]]
        require(not rules[-1].tests and all(rule.tests for rule in rules[:-1]), "rules")
        ranges = {
            name: Range(
                *(float(stored_array(stored["ranges"][name], key)) for key in Range._fields)
            )
            for name, column in columns.items()
            if isinstance(column, NumericColumn)
        }
        require(all(each.low <= each.fill <= each.high for each in ranges.values()), "ranges")
        low, high = stored_array(stored, "limits", (2,)).tolist()
        require(low <= high and isinstance(target, NumericColumn), "limits")
        worth = {
            name: float(stored_array(stored["worth"], name, (), 0)) for name in stored["worth"]
        }
        ratios = stored_array(stored, "error ratios", (len(stored["error ratios"]),), 0).tolist()
        require(not ratios or all(rule.spread is not None for rule in rules), "error ratios")
        own = {"ranges": ranges, "limits": (low, high), "worth": worth}
        return {"rules": tuple(rules), "error_ratios": tuple(ratios), **own}
