"""What scores a set of features on held-out rows: the linear model, or the user's own estimator."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from parsimon.data.table import NumericColumn
from parsimon.errors import check_choice
from parsimon.evaluation.scores import score
from parsimon.evaluation.splitting import Rows, targets_of
from parsimon.feature_selection.design import Features
from parsimon.feature_selection.proposals import Question
from parsimon.feature_selection.subsets import SubsetModel, loss_on
from parsimon.learners.linear import Floats, SquaredLoss, class_probabilities
from parsimon.wording import option

EVALUATORS = {
    "logistic": "logistic regression",
    "tree": "a decision tree",
    "forest": "a random forest of 30 trees",
    "svm": "a support vector machine with a Gaussian kernel",
}

_LEAST_PROBABILITY = 1e-3


class SetScore(NamedTuple):
    score: float
    """By the settings' `scoring`; higher is better."""
    losses: Floats
    """Each row's squared error or log loss, a steadier guide; or just the negated score."""


def score_set(question: Question, model: SubsetModel, test: Rows, features: Features) -> SetScore:
    """The evaluator learns from the rows of `model`."""
    evaluator = _by_regression if question.settings.is_linear else _by_estimator
    return evaluator(question, model, test, features)


def _by_regression(
    question: Question, model: SubsetModel, test: Rows, features: Features
) -> SetScore:
    scores, scoring = model.scores(features, test), question.settings.scoring
    loss = loss_on(question.design, test, question.weights)
    weights = loss.weights
    if isinstance(loss, SquaredLoss):
        numbers, limit = loss.numbers, 2 * np.ptp(loss.numbers) + 2  # no row may swamp the rest
        errors = np.minimum(abs(scores[0] - numbers), limit) ** 2 * weights
        spread = weights @ (numbers - loss.constant()) ** 2
        return SetScore(float(1 - errors.sum() / spread) if np.ptp(numbers) else np.nan, errors)
    true, probabilities = loss.labels, class_probabilities(scores)
    own, predicted = probabilities[np.arange(len(true)), true], probabilities.argmax(axis=1)
    losses = -np.log(np.maximum(own, _LEAST_PROBABILITY)) * weights
    if scoring == "neg_log_loss":
        return SetScore(float(np.average(np.log(own + 1e-15), weights=weights)), losses)
    if scoring == "roc_auc":
        auc = score(true, predicted, question.table.classes.categories, None, probabilities).auc
        return SetScore(np.nan if auc is None else auc.value, losses)
    if scoring == "balanced_accuracy":
        weights = weights / np.bincount(true, weights)[true]
    return SetScore(float(np.average(predicted == true, weights=weights)), losses)


def _by_estimator(
    question: Question, model: SubsetModel, test: Rows, features: Features
) -> SetScore:
    """The estimator and the scorer see the user's own labels."""
    from sklearn.base import clone
    from sklearn.dummy import DummyClassifier, DummyRegressor
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression, Ridge
    from sklearn.metrics import get_scorer
    from sklearn.utils.validation import has_fit_parameter

    table, settings, train = question.table, question.settings, model.rows
    estimator, scoring, targets = settings.estimator, settings.scoring, targets_of(table)
    if not (numeric := isinstance(table.target, NumericColumn)):
        labels = np.array(table.classes.categories) if settings.labels is None else settings.labels
        targets = labels[targets]
        scoring = "roc_auc_ovr" if scoring == "roc_auc" and len(labels) > 2 else scoring
    if not features:
        estimator = DummyRegressor() if numeric else DummyClassifier()
    elif estimator is None:
        estimator = Ridge() if numeric else LogisticRegression(max_iter=300)

    def weighted(rows: Rows) -> dict[str, Floats]:
        return {} if table.weights is None else {"sample_weight": table.weights[rows]}

    numbers = question.design.plain(features)
    weights = weighted(train) if has_fit_parameter(estimator, "sample_weight") else {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", UserWarning)  # that a rare class is not in this fold
        fitted = clone(estimator).fit(numbers[train], targets[train], **weights)
        found = get_scorer(scoring)(fitted, numbers[test], targets[test], **weighted(test))
    return SetScore(float(found), np.array([-found]))


def named_evaluator(name: str, seed: int, *, numeric: bool) -> Any:
    """An estimator of a class or a number; or None, for the selector's own regression."""
    check_choice(option("classifier"), name, EVALUATORS)
    if name == "logistic":
        return None
    from sklearn import ensemble, svm, tree
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.preprocessing import StandardScaler

    if numeric:
        return {
            "tree": tree.DecisionTreeRegressor(min_samples_leaf=5, random_state=seed),
            "forest": ensemble.RandomForestRegressor(30, random_state=seed),
            "svm": TransformedTargetRegressor(svm.SVR(), transformer=StandardScaler()),
        }[name]
    return {
        "tree": tree.DecisionTreeClassifier(random_state=seed),
        "forest": ensemble.RandomForestClassifier(30, random_state=seed),
        "svm": svm.SVC(),
    }[name]
