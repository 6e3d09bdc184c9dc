"""The scale of a scorecard: from totals of points to probabilities, and back."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.models.decisions import Probabilities

POINTS_TO_DOUBLE = 20
"""So many points double the odds. Stored scorecards depend on it."""
POINTS_A_LOGIT = POINTS_TO_DOUBLE / math.log(2)

Totals = NDArray[Any]
"""Shape (rows, classes)."""

_NEWTON_STEPS = 60


def probabilities_of(totals: Totals) -> Probabilities:
    odds = np.exp2((totals - totals.max(axis=1, keepdims=True)) / POINTS_TO_DOUBLE)
    return odds / odds.sum(axis=1, keepdims=True)


def leads(totals: Totals, code: int) -> NDArray[Any]:
    """By how many points one class is ahead of the best of the others."""
    return totals[:, code] - np.delete(totals, code, axis=1).max(axis=1)


def share_of_lead(lead: Any) -> Any:
    """The probability of a class against one other, when it leads that by so many points."""
    return 1 / (1 + np.exp2(np.minimum(-lead / POINTS_TO_DOUBLE, 1000)))


def lead_of_share(share: float) -> float:
    return POINTS_TO_DOUBLE * (math.log2(max(share, 1e-300)) - math.log2(max(1 - share, 1e-300)))


def balanced_base(
    totals: Totals, weights: NDArray[Any], sizes: NDArray[Any], start: NDArray[Any]
) -> NDArray[np.int64]:
    """The points to add to each class, for its probabilities to sum to its size. The first is 0."""
    base, wanted = start.astype(float), (sizes + 1e-6) * weights.sum() / (sizes + 1e-6).sum()
    for _ in range(_NEWTON_STEPS):
        shares = probabilities_of(totals + base)
        expected = weights @ shares
        hessian = np.diag(expected + 1e-3) - shares.T @ (shares * weights[:, None])
        step = POINTS_A_LOGIT * np.linalg.solve(hessian, wanted - expected).clip(-1, 1)
        base += step
        if np.abs(step).max() < 0.1:
            break
    return np.round(base - base[0]).astype(np.int64)
