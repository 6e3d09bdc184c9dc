"""A rule, and what a list of rules and a voting population share."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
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
    risk: float | None = field(default=None, kw_only=True)
    """The share of its rows that should be positive, in a list that has a positive class."""
    interval: tuple[float, float] | None = field(default=None, kw_only=True, repr=False)
    """Of the risk, at 95%."""
    lift: float | None = field(default=None, kw_only=True, repr=False)
    """Its risk, over that of all the rows."""
    share: float | None = field(default=None, kw_only=True, repr=False)
    """Its share of the positive training rows."""

    @property
    def outcome(self) -> str:
        return cell_text(self.label)

    @property
    def _figures(self) -> list[str]:
        name, share = ("precision", self.precision) if self.risk is None else ("risk", self.risk)
        return [] if share is None else [f"{name} {share:.1%}"]

    def record(self) -> JsonDict:
        names = "coverage", "precision", "training_precision", "risk", "interval", "lift", "share"
        figures = {name: getattr(self, name) for name in names}
        return super().record() | {"class": self.label} | figures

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
    counts: NDArray[np.float64]
    """Shape (rules, classes); the training rows that each rule covers, by their weights."""
    given_labels: NDArray[np.int64] | None = None
    """Shape (rules,); the code of each rule's class, unless that follows from the decision."""

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        """Shape (rules,); the code of each rule's class."""
        assert self.given_labels is not None
        return self.given_labels

    @property
    @abstractmethod
    def _how_it_decides(self) -> str: ...

    @abstractmethod
    def _worth(self) -> NDArray[np.float64]:
        """Shape (rules,); how much each rule adds to the model."""

    @cached_property
    def parts(self) -> tuple[Rule, ...]:
        return tuple(self._counted_rules())

    def _counted_rules(self) -> Iterator[Rule]:
        classes = self.classes.tolist()
        for tests, label, counts in zip(self.conditions, self.labels, self.counts, strict=True):
            precision = float(counts[label] / counts.sum()) if counts.any() else None
            yield Rule(tests, classes[label], precision, precision, coverage=round(counts.sum()))

    def features_read(self) -> Iterable[str]:
        return (test.feature for condition in self.conditions for test in condition)

    def contributions(self) -> Iterable[tuple[Sequence[str], float]]:
        tested = ([test.feature for test in condition] for condition in self.conditions)
        return zip(tested, self._worth().tolist(), strict=True)

    def records(self) -> list[JsonDict]:
        return [rule.record() for rule in self.parts]

    @property
    def _caption(self) -> str:
        size = counted(len(self.parts), "rule") + ("" if self.complete else " (partial)")
        sentences = [f"{size} for {quoted(self.target.name)}.", self._how_it_decides]
        return " ".join([*sentences, *self.decision.sentences()])

    def grids(self) -> list[Grid]:
        rows = [
            (
                f"{rule.coverage:,}",
                "" if rule.precision is None else percent(rule.precision),
                rule.text,
            )
            for rule in self.parts
        ]
        return [Grid(self._caption, ("coverage", "precision", "rule"), rows, ">><")]

    def _own_to_dict(self) -> JsonDict:
        return {
            "conditions": list(map(condition_to_dict, self.conditions)),
            "labels": self.given_labels,
            "counts": self.counts,
        }

    @classmethod
    def _own_from_dict(cls, stored: JsonDict, columns: dict[str, Column], target: Any) -> JsonDict:
        conditions = tuple(condition_from_dict(each, columns) for each in stored["conditions"])
        rules, classes = len(conditions), len(target.categories)
        own = {
            "conditions": conditions,
            "counts": stored_array(stored, "counts", (rules, classes), 0, 1e30),
        }
        if stored["labels"] is None and cls.kind == "rule list":
            return own
        return own | {
            "given_labels": stored_array(stored, "labels", (rules,), 0, classes - 1, np.int64)
        }
