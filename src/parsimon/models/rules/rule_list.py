"""An ordered list of rules, in which the first match decides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.binning import entropy
from parsimon.data.table import Column, Table
from parsimon.data.weights import row_counts
from parsimon.errors import InputError
from parsimon.models.conditions import Condition, Mask, Matcher
from parsimon.models.decisions import Probabilities
from parsimon.models.display import Grid
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.models.risks import rate_text, wilson
from parsimon.models.rules.rule import Rule, RuleModel, checked_rule
from parsimon.wording import option, quoted

_LEAST_ADDED, _ADDED_FOR_NOISE = 0.2, 4.0  # rows, for each test of a rule and once more
_NATS_A_TEST = 2.0  # that it may explain by chance
_SHARE_DISTILLED = 0.75  # worth 0.3 points of AUC


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleList(RuleModel):
    """The last rule, and no other, has no test."""

    kind = "rule list"
    _how_it_decides = "The first that matches decides."

    risks: Probabilities
    """Shape (rules, classes); the classes that each rule should meet among new rows."""
    class_weights: NDArray[np.float64]
    design_effect: float
    """So many of the rows in `counts` hold the evidence of one: more than 1 if they share subjects
    or differ in weight."""

    @cached_property
    def shares(self) -> Probabilities:
        """The probabilities that each rule gives: its `risks`, with the classes weighted."""
        return _shares(self.risks * self.class_weights)

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        if self.given_labels is not None:
            return self.given_labels
        return self.decision.decide(self.shares, self.target.categories)

    @cached_property
    def positive(self) -> int | None:
        """The class whose risk the rules show."""
        return self.decision.positive_code(self.target.categories, self.counts.sum(axis=0))

    @cached_property
    def parts(self) -> tuple[Rule, ...]:
        return tuple(
            replace(rule, **self._figures(place)) if self.counts[place].any() else rule
            for place, rule in enumerate(self._counted_rules())
        )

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

    def explanations(self, rows: Table) -> list[tuple[Rule, ...]]:
        alone = [(rule,) for rule in self.parts]
        return [alone[place] for place in self.deciders(rows).tolist()]

    def grids(self) -> list[Grid]:
        if self.positive is None:
            return super().grids()
        name = quoted(self.target.categories[self.positive])
        caption = f"{self._caption} Risk is that of {name}, and share is of all such rows."
        if self.positive not in self.labels and len(self.labels) > 1:
            caption += (
                f" No risk is high enough to predict it: set {option('error_cost')} or "
                f"{option('min_recall')} to flag the riskiest."
            )
        rows = [
            (
                f"{rule.coverage:,}",
                rate_text(rule.risk),
                " to ".join(map(rate_text, rule.interval or ())),
                "" if rule.lift is None else f"{rule.lift:.2f}",
                rate_text(rule.share),
                rule.text,
            )
            for rule in self.parts
        ]
        header = "coverage", "risk", "95% interval", "lift", "share", "rule"
        return [Grid(caption, header, rows, ">>>>><")]

    def edited(self, parts: Sequence[Any], rows: Table) -> Self:
        """Without a rule that has no test, the list keeps its old default.

        A rule that still decides as many rows of each class keeps its risks.
        """
        rules = [checked_rule(part, self) for part in parts]
        if not rules or rules[-1][0]:
            rules.append(((), int(self.labels[-1])))
        for place, (condition, _) in enumerate(rules[:-1], 1):
            if not condition:
                raise InputError(
                    f"Rule {place} of {len(rules)} has no test, so no row would reach those after "
                    "it. Put the ELSE rule last."
                )
        conditions, labels = zip(*rules, strict=True)
        figures = list_figures(conditions, rows, self.design_effect)
        old = {(each, *self.counts[at]): self.risks[at] for at, each in enumerate(self.conditions)}
        for condition, counts, risks in zip(
            conditions, figures["counts"], figures["risks"], strict=True
        ):
            risks[:] = old.get((condition, *counts), risks)
        return replace(self, **figures, given_labels=np.array(labels, np.int64))

    def _figures(self, place: int) -> dict[str, Any]:
        """Those of a `Rule` that the list as a whole settles."""
        precision = {"precision": float(self.risks[place, self.labels[place]])}
        if self.positive is None:
            return precision
        risk, rows = float(self.risks[place, self.positive]), float(self.counts[place].sum())
        own, everyone = self.counts[place, self.positive], self.counts[:, self.positive].sum()
        low, high = wilson(float(own / rows), rows / self.design_effect)
        drawn = wilson(risk, rows / self.design_effect)
        return precision | {
            "risk": risk,
            "interval": (min(low, drawn[0]), max(high, drawn[1])),
            "lift": float(risk * self.counts.sum() / everyone) if everyone else None,
            "share": float(own / everyone) if everyone else None,
        }

    def _worth(self) -> NDArray[np.float64]:
        """What a rule tells of the class of its rows, beyond what the rows that reach it do."""
        reaching = np.cumsum(self.counts[::-1], axis=0)[::-1]
        return entropy(reaching) - entropy(self.counts) - entropy(reaching - self.counts)

    def _own_to_dict(self) -> JsonDict:
        own = ("risks", "class_weights", "design_effect")
        return super()._own_to_dict() | {name: getattr(self, name) for name in own}

    @classmethod
    def _own_from_dict(cls, stored: JsonDict, columns: dict[str, Column], target: Any) -> JsonDict:
        fields = super()._own_from_dict(stored, columns, target)
        require(not fields["conditions"][-1], "conditions")
        shape = fields["counts"].shape
        return fields | {
            "risks": stored_array(stored, "risks", shape, 0, 1),
            "class_weights": stored_array(stored, "class_weights", shape[1:], 0),
            "design_effect": float(stored_array(stored, "design_effect", (), 1, 1e12)),
        }


def first_matches(conditions: Sequence[Condition], rows: Table) -> NDArray[np.intp]:
    passes, places = Matcher(rows), np.full(len(rows), len(conditions) - 1)
    for place in reversed(range(len(conditions) - 1)):
        places[passes(conditions[place])] = place
    return places


def list_figures(
    conditions: tuple[Condition, ...], rows: Table, effect: float, distilled: Any = None
) -> dict[str, Any]:
    """The fields of a `RuleList` that follow from its conditions and the rows that each decides.

    A rule was picked for fitting its rows, so it does less well on new ones. Its risks are drawn
    towards those of all rows: further for each test, and where the list leaves much unexplained.
    `distilled` holds each rule's classes among rows without noise, which then count for more.
    """
    counts = np.zeros((len(conditions), len(rows.classes.categories)))
    np.add.at(counts, (first_matches(conditions, rows), rows.classes.codes), row_counts(rows))
    totals = counts.sum(axis=0, keepdims=True) + 1 / counts.shape[1]
    tests = np.array(list(map(len, conditions)))
    noise = min(1.0, (entropy(counts).sum() + _NATS_A_TEST * tests.sum()) / entropy(totals)[0])
    added = effect * (_LEAST_ADDED + _ADDED_FOR_NOISE * noise) * (1 + tests)
    risks = _shares(counts + added[:, None] * _shares(totals))
    if distilled is not None:
        risks += _SHARE_DISTILLED * (_shares(distilled) - risks)
    return {"conditions": conditions, "counts": counts, "risks": risks, "design_effect": effect}


def _shares(counts: NDArray[np.float64]) -> Probabilities:
    return (counts + 1e-300) / (counts + 1e-300).sum(axis=1, keepdims=True)
