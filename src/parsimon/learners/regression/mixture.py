"""Rules whose formulas are fitted together, and the score by which such sets are compared.

A row's prediction is the mean of its matching rules. The loss is mostly that of this mean, and
partly that of each rule alone, so that a formula still makes sense when it is read by itself.
The coefficients of all rules have a normal prior about one shared formula.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from parsimon.learners.regression.moments import Floats, row_moments
from parsimon.learners.regression.outliers import OUTLYING, outlier_limit, outlier_weights
from parsimon.learners.regression.penalties import DETERMINANT_PENALTY, condition_penalties
from parsimon.learners.regression.sample import Accepted, RegressionRows

LEAST_NOISE = 1e-9
"""Variances are shares of the target's."""

_ALONE = 0.15
"""The share of the loss that is the rules' own."""
_SLOPE_VARIANCE = 0.02
_INTERCEPT_VARIANCE = 1.0
_SHARED_VARIANCE = 3.0
"""That of the shared formula, as a multiple of that of a rule about it."""
_MOST_REFITS = 8
_LEAST_GAIN = 0.005
"""The share of the loss that a rule must remove, however many rows there are."""


def prior_variances(size: int) -> Floats:
    return np.array([_INTERCEPT_VARIANCE] + [_SLOPE_VARIANCE] * (size - 1))


@dataclass(frozen=True, eq=False)
class Mixture:
    """The first rule is the ELSE rule, whose condition accepts everything."""

    sample: RegressionRows
    conditions: Accepted
    matched: NDArray[np.bool_]
    """Shape (rules, rows); the rows on which each rule has a say."""
    coefficients: Floats
    """Shape (rules, 1 + variables)."""
    noise: float
    """The variance in units of which evidence is weighed against penalties."""
    score: float
    """About -2 log of the posterior probability of the conditions. The lower the better."""

    def __len__(self) -> int:
        return len(self.conditions)

    @cached_property
    def ridge(self) -> Floats:
        """The noise over each coefficient's prior variance, which grows if the rules demand it."""
        squares = ((self.coefficients - self.shared) ** 2).sum(axis=0)
        observed = (squares + self.shared**2 / _SHARED_VARIANCE) / (len(self) + 1)
        return self.noise / np.maximum(prior_variances(len(observed)), observed)

    @cached_property
    def shared(self) -> Floats:
        return self.coefficients.sum(axis=0) / (len(self) + 1 / _SHARED_VARIANCE)

    @cached_property
    def errors(self) -> Floats:
        """Shape (rules, rows); those of each formula, on the rows that it matches or not."""
        return self.sample.targets - self.coefficients @ self.sample.design.T

    @cached_property
    def residuals(self) -> Floats:
        return (self.errors * self.matched).sum(axis=0) / self.matched.sum(axis=0)

    @property
    def outlier_limit(self) -> float:
        return outlier_limit(self.residuals[: self.sample.real], self.noise)

    @property
    def expected_error(self) -> float:
        """The mean squared error, raised by what the tests and coefficients cost to learn."""
        return math.exp(self.score / self.sample.real)

    def opening(self, replaced: int | None = None) -> tuple[Floats, Floats, Floats]:
        """What a new rule, or one in the place of another, would do to the loss of each row.

        If its formula is the shared one plus f, a row that it matches loses
        `weight·(target − f)² − saving` more than it would unmatched. Returns these three.
        """
        others = [rule for rule in range(1, len(self)) if rule != replaced]
        errors = self.errors[others] * self.matched[others]
        count, total, squares = (
            self.matched[others].sum(axis=0),
            errors.sum(axis=0),
            (errors**2).sum(axis=0),
        )
        before = np.where(count, _loss(np.maximum(count, 1), total, squares), self.errors[0] ** 2)
        weights = _loss(count + 1, 1.0, 1.0)
        pull = (1 - _ALONE) * total / (count + 1) ** 2 / weights
        savings = before - _loss(count + 1, total, squares) + weights * pull**2
        targets = self.sample.targets - self.sample.design @ self.shared + pull
        return targets, self.sample.weights * weights, self.sample.weights * savings

    def opening_moments(self, replaced: int | None = None) -> Floats:
        targets, weights, savings = self.opening(replaced)
        real = np.arange(len(self.sample)) < self.sample.real
        return row_moments(self.sample.design, targets, weights, np.column_stack([savings, real]))


def _loss(count: NDArray[np.integer], total: Floats | float, squares: Floats | float) -> Floats:
    """Of a row, from how many rules match it, and the sums of their errors and squared errors."""
    return (1 - _ALONE) * (total / count) ** 2 + _ALONE * squares / count


def fitted(sample: RegressionRows, conditions: Accepted, ridge: Floats) -> Mixture:
    """The best formulas for these conditions. `ridge` is a guess, which the fit improves."""
    matched = having_a_say(sample, conditions)
    gram, pull = normal_equations(sample, matched)
    prior = prior_precision(len(conditions), ridge)
    # NumPy's solver, since SciPy's brings a second BLAS, whose threads fight with the first's.
    coefficients = np.linalg.solve(gram + prior, pull).astype(np.float64)
    loss = max(float(sample.weights @ sample.targets**2 - pull @ coefficients), 0.0)
    noise = loss / sample.real + LEAST_NOISE  # synthetic rows bring no noise of their own
    determinant = np.linalg.slogdet(gram + prior)[1] - np.linalg.slogdet(prior)[1]
    score = (
        sample.real * (math.log(noise) + _LEAST_GAIN * len(conditions))
        - OUTLYING * np.log(sample.trust).sum()
        + DETERMINANT_PENALTY * determinant
        + condition_penalties(sample, conditions).sum()
    )
    coefficients = coefficients.reshape(len(conditions), -1)
    return Mixture(sample, conditions, matched, coefficients, noise, float(score))


def one_rule(sample: RegressionRows) -> Mixture:
    """The linear regression."""
    return settled(fitted(sample, sample.everything()[None], np.ones(sample.design.shape[1])))


def settled(mixture: Mixture) -> Mixture:
    """Fitted again until the noise, the ridge and the weights of outliers nearly agree."""
    for _ in range(_MOST_REFITS):
        before, mixture = mixture, fitted(_reweighted(mixture), mixture.conditions, mixture.ridge)
        if mixture.noise > 0.95 * before.noise:
            break
    return mixture


def _reweighted(mixture: Mixture) -> RegressionRows:
    trust = outlier_weights(mixture.residuals, mixture.outlier_limit)
    trust[mixture.sample.real :] = 1
    return replace(mixture.sample, trust=trust)


def having_a_say(sample: RegressionRows, conditions: Accepted) -> NDArray[np.bool_]:
    matched = sample.matches(conditions)
    matched[0] = ~matched[1:].any(axis=0)
    return matched


def normal_equations(sample: RegressionRows, matched: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """The matrix and the right side, for the coefficients of one rule after those of another."""
    rules, size = len(matched), sample.design.shape[1]
    shares, roots = 1 / matched.sum(axis=0), np.sqrt(sample.weights)
    weighted, targets = sample.design * roots[:, None], sample.targets * roots
    gram, pull = np.zeros((rules, size, rules, size)), np.zeros((rules, size))
    for first in range(rules):
        rows = np.flatnonzero(matched[first])
        design = weighted[rows]
        shared = design * shares[rows, None]
        pull[first], gram[first, :, first] = (
            targets[rows] @ shared,
            _ALONE * design.T @ shared,
        )
        for second in range(first + 1):
            both = shared[matched[second, rows]]
            gram[first, :, second] += (1 - _ALONE) * (both.T @ both)
            gram[second, :, first] = gram[first, :, second].T
    return gram.reshape(rules * size, -1), pull.ravel()


def prior_precision(rules: int, ridge: Floats) -> Floats:
    """With the shared formula integrated out."""
    between = np.eye(rules) - 1 / (rules + 1 / _SHARED_VARIANCE)
    return np.kron(between, np.diag(ridge)).astype(np.float64, copy=False)
