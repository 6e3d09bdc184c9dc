"""What the recommended kind of model does on the same held-out rows with other features."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from parsimon.deadline import Deadline
from parsimon.evaluation.held_out import HeldOut
from parsimon.evaluation.scores import NumberScores, Scores
from parsimon.evaluation.splitting import Fold, targets_of
from parsimon.report.study.answer import Answer
from parsimon.report.study.request import Request
from parsimon.report.study.trials import Predictions, learn, pooled_scores, predict

RANDOM_SETS = 15
"""In all folds together."""


class Baseline(NamedTuple):
    runs: list[Scores | NumberScores]
    """A figure is the mean of theirs."""
    complete: bool = True


def with_all_features(answer: Answer, n_jobs: int | None, deadline: Deadline) -> Baseline:
    if all(trial.found.features == answer.request.allowed for trial in answer.trials):
        return Baseline([answer.scores])
    folds = _tried(answer, [answer.request.allowed] * len(answer.trials), n_jobs, deadline)
    return Baseline([pooled_scores(answer.request, folds)], all(each.complete for each in folds))


def with_random_features(answer: Answer, n_jobs: int | None, deadline: Deadline) -> Baseline:
    """In each fold, as many features as were recommended there."""
    request, count = answer.request, RANDOM_SETS // len(answer.trials)
    random, allowed = np.random.default_rng(request.settings.seed), request.allowed
    sizes = [len(answer.features_of(trial)) for trial in answer.trials]
    runs: list[Scores | NumberScores] = []
    if min(sizes) == len(allowed):
        return Baseline([answer.scores])
    for _ in deadline.while_time_lasts(range(count), at_least=1):
        drawn = (np.sort(random.choice(len(allowed), size, replace=False)) for size in sizes)
        folds = _tried(answer, [[allowed[at] for at in each] for each in drawn], n_jobs, deadline)
        if not all(each.complete for each in folds):
            return Baseline(runs or [pooled_scores(request, folds)], complete=False)
        runs.append(pooled_scores(request, folds))
    return Baseline(runs, len(runs) == count)


def with_no_feature(answer: Answer) -> Baseline:
    """Always the mean; or the class that is commonest, once errors are priced."""
    request = answer.request
    return Baseline([pooled_scores(request, [_guess(request, t.fold) for t in answer.trials])])


def _guess(request: Request, fold: Fold) -> Predictions:
    targets = targets_of(request.table)
    if request.decision is None:
        return Predictions(fold, np.full(len(fold.test), targets[fold.train].mean()), None, True)
    worth = np.bincount(targets) * request.decision.costs(request.table.classes.categories)
    return Predictions(fold, np.full(len(fold.test), worth.argmax()), None, True)


def _tried(
    answer: Answer, sets: Sequence[Sequence[str]], n_jobs: int | None, deadline: Deadline
) -> list[Predictions]:
    """`sets` holds the features for each trial's fold."""
    folds = [trial.fold for trial in answer.trials]
    by_first_row = {fold.test[0]: each for fold, each in zip(folds, sets, strict=True)}
    task = partial(_try_fold, answer.request, answer.model.kind, by_first_row)
    return (
        HeldOut[Predictions](folds).run(task, deadline, at_least=len(folds), n_jobs=n_jobs).results
    )


def _try_fold(
    request: Request, kind: str, sets: dict[int, Sequence[str]], fold: Fold, deadline: Deadline
) -> Predictions:
    return predict(request, learn(request, kind, sets[fold.test[0]], fold, deadline), fold)
