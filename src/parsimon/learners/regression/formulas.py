"""From standardised coefficients to formulas of few terms and few digits, in the user's units."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from parsimon.learners.regression.mixture import (
    Mixture,
    having_a_say,
    normal_equations,
    prior_precision,
)
from parsimon.learners.regression.moments import Floats
from parsimon.learners.regression.outliers import outlier_weights
from parsimon.learners.regression.penalties import TERM_PENALTY
from parsimon.learners.regression.population import WeightedRules
from parsimon.learners.regression.sample import RegressionCoder, RegressionRows
from parsimon.learners.stepwise import BARRED, Mask, Quadratic, best_subset
from parsimon.models.regression.formulas import Formula
from parsimon.models.regression.rule import RegressionRule

_LEAST_GAIN = 0.002
"""The share of the loss that a term must remove, however many rows there are."""
_PRIOR_IN_PRUNING = 0.01
"""Just enough to choose between variables that are the same on the rows of a rule."""
_ROUNDING = 0.03
"""The step in which a term is rounded, at most, as a share of the noise's standard deviation."""


def few_terms(mixture: Mixture, samples: Iterable[RegressionRows], max_terms: int) -> Floats:
    """The mixture's coefficients, fitted again to all the `samples` and then pruned."""
    size = mixture.coefficients.size
    gram, pull, rows = np.zeros((size, size)), np.zeros(size), 0
    so_far = WeightedRules(mixture.conditions, np.ones(len(mixture)), mixture.coefficients)
    for sample in samples:
        trust = outlier_weights(sample.targets - so_far.predict(sample), mixture.outlier_limit)
        matched = having_a_say(sample, mixture.conditions)
        own = normal_equations(replace(sample, trust=trust), matched)
        gram, pull, rows = gram + own[0], pull + own[1], rows + sample.real
    prior = prior_precision(len(mixture), mixture.ridge)
    full = np.linalg.solve(gram + prior, pull).astype(np.float64).reshape(len(mixture), -1)
    penalty = mixture.noise * max(TERM_PENALTY, _LEAST_GAIN * rows) / 2
    return pruned(full, gram + _PRIOR_IN_PRUNING * prior, penalty, max_terms)


def pruned(full: Floats, precision: Floats, penalty: float, max_terms: int) -> Floats:
    """Near `full` as `precision` measures it, but with only the terms that pay their `penalty`."""
    pull = precision @ full.ravel()
    unit = 1e-7 * (float(pull @ full.ravel()) + 1)  # so that no loss comes near BARRED
    everything = Quadratic.of(precision / unit, pull / unit, np.ones(full.size, np.bool_))
    best = best_subset(everything, _TermPenalty(full.shape[1], penalty / unit, max_terms))
    return best.coefficients.reshape(full.shape)


@dataclass(frozen=True)
class _TermPenalty:
    """For the coefficients of one rule after another, the first of which is its constant."""

    size: int
    each: float
    limit: int

    def total(self, held: Mask, coefficients: Floats) -> float:
        by_rule = held.reshape(-1, self.size)
        terms = by_rule[:, 1:].sum(axis=1)
        broken = np.maximum(terms - self.limit, 0).sum() + (~by_rule[:, 0]).sum()
        return float(self.each * terms.sum() + BARRED * broken)

    def of_adding(self, held: Mask, coefficients: Floats) -> Floats:
        by_rule = held.reshape(len(held), -1, self.size)
        is_full = by_rule[:, :, 1:].sum(axis=2, keepdims=True) >= self.limit
        penalties = np.repeat(self.each + BARRED * is_full, self.size, axis=2)
        penalties[:, :, 0] = -BARRED
        return penalties.reshape(held.shape)


def rules_of(
    sample: RegressionRows, population: WeightedRules, noise: float
) -> tuple[RegressionRule, ...]:
    """The weightiest come first, then the widest, and the ELSE rule last."""
    assert sample.table.target is not None
    conditions, weights, coefficients = population
    matched, rules = having_a_say(sample, conditions), []
    order = 1 + np.lexsort((-matched[1:, : sample.real].sum(axis=1), -weights[1:]))
    for at in (*order, 0):
        centre = sample.design[matched[at] if matched[at].any() else slice(None)].mean(axis=0)
        formula = _formula_of(coefficients[at], sample.coder, centre, noise)
        tests, weight = sample.describe(conditions[at]), float(f"{weights[at]:.3g}")
        rules.append(RegressionRule(tests, sample.table.target.name, formula, weight))
    return tuple(rules)


def _formula_of(
    coefficients: Floats, coder: RegressionCoder, centre: Floats, noise: float
) -> Formula:
    """Rounded so that its value at the point `centre` of the design changes least.

    The terms that matter most come first.
    """
    target, step = coder.target, _ROUNDING * math.sqrt(noise) * coder.target.spread
    intercept = target.centre + target.spread * float(coefficients @ centre)
    variables, terms = list(coder.variables.items()), []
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
