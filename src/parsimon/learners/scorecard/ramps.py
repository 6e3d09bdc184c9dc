"""Numeric terms: a number that counts between two bounds, and is level beyond them."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from parsimon.learners.scorecard.levels import Levels, Scale
from parsimon.learners.scorecard.logistic import Fit, Floats

_SPANS = [(0.01, 0.99), (0.01, 0.5), (0.5, 0.99), (0.25, 0.75), (0.01, 0.75), (0.25, 0.99)]
"""The quantiles that a ramp may run between. The whole range comes first."""
_SPREAD = 0.5
"""The standard deviation of a ramp's values: that of a test which half of the rows pass."""
_WHOLE_PENALTY = 0.3
_PART_PENALTY = 0.8
_SHORTLIST = 24


class Ramp(NamedTuple):
    column: int
    low: float
    high: float
    is_whole: bool


class Ramps:
    """All ramps are first judged roughly, with each row at the mean of its bin."""

    def __init__(self, levels: Levels, weights: Floats, column_penalty: float) -> None:
        self._levels, self._weights, self._column_penalty = levels, weights, column_penalty
        self._ramps: list[list[Ramp]] = []
        shapes, places = [np.empty(0)], [np.arange(0)]
        for column, scale in enumerate(levels.scales):
            if len(scale.cuts) > 1 and len(bounds := _bounds(scale, weights)):
                pairs = enumerate(bounds.tolist())
                self._ramps.append([Ramp(column, low, high, at == 0) for at, (low, high) in pairs])
                shapes += list(_shapes(scale, weights, bounds))
                places += [levels.starts[column] + np.arange(scale.size - 1)] * len(_SPANS)
        self._shapes = csr_array(
            (np.concatenate(shapes), np.concatenate(places), np.cumsum(list(map(len, places)))),
            shape=(len(places) - 1, levels.starts[-1]),
        )
        self._squares = self._shapes.power(2)

    def column(self, ramp: Ramp) -> Any:
        return self._levels.scales[ramp.column].column

    def penalty(self, ramp: Ramp) -> float:
        """By how much the ramp must lower the loss."""
        return (_WHOLE_PENALTY if ramp.is_whole else _PART_PENALTY) + self._column_penalty

    def values(self, ramp: Ramp) -> Floats:
        """Centred and scaled. A gap is at the mean."""
        heights = (self.column(ramp).values.clip(ramp.low, ramp.high) - ramp.low) / (
            ramp.high - ramp.low
        )
        gaps = np.isnan(heights)
        weights, heights[gaps] = self._weights * ~gaps, 0
        heights -= weights @ heights / weights.sum()
        heights[gaps] = 0
        return heights * (_SPREAD / np.sqrt(weights @ heights**2 / weights.sum()))

    def promising(self, fit: Fit, sums: Floats, ridge: float) -> list[tuple[Ramp, int]]:
        """For the best pairs of a column and a class, the best ramp and the whole one."""
        scored = fit.outcomes.scored
        slopes, means = (self._shapes @ each.T for each in sums)
        variances = self._squares @ sums[1].T - means**2 / (
            fit.variances.sum(axis=1)[scored] + 1e-9
        )
        gains = (slopes**2 / (np.abs(variances) + ridge)).reshape(-1, len(_SPANS), len(scored))
        found = []
        for place in np.argsort(-gains.max(axis=1), axis=None, kind="stable")[:_SHORTLIST].tolist():
            at, label = divmod(place, len(scored))
            spans = 0, gains[at, :, label].argmax()
            found += [(self._ramps[at][span], int(scored[label])) for span in spans]
        return found


def _bounds(scale: Scale, weights: Floats) -> Floats:
    """Shape (spans, 2), or empty if the numbers are too large or too close for steps.

    No value counts for more than a quarter of the rows, so a column of mostly zeros has ramps too.
    """
    column: Any = scale.column
    distinct, ranks = np.unique(column.values[column.known], return_inverse=True)
    sizes = np.bincount(ranks, weights[column.known])
    running = np.cumsum(np.minimum(sizes, sizes.sum() / 4))
    bounds = distinct[np.searchsorted(running, np.array(_SPANS) * running[-1])]
    if (largest := np.abs(bounds).max()) > 1e100:
        return bounds[:0]
    usable = bounds[:, 1] - bounds[:, 0] > 1e-9 * largest + 1e-100
    return np.where(usable[:, None], bounds, bounds[0]) if usable[0] else bounds[:0]


def _shapes(scale: Scale, weights: Floats, bounds: Floats) -> Floats:
    """Shape (spans, bins); about the value of each ramp in each bin."""
    column: Any = scale.column
    sizes = np.bincount(scale.codes, weights, scale.size)[:-1]
    sums = np.bincount(scale.codes, weights * column.values.clip(*bounds[0]), scale.size)[:-1]
    shapes, shares = np.clip(sums / sizes, bounds[:, :1], bounds[:, 1:]), sizes / sizes.sum()
    shapes -= shapes @ shares[:, None]
    return shapes * _SPREAD / np.sqrt(shapes**2 @ shares[:, None] + 1e-300)
