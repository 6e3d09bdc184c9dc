"""Let held-out prediction decide among the proposed sets: which method's, and of what size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import NumericColumn, Table
from parsimon.deadline import NEVER, Deadline
from parsimon.evaluation.splitting import Fold, Groups, groups_of, make_folds, targets_of
from parsimon.feature_selection.design import Features, Matrix
from parsimon.feature_selection.judges import is_linear
from parsimon.feature_selection.proposals import STEPWISE, Proposals, Question
from parsimon.feature_selection.recipe import Recipe
from parsimon.feature_selection.trials import FIXED, TriedCurve, best_within, try_curves
from parsimon.testors.selection.separation import CurvePoint, Separation
from parsimon.wording import counted, listed

_SHARE_GIVEN_UP = 0.01
"""Of the loss without any feature: what a smaller set may add."""
_FINALISTS = 6
_ROUNDING = 1e-12


class Step(NamedTuple):
    """The best set at one size or cost."""

    features: tuple[str, ...]
    cost: float
    score: float
    """The mean over the folds of what each fold's own set scored; NaN if there were none."""
    error: float
    """The standard error of that mean."""


@dataclass(frozen=True, eq=False)
class Recommendation:
    question: Question
    sets: list[Features]
    """The curve: by rising size or cost."""
    chosen: Features
    scores: Matrix
    """Shape (folds, sets); each fold's own set of that size or cost, scored on its test rows."""
    together: list[Features]
    """The interactions among the chosen features that the judge was given."""
    cut_short: bool
    notices: tuple[str, ...] = ()
    """What was sampled or cut short."""

    @property
    def features(self) -> tuple[str, ...]:
        return self.question.terms.names_of(self.chosen)

    @property
    def cost(self) -> float:
        return self.question.terms.cost(self.chosen)

    @property
    def complete(self) -> bool:
        return not self.cut_short

    @property
    def steps(self) -> list[Step]:
        terms, scores = self.question.terms, self.scores
        means = errors = np.full(len(self.sets), np.nan)
        if len(scores):
            means, errors = scores.mean(axis=0), scores.std(axis=0, ddof=1) / np.sqrt(len(scores))
        return [
            Step(terms.names_of(features), terms.cost(features), float(mean), float(error))
            for features, mean, error in zip(self.sets, means, errors, strict=True)
        ]

    @property
    def judge(self) -> str:
        """In words, what scored the sets."""
        question = self.question
        if question.recipe.estimator is not None:
            return type(question.recipe.estimator).__name__
        numeric = isinstance(question.table.target, NumericColumn)
        names = question.terms.names_of(sorted(set().union(*self.together)))
        cells = f" with the combinations of values of {listed(names)}" if names else ""
        return f"{'linear' if numeric else 'logistic'} regression{cells}"

    @property
    def remarks(self) -> list[str]:
        """What a user of the chosen features must know."""
        if not self.together:
            return []
        return [
            f"Some chosen features matter only together, or not in a straight line. That was seen "
            f"by {self.judge}, and a plain linear model will miss it."
        ]

    def curve(self, separation: Separation) -> list[CurvePoint]:
        """Each set with the share of the pairs that it separates."""
        terms, points = self.question.terms, []
        for features in self.sets:
            missed = separation.missed(features)
            about = terms.names_of(features), terms.cost(features), separation.share(missed)
            points.append(CurvePoint(*about, optimal=not missed and not separation.sampled))
        return points


def choose_features(
    table: Table,
    recipe: Recipe,
    *,
    groups: Groups = None,
    deadline: Deadline = NEVER,
    n_jobs: int | None = None,
) -> Recommendation:
    """The target of `table` is a class or a number. `groups` keeps a subject's rows in one fold."""
    recipe = recipe.settled(table)
    terms = recipe.terms(table, recipe.columns(table))
    rows = recipe.sample(table)
    sample = table.select(terms.names)
    sample = sample if len(rows) == len(table) else sample.take(rows)
    question = Question(sample, terms, recipe.within(terms.names), groups_of(groups, rows))
    proposals = Proposals(question, np.arange(len(rows)), search_deadline := deadline.share(0.4))
    cut_short = search_deadline.passed
    decide = _by_prediction if recipe.size is None else _of_fixed_size
    curve, chosen = decide(question, proposals, _folds(question, rows), deadline, n_jobs)
    interactions = proposals.model.design.interactions if is_linear(question) else []
    together = [each.features for each in interactions if set(each.features) <= set(chosen)]
    cut_short = cut_short or deadline.passed or proposals.hurried
    found = Recommendation(question, curve.sets, chosen, curve.scores, together, cut_short)
    return replace(found, notices=tuple(_notices(found, len(table))))


def _folds(question: Question, rows: Any) -> list[Fold]:
    """Of the sampled `rows`."""
    recipe = question.recipe
    if not isinstance(recipe.folds, Sequence):
        return make_folds(targets_of(question.table), question.groups, recipe.folds, recipe.seed)
    folds = (Fold(*(np.flatnonzero(np.isin(rows, part)) for part in fold)) for fold in recipe.folds)
    return [fold for fold in folds if len(fold.train) and len(fold.test)]


def _by_prediction(
    question: Question, proposals: Proposals, folds: list[Fold], deadline: Deadline, n_jobs: Any
) -> tuple[TriedCurve, Features]:
    curves = {**proposals.curves, FIXED: [(), question.allowed]}
    tried = try_curves(question, curves, proposals.methods, folds, deadline, n_jobs)
    if not tried:
        best = proposals.search.front()[-1].features
        return _untried(curves[STEPWISE]), best_within(question, curves[STEPWISE], best) or curves[
            STEPWISE
        ][0]
    fixed, curve = tried.pop(FIXED), tried[_best_method(tried)]
    if (max_loss := question.recipe.max_loss) is None:
        return curve, curve.sets[_about_as_good(curve, fixed).argmax()]
    scores = curve.scores.mean(axis=0)
    top = max(scores.max(), fixed.scores[:, 1].mean())
    return curve, curve.sets[np.argmax(scores >= min(top - max_loss, scores.max()) - _ROUNDING)]


def _about_as_good(curve: TriedCurve, fixed: TriedCurve) -> NDArray[np.bool_]:
    """Which sets lose hardly more than the best one or all features; failing any, the best."""
    (nothing, everything), means = fixed.losses.mean(axis=0), curve.losses.mean(axis=0)
    best = min(means.min(), everything)
    return means <= max(best + _SHARE_GIVEN_UP * max(abs(nothing), abs(best)), means.min())


def _of_fixed_size(
    question: Question, proposals: Proposals, folds: list[Fold], deadline: Deadline, n_jobs: Any
) -> tuple[TriedCurve, Features]:
    size, method = len(proposals.curves[STEPWISE][-1]), STEPWISE
    last = {name: sets[-1:] for name, sets in proposals.curves.items() if len(sets[-1]) == size}
    if len(last) > 1:
        tried = try_curves(
            question, {**last, FIXED: []}, proposals.methods, folds, deadline, n_jobs
        )
        method = _best_method(tried) if tried else STEPWISE
    *smaller, chosen = proposals.curves[method]
    if not is_linear(question) or question.recipe.scoring == "roc_auc":
        others = proposals.search.of_size(size)[:_FINALISTS] if method == STEPWISE else []
        finalists = list(dict.fromkeys([chosen, *(fit.features for fit in others)]))
        if tried := try_curves(question, {FIXED: finalists}, set(), folds, deadline, n_jobs):
            chosen = finalists[tried[FIXED].scores.mean(axis=0).argmax()]
    return _untried([*smaller, chosen]), chosen


def _untried(sets: list[Features]) -> TriedCurve:
    return TriedCurve(sets, np.empty((0, len(sets))), np.empty((0, len(sets))))


def _best_method(tried: dict[str, TriedCurve]) -> str:
    """The stepwise search, unless another method beats it by a standard error."""
    leads = {
        method: _sure_excess(tried[STEPWISE].best_losses, curve.best_losses)
        for method, curve in tried.items()
    }
    return max(leads, key=leads.__getitem__)


def _sure_excess(losses: Matrix, others: Matrix) -> Any:
    """How much higher the mean of `losses` is, less the standard error of the difference."""
    differences = losses - others
    error = differences.std(axis=0, ddof=1) / np.sqrt(len(differences))
    return differences.mean(axis=0) - error


def _notices(found: Recommendation, rows: int) -> list[str]:
    question, notices = found.question, []
    recipe, sampled = question.recipe, len(question.table)
    if found.cut_short:
        notices.append("Time ran out while the features were being chosen.")
    elif recipe.size is None and not len(found.scores):
        notices.append("There are too few rows to cross-validate, so the size is a rough estimate.")
    if recipe.size is None and recipe.most <= len(found.chosen) < len(question.allowed):
        notices.append(f"No set of more than {counted(recipe.most, 'feature')} was tried.")
    if sampled < rows:
        notices.append(f"The features were chosen on {sampled:,} of the {rows:,} rows.")
    return notices
