"""What scores a set of features on held-out rows: the linear model, or the user's own estimator."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import NumericColumn
from parsimon.evaluation.scores import score
from parsimon.evaluation.splitting import Rows, targets_of
from parsimon.feature_selection.design import Features, Matrix
from parsimon.feature_selection.linear import Fit, LinearModel
from parsimon.feature_selection.proposals import Question
from parsimon.feature_selection.recipe import OWN_SCORINGS


class Verdict(NamedTuple):
    score: float
    """By the recipe's `scoring`; higher is better."""
    losses: Matrix
    """Each row's squared error or log loss, a steadier guide; or just the negated score."""


class LinearJudge:
    def __init__(self, question: Question, model: LinearModel, test: Rows) -> None:
        self._question, self._model, self._test = question, model, test
        self._loss, self._true = question.loss.take(test), targets_of(question.table)[test]
        self._last: Fit | None = None

    def predict(self, features: Features) -> NDArray[Any]:
        """Each test row's class or number."""
        predictions = self._loss.predictions(self._outputs(features))
        return predictions if predictions.ndim == 1 else predictions.argmax(axis=1)

    def verdict(self, features: Features) -> Verdict:
        outputs, true, scoring = self._outputs(features), self._true, self._question.recipe.scoring
        predictions, errors = self._loss.predictions(outputs), self._loss.bounded(outputs)
        if scoring == "r2":
            spread = self._loss.targets.var()
            return Verdict(float(1 - 2 * errors.mean() / spread) if spread else np.nan, errors)
        if scoring == "neg_log_loss":
            losses = -np.log(predictions[np.arange(len(true)), true] + 1e-15)
            return Verdict(-float(losses.mean()), errors)
        predicted, classes = predictions.argmax(axis=1), self._question.table.classes.categories
        if scoring == "roc_auc":
            auc = score(true, predicted, classes, None, predictions).auc
            return Verdict(np.nan if auc is None else auc.value, errors)
        weights = 1 / np.bincount(true)[true] if scoring == "balanced_accuracy" else None
        return Verdict(float(np.average(predicted == true, weights=weights)), errors)

    def _outputs(self, features: Features) -> Matrix:
        self._last = self._model.fit_quickly(features, self._last)
        return self._model.outputs(self._last, self._test)


class EstimatorJudge:
    """The estimator and the scorer see the user's own labels."""

    def __init__(self, question: Question, model: LinearModel, test: Rows) -> None:
        self._recipe, self._design, self._test = question.recipe, model.design, test
        self._labels, self._targets = None, targets_of(question.table)
        if not isinstance(question.table.target, NumericColumn):
            given = self._recipe.labels
            self._labels = np.array(question.table.classes.categories) if given is None else given
            self._targets = self._labels[self._targets]

    def predict(self, features: Features) -> NDArray[Any]:
        estimator, rows = self._fitted(features)
        predicted = estimator.predict(rows)
        if self._labels is None:
            return predicted
        order = np.argsort(self._labels)
        return order[self._labels[order].searchsorted(predicted)]

    def verdict(self, features: Features) -> Verdict:
        from sklearn.metrics import get_scorer

        scoring = self._recipe.scoring
        if scoring == "roc_auc" and self._labels is not None and len(self._labels) > 2:
            scoring = "roc_auc_ovr"
        estimator, rows = self._fitted(features)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # that a rare class is not in this fold
            return _by_score_alone(get_scorer(scoring)(estimator, rows, self._targets[self._test]))

    def _fitted(self, features: Features) -> tuple[Any, Matrix]:
        """An estimator trained on these features, and the test rows as it takes them."""
        from sklearn.base import clone
        from sklearn.dummy import DummyClassifier, DummyRegressor
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression, Ridge

        estimator, train, numeric = self._recipe.estimator, self._design.train, self._labels is None
        if not features:
            estimator = DummyRegressor() if numeric else DummyClassifier()
        elif estimator is None:
            estimator = Ridge() if numeric else LogisticRegression(max_iter=300)
        rows = self._design.plain(features)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            return clone(estimator).fit(rows[train], self._targets[train]), rows[self._test]


def is_linear(question: Question) -> bool:
    """Whether the linear model judges, with no need of scikit-learn."""
    return question.recipe.estimator is None and question.recipe.scoring in OWN_SCORINGS


def new_judge(question: Question, model: LinearModel, test: Rows) -> LinearJudge | EstimatorJudge:
    """It learns from the training rows of `model`."""
    return (LinearJudge if is_linear(question) else EstimatorJudge)(question, model, test)


def _by_score_alone(found: float) -> Verdict:
    return Verdict(float(found), np.array([-found]))
