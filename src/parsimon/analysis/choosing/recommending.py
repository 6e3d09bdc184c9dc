"""Pick a point on the curve of size against separation, by cross-validation."""

import warnings
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.metrics import get_scorer

from parsimon.analysis.choosing.design import Design, labels_of
from parsimon.analysis.choosing.recipe import Recipe
from parsimon.analysis.folds import Fold, Groups, groups_of, make_folds, while_time_lasts
from parsimon.tables.encoded import EncodedTable
from parsimon.tables.table import Table
from parsimon.testors.selection.budget import Budget
from parsimon.testors.selection.separation import CurvePoint, Separation
from parsimon.wording import counted

_ERRORS_FOR_POOLING = 2


@dataclass(frozen=True, eq=False)
class Recommendation:
    recipe: Recipe
    """With `pool` decided."""
    separation: Separation
    curve: list[CurvePoint]
    scores: NDArray[np.float64]
    """Shape (folds, points); each fold's own set of that size or cost, scored on its test rows."""
    notices: tuple[str, ...] = ()
    """What was sampled or cut short."""

    @property
    def validated(self) -> bool:
        return len(self.scores) >= 2

    @property
    def means(self) -> NDArray[np.float64]:
        return self.scores.mean(axis=0)

    @property
    def errors(self) -> NDArray[np.float64]:
        return self.scores.std(axis=0, ddof=1) / np.sqrt(len(self.scores))

    @property
    def peak(self) -> tuple[float, float]:
        """The best mean score, and its standard error."""
        return self.means.max(), self.errors[self.means.argmax()]

    @property
    def chosen(self) -> CurvePoint:
        """The first point within one standard error of the best; the last if none was scored."""
        if not self.validated:
            return self.curve[-1]
        best, error = self.peak
        return self.curve[np.argmax(self.means >= best - error - 1e-12)]


def recommend(
    table: Table,
    encoded: EncodedTable,
    recipe: Recipe,
    *,
    groups: Groups = None,
    seconds: float | None = None,
    n_jobs: int | None = None,
) -> Recommendation:
    """`encoded` is `table` as `recipe` encodes it."""
    budget, recipe = Budget(seconds), recipe.settled(encoded)
    recipes = [
        replace(recipe, pool=pool) for pool in (False, True) if recipe.pool in (pool, "auto")
    ]
    separations = [each.separation(table, encoded) for each in recipes]
    curves = [recipe.curve(separation, budget.seconds) for separation in separations]

    rows = recipe.sample(table)
    sample = table.take(rows)
    folds = make_folds(labels_of(sample), groups_of(groups, rows), recipe.folds, recipe.seed)
    by_fold = Parallel(n_jobs, pre_dispatch="n_jobs")(
        delayed(_score_fold)(sample, fold, recipes, curves, budget.seconds)
        for fold in while_time_lasts(folds, budget, at_least=2)
    )
    scored = [each for each in by_fold if np.isfinite(np.concatenate(each)).all()]
    rivals = []
    for place, curve in enumerate(curves):
        scores = np.array([each[place] for each in scored]).reshape(-1, len(curve))
        rivals.append(Recommendation(recipes[place], separations[place], curve, scores))
    found = rivals[-1] if _is_better(rivals[-1], rivals[0]) else rivals[0]

    notices = _notices(found)
    if len(sample) < len(table):
        notices.append(f"The size was chosen on {len(sample):,} of the {len(table):,} rows.")
    if budget.seconds <= 0:
        notices.append("Time ran out while the features were being chosen.")
    return replace(found, notices=tuple(notices))


def best_within(curve: list[CurvePoint], limit: CurvePoint) -> CurvePoint:
    """The last point that is no dearer than `limit`; failing that, the first."""
    most = (limit.cost, len(limit.features))
    return ([each for each in curve if (each.cost, len(each.features)) <= most] or curve[:1])[-1]


def _score_fold(
    table: Table, fold: Fold, recipes: list[Recipe], curves: list[list[CurvePoint]], seconds: float
) -> list[list[float]]:
    """For each point of each recipe's curve, the score of what this fold gets at that cost."""
    budget, train = Budget(seconds), table.take(fold.train)
    encoded, design = recipes[0].encode(train), Design(table, fold, recipes[0].classifier)

    @cache
    def score(features: tuple[str, ...]) -> float:
        model, test = design.fit(features)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # that a rare class is not in this fold
            return get_scorer(recipes[0].scoring)(model, test, labels_of(table)[fold.test])

    scores = []
    for recipe, points in zip(recipes, curves, strict=True):
        own = recipe.curve(recipe.separation(train, encoded), budget.seconds)
        scores.append([score(best_within(own, point).features) for point in points])
    return scores


def _is_better(one: Recommendation, other: Recommendation) -> bool:
    """Whether `one` scores clearly higher, or about as high with a cheaper set."""
    if not one.validated or not one.chosen.features:
        return False
    (best, error), (other_best, other_error) = one.peak, other.peak
    higher = best - other_best > _ERRORS_FOR_POOLING * np.hypot(error, other_error)
    as_high = one.means[one.curve.index(one.chosen)] >= other_best - other_error
    return bool(higher or (as_high and one.chosen.cost < other.chosen.cost))


def _notices(found: Recommendation) -> list[str]:
    notices, last, most = list(found.separation.notices), found.curve[-1], found.recipe.max_size
    if not found.validated:
        notices.append("There are too few rows to cross-validate, so the largest size was taken.")
    if len(last.features) >= most and last.separated < 1:
        notices.append(f"No set of more than {counted(most, 'feature')} was tried.")
    return notices
