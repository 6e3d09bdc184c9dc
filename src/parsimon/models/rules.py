"""A rule, and what a list of rules and a voting population share."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Column
from parsimon.data.texts import cell_text
from parsimon.models.conditions import (
    Condition,
    condition_from_dict,
    condition_to_dict,
)
from parsimon.models.decisions import class_named
from parsimon.models.display import Grid
from parsimon.models.json_data import JsonDict, stored_array
from parsimon.models.model import ClassModel, Model
from parsimon.models.rule_base import BaseRule
from parsimon.wording import counted, percent, quoted


@dataclass(frozen=True)
class Rule(BaseRule):
    """IF every test passes THEN `label`. In an ordered list, the first match decides."""

    label: Any
    precision: float | None = None
    """The share of its rows, among new ones, that should have `label`; None if it covers none."""
    training_precision: float | None = field(default=None, repr=False)
    """That share among the training rows, which the rule was fitted to."""

    @property
    def outcome(self) -> str:
        return cell_text(self.label)

    @property
    def _figures(self) -> list[str]:
        return [] if self.precision is None else [f"precision {self.precision:.1%}"]

    def record(self) -> JsonDict:
        return super().record() | {
            "class": self.label,
            "coverage": self.coverage,
            "precision": self.precision,
            "training_precision": self.training_precision,
        }

    @classmethod
    def _outcome_form(cls, model: Model) -> tuple[str, str]:
        return "", "class"

    @classmethod
    def _with_outcome(cls, tests: Condition, text: str, model: Model) -> Self:
        return cls(tests, text)

    def _checked(self, tests: Condition, model: ClassModel) -> Self:
        return type(self)(tests, class_named(self.outcome, model.target.categories, "a rule"))


def checked_rule(given: Any, model: ClassModel) -> tuple[Condition, int]:
    """The condition of a `Rule`, or of a rule's text, and the code of its class."""
    rule = Rule.given(given, model)
    return rule.tests, model.target.categories.index(rule.label)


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
            rules.append(Rule(tests, classes[label], *shares, coverage=rows))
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

    def records(self) -> list[JsonDict]:
        return [rule.record() for rule in self.parts]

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

    def _own_to_dict(self) -> JsonDict:
        return {
            "conditions": list(map(condition_to_dict, self.conditions)),
            "labels": self.labels,
            "counts": self.counts,
            "precisions": self.precisions,
        }

    @classmethod
    def _own_from_dict(cls, stored: JsonDict, columns: dict[str, Column], target: Any) -> JsonDict:
        conditions = tuple(condition_from_dict(each, columns) for each in stored["conditions"])
        rules, classes = len(conditions), len(target.categories)
        return {
            "conditions": conditions,
            "labels": stored_array(stored, "labels", (rules,), 0, classes - 1, np.int64),
            "counts": stored_array(stored, "counts", (rules, classes), 0, 1e12, np.int64),
            "precisions": stored_array(stored, "precisions", (rules,), 0, 1),
        }
