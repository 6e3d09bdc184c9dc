"""The fast sums and closed forms of the search, against fitting each case from its rows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsimon.deadline import NEVER, no_progress
from parsimon.learners.regression import evolution, mixture
from parsimon.learners.regression.formulas import pruned
from parsimon.learners.regression.penalties import DETERMINANT_PENALTY, condition_penalties
from parsimon.learners.regression.ranges import ranges_of
from parsimon.learners.regression.refining import ConditionScorer
from parsimon.learners.regression.sample import Standard
from parsimon.learners.regression.variables import coder_of
from tests.learners.regression.examples import houses

TABLE = houses(150)
SAMPLE = coder_of(TABLE, ranges_of(TABLE), Standard.of(TABLE.target.values)).sample(TABLE)
RIDGE = np.linspace(0.5, 5, SAMPLE.design.shape[1])
seeded = settings(max_examples=10, deadline=None, derandomize=True)


def random_conditions(seed, count):
    """The ELSE rule, and `count` that each test one or two features."""
    random, conditions = np.random.default_rng(seed), np.tile(SAMPLE.everything(), (count + 1, 1))
    for condition in conditions[1:]:
        for at in random.choice(len(SAMPLE.spans), random.integers(1, 3), replace=False):
            levels = condition[SAMPLE.spans[at]]
            levels[random.integers(len(levels) // 2, len(levels) - 1) :] = False
    return conditions


def naive_loss(conditions, coefficients):
    loss = 0.0
    for levels, row, target in zip(SAMPLE.codes, SAMPLE.design, SAMPLE.targets, strict=True):
        rules = [rule for rule in range(1, len(conditions)) if conditions[rule][levels].all()]
        errors = target - coefficients[rules or [0]] @ row
        loss += (1 - mixture._ALONE) * errors.mean() ** 2 + mixture._ALONE * (errors**2).mean()
    return loss


def ridge_fit(rows, targets, weights, ridge):
    """The coefficients, and the log determinant of the posterior's precision over the prior's."""
    design = SAMPLE.design[rows]
    precision = design.T * weights[rows] @ design + np.diag(ridge)
    coefficients = np.linalg.solve(precision, design.T @ (weights * targets)[rows])
    return coefficients, np.linalg.slogdet(precision / ridge)[1]


@seeded
@given(st.integers(0, 999), st.integers(0, 4))
def test_the_joint_fit_minimises_the_penalised_loss(seed, count):
    conditions = random_conditions(seed, count)
    best = mixture.fitted(SAMPLE, conditions, RIDGE)
    prior = mixture.prior_precision(len(conditions), RIDGE)

    def objective(coefficients):
        return (
            naive_loss(conditions, coefficients)
            + coefficients.ravel() @ prior @ coefficients.ravel()
        )

    step = np.random.default_rng(seed).normal(0, 0.1, best.coefficients.shape)
    assert objective(best.coefficients + step) == pytest.approx(objective(best.coefficients - step))
    assert objective(best.coefficients) == pytest.approx(best.noise * len(SAMPLE))


@seeded
@given(st.integers(0, 999), st.integers(1, 3))
def test_the_gain_of_a_changed_test_is_the_loss_that_it_removes(seed, count):
    conditions = random_conditions(seed, count)
    start = mixture.fitted(SAMPLE, conditions, RIDGE)
    before = naive_loss(conditions[:-1], start.coefficients[:-1])
    targets, weights, _ = start.opening(count)
    proposals = ConditionScorer(start, 2, count).neighbours(conditions[-1])
    assert proposals[0].gain > -np.inf
    for gain, condition in (each for each in proposals if each.gain > -np.inf):
        rows = condition[SAMPLE.codes].all(axis=1)
        own, determinant = ridge_fit(rows, targets, weights, start.ridge)
        changed = np.vstack([start.coefficients[:-1], start.shared + own])
        after = naive_loss(np.vstack([conditions[:-1], condition]), changed) + start.ridge @ own**2
        penalty = (
            DETERMINANT_PENALTY * determinant + condition_penalties(SAMPLE, condition[None])[0]
        )
        assert gain == pytest.approx((before - after) / start.noise - penalty)
        assert 1 <= SAMPLE.tested(condition).sum() <= 2


def test_an_evolved_rule_has_the_error_of_the_best_line_through_its_rows():
    linear = mixture.one_rule(SAMPLE)
    evolved = evolution.evolve(linear, 100, 1000, 0, NEVER, no_progress)
    assert len(evolved.errors) > 10
    for condition, error in zip(evolved.conditions, evolved.errors, strict=True):
        rows = condition[SAMPLE.codes].all(axis=1)
        own, determinant = ridge_fit(rows, linear.residuals, np.ones(len(SAMPLE)), linear.ridge)
        loss = ((linear.residuals - SAMPLE.design @ own)[rows] ** 2).sum() + linear.ridge @ own**2
        penalty = evolution._DETERMINANT_PENALTY * determinant + evolution._RULE_PENALTY
        penalty += evolution._TEST_PENALTY * SAMPLE.tested(condition).sum()
        assert error**2 == pytest.approx((loss + penalty * linear.noise) / rows.sum())


@seeded
@given(st.integers(0, 999), st.integers(0, 4))
def test_pruning_is_no_worse_than_backward_elimination(seed, most):
    random = np.random.default_rng(seed)
    design, full = random.normal(size=(30, 6)), random.normal(size=6)

    def fit(kept):
        return np.linalg.lstsq(design[:, kept], design @ full)

    kept = list(range(6))
    while len(kept) > 1 + most:
        kept = min(
            ([k for k in kept if k != gone] for gone in kept[1:]), key=lambda k: fit(k)[1][0]
        )
    [coefficients] = pruned(full[None], design.T @ design, 0.0, most)
    own = np.flatnonzero(coefficients).tolist()
    assert (own[0], len(own)) == (0, len(kept))
    assert fit(own)[1][0] <= fit(kept)[1][0] + 1e-9
    assert coefficients[own] == pytest.approx(fit(own)[0])
