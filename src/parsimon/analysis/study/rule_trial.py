"""Learn rules on some rows, and see how each does on the rest."""

import warnings
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from sklearn.exceptions import ConvergenceWarning

from parsimon.analysis.choosing.design import labels_of
from parsimon.analysis.folds import Groups, make_folds
from parsimon.estimators.xcs_classifier import XCSClassifier
from parsimon.tables.table import Table

_USUAL_RULES, _MOST_RULES = 12, 60
_PARTS = 3


class TriedRule(NamedTuple):
    conditions: tuple[str, ...]
    label: str
    matched: int
    """The held-out rows that it fits and no earlier rule does."""
    right: int


@dataclass(frozen=True)
class RuleTrial:
    rules: list[TriedRule]
    """In order: the first that fits decides."""
    trained_rows: int
    tested_rows: int
    cut_short: bool

    @property
    def accuracy(self) -> float:
        return sum(rule.right for rule in self.rules) / self.tested_rows


def try_rules(table: Table, groups: Groups, seed: int, seconds: float) -> RuleTrial | None:
    """Hold out a third of the rows. None if they are too few."""
    folds = make_folds(labels_of(table), groups, _PARTS, seed)
    if not folds:
        return None
    train, test = (table.take(rows) for rows in folds[0])
    most = min(max(_USUAL_RULES, 2 * len(set(labels_of(table)))), _MOST_RULES)
    model = XCSClassifier(max_rules=most, keep=table.names, time_limit=seconds, random_state=seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # `cut_short` tells of it
        model.fit(train)
    assert test.target is not None
    decided = Counter(
        (rule, label == rule.label)
        for (rule,), label in zip(model.explain(test), test.target.texts(), strict=True)
    )
    rules = [
        TriedRule(
            conditions=tuple(map(str, rule.tests)),
            label=rule.label,
            matched=decided[rule, True] + decided[rule, False],
            right=decided[rule, True],
        )
        for rule in model.rules_
    ]
    return RuleTrial(rules, len(train), len(test), cut_short=not model.complete_)
