"""The evolved population as a predictor, and the synthetic rows that distil it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator, lsqr

from parsimon.learners.regression.evolution import Evolved
from parsimon.learners.regression.mixture import Mixture, having_a_say, prior_variances
from parsimon.learners.regression.moments import Floats
from parsimon.learners.regression.sample import Accepted, RegressionRows

_ITERATIONS = 60
_SYNTHETIC_PER_ROW = 4
_ROWS_ENOUGH = 3000
_NEIGHBOURS_DRAWN = 8
"""The nearest of so many lends its values. On the tuning tables, that adds 0.006 of R²."""
_SWAPPED = 0.25


class WeightedRules(NamedTuple):
    """As in a `Mixture`, the first rule is the ELSE rule. The mean is weighted."""

    conditions: Accepted
    weights: Floats
    coefficients: Floats

    def predict(self, sample: RegressionRows) -> Floats:
        shares = _shares(sample, self.conditions, self.weights)
        return np.einsum("ij,ij->i", shares @ self.coefficients, sample.design)


def tuned(linear: Mixture, evolved: Evolved) -> WeightedRules:
    """Fit all the lines again, for the error of their mean and not of each alone.

    This is a ridge regression. Its unknowns are each rule's departure from the linear formula,
    and a departure that all share, in units of their prior standard deviations.
    """
    sample, (rules, size) = linear.sample, (len(evolved.fitness) + 1, len(linear.ridge))
    conditions = np.vstack([sample.everything(), evolved.conditions])
    weights = np.append(1.0, np.maximum(evolved.fitness, 1e-9))
    shares = _shares(sample, conditions, weights)
    noise = np.mean(shares @ np.append(linear.noise, evolved.errors**2))
    design = sample.design * (roots := np.sqrt(sample.weights))[:, None]
    # However many rules match a row, their mean is as free as one rule of a short list.
    own, common = np.mean((shares**2).sum(axis=1)) ** -0.5, 3**0.5
    deviations = np.sqrt(prior_variances(size))

    def departures(unknowns: Floats) -> Floats:
        unknowns = unknowns.reshape(rules + 1, size)
        return deviations * (own * unknowns[1:] + common * unknowns[0])

    def forward(unknowns: Floats) -> Floats:
        return np.einsum("ij,ij->i", shares @ departures(unknowns), design)

    def backward(errors: Floats) -> Floats:
        pulls = deviations * (shares.T @ (design * errors[:, None]))
        return np.append(common * pulls.sum(axis=0), own * pulls)

    operator = LinearOperator((len(sample), (rules + 1) * size), forward, backward, dtype=float)
    best = lsqr(operator, roots * linear.residuals, noise**0.5, iter_lim=_ITERATIONS)[0]
    return WeightedRules(conditions, weights, linear.coefficients + departures(best))


def with_synthetic_rows(
    sample: RegressionRows, population: WeightedRules, random: np.random.Generator
) -> RegressionRows:
    """A small sample and more rows like its own, whose targets are the population's predictions.

    Each copies a real row, but for some values that it takes from a similar one.
    """
    real, table = len(sample), sample.table
    count = min(_SYNTHETIC_PER_ROW * real, _ROWS_ENOUGH - real)
    copied, drawn = np.arange(count) % real, random.integers(real, size=(count, _NEIGHBOURS_DRAWN))
    steps = np.array([1 / each.size if each.ordered else 1 for each in sample.bins])
    distances = np.minimum(abs(sample.codes[copied, None] - sample.codes[drawn]) * steps, 0.5)
    similar = drawn[np.arange(count), distances.sum(axis=2).argmin(axis=1)]
    features = tuple(
        column.take(np.r_[:real, np.where(random.random(count) < _SWAPPED, similar, copied)])
        for column in table.features
    )
    table = replace(table.take(np.r_[:real, copied]), features=features)
    larger = sample.coder.sample(table, real)
    return replace(larger, targets=np.append(sample.targets, population.predict(larger)[real:]))


def is_small(sample: RegressionRows) -> bool:
    return len(sample) < _ROWS_ENOUGH


def _shares(sample: RegressionRows, conditions: Accepted, weights: Floats) -> Floats:
    """Shape (rows, rules); each rule's share in each prediction."""
    shares = having_a_say(sample, conditions).T * weights
    return shares / shares.sum(axis=1, keepdims=True)
