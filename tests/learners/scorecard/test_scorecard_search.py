"""The fast parts of the scorecard's search, each beside a plain way to the same answer."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from parsimon.data.screening import best_columns
from parsimon.data.table import NominalColumn, NumericColumn, Table
from parsimon.deadline import NEVER
from parsimon.learners.scorecard.levels import Levels, scale_of
from parsimon.learners.scorecard.logistic import (
    Fit,
    Inputs,
    Outcomes,
    Quadratic,
    intercepts_only,
    newton_gains,
)
from parsimon.learners.scorecard.sampling import capped_rows
from parsimon.learners.scorecard.splits import Splitter
from parsimon.models.conditions import Matcher

SEEDS = st.integers(0, 10**6)


def outcomes_of(random, rows, classes):
    return Outcomes(np.arange(rows) % classes, random.integers(1, 4, rows).astype(float), classes)


def fit_with(outcomes, inputs, coefficients):
    start = intercepts_only(outcomes)
    return Fit(
        outcomes,
        Inputs(*map(np.concatenate, zip(start.inputs, inputs, strict=True))),
        np.append(start.coefficients, coefficients),
        np.append(start.ridge, np.ones(len(coefficients))),
    )


@pytest.mark.parametrize("classes", [2, 4])
def test_newtons_method_finds_what_scikit_learn_does(classes):
    random = np.random.default_rng(classes)
    outcomes = outcomes_of(random, 200, classes)
    X = random.normal(size=(200, 3)) + outcomes.labels[:, None] / 2
    scored = outcomes.scored
    inputs = Inputs(np.tile(X.T, (len(scored), 1)), scored.repeat(3))
    fit = fit_with(outcomes, inputs, np.zeros(3 * len(scored))).optimised(1e-9, NEVER)
    peer = LogisticRegression(tol=1e-8).fit(X, outcomes.labels, outcomes.weights)
    assert pytest.approx(peer.predict_proba(X), abs=1e-3) == fit.probabilities.T


@settings(max_examples=15)
@given(SEEDS, st.integers(2, 4))
def test_the_curvature_is_the_slope_of_the_gradient(seed, classes):
    random = np.random.default_rng(seed)
    outcomes = outcomes_of(random, 30, classes)
    inputs = Inputs(random.normal(size=(4, 30)), random.choice(outcomes.scored, 4))
    fit = fit_with(outcomes, inputs, random.normal(size=4))
    nudged = (
        Fit(outcomes, fit.inputs, fit.coefficients + step, fit.ridge)
        for step in 1e-6 * np.eye(len(fit.coefficients))
    )
    expected = [(fit.slopes(fit.inputs) - each.slopes(fit.inputs)) / 1e-6 for each in nudged]
    assert fit.curvature(fit.inputs, fit.inputs) == pytest.approx(np.array(expected), abs=1e-3)


@given(SEEDS)
def test_fixing_coefficients_gives_the_least_of_the_rest(seed):
    random = np.random.default_rng(seed)
    root, centre = random.normal(size=(8, 5)), random.normal(size=5)
    hessian, fixed, free = root.T @ root, [1, 3], [0, 2, 4]
    quadratic, expected = Quadratic(centre, np.linalg.inv(hessian)), np.zeros(5)
    pull = hessian[np.ix_(free, fixed)] @ centre[fixed]
    expected[free] = centre[free] + np.linalg.solve(hessian[np.ix_(free, free)], pull)
    assert quadratic.fixed(fixed, 0.0).centre == pytest.approx(expected, abs=1e-6)
    away = expected - centre
    assert quadratic.rise(fixed) == pytest.approx(away @ hessian @ away / 2)


@given(SEEDS, st.booleans())
def test_the_best_split_of_a_number_is_the_best_of_all_thresholds(seed, has_gaps):
    random = np.random.default_rng(seed)
    values = random.permutation(np.arange(40) % 6).astype(float)
    values[: 5 * has_gaps] = np.nan
    residuals, variances = random.normal(size=40), random.uniform(0.1, 0.25, 40)
    scale = scale_of(NumericColumn("x", values), outcomes_of(random, 40, 2))
    levels = Levels([scale])
    sums = levels.sums(np.array([residuals, variances]))[:, None]
    [split] = Splitter(levels).best(sums, variances.sum(keepdims=True), 1.0, 1)

    def gain(rows):
        own = variances[rows].sum()
        return newton_gains(residuals[rows].sum(), own * (1 - own / variances.sum()) + 1)

    sides = [side for cut in range(6) for side in (values <= cut, values > cut)]
    sides += [side | np.isnan(values) for side in sides]
    assert split.gain == pytest.approx(max(gain(each) for each in sides if 0 < each.sum() < 40))
    assert gain(np.isin(scale.codes, split.levels)) == pytest.approx(split.gain)


def test_a_described_test_passes_the_rows_of_its_levels():
    random = np.random.default_rng(0)
    numbers = NumericColumn("x", random.choice([0.5, 1, 7, np.nan], 50))
    words = NominalColumn("x", random.integers(-1, 3, 50, np.int32), ("a", "b", "c", "unseen"))
    runs = [range(start, stop) for start, stop in combinations(range(4), 2)]
    subsets = [each for size in (1, 2) for each in combinations(range(3), size)]
    for column, choices in ((numbers, runs), (words, subsets)):
        scale = scale_of(column, outcomes_of(random, 50, 2))
        passes = Matcher(Table((column,), None, np.arange(50), ""))
        for levels in (*choices, *([*each, 3] for each in choices), [3]):
            accepted = np.isin(np.arange(4), levels)
            assert (passes((scale.describe(accepted),)) == accepted[scale.codes]).all()


def test_a_cap_on_rows_cuts_only_the_large_classes():
    labels = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [500, 10, 200]))
    assert np.bincount(labels[capped_rows(labels, 210)]).tolist() == [100, 10, 100]
    assert len(capped_rows(labels, 1000)) == 710


def test_screening_keeps_the_columns_that_tell():
    random = np.random.default_rng(0)
    outcomes = outcomes_of(random, 120, 2)
    columns = [NumericColumn(f"x{at}", random.normal(size=120)) for at in range(200)]
    columns[17] = NumericColumn("number", random.normal(size=120) + 2 * outcomes.labels)
    columns[150] = NominalColumn("word", outcomes.labels.astype(np.int32), ("a", "b"))
    kept, complete = best_columns(tuple(columns), outcomes, 2, NEVER)
    assert ([each.name for each in kept], complete) == (["number", "word"], True)
