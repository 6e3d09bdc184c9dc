"""Keep a few freak or mistyped targets from getting rules of their own, or bending the others.

Only a few rows ever count for less. A long tail of large values is part of the mean. On clean
tables this changes nothing, but without it two targets typed a hundredfold in 400 ruin a fit.
"""

import numpy as np

from parsimon.learners.regression.moments import Floats

OUTLYING = 9.0
"""The squared error, in units of the noise, beyond which a row's loss grows as its logarithm."""

_FEW, _FEW_SHARE = 5, 0.002


def outlier_limit(residuals: Floats, noise: float) -> float:
    """The squared error beyond which a row is an outlier."""
    return max(OUTLYING * noise, float(np.sort(residuals**2)[-1 - _few_of(len(residuals))]))


def outlier_weights(residuals: Floats, limit: float) -> Floats:
    """With these, no row's squared error counts for more than `limit`."""
    return limit / np.maximum(residuals**2, limit)


def winsorised(targets: Floats) -> Floats:
    """With the few greatest and the few least moved in to the next, if the rest still vary."""
    few = _few_of(len(targets))
    low, high = np.sort(targets)[[few, -1 - few]]
    return np.clip(targets, low, high) if low < high else targets


def _few_of(rows: int) -> int:
    return min(rows // 20, _FEW + int(_FEW_SHARE * rows))
