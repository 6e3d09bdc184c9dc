"""Test each method of proposing sets, by running it again inside each fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from parsimon.deadline import Deadline
from parsimon.evaluation.held_out import HeldOut
from parsimon.evaluation.splitting import Fold
from parsimon.feature_selection.design import Features, Matrix
from parsimon.feature_selection.judges import Verdict, new_judge
from parsimon.feature_selection.proposals import Proposals, Question

Curves = dict[str, list[Features]]

FIXED = "fixed"
"""In place of a method: sets that are the same in every fold."""


@dataclass(frozen=True, eq=False)
class TriedCurve:
    """A method's sets from all the rows, and how each fold's own set of that price did."""

    sets: list[Features]
    scores: Matrix
    """Shape (folds, sets)."""
    losses: Matrix
    """Shape (rows or folds, sets); see `Verdict`."""

    @property
    def best_losses(self) -> Matrix:
        return self.losses[:, self.losses.mean(axis=0).argmin()]


def try_curves(
    question: Question,
    curves: Curves,
    methods: set[str],
    folds: Sequence[Fold],
    deadline: Deadline,
    n_jobs: int | None = None,
) -> dict[str, TriedCurve]:
    """Empty unless two folds or more could be scored. With no `methods`, nothing is searched."""
    task = partial(_try_fold, question, curves, methods)
    held_out = HeldOut[dict[str, list[Verdict]]](folds)
    results = [
        result
        for result in held_out.run(task, deadline, at_least=0, n_jobs=n_jobs).results
        if all(np.isfinite(each.score) for verdicts in result.values() for each in verdicts)
    ]
    return {
        method: TriedCurve(
            sets,
            scores=np.array([[each.score for each in fold[method]] for fold in results]),
            losses=np.hstack([[each.losses for each in fold[method]] for fold in results]).T,
        )
        for method, sets in curves.items()
        if sets and len(results) >= 2
    }


def best_within(question: Question, curve: list[Features], limit: Features) -> Features:
    """The last set that is no dearer than `limit`; failing that, the required features."""
    most = question.price(limit)
    return [question.terms.required, *(each for each in curve if question.price(each) <= most)][-1]


def _try_fold(
    question: Question, curves: Curves, methods: set[str], fold: Fold, deadline: Deadline
) -> dict[str, list[Verdict]]:
    own = {FIXED: curves[FIXED]}
    if methods:
        proposals = Proposals(question, fold.train, deadline.share(0.8), methods)
        model = proposals.model
        for method in curves.keys() - own.keys():
            found = proposals.curves[method]
            own[method] = [best_within(question, found, each) for each in curves[method]]
    else:
        model = question.model(fold.train)
    verdict = cache(new_judge(question, model, fold.test).verdict)
    return {method: [*map(verdict, own[method])] for method in curves}
