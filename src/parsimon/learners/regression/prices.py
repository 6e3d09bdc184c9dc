"""What tests and coefficients must explain to be kept, in units of the noise variance."""

import numpy as np
from scipy.special import gammaln

from parsimon.learners.regression.encoding import Accepted, Sample
from parsimon.learners.regression.moments import Floats
from parsimon.learners.rule_list.schema import Scale

DETERMINANT_PRICE = 0.5
"""The weight of what coefficients cost to learn; 1 would give the marginal likelihood."""
TERM_PRICE = 4.0

_BOUND_PRICE = 6.0
_GAP_PRICE = 1.0


def prices_on(scale: Scale, options: Accepted) -> Floats:
    """The price of each of some tests of one feature. A set pays for how many like it there are."""
    known, missing = options[:, :-1], options[:, -1]
    inside = known.sum(axis=1)
    if scale.pools is None:
        prices = _BOUND_PRICE * np.where(inside, np.maximum(2 - known[:, 0] - known[:, -1], 1), 1)
    else:
        ways = gammaln(scale.size + 1) - gammaln(inside + 1) - gammaln(scale.size - inside + 1)
        prices = _BOUND_PRICE - 2 + ways
    return np.where(options.all(axis=1), 0.0, prices + _GAP_PRICE * missing)


def feature_prices(sample: Sample, conditions: Accepted) -> Floats:
    """Shape (conditions, features)."""
    prices = np.zeros((len(conditions), len(sample.scales)))
    for at in np.flatnonzero(sample.tested(conditions).any(axis=0)).tolist():
        prices[:, at] = prices_on(sample.scales[at], conditions[:, sample.spans[at]])
    return prices


def condition_prices(sample: Sample, conditions: Accepted) -> Floats:
    return feature_prices(sample, conditions).sum(axis=1)
