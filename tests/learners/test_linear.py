import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

from parsimon.learners.linear import LogLoss, SquaredLoss, class_probabilities, fit_linear


def problem(classes, columns, rows=300):
    random = np.random.default_rng(classes)
    labels = np.arange(rows) % classes
    X = random.normal(size=(rows, columns)) + labels[:, None] / columns
    ridge = np.append(1e-9, np.ones(columns))
    return X, np.vstack([np.ones(rows), X.T]), labels, random.uniform(0.5, 3, rows), ridge


@pytest.mark.parametrize(("classes", "columns"), [(2, 3), (4, 3), (2, 520), (6, 220)])
def test_logistic_regression_is_that_of_scikit_learn(classes, columns):
    X, inputs, labels, weights, ridge = problem(classes, columns)
    fit = fit_linear(LogLoss(labels, classes, weights), inputs, ridge, tolerance=1e-9)
    peer = LogisticRegression(tol=1e-8, max_iter=2000).fit(X, labels, weights)
    assert np.abs(class_probabilities(fit.scores) - peer.predict_proba(X)).max() < 2e-3


def test_least_squares_is_that_of_scikit_learn():
    X, inputs, labels, weights, ridge = problem(5, 8)
    fit = fit_linear(SquaredLoss(labels * 1.0, weights), inputs, ridge)
    assert fit.coefficients[0, 1:] == pytest.approx(Ridge().fit(X, labels, weights).coef_)


def test_an_infinite_ridge_holds_a_coefficient_at_zero_from_any_start():
    _, inputs, labels, weights, ridge = problem(3, 4)
    loss, ridge = LogLoss(labels, 3, weights), np.tile(ridge, (3, 1))
    ridge[0, 2] = ridge[2, 4] = np.inf
    held = fit_linear(loss, inputs, ridge, np.full((3, 5), 4.0), tolerance=1e-9)
    stiff = fit_linear(loss, inputs, np.minimum(ridge, 1e9), tolerance=1e-9)
    assert held.coefficients[0, 2] == held.coefficients[2, 4] == 0
    assert held.objective == pytest.approx(stiff.objective)
