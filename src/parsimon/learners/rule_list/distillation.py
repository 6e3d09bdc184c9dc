"""Rows without their noise, for a list to learn from.

A list soon runs out of rows, and then chases their chance labels. A regression uses every row for
every column, and can give probabilities to any number of rows. These are made by mixing real
ones, as in Buciluă, Caruana and Niculescu-Mizil's model compression.
"""

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Deadline
from parsimon.jit.bits import Words, unpack
from parsimon.learners.linear import LinearFit, LogLoss, class_probabilities, fit_linear
from parsimon.learners.row_index import RowIndex, new_row_index, rows_of_each
from parsimon.learners.rule_list.refitting import Examples, Floats, describe, new_examples

Indices = NDArray[np.intp]

_ROWS = 5000  # real and made-up; the made-up ones add 0.6 points of AUC on small tables
_SHARE_SWAPPED = 0.3
_SHARE_OF_LABELS = 0.2  # worth 0.4 points of AUC
_CLASSES_A_ROW = 3
_MOST_INPUTS = 200
_BENDS = 3
_RIDGE_STEPS = 3  # worth 0.035 of log loss on small tables
_MISSED = 1.0  # nats gained for each stated; such rules save 0.07 of log loss on a pure triple


def distilled(
    real: Examples, rules: Words, random: np.random.Generator, deadline: Deadline
) -> Examples:
    """The real rows and made-up ones, each divided among its likeliest classes.

    The regression adds up the columns, and those `rules` of a list that show what no sum does.
    """
    labels, weights, classes = real.labels[:, 0], real.weights[:, 0], len(real.priors)
    levels = np.take_along_axis(real.rows.levels, _sources(real, random), axis=1)
    index, loss = new_row_index(real.rows.features, levels.T), LogLoss(labels, classes, weights)
    inputs, groups = _inputs(index, loss)
    fit = _fitted(loss, inputs, groups, deadline)
    if len(missed := _missed(fit, index, rules)):
        inputs, groups = np.vstack([inputs, 2 * missed]), np.append(groups, [-2] * len(missed))
        fit = _fitted(loss, inputs, groups, deadline)
    masses = np.append(weights, np.full(levels.shape[1] - len(weights), weights.mean()))
    masses *= (1 - _SHARE_OF_LABELS) * weights.sum() / masses.sum()
    shares = class_probabilities(fit.coefficients @ inputs) * masses[:, None]
    shares[np.arange(len(labels)), labels] += _SHARE_OF_LABELS * weights
    likeliest = np.argsort(-shares, axis=1)[:, :_CLASSES_A_ROW]
    parts = np.take_along_axis(shares, likeliest, axis=1)
    parts *= (shares.sum(axis=1) / parts.sum(axis=1))[:, None]
    return new_examples(index, likeliest, parts, classes)


def _sources(real: Examples, random: np.random.Generator) -> Indices:
    """Shape (columns, rows); the real row that each cell is copied from. The real rows come first.

    A made-up row takes some cells from a mate, which is of its own class half of the time.
    """
    labels, weights, columns = real.labels[:, 0], real.weights[:, 0], len(real.rows.features)
    count = max(_ROWS - len(labels), 0)
    own, mates = random.choice(len(labels), (2, count), p=weights / weights.sum())
    kin = own[: count // 2]
    mates[np.argsort(labels[kin])] = kin[np.lexsort((random.random(len(kin)), labels[kin]))]
    made_up = np.where(random.random((columns, count)) < _SHARE_SWAPPED, mates, own)
    return np.hstack([np.tile(np.arange(len(labels)), (columns, 1)), made_up])


def _inputs(index: RowIndex, loss: LogLoss) -> tuple[Floats, Indices]:
    """Shape (inputs, rows), and the column of each. Of too many, those that say most alone."""
    residuals = loss.targets - np.outer(loss.targets.sum(axis=1), loss.weights / loss.weights.sum())
    codes, offers = index.levels - index.features["first"][:, None].astype(np.int32), []
    for column, feature in enumerate(index.features):
        own = codes[column, : len(loss.weights)]
        sizes = np.bincount(own, loss.weights, feature["missing"] + 1 - feature["first"])
        basis = _basis(sizes / sizes.sum(), feature["ordered"])
        sums = np.array([np.bincount(own, each, len(sizes)) for each in residuals])
        spreads = basis**2 @ sizes
        scores = ((basis @ sums.T) ** 2).sum(axis=1) / (spreads + 1)
        offers += [
            (scores[at] + scores.max(), column, basis[at]) for at in np.flatnonzero(spreads > 1e-9)
        ]
    offers = sorted(offers, key=lambda each: -each[0])[:_MOST_INPUTS]
    inputs = [np.full(codes.shape[1], 10.0), *(by_code[codes[at]] for _, at, by_code in offers)]
    return np.array(inputs), np.array([-1, *(column for _, column, _ in offers)])


def _basis(shares: Floats, ordered: bool) -> Floats:
    """Shape (inputs, codes), each with a mean of 0: flags, or a line and its bends by rank."""
    if ordered and len(shares) > 3:
        ranks = np.append((np.cumsum(shares) - shares / 2)[:-1] / (1 - shares[-1] + 1e-9), 0.5)
        bends = np.clip(_BENDS * ranks - np.arange(_BENDS)[:, None], 0, 1)
        basis = np.vstack([2 * ranks, bends / 2, np.arange(len(shares)) == len(shares) - 1])
    else:
        commonest = np.argsort(-shares, kind="stable")[:_MOST_INPUTS]
        flagged = commonest[int(np.count_nonzero(shares) == 2) :]
        basis = flagged[:, None] == np.arange(len(shares))
    return basis - (basis @ shares)[:, None]


def _fitted(loss: LogLoss, inputs: Floats, groups: Indices, deadline: Deadline) -> LinearFit:
    """Each group of inputs gets the ridge that the evidence favours (MacKay, 1992)."""
    inputs, groups = inputs[:, : len(loss.weights)].copy(), np.unique(groups, False, True)[1]
    fit = fit_linear(loss, inputs, 3.0, tolerance=0.3, deadline=deadline)
    for _ in deadline.while_time_lasts(range(_RIDGE_STEPS)):
        freedom = (1 - fit.ridge * np.diagonal(fit.covariances, axis1=1, axis2=2)).sum(axis=0)
        squares = (fit.coefficients**2).sum(axis=0)
        usual = (squares[1:].sum() + 1e-9) / (freedom[1:].sum() + 1e-6)
        ridges = (np.bincount(groups, freedom) + 0.5) / (np.bincount(groups, squares) + usual / 2)
        start = fit.coefficients
        fit = fit_linear(loss, inputs, ridges[groups], start, tolerance=0.3, deadline=deadline)
    return fit


def _missed(fit: LinearFit, index: RowIndex, rules: Words) -> NDArray[np.bool_]:
    """The rows decided by each rule that would add more to `fit` than it takes to state."""
    matches = unpack(rows_of_each(index, rules), index.levels.shape[1])
    decided = matches & (matches.cumsum(axis=0) == 1)
    own = decided[:, : fit.inputs.shape[1]].astype(float)
    gains = ((own @ fit.at.residuals.T) ** 2 / (own @ fit.at.curvature.T + 1)).max(axis=1) / 2
    return decided[
        gains > _MISSED * np.array([describe(each, index.features)[1] for each in rules])
    ]
