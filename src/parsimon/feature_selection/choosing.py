"""Let held-out prediction decide among the proposed sets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from parsimon.data.table import NumericColumn, Table
from parsimon.deadline import NEVER, Deadline
from parsimon.evaluation.splitting import Fold, Rows, folds_of
from parsimon.evaluation.validation import cross_validate
from parsimon.feature_selection.design import Features
from parsimon.feature_selection.evaluators import SetScore, score_set
from parsimon.feature_selection.proposals import Proposals, Question
from parsimon.feature_selection.settings import SelectionSettings
from parsimon.learners.linear import Floats
from parsimon.testors.selection.separation import CurvePoint, Separation
from parsimon.wording import counted, listed

_SHARE_GIVEN_UP = 0.03
"""Of the loss that the best set removes. It saves two features a table, for 0.3 of accuracy."""
_FINALISTS = 6
"""Sets of a fixed size that held-out rows choose among. That adds 0.3 of accuracy."""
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
    scores: Floats
    """Shape (folds, sets); each fold's own set of that size or cost, scored on its test rows."""
    together: list[Features]
    """The interactions among the chosen features that the evaluator was given."""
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
    def evaluator(self) -> str:
        """In words, what scored the sets."""
        question = self.question
        if question.settings.estimator is not None:
            return type(question.settings.estimator).__name__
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
            f"by {self.evaluator}, and a plain linear model will miss it."
        ]

    def curve(self, separation: Separation) -> list[CurvePoint]:
        """Each set with the share of the pairs that it separates."""
        terms, points = self.question.terms, []
        for features in self.sets:
            missed = separation.missed(features)
            about = terms.names_of(features), terms.cost(features), separation.share(missed)
            points.append(CurvePoint(*about, optimal=not missed and not separation.sampled))
        return points


class Tried(NamedTuple):
    """How some sets did on held-out rows."""

    scores: Floats
    """Shape (folds, sets)."""
    losses: Floats
    """Shape (rows or folds, sets); see `SetScore`."""
    groups: Rows
    """For each of those, a number that it shares with the rows of its subject."""


def choose_features(
    table: Table,
    settings: SelectionSettings,
    *,
    deadline: Deadline = NEVER,
    n_jobs: int | None = None,
) -> Recommendation:
    """The target of `table` is a class or a number. Folds follow its groups and its order."""
    settings = settings.settled(table)
    terms = settings.terms(table, settings.columns(table))
    rows = settings.sample(table)
    sample = table.select(terms.names)
    sample = sample if len(rows) == len(table) else sample.take(rows)
    question = Question(sample, terms, settings.within(terms.names))
    folds, ways = _folds(question, rows), [False, True][: 1 + (settings.estimator is not None)]
    found = []
    for binned in deadline.while_time_lasts(ways, at_least=1):
        share = deadline.share(1 / (len(ways) - binned))
        found.append(_recommended(question, binned, folds, share, n_jobs))
    _, best = max(found, key=lambda each: each[0])
    return replace(best, notices=(*_notices(best, len(table)), *best.notices))


def try_sets(
    question: Question,
    curve: Sequence[Features],
    fixed: Sequence[Features],
    folds: Sequence[Fold],
    deadline: Deadline,
    n_jobs: int | None,
    *,
    binned: bool = False,
    scans: bool = False,
) -> Tried | None:
    """Score each fold's own set at each price of `curve`, and then the `fixed` sets.

    `binned` and `scans` say how the folds search. None unless two folds or more could be scored.
    """
    task = partial(_fold_scores, question, curve, fixed, binned, scans)
    results = cross_validate(task, folds, deadline, at_least=0, n_jobs=n_jobs)
    usable = [
        (fold.test, result)
        for result, fold in zip(results, folds, strict=False)
        if all(np.isfinite(each.score) for each in result)
    ]
    if len(usable) < 2:
        return None
    losses = np.hstack([[each.losses for each in result] for _, result in usable]).T
    groups, rows = np.arange(len(losses)), np.concatenate([test for test, _ in usable])
    if question.settings.is_linear and question.table.groups is not None:
        groups = np.unique(question.table.groups[rows], return_inverse=True)[1]
    return Tried(np.array([[each.score for each in own] for _, own in usable]), losses, groups)


def _recommended(
    question: Question, binned: bool, folds: list[Fold], deadline: Deadline, n_jobs: int | None
) -> tuple[float, Recommendation]:
    """With its held-out score."""
    settings, search_deadline = question.settings, deadline.share(0.4)
    rows = np.arange(len(question.table))
    proposals = Proposals(question, rows, search_deadline, binned=binned, scans=True)
    hurried, sets, scores = search_deadline.passed, proposals.sets, np.empty((0, 0))
    chosen, value = sets[-1], -np.inf

    def scored(curve: Sequence[Features], fixed: Sequence[Features]) -> Tried | None:
        way = {"binned": binned, "scans": proposals.has_hidden}
        return try_sets(question, curve, fixed, folds, deadline, n_jobs, **way)

    if settings.size is None:
        if tried := scored(sets, [(), question.allowed]):
            scores, at = tried.scores[:, :-2], _smallest_good_enough(tried, settings.max_loss)
            chosen, value = sets[at], scores.mean(axis=0).max()
        else:
            chosen = proposals.within(proposals.search.best.features) or sets[0]
    else:
        fits = proposals.search.by_price()
        finalists = [fit.features for fit in fits if len(fit.features) == len(chosen)][:_FINALISTS]
        if tried := scored((), finalists):
            means = tried.scores.mean(axis=0)
            chosen, value = finalists[means.argmax()], means.max()
            sets = [*sets[:-1], chosen]
    interactions = proposals.search.model.design.interactions if settings.is_linear else []
    return value, Recommendation(
        question,
        sets,
        chosen,
        scores.reshape(len(scores), len(sets)),
        together=[each for each in interactions if set(each) <= set(chosen)],
        cut_short=hurried or deadline.passed,
        notices=proposals.notices,
    )


def _fold_scores(
    question: Question,
    curve: Sequence[Features],
    fixed: Sequence[Features],
    binned: bool,
    scans: bool,
    fold: Fold,
    deadline: Deadline,
) -> list[SetScore]:
    if curve or scans:
        proposals = Proposals(question, fold.train, deadline.share(0.8), binned=binned, scans=scans)
        model, curve = proposals.search.model, [*map(proposals.within, curve)]
    else:
        model = question.model(fold.train)
    return [*map(cache(partial(score_set, question, model, fold.test)), [*curve, *fixed])]


def _smallest_good_enough(tried: Tried, max_loss: float | None) -> int:
    """The first set within half a standard error of the best, or nearly as good.

    The last two sets are none of the features and all of them, and only set the standard.
    """
    if max_loss is not None:
        *scores, _, everything = tried.scores.mean(axis=0)
        enough = min(max(*scores, everything) - max_loss, max(scores))
        return int(np.argmax(np.array(scores) >= enough - _ROUNDING))
    means = tried.losses.mean(axis=0)
    excess = tried.losses[:, :-2] - tried.losses[:, [means[:-2].argmin()]]
    by_group = np.zeros((tried.groups.max() + 1, excess.shape[1]))
    np.add.at(by_group, tried.groups, excess - excess.mean(axis=0))
    errors = np.sqrt((by_group**2).sum(axis=0)) / len(excess)
    slack = np.maximum(errors / 2, _SHARE_GIVEN_UP * (means[-2] - means[:-2].min()))
    return int(np.argmax(excess.mean(axis=0) <= slack))


def _folds(question: Question, rows: Rows) -> list[Fold]:
    """Of the sampled `rows`."""
    given = question.settings.folds
    if not isinstance(given, Sequence):
        return folds_of(question.table, given, question.settings.seed)
    folds = (Fold(*(np.flatnonzero(np.isin(rows, part)) for part in fold)) for fold in given)
    return [fold for fold in folds if len(fold.train) and len(fold.test)]


def _notices(found: Recommendation, rows: int) -> list[str]:
    question, notices = found.question, []
    settings, sampled = question.settings, len(question.table)
    if found.cut_short:
        notices.append("Time ran out while the features were being chosen.")
    elif settings.size is None and not len(found.scores):
        notices.append("There are too few rows to cross-validate, so the size is a rough estimate.")
    if settings.size is None and settings.most <= len(found.chosen) < len(question.allowed):
        notices.append(f"No set of more than {counted(settings.most, 'feature')} was tried.")
    if sampled < rows:
        notices.append(f"The features were chosen on {sampled:,} of the {rows:,} rows.")
    return notices
