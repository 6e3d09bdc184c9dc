"""What the recommended set loses without each of its features, and with others in its place."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parsimon.deadline import Deadline
from parsimon.evaluation.splitting import folds_of
from parsimon.feature_selection.choosing import try_sets
from parsimon.feature_selection.design import Features
from parsimon.feature_selection.proposals import Question
from parsimon.report.study.fitting import Answer

_REPLACEMENTS_TRIED = 3
_FOLDS = 5


class Alternative(NamedTuple):
    """Changes are in the cross-validated score of the evaluator that chose the features."""

    lost: str
    change: float
    replacement: str | None
    """The feature that best makes up for it, if any helps."""
    change_with_replacement: float | None


def try_alternatives(answer: Answer, n_jobs: int | None, deadline: Deadline) -> list[Alternative]:
    """Empty if time allowed fewer than two folds."""
    if deadline.passed:
        return []
    question = answer.found.question
    names = question.terms.names
    own = tuple(map(names.index, answer.features))
    swaps = list(_swaps(question, own))
    sets = [own, *(tuple(sorted({*own, *added} - {lost})) for lost, added in swaps)]
    folds, scans = folds_of(question.table, _FOLDS, question.settings.seed), answer.found.together
    if not (tried := try_sets(question, (), sets, folds, deadline, n_jobs, scans=bool(scans))):
        return []
    score, *others = tried.scores.mean(axis=0).tolist()
    changes = {swap: other - score for swap, other in zip(swaps, others, strict=True)}
    found = []
    for lost in own:
        _, added = best = max((swap for swap in swaps if swap[0] == lost), key=changes.__getitem__)
        mended = (names[added[0]], changes[best]) if added else (None, None)
        found.append(Alternative(names[lost], changes[lost, ()], *mended))
    return found


def _swaps(question: Question, own: Features) -> Iterator[tuple[int, Features]]:
    """Each member alone, and with each of the features that promise most in its place."""
    model = question.model(np.arange(len(question.table)))
    others = np.setdiff1d(question.allowed, own)
    for lost, losses in zip(own, model.changes(model.fit(own))[:-1], strict=True):
        yield lost, ()
        ranked = others[np.argsort(losses[others], kind="stable")]
        for added in ranked[:_REPLACEMENTS_TRIED].tolist():
            yield lost, (added,)
