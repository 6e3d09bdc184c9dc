"""What the chosen set can do without each of its features, and with others in its place."""

from typing import NamedTuple

import numpy as np

from parsimon.analysis.choosing.design import Design, labels_of
from parsimon.analysis.choosing.recommending import Recommendation
from parsimon.analysis.folds import Groups, make_folds, while_time_lasts
from parsimon.tables.table import Table
from parsimon.testors.selection.budget import Budget


class Variant(NamedTuple):
    """The chosen set with one feature lost, and perhaps another in its place."""

    lost: str
    replacement: str | None
    separated: float
    accuracy: float


class Fallbacks(NamedTuple):
    """The sets are fixed, and were found from all the rows: only the classifier is held out."""

    accuracy: float
    """That of the chosen set itself, on the same rows."""
    variants: list[Variant]
    cut_short: bool


def try_fallbacks(table: Table, found: Recommendation, groups: Groups, seconds: float) -> Fallbacks:
    budget, chosen, recipe = Budget(seconds), found.chosen.features, found.recipe
    places = tuple(map(found.separation.terms.names.index, chosen))
    changes = [
        (member.feature, replacement, separated)
        for member in found.separation.members(places, slack=0)
        for replacement, separated in [(None, member.separated_without), *member.nearest.items()]
    ]
    sets = [
        [name for name in (*chosen, replacement) if name is not None and name != lost]
        for lost, replacement, _ in changes
    ]
    labels, right = labels_of(table), []
    for fold in while_time_lasts(make_folds(labels, groups, recipe.folds, recipe.seed), budget, 1):
        design = Design(table, fold, recipe.classifier)
        right.append([design.predict(names) == labels[fold.test] for names in (chosen, *sets)])
    own, *others = np.hstack(right).mean(axis=1).tolist()
    variants = [
        Variant(*change, accuracy) for change, accuracy in zip(changes, others, strict=True)
    ]
    return Fallbacks(own, variants, cut_short=budget.seconds <= 0)
