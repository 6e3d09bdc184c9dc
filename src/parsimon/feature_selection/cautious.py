"""Forward selection that believes only part of what it has fitted.

A greedy step chases what the fit so far leaves unexplained, which on few rows is mostly chance.
Shrinking the fit first, as the lasso and boosting do, keeps to features that also tell something
alone. With no trust at all, this would be the ranking of the F-test.
"""

from collections.abc import Iterator

import numpy as np

from parsimon.feature_selection.design import Features, Matrix
from parsimon.feature_selection.linear import RIDGE, Fit, LinearModel

_TRUST = 0.6


def cautious_steps(model: LinearModel, fit: Fit, allowed: Features, most: int) -> Iterator[Fit]:
    """Ever larger sets that hold `fit`, each with one more feature or interaction."""
    blocks, train = model.design.blocks, model.design.train
    trust = _TRUST * min(1.0, len(train) / len(allowed)) ** 0.5
    constant, noise = model.outputs(model.fit(()), train), model.loss.noise(model.fit(()).loss)
    barred = ~np.logical_or.reduceat(np.ptp(model.numbers, axis=1) > 0, model.design.starts[:-1])
    barred[np.setdiff1d(np.arange(len(model.design.features)), allowed)] = True
    while len(fit.features) < most:
        outputs = constant + trust * (model.outputs(fit, train) - constant)
        order = np.argsort(_changes(model, outputs, noise), kind="stable")
        sets = (tuple(sorted({*fit.features, *blocks[at]})) for at in order[~barred[order]])
        larger = next((each for each in sets if len(fit.features) < len(each) <= most), None)
        if larger is None:
            return
        yield (fit := model.fit_quickly(larger, fit))


def _changes(model: LinearModel, outputs: Matrix, noise: float) -> Matrix:
    """Shape (blocks,); the score test of each, negated. Many categories pay for their luck."""
    numbers = model.numbers.T
    curvature, slopes = model.loss.curvature(outputs), model.loss.slopes(outputs)
    sums = curvature @ numbers
    means = sums / curvature.sum(axis=1, keepdims=True)
    scores = slopes @ numbers - slopes.sum(axis=1, keepdims=True) * means
    variances = np.maximum(curvature @ model.squares.T - sums * means, 0)
    gains, freedom = (
        np.add.reduceat((each / (variances + RIDGE)).sum(axis=0), model.design.starts[:-1])
        for each in (scores**2, variances)
    )
    luck = np.sqrt(2 * freedom * (1 - 1 / np.diff(model.design.starts)))
    return noise * (freedom + luck) - gains
