"""Shares, means and areas with 95% intervals, for rows that have weights and go in groups.

Each is the interval for as many independent rows as these are worth (Korn and Graubard, 1998).
`benchmarks/intervals.py` measures how often they cover.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Groups = NDArray[np.intp] | None
"""Shape (rows,); equal for rows that go together."""

_Z = 1.959964
_FEW = 3.5
"""Wilson's bound is too tight for fewer hits or misses (Brown, Cai and DasGupta, 2001)."""
_PRIOR_MISSES = 0.3
"""In whole groups. Without it, 30 groups that are 97% right are covered only 85% of the time."""
_PRIOR_MISRANKED = 3
"""With so many rows ranked wrongly, their own spread counts as much as Newcombe's formula."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def mapped(self, monotone: Callable[[float], float]) -> "Estimate":
        ends = sorted(float(monotone(each)) for each in (self.low, self.high))
        return Estimate(float(monotone(self.value)), *ends)


def share_of(hits: NDArray[np.bool_], weights: NDArray[Any], groups: Groups) -> Estimate:
    """A weighted share. For plain rows, the interval is Wilson's."""
    parts = weights / weights.sum()
    share = min(float(weights[hits].sum() / weights.sum()), 1.0) if parts[~hits].any() else 1.0
    seen = variance_of_sum(parts * (hits - share), parts, groups) / (share * (1 - share) or 1)
    # With few misses to measure it by, the rows of a group are taken to count more nearly as one.
    count = _worth(parts, groups)
    trust = 1 - _PRIOR_MISSES / (_PRIOR_MISSES + min(share, 1 - share) * count)
    seen = max(seen, float(parts @ parts))
    spread = max(seen, seen**trust / count ** (1 - trust))
    return _wilson(share, 1 / (spread * widening(parts, groups)))


def mean_share(shares: Sequence[Estimate], pooled: Estimate) -> Estimate:
    """The mean of several shares. Their own intervals are combined (Zou and Donner, 2008), which
    keeps a rare class's doubt; `pooled`, of all their rows at once, knows of the groups.
    """
    below = math.hypot(*(each.value - each.low for each in shares)) / len(shares)
    above = math.hypot(*(each.high - each.value for each in shares)) / len(shares)
    low, high = min(pooled.low, pooled.value - below), max(pooled.high, pooled.value + above)
    return Estimate(pooled.value, max(low, 0.0), min(high, 1.0))


def mean_of(
    losses: Floats, weights: NDArray[Any], groups: Groups, worst: float = 0, influences: Any = None
) -> Estimate:
    """The mean of numbers from 0 up, with the gamma interval of Fay and Feuer (1997).

    Its upper end allows for one more row as bad as the worst here, or as `worst`. `influences`
    stand for the deviations from the mean, if the mean is part of a ratio.
    """
    from scipy.special import gammaincinv

    def quantile(mean: float, variance: float, level: float) -> float:
        shape = mean**2 / variance if variance > 1e-24 * mean**2 else 0
        return float(gammaincinv(shape, level) * mean / shape) if shape else mean

    parts = weights / weights.sum()
    mean = float(parts @ losses)
    deviations = parts * (losses - mean if influences is None else influences)
    variance = variance_of_sum(deviations, parts, groups) * widening(parts, groups)
    more = max(float((parts * losses).max()), worst * float(parts @ parts))
    high = quantile(mean + more, variance + more**2, 0.975)
    return Estimate(mean, min(quantile(mean, variance, 0.025), mean), max(high, mean + more))


def area_of(
    areas: Sequence[tuple[float, Floats, NDArray[np.bool_]]], weights: NDArray[Any], groups: Groups
) -> Estimate:
    """The mean of AUCs, each given with its rows' influences and the mask of its positives.

    DeLong's variance is too small when few rows are ranked wrongly, since it then seldom sees the
    worst of them. So it is drawn towards that of Newcombe (2006), which needs only the counts.
    """
    auc, parts = float(np.mean([each[0] for each in areas])), weights / weights.sum()
    expected = 0.0
    for _, _, is_positive in areas:
        m, n = (_worth(weights * (is_positive == side), groups) for side in (True, False))
        pairs = ((m + n) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))
        expected += (1 + pairs) / (m * n * len(areas) ** 2)
    influences = np.mean([each[1] for each in areas], axis=0)
    seen = variance_of_sum(influences, parts, groups) / max(auc * (1 - auc), 1e-12)
    trust = 1 / (1 + _PRIOR_MISRANKED * expected / max(min(auc, 1 - auc), 1e-12))
    spread = max(seen, trust * seen + (1 - trust) * expected)
    return _wilson(min(max(auc, 0.0), 1.0), 1 / (spread * widening(parts, groups)))


def variance_of_sum(deviations: Floats, parts: Floats, groups: Groups) -> float:
    """Of `deviations` from a mean in which each row had its part. Groups never lower it."""
    plain = float(deviations @ deviations)
    if groups is None:
        return plain
    unexplained = np.maximum(1 - np.bincount(groups, parts), 1e-6)
    return max(plain, float((np.bincount(groups, deviations) ** 2 / unexplained).sum()))


def widening(parts: Floats, groups: Groups, normal_bound: float = _Z) -> float:
    """How many times a variance must grow because few groups measured it: Student's t."""
    if groups is None:
        return 1.0
    from scipy.special import ndtr, stdtrit

    freedom = max(_worth(parts, groups) - 1, 1)
    return float(stdtrit(freedom, ndtr(normal_bound)) / normal_bound) ** 2


def _by_group(values: Floats, groups: Groups) -> Floats:
    return values if groups is None else np.bincount(groups, values).astype(float)


def _worth(weights: Floats, groups: Groups) -> float:
    """How many rows or groups of equal weight these are worth (Kish)."""
    parts = _by_group(weights / weights.sum(), groups)
    return 1 / float(parts @ parts)


def _wilson(share: float, rows: float) -> Estimate:
    return Estimate(share, _lower_bound(share, rows), 1 - _lower_bound(1 - share, rows))


def _lower_bound(share: float, rows: float) -> float:
    pull = _Z**2 / rows
    bound = (share + pull / 2 - math.sqrt(pull * share * (1 - share) + pull**2 / 4)) / (1 + pull)
    if 0 < share * rows < _FEW:
        from scipy.special import gammaincinv

        bound = min(bound, float(gammaincinv(share * rows, 0.05)) / rows)
    return min(max(bound, 0.0), share)
