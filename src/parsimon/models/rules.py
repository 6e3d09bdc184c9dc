"""A rule, and what a list of rules and a voting population share."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Column
from parsimon.data.texts import cell_text
from parsimon.models.conditions import (
    Condition,
    Mask,
    condition_from_plain,
    condition_text,
    condition_to_plain,
    matches,
)
from parsimon.models.display import Grid
from parsimon.models.model import ClassModel
from parsimon.models.plain import Plain, stored_array
from parsimon.wording import counted, percent, quoted


@dataclass(frozen=True)
class Rule:
    """IF every test passes THEN `label`. In an ordered list, the first match decides."""

    tests: Condition
    label: Any
    coverage: int = 0
    """The training rows that it matches; in an ordered list, those that no earlier rule does."""
    precision: float | None = None
    """The share of such rows, among new ones, that should have `label`; None if it covers none."""
    training_precision: float | None = field(default=None, repr=False)
    """That share among the training rows, which the rule was fitted to."""

    @cached_property
    def text(self) -> str:
        if not self.tests:
            return f"ELSE {cell_text(self.label)}"
        return f"IF {condition_text(self.tests)} THEN {cell_text(self.label)}"

    def __str__(self) -> str:
        precision = "" if self.precision is None else f", precision {self.precision:.1%}"
        return f"{self.text}  (coverage {self.coverage:,}{precision})"

    def matches(self, X: Any) -> Mask:
        """Whether each row passes every test, whatever other rules say. Columns go by name."""
        return matches(self.tests, X)


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleModel(ClassModel):
    conditions: tuple[Condition, ...]
    labels: NDArray[np.int64]
    """Shape (rules,); the code of each rule's class."""
    counts: NDArray[np.int64]
    """Shape (rules, classes); the training rows that each rule covers."""
    precisions: NDArray[np.float64]
    """Shape (rules,); see `Rule.precision`."""

    @property
    @abstractmethod
    def _how_it_decides(self) -> str: ...

    @abstractmethod
    def _worth(self) -> NDArray[np.float64]:
        """Shape (rules,); how much each rule adds to the model."""

    @cached_property
    def parts(self) -> tuple[Rule, ...]:
        classes, rules = self.classes.tolist(), []
        for tests, label, counts, precision in zip(
            self.conditions, self.labels, self.counts.tolist(), self.precisions, strict=True
        ):
            rows = sum(counts)
            shares = (float(precision), counts[label] / rows) if rows else (None, None)
            rules.append(Rule(tests, classes[label], rows, *shares))
        return tuple(rules)

    def features_read(self) -> Iterable[str]:
        return (test.feature for condition in self.conditions for test in condition)

    def importances(self) -> dict[str, float]:
        """Each rule's worth is shared evenly among its tests."""
        totals = dict.fromkeys(self.features_read(), 0.0)
        for condition, worth in zip(self.conditions, self._worth().tolist(), strict=True):
            for test in condition:
                totals[test.feature] += (worth + 1e-12) / len(condition)
        whole = sum(totals.values())
        return {name: total / whole for name, total in totals.items()}

    def records(self) -> list[Plain]:
        return [
            {
                "text": rule.text,
                "tests": list(map(str, rule.tests)),
                "class": rule.label,
                "coverage": rule.coverage,
                "precision": rule.precision,
                "training_precision": rule.training_precision,
            }
            for rule in self.parts
        ]

    def grids(self) -> list[Grid]:
        size = counted(len(self.parts), "rule") + ("" if self.complete else " (partial)")
        sentences = [f"{size} for {quoted(self.target.name)}.", self._how_it_decides]
        rows = [
            (
                f"{rule.coverage:,}",
                "" if rule.precision is None else percent(rule.precision),
                rule.text,
            )
            for rule in self.parts
        ]
        caption = " ".join([*sentences, *self.decision.sentences()])
        return [Grid(caption, ("coverage", "precision", "rule"), rows, ">><")]

    def _own_to_plain(self) -> Plain:
        return {
            "conditions": list(map(condition_to_plain, self.conditions)),
            "labels": self.labels,
            "counts": self.counts,
            "precisions": self.precisions,
        }

    @classmethod
    def _own_from_plain(cls, stored: Plain, columns: dict[str, Column], target: Any) -> Plain:
        conditions = tuple(condition_from_plain(each, columns) for each in stored["conditions"])
        rules, classes = len(conditions), len(target.categories)
        return {
            "conditions": conditions,
            "labels": stored_array(stored, "labels", (rules,), 0, classes - 1, np.int64),
            "counts": stored_array(stored, "counts", (rules, classes), 0, 1e12, np.int64),
            "precisions": stored_array(stored, "precisions", (rules,), 0, 1),
        }
