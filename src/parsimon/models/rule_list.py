"""An ordered list of rules, in which the first match decides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Column, Table
from parsimon.errors import InputError
from parsimon.models.conditions import Condition, Mask, Matcher
from parsimon.models.decisions import Probabilities
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.models.rules import Rule, RuleModel, checked_rule


class Shrinkage(NamedTuple):
    """How far the classes of a rule's training rows are drawn towards those of all the rows.

    A rule was picked for fitting its rows, so it does less well on new ones.
    """

    prior_strength: float = 1.0
    """So many rows are added to a rule for each of its tests, and as many once more."""
    mixture: float = 0.0
    """The share of any rule's new rows whose class is as if no rule had matched."""

    def shares(self, counts: NDArray[Any], tests: NDArray[Any]) -> Probabilities:
        """From the `counts` of a whole list, of shape (rules, classes), and each rule's `tests`."""
        totals = counts.sum(axis=0) + 1 / counts.shape[1]
        priors, added = totals / totals.sum(), self.prior_strength * (1 + tests[:, None])
        smoothed = (counts + added * priors) / (counts.sum(axis=1, keepdims=True) + added)
        return (1 - self.mixture) * smoothed + self.mixture * priors


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleList(RuleModel):
    """The last rule, and no other, has no test."""

    kind = "rule list"
    _how_it_decides = "The first that matches decides."

    shares: Probabilities
    """Shape (rules, classes); the probabilities that each rule gives."""
    class_weights: NDArray[np.float64]
    """What a row of each class counts for in `shares`."""
    shrinkage: Shrinkage

    def deciders(self, rows: Table) -> NDArray[np.intp]:
        """The place of the rule that decides each row."""
        return first_matches(self.conditions, rows)

    def predict(self, rows: Table) -> NDArray[np.intp]:
        return self.labels[self.deciders(rows)]

    def probabilities(self, rows: Table) -> Probabilities:
        return self.shares[self.deciders(rows)]

    def acting_on(self, rows: Table) -> Iterator[Mask]:
        deciders = self.deciders(rows)
        return (deciders == place for place in range(len(self.conditions)))

    def edited(self, parts: Sequence[Any], rows: Table) -> Self:
        """Without a rule that has no test, the list keeps its old default."""
        rules = [checked_rule(part, self) for part in parts]
        if not rules or rules[-1][0]:
            rules.append(((), int(self.labels[-1])))
        for place, (condition, _) in enumerate(rules[:-1], 1):
            if not condition:
                raise InputError(
                    f"Rule {place} of {len(rules)} has no test, so no row would reach those after "
                    "it. Put the ELSE rule last."
                )
        conditions, labels = tuple(each for each, _ in rules), [label for _, label in rules]
        counts = np.zeros((len(rules), len(self.classes)), np.int64)
        np.add.at(counts, (first_matches(conditions, rows), rows.classes.codes), 1)
        figures = list_figures(conditions, labels, counts, self.class_weights, self.shrinkage)
        return replace(self, **figures)

    def _worth(self) -> NDArray[np.float64]:
        """What a rule tells of the class of its rows, beyond what the rows that reach it do."""
        reaching = np.cumsum(self.counts[::-1], axis=0)[::-1]
        return _entropy(reaching) - _entropy(self.counts) - _entropy(reaching - self.counts)

    def _own_to_dict(self) -> JsonDict:
        own = {"shares": self.shares, "class_weights": self.class_weights}
        return super()._own_to_dict() | own | {"shrinkage": self.shrinkage._asdict()}

    @classmethod
    def _own_from_dict(cls, stored: JsonDict, columns: dict[str, Column], target: Any) -> JsonDict:
        fields = super()._own_from_dict(stored, columns, target)
        require(not fields["conditions"][-1], "conditions")
        shape, shrinkage = fields["counts"].shape, stored["shrinkage"]
        return fields | {
            "shares": stored_array(stored, "shares", shape, 0, 1),
            "class_weights": stored_array(stored, "class_weights", shape[1:], 0),
            "shrinkage": Shrinkage(
                float(stored_array(shrinkage, "prior_strength", (), 1e-9, 1e12)),
                float(stored_array(shrinkage, "mixture", (), 0, 1)),
            ),
        }

    def explanations(self, rows: Table) -> list[tuple[Rule, ...]]:
        alone = [(rule,) for rule in self.parts]
        return [alone[place] for place in self.deciders(rows).tolist()]


def first_matches(conditions: Sequence[Condition], rows: Table) -> NDArray[np.intp]:
    passes, places = Matcher(rows), np.full(len(rows), len(conditions) - 1)
    for place in reversed(range(len(conditions) - 1)):
        places[passes(conditions[place])] = place
    return places


def list_figures(
    conditions: tuple[Condition, ...],
    labels: Any,
    counts: NDArray[np.int64],
    class_weights: NDArray[np.float64],
    shrinkage: Shrinkage,
) -> dict[str, Any]:
    """The fields of a `RuleList` that follow from its rules and the rows that each decides."""
    labels, places = np.array(labels, np.int64), np.arange(len(conditions))
    shares = shrinkage.shares(counts, np.array(list(map(len, conditions))))
    weighted = shares * class_weights + 1e-300
    weighted[places, labels] *= 1 + 1e-9  # to settle a tie
    return {
        "conditions": conditions,
        "labels": labels,
        "counts": counts,
        "precisions": shares[places, labels],
        "shares": weighted / weighted.sum(axis=1, keepdims=True),
        "class_weights": class_weights,
        "shrinkage": shrinkage,
    }


def _entropy(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Of each row of class counts, times the row's size."""
    sizes = counts.sum(axis=1, keepdims=True)
    return (counts * np.log(np.maximum(sizes, 1) / np.maximum(counts, 1))).sum(axis=1)
