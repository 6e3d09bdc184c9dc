"""What tests and coefficients must explain to be kept, in units of the noise variance."""

import numpy as np
from scipy.special import gammaln

from parsimon.data.bin_mapper import Bins
from parsimon.learners.regression.moments import Floats
from parsimon.learners.regression.sample import Accepted, RegressionRows

DETERMINANT_PENALTY = 0.5
"""The weight of what coefficients cost to learn; 1 would give the marginal likelihood."""
TERM_PENALTY = 4.0

_BOUND_PENALTY = 6.0
_MISSING_PENALTY = 1.0


def penalties_on(bins: Bins, options: Accepted) -> Floats:
    """For each of some tests of one feature. A set pays for how many like it there are."""
    known, missing = options[:, :-1], options[:, -1]
    inside = known.sum(axis=1)
    if bins.ordered:
        penalties = _BOUND_PENALTY * np.where(
            inside, np.maximum(2 - known[:, 0] - known[:, -1], 1), 1
        )
    else:
        ways = gammaln(bins.size + 1) - gammaln(inside + 1) - gammaln(bins.size - inside + 1)
        penalties = _BOUND_PENALTY - 2 + ways
    return np.where(options.all(axis=1), 0.0, penalties + _MISSING_PENALTY * missing)


def feature_penalties(sample: RegressionRows, conditions: Accepted) -> Floats:
    """Shape (conditions, features)."""
    penalties = np.zeros((len(conditions), len(sample.bins)))
    for at in np.flatnonzero(sample.tested(conditions).any(axis=0)).tolist():
        penalties[:, at] = penalties_on(sample.bins[at], conditions[:, sample.spans[at]])
    return penalties


def condition_penalties(sample: RegressionRows, conditions: Accepted) -> Floats:
    return feature_penalties(sample, conditions).sum(axis=1)
