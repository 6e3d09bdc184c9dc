"""The one way to set the threshold from which a row is called positive, for `min_recall`."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Table
from parsimon.deadline import NEVER, Deadline, Progress, no_progress
from parsimon.evaluation.splitting import Fold, Seed, folds_of
from parsimon.evaluation.validation import cross_validate
from parsimon.models.model import ClassModel, Interrupted, Model
from parsimon.wording import option, percent, quoted

Floats = NDArray[np.float64]
Learnt = TypeVar("Learnt", bound=ClassModel)

_FOLDS = 5
_POSITIVES_TESTED = 1000  # so many give a recall of 90% to within a point


def with_min_recall(
    model: Learnt,
    learn: Callable[[Table, Deadline], Learnt],
    table: Table,
    seed: Seed,
    deadline: Deadline = NEVER,
    progress: Progress = no_progress,
) -> Learnt:
    """`model`, learnt from `table`, with the threshold that finds its `min_recall` on new rows.

    `learn` makes a like model in each fold. Their probabilities need not have the same scale: the
    folds show what share of its own rows a model must call positive, and `model` then calls as
    many. Ctrl-C raises `Interrupted`.
    """
    recall, name = model.decision.min_recall, model.decision.positive
    if recall is None or name is None:
        return model
    positive, weights = _positive_of(model), table.row_weights
    sought = table.classes.codes == positive

    def try_fold(fold: Fold, deadline: Deadline) -> tuple[Floats, bool]:
        other = learn(table.take(fold.train), deadline)
        return _depths(other.strength(table, positive), fold, weights), other.complete

    folds, tried, interrupted = _folds_for(sought, table, seed), [], False
    try:
        for result in cross_validate(try_fold, folds, deadline, at_least=0, n_jobs=1):
            tried.append(result)
            progress(len(tried) / len(folds), "setting the threshold")
    except KeyboardInterrupt:
        interrupted = True
    complete = model.complete and sum(whole for _, whole in tried) == len(folds)
    own = model.strength(table, positive)
    if not tried:  # its own rows flatter the model, but are all that there is
        folds = [Fold(np.arange(len(table)), np.flatnonzero(sought))]
        tried = [(_depths(own, folds[0], weights), False)]
    rows = np.concatenate([fold.test for fold in folds[: len(tried)]])
    depth = _depth_for(recall, np.concatenate([depths for depths, _ in tried]), weights[rows])
    thresholds, shares = _shares_flagged(own, weights)
    place = min(int(np.searchsorted(shares, depth + 1e-12)), len(shares) - 1)
    model = replace(_with_threshold(model, thresholds[place]), complete=complete)
    if place == len(shares) - 1:
        notice = (
            f"To find {percent(recall)} of {quoted(name)}, the model must flag every row. "
            f"Lower {option('min_recall')}, or allow a larger model."
        )
        model = replace(model, notices=(*model.notices, notice))
    if interrupted:
        raise Interrupted(model)
    return model


def flagged_share(model: Model, table: Table) -> float | None:
    """The share of the rows that its threshold calls positive; None if it has no threshold."""
    if not isinstance(model, ClassModel) or model.decision.threshold is None:
        return None
    flagged = model.predict(model.conformed(table)) == _positive_of(model)
    return float(np.average(flagged, weights=table.weights))


def flagging(share: float | None, model: Model, table: Table) -> Model:
    """`model`, with the threshold that calls the nearest to this `flagged_share` of `table`.

    A small model has few thresholds to choose from, and the one that is handed over may flag far
    more rows than the least recall needs. So a fold's model is tested flagging as many.
    """
    if share is None:
        return model
    assert isinstance(model, ClassModel)
    strengths = model.strength(model.conformed(table), _positive_of(model))
    thresholds, shares = _shares_flagged(strengths, table.row_weights)
    return _with_threshold(model, thresholds[np.abs(shares - share).argmin()])


def _positive_of(model: ClassModel) -> int:
    return model.target.categories.index(str(model.decision.positive))


def _shares_flagged(strengths: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each possible threshold from the highest, and the share of the rows that reach it."""
    values, ranks = np.unique(-strengths, return_inverse=True)
    return -values, np.cumsum(np.bincount(ranks, weights)) / weights.sum()


def _with_threshold(model: Learnt, strength: float) -> Learnt:
    """A little lower, so that another machine's rounding cannot move a row across it."""
    threshold = max(math.floor(strength * 1e9 - 1) / 1e9, 0.0)
    return replace(model, decision=replace(model.decision, threshold=threshold))


def _folds_for(sought: NDArray[np.bool_], table: Table, seed: Seed) -> list[Fold]:
    """Folds that test only the rows `sought`, and no more of them than are needed."""
    folds, tested = [], 0
    for train, test in folds_of(table, _FOLDS, seed):
        if tested < _POSITIVES_TESTED and sought[test].any() and sought[train].any():
            folds.append(Fold(train, test[sought[test]]))
            tested += len(folds[-1].test)
    return folds


def _depths(strengths: Floats, fold: Fold, weights: Floats) -> Floats:
    """For each tested row, the share of the training rows that rank above it.

    Rows that tie are spread evenly through their tie, since the final model has other ties.
    """
    order = fold.train[np.argsort(-strengths[fold.train])]
    above = np.cumsum([0, *weights[order]]) / weights[order].sum()
    values, tie, sizes = np.unique(-strengths[fold.test], return_inverse=True, return_counts=True)
    first = above[np.searchsorted(-strengths[order], values)]
    last = above[np.searchsorted(-strengths[order], values, side="right")]
    place = np.argsort(np.argsort(tie, kind="stable")) - (np.cumsum(sizes) - sizes)[tie]
    return first[tie] + (last - first)[tie] * (place + 0.5) / sizes[tie]


def _depth_for(recall: float, depths: Floats, weights: Floats) -> float:
    """A new positive row is as likely to fall between any two of the n here, so going as deep as
    the first k of them finds k / (n + 1) of the new ones.
    """
    order = np.argsort(depths)
    found = np.cumsum(weights[order]) / (weights.sum() + weights.mean())
    return float(depths[order[min(int(np.searchsorted(found, recall)), len(order) - 1)]])
