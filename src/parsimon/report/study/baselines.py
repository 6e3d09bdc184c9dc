"""What each fold's kind of model does on the same held-out rows with other features."""

from collections.abc import Sequence
from functools import partial
from operator import call
from typing import NamedTuple

import numpy as np

from parsimon.deadline import Deadline
from parsimon.evaluation.measures import Measure
from parsimon.evaluation.scores import NumberScores, Scores
from parsimon.evaluation.splitting import Fold, targets_of
from parsimon.evaluation.validation import TestedFold, Validation, cross_validate, learn_and_predict
from parsimon.report.study.fitting import Answer
from parsimon.report.study.request import Request

RANDOM_SETS = 15
"""In all folds together."""


class Baseline(NamedTuple):
    runs: list[Scores | NumberScores]
    """A figure is the mean of theirs."""
    complete: bool = True

    def mean(self, measure: Measure) -> float | None:
        values = [each.value for each in map(measure.of, self.runs) if each]
        return float(np.mean(values)) if values else None

    def text(self, measure: Measure) -> str:
        return "" if (value := self.mean(measure)) is None else measure.show(value)


def with_all_features(answer: Answer, n_jobs: int | None, deadline: Deadline) -> Baseline:
    if all(fit.found.features == answer.request.allowed for fit in answer.fits):
        return Baseline([answer.scores])
    tried = _tried(answer, [answer.request.allowed] * len(answer.fits), n_jobs, deadline)
    return Baseline([tried.scores], tried.complete)


def with_random_features(answer: Answer, n_jobs: int | None, deadline: Deadline) -> Baseline:
    """In each fold, as many features as were recommended there."""
    request, count = answer.request, RANDOM_SETS // len(answer.fits)
    random, allowed = np.random.default_rng(request.settings.seed), request.allowed
    sizes = [len(fit.features) for fit in answer.fits]
    runs: list[Scores | NumberScores] = []
    if min(sizes) == len(allowed):
        return Baseline([answer.scores])
    for _ in deadline.while_time_lasts(range(count), at_least=1):
        drawn = (np.sort(random.choice(len(allowed), size, replace=False)) for size in sizes)
        tried = _tried(answer, [[allowed[at] for at in each] for each in drawn], n_jobs, deadline)
        if not tried.complete:
            return Baseline(runs or [tried.scores], complete=False)
        runs.append(tried.scores)
    return Baseline(runs, len(runs) == count)


def with_no_feature(answer: Answer) -> Baseline:
    """Always the mean; or the class that is commonest, once errors are priced."""
    request = answer.request
    return Baseline([request.pooled([_guess(request, fit.fold) for fit in answer.fits]).scores])


def _guess(request: Request, fold: Fold) -> TestedFold:
    targets, weights = targets_of(request.table), request.table.row_weights
    if request.decision is None:
        guess = np.average(targets[fold.train], weights=weights[fold.train])
    else:
        costs = request.decision.costs(request.table.classes.categories)
        guess = (np.bincount(targets, weights, len(costs)) * costs).argmax()
    return TestedFold(fold, np.full(len(fold.test), guess), None)


def _tried(
    answer: Answer, sets: Sequence[Sequence[str]], n_jobs: int | None, deadline: Deadline
) -> Validation:
    """`sets` holds the features for each fold."""
    table = answer.request.table
    tasks = [
        partial(learn_and_predict, answer.learner(fit.model.kind, features), table, fit.fold)
        for fit, features in zip(answer.fits, sets, strict=True)
    ]
    tested = cross_validate(call, tasks, deadline, at_least=len(tasks), n_jobs=n_jobs)
    return answer.request.pooled(list(tested))
