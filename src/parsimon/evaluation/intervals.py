"""Shares and means with 95% intervals, which widen where the rows of a group go together."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.evaluation.splitting import Groups

_Z = 1.96


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def mapped(self, rising: Callable[[float], float]) -> "Estimate":
        return Estimate(*(float(rising(each)) for each in (self.value, self.low, self.high)))


def share_of(hits: NDArray[np.bool_], weights: NDArray[Any], groups: Groups) -> Estimate:
    """A weighted share with Wilson's interval, for as many independent rows as these are worth."""
    weights = weights.astype(np.float64)
    share = min(float(weights[hits].sum() / weights.sum()), 1.0)
    # With no error to measure it by, a subject's rows are taken to count as one.
    deviations = weights * (hits - share) if 0 < share < 1 else weights
    rows = weights.sum() ** 2 / (weights**2).sum() / design_effect(deviations, groups)
    pull = _Z**2 / rows
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(
        share, float(np.clip(centre - half, 0, share)), float(np.clip(centre + half, share, 1))
    )


def mean_of(
    values: Any, groups: Groups, low: float = -math.inf, high: float = math.inf
) -> Estimate:
    """A mean with its normal interval, cut to the range that it can have."""
    mean = float(values.mean())
    deviations = values - mean
    variance = (deviations**2).sum() / max(len(values) - 1, 1) * design_effect(deviations, groups)
    half = _Z * math.sqrt(variance / len(values))
    return Estimate(mean, mean - half, mean + half).mapped(lambda each: min(max(each, low), high))


def design_effect(deviations: NDArray[np.float64], groups: Groups) -> float:
    """How many times the variance of a sum grows because a group's rows go together."""
    if groups is None or not deviations.any():
        return 1.0
    return max(1.0, float((np.bincount(groups, deviations) ** 2).sum() / (deviations**2).sum()))
