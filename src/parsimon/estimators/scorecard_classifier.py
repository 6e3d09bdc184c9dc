"""A scorecard as a scikit-learn classifier."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from parsimon.deadline import Progress, no_progress
from parsimon.errors import InputError
from parsimon.estimators.modelling import PARTS, ClassModelMixin
from parsimon.learners.scorecard.training import learn_scorecard


@dataclass(repr=False, eq=False, kw_only=True)
class ScorecardClassifier(ClassModelMixin, ClassifierMixin, BaseEstimator):
    """Learn a short sum of whole points from a raw table, with text and missing values as they are.

    Args:
        max_terms: The most terms. By default 20, or 35 bins, or 8 items of a bedside score; and
            more for more than two classes.
        max_tests: The most tests in one term. A bin or an item always has one.
        style: "terms", or "binned" for one table of bins a column.
        max_points: Makes a bedside score, whose yes-or-no items have at most so many points.
        scale: "600:50:20" means 600 points at odds of 50 to 1 against the positive class, and 20
            more to double them.
        monotone: For a column of numbers, whether the risk goes "up" or "down", or is "free".
        special: For a column of numbers, its codes, such as -999. By default they are detected.
        require: Columns that must be on the card.
        positive: The class that is looked for. Of two, by default the costlier or the rarer.
        error_cost: What it costs to miss a row of each class; 1 for a class that is not named.
        min_recall: The share of new positive rows to find. It takes six fits in place of one.
        ignore: Columns to set aside.
        keep: Columns to use though they look like identifiers.
        time_limit: Seconds after which learning stops, with a warning and `complete_` False.
        random_state: Fixes the folds of `min_recall`. Nothing else is random.

    Attributes:
        terms_: Each has `tests`, or none and the `steps` of a number, and whole `points`: of two
            classes one number, towards the positive class (against it, with a `scale`), and of
            more one for each of `classes_`.
        base_points_: The points that every row starts from, in the same form.
        complete_, target_, ignored_, notices_, feature_importances_: See `ModelMixin`.
        classes_, n_features_in_, feature_names_in_: As in scikit-learn.
    """

    max_terms: int | None = None
    max_tests: int = 3
    style: str = "terms"
    max_points: int | None = None
    scale: Any = None
    monotone: Mapping[str, str] | None = None
    special: Mapping[str, Any] | None = None
    require: Iterable[str] = ()
    positive: Any = None
    error_cost: Mapping[Any, float] | None = None
    min_recall: float | None = None
    ignore: Iterable[str] = ()
    keep: Iterable[str] = ()
    time_limit: float | None = None
    random_state: Any = None

    terms_ = PARTS

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        order_by: Any = None,
        progress: Progress = no_progress,
    ) -> Self:
        """`y` may name a column of `X`. Whole weights count as copies; others are relative.

        `groups` gives each row's subject and `order_by` its time, or they name columns of `X`.
        Inner folds follow them.
        After Ctrl-C, the estimator holds the model so far.
        """
        self._forget()
        table, self.classes_ = self._training_table(X, y)
        return self._learn(
            learn_scorecard, table, groups, order_by, sample_weight, progress=progress
        )

    @property
    def base_points_(self) -> Any:
        return self._current().base_points

    def plot(self) -> Any:
        """A Matplotlib figure of a binned card, with one plot for each column."""
        from parsimon.report.card_plots import card_figure

        if not self._current().binning_tables():
            raise InputError("Only a card with bins has a plot. Fit one with style='binned'.")
        return card_figure(self._current())

    def _html(self) -> str:
        if not self._current().binning_tables():
            return super()._html()
        from parsimon.report.figures import figure_svg

        return f"{super()._html()}\n{figure_svg(self.plot())}"

    def total_points(self, X: Any) -> NDArray[np.int64]:
        """Each row's total: of two classes shape (rows,), and of more (rows, classes)."""
        model = self._current()
        totals = model.totals(self._rows(X))
        return totals[:, model.scored[0]] if len(self.classes_) == 2 else totals
