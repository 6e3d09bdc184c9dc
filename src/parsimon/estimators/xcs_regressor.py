"""XCSF as a scikit-learn regressor that answers with a few rules."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin

from parsimon.deadline import Progress, no_progress
from parsimon.estimators.modelling import PARTS, ModelMixin


@dataclass(repr=False, eq=False, kw_only=True)
class XCSRegressor(ModelMixin, RegressorMixin, BaseEstimator):
    """Learn rules such as `IF rooms > 6.9 THEN price = -21.4 + 8.9 × rooms` from a raw table.

    XCSF evolves a population of such rules. A few rules are then grown test by test, from the
    rows and from what the population predicts, and their formulas are fitted together. A prediction
    is the mean of the rules that match, or the ELSE rule's if none does.

    Args:
        compact: If False, the whole population predicts. It is more accurate, but unreadable.
        max_rules: The most rules after compaction, the ELSE rule included.
        max_tests: The most columns that one of those rules tests.
        max_terms: The most terms in its formula, beside the constant. By default, 10.
        population_size: N, the most micro-classifiers.
        trials: The trials of XCSF, each on one row.
        ignore: Columns to set aside.
        keep: Columns to use though they look like identifiers.
        time_limit: Seconds after which learning stops, with a warning and `complete_` False.
        random_state: Fixes the result.

    Attributes:
        rules_: The rules, each with `tests`, `intercept`, `coefficients`, `coverage` and `error`.
        feature_importances_: How much predictions change when a column is shuffled, as shares.
        complete_, target_, ignored_, notices_: As in `XCSClassifier`.
        n_features_in_, feature_names_in_: As in scikit-learn.
    """

    compact: bool = True
    max_rules: int = 20
    max_tests: int = 4
    max_terms: int | None = None
    population_size: int = 400
    trials: int = 8000
    ignore: Iterable[str] = ()
    keep: Iterable[str] = ()
    time_limit: float | None = None
    random_state: Any = None

    rules_ = PARTS

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        groups: Any = None,
        order_by: Any = None,
        progress: Progress = no_progress,
    ) -> Self:
        """Learn afresh. `y` may name a column of `X`, and a `Table` needs none.

        `groups` gives each row's subject and `order_by` its time, or they name columns of `X`.
        Inner folds follow them.
        `progress` is called with the share done and a few words. After Ctrl-C, the estimator
        holds the model so far.
        """
        from parsimon.learners.regression.api import learn_regression_rules  # it loads Numba

        self._forget()
        table = self._numeric_table(X, y)
        return self._learn(learn_regression_rules, table, groups, order_by, progress=progress)

    def predict_interval(self, X: Any, level: float = 0.9) -> NDArray[np.float64]:
        """Shape (rows, 2); a low and a high between which this share of new targets should lie.

        The width follows the rules that match, by their errors on held-out rows.
        """
        return self._current().interval(self._rows(X), level)
