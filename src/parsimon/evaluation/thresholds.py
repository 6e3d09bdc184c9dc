"""The one way to set the threshold from which a row is called positive, for `min_recall`."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Table
from parsimon.deadline import NEVER, Deadline, Progress, no_progress
from parsimon.evaluation.held_out import HeldOut
from parsimon.evaluation.splitting import Fold, Seed, folds_of
from parsimon.models.interruption import Interrupted
from parsimon.models.model import ClassModel
from parsimon.wording import option, percent, quoted

Floats = NDArray[np.float64]
Learnt = TypeVar("Learnt", bound=ClassModel)

_FOLDS = 5
_STATE = "setting the threshold"
_POSITIVES_TESTED = 1000  # so many give a recall of 90% to within a point


def _probability(model: Any, rows: Table, positive: int) -> Floats:
    return model.probabilities(rows)[:, positive]


def with_min_recall(
    model: Learnt,
    learn: Callable[[Table, Deadline], Learnt],
    table: Table,
    seed: Seed,
    deadline: Deadline = NEVER,
    progress: Progress = no_progress,
    strength: Callable[[Learnt, Table, int], Floats] = _probability,
) -> Learnt:
    """`model`, learnt from `table`, with the threshold that finds its `min_recall` on new rows.

    `learn` makes a like model in each fold. Their probabilities need not have the same scale: the
    folds show what share of its own rows a model must call positive, and `model` then calls as
    many. `strength` gives what a threshold is compared with. Ctrl-C raises `Interrupted`.
    """
    recall, name = model.decision.min_recall, model.decision.positive
    if recall is None or name is None:
        return model
    positive = table.classes.categories.index(name)
    sought = table.classes.codes == positive

    def tried(fold: Fold, deadline: Deadline) -> tuple[Floats, bool]:
        other = learn(table.take(fold.train), deadline)
        return _depths(strength(other, table, positive), fold, table.row_weights), other.complete

    held_out = HeldOut[tuple[Floats, bool]](_folds_for(sought, table, seed))
    interrupted = False
    try:
        held_out.run(
            tried, deadline, at_least=0, n_jobs=1, progress=lambda share, _: progress(share, _STATE)
        )
    except KeyboardInterrupt:
        interrupted = True
    own, weights = strength(model, table, positive), table.row_weights
    if held_out.results:
        rows, depths = held_out.rows, held_out.gathered(lambda each: each[0])
    else:  # its own rows flatter the model, but are all that there is
        rows = np.flatnonzero(sought)
        depths = _depths(own, Fold(np.arange(len(table)), rows), weights)
    threshold = _strength_at(_depth_for(recall, depths, weights[rows]), own, weights)
    notice = (
        f"To find {percent(recall)} of {quoted(name)}, the model must flag every row. "
        f"Lower {option('min_recall')}, or allow a larger model."
    )
    model = replace(
        model,
        # A little lower, so that another machine's rounding cannot move a row across it.
        decision=replace(model.decision, threshold=max(math.floor(threshold * 1e9 - 1) / 1e9, 0.0)),
        complete=model.complete and held_out.complete and all(ok for _, ok in held_out.results),
        notices=(*model.notices, notice) if threshold <= own.min() else model.notices,
    )
    if interrupted:
        raise Interrupted(model)
    return model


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


def _strength_at(depth: float, strengths: Floats, weights: Floats) -> float:
    order = np.argsort(-strengths)
    place = np.searchsorted(np.cumsum(weights[order]) / weights.sum(), depth + 1e-12)
    return float(strengths[order[min(int(place), len(order) - 1)]])
