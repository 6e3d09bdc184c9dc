"""From standardised coefficients to formulas of few terms and few digits, in the user's units."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from parsimon.learners.regression.encoding import Encoding, Sample
from parsimon.learners.regression.mixture import (
    Mixture,
    having_a_say,
    normal_equations,
    prior_precision,
)
from parsimon.learners.regression.moments import Floats
from parsimon.learners.regression.outliers import outlier_weights
from parsimon.learners.regression.population import Population
from parsimon.learners.regression.prices import TERM_PRICE
from parsimon.models.formulas import Formula
from parsimon.models.regression_rule import RegressionRule

_LEAST_GAIN = 0.002
"""The share of the loss that a term must remove, however many rows there are."""
_PRIOR_IN_PRUNING = 0.01
"""Just enough to choose between variables that are the same on the rows of a rule."""
_ROUNDING = 0.03
"""The step in which a term is rounded, at most, as a share of the noise's standard deviation."""


def few_terms(mixture: Mixture, samples: Iterable[Sample], max_terms: int | None) -> Floats:
    """The mixture's coefficients, fitted again to all the unpooled `samples` and then pruned."""
    pooling = mixture.sample.encoding.pooling
    size, spread = len(pooling), np.kron(np.eye(len(mixture)), pooling)
    gram, pull, rows = np.zeros((len(spread), len(spread))), np.zeros(len(spread)), 0
    so_far = Population(mixture.conditions, np.ones(len(mixture)), mixture.coefficients @ pooling.T)
    for sample in samples:
        weights = outlier_weights(sample.targets - so_far.predict(sample), mixture.outlier_limit)
        own = normal_equations(
            replace(sample, weights=weights), having_a_say(sample, mixture.conditions)
        )
        gram, pull, rows = gram + own[0], pull + own[1], rows + sample.real
    pooled = spread.T @ gram @ spread + prior_precision(len(mixture), mixture.ridge)
    full = spread @ cho_solve(cho_factor(pooled), spread.T @ pull)
    prior = _PRIOR_IN_PRUNING * prior_precision(len(mixture), (pooling != 0) @ mixture.ridge)
    price = mixture.noise * max(TERM_PRICE, _LEAST_GAIN * rows)
    return pruned(full, gram + prior, size, price, size if max_terms is None else max_terms)


def pruned(full: Floats, precision: Floats, size: int, price: float, max_terms: int) -> Floats:
    """Shape (rules, size); the nearest coefficients to `full` that have few terms.

    `precision` measures the distance. Terms go while they save less than `price`, and then while
    a rule has more than `max_terms`.
    """
    covariance = np.linalg.inv(precision)
    pull = precision @ full
    coefficients, is_slope = full.copy(), np.arange(len(pull)) % size > 0
    kept = np.ones(len(pull), np.bool_)
    while (removable := kept & is_slope).any():
        savings = coefficients**2 / np.maximum(covariance.diagonal(), 1e-300)
        if savings[removable].min() > price:
            removable &= np.repeat(removable.reshape(-1, size).sum(axis=1) > max_terms, size)
        if not removable.any():
            break
        term = np.where(removable, savings, np.inf).argmin()
        direction = covariance[term] / covariance[term, term]
        coefficients -= coefficients[term] * direction
        covariance -= np.outer(direction, covariance[term])
        kept[term] = False
    coefficients[:] = 0
    coefficients[kept] = np.linalg.solve(precision[np.ix_(kept, kept)], pull[kept])
    return coefficients.reshape(-1, size)


def rules_of(sample: Sample, population: Population, noise: float) -> tuple[RegressionRule, ...]:
    """The weightiest come first, then the widest, and the ELSE rule last."""
    assert sample.table.target is not None
    conditions, weights, coefficients = population
    matched, rules = having_a_say(sample, conditions), []
    order = 1 + np.lexsort((-matched[1:, : sample.real].sum(axis=1), -weights[1:]))
    for at in (*order, 0):
        centre = sample.design[matched[at] if matched[at].any() else slice(None)].mean(axis=0)
        formula = _formula_of(coefficients[at], sample.encoding, centre, noise)
        tests, weight = sample.describe(conditions[at]), float(f"{weights[at]:.3g}")
        rules.append(RegressionRule(tests, sample.table.target.name, formula, weight))
    return tuple(rules)


def _formula_of(coefficients: Floats, encoding: Encoding, centre: Floats, noise: float) -> Formula:
    """Rounded so that its value at the point `centre` of the design changes least.

    The terms that matter most come first.
    """
    target, step = encoding.target, _ROUNDING * math.sqrt(noise) * encoding.target.spread
    intercept = target.centre + target.spread * float(coefficients @ centre)
    variables, terms = list(encoding.variables.items()), []
    for at in np.argsort(-abs(coefficients[1:]), kind="stable").tolist():
        variable, standard = variables[at]
        exact = float(coefficients[1 + at]) * (target.spread / standard.spread)
        if exact:
            coefficient = _rounded(exact, min(step / standard.spread, abs(exact) / 10))
            intercept -= coefficient * (standard.centre + standard.spread * float(centre[1 + at]))
            terms.append((coefficient, variable))
    return Formula(_rounded(intercept, step), tuple(terms))


def _rounded(value: float, step: float) -> float:
    """To the greatest power of ten that is no more than `step`."""
    return round(value, -math.floor(math.log10(max(step, 1e-300)))) + 0.0
