"""Will the chosen features work on new rows? Repeat the whole selection inside each fold."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from parsimon.analysis.choosing.design import Design, labels_of
from parsimon.analysis.choosing.recipe import Recipe
from parsimon.analysis.choosing.recommending import recommend
from parsimon.analysis.folds import Fold, Groups, Labels, groups_of, make_folds, while_time_lasts
from parsimon.analysis.scores import Scores, score
from parsimon.errors import InputError
from parsimon.tables.table import Table
from parsimon.testors.selection.budget import Budget

RANDOM_SETS = 20


@dataclass(frozen=True, eq=False)
class Evidence:
    """Every figure comes from the same held-out rows, and the same classifier."""

    selected: Scores
    all_features: Scores
    majority: Scores
    random_accuracies: NDArray[np.float64]
    """Shape (RANDOM_SETS,); each has in each fold as many features as were chosen there."""
    chosen: list[tuple[str, ...]]
    """What each fold chose from its training rows."""
    classes: tuple[str, ...]
    """What the rows and columns of a confusion matrix stand for."""
    folds: int
    cut_short: bool

    @property
    def random_accuracy(self) -> float:
        return float(self.random_accuracies.mean())

    @property
    def tested_rows(self) -> int:
        return int(self.selected.confusion.sum())


class _Trial(NamedTuple):
    fold: Fold
    chosen: tuple[str, ...]
    predictions: Labels
    """Shape (3 + RANDOM_SETS, test rows): by the chosen features, all, none, and random sets."""


def gather_evidence(
    table: Table,
    recipe: Recipe,
    *,
    groups: Groups = None,
    seconds: float | None = None,
    n_jobs: int | None = None,
) -> Evidence:
    """`recipe` is settled on `table`. Bins, sets and sizes never see the rows that test them."""
    budget, labels = Budget(seconds), labels_of(table)
    folds = make_folds(labels, groups, recipe.folds, recipe.seed)
    if not folds:
        raise InputError(
            f"No rows of {table.source} can be held out: that takes two classes with two or more "
            f"{'rows' if groups is None else 'groups'} each."
        )
    trials = Parallel(n_jobs, pre_dispatch="n_jobs")(
        delayed(_try_fold)(table, fold, recipe, groups, budget.seconds)
        for fold in while_time_lasts(folds, budget, at_least=1)
    )
    tested = np.concatenate([trial.fold.test for trial in trials])
    predictions = np.hstack([trial.predictions for trial in trials])
    selected, all_features, majority = (
        score(labels[tested], predicted, table.classes.categories, groups_of(groups, tested))
        for predicted in predictions[:3]
    )
    return Evidence(
        selected,
        all_features,
        majority,
        random_accuracies=(predictions[3:] == labels[tested]).mean(axis=1),
        chosen=[trial.chosen for trial in trials],
        classes=table.classes.categories,
        folds=len(folds),
        cut_short=budget.seconds <= 0,
    )


def _try_fold(table: Table, fold: Fold, recipe: Recipe, groups: Groups, seconds: float) -> _Trial:
    train = table.take(fold.train)
    found = recommend(
        train,
        recipe.encode(train),
        recipe,
        groups=groups_of(groups, fold.train),
        seconds=seconds,
        n_jobs=1,
    )
    chosen, terms = found.chosen.features, found.separation.terms
    allowed = sorted([*terms.required, *terms.free])
    random = np.random.default_rng([recipe.seed, fold.test[0]])
    drawn = [
        terms.names_of(sorted(random.choice(allowed, len(chosen), replace=False)))
        for _ in range(RANDOM_SETS)
    ]
    design, sets = (
        Design(table, fold, recipe.classifier),
        [chosen, terms.names_of(allowed), (), *drawn],
    )
    predicted = {names: design.predict(names) for names in set(sets)}
    return _Trial(fold, chosen, np.array([predicted[names] for names in sets]))
