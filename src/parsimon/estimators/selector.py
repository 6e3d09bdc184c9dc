"""A scikit-learn feature selector, thin over `feature_selection`."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from numbers import Number
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import check_cv
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from parsimon.data.table import Table
from parsimon.data.texts import cell_text
from parsimon.errors import InputError, check_choice, check_number
from parsimon.estimators.inputs import TableInputMixin
from parsimon.estimators.modelling import seed_of
from parsimon.evaluation.splitting import Fold, targets_of
from parsimon.feature_selection.choosing import choose_features
from parsimon.feature_selection.settings import SelectionSettings, encoding_of
from parsimon.io.assembly import distinct_names
from parsimon.io.frames import has_names
from parsimon.io.targets import TASKS
from parsimon.testors.selection.separation import FeatureSet
from parsimon.testors.selection.terms import Costs
from parsimon.wording import check_names


@dataclass(repr=False, eq=False)
class TypicalTestorSelector(TableInputMixin, SelectorMixin, BaseEstimator):
    """Keep the few features that predict a class or a number about as well as all of them do.

    A stepwise search proposes the best set of each size, or each step in cost. By default that
    whole search is cross-validated, and the first set that held-out rows cannot tell from the
    best is taken. Searches are bounded by work and not by time, so a seed fixes the result.

    Args:
        n_features_to_select: "auto", or the size of the set to find.
        separate: Take instead the cheapest set that separates this share of the pairs.
        max_features: The largest size that "auto" tries.
        max_loss: How much of the score "auto" may give up, such as 0.02 for two points of accuracy.
        pool: Whether values of a feature that say the same about the class count as equal, where
            pairs are counted.
        costs, default_cost, require, forbid: As for `select_features`. A tuple of names in `costs`
            is a panel, whose price is paid once for any of them.
        estimator: What scores a set, on imputed, scaled, one-hot columns. By default logistic or
            linear regression, which is also given any interaction that is found.
        scoring: "accuracy" (which is R² for a number), "balanced_accuracy", "auc", "log_loss", or
            any scikit-learn scorer or its name.
        cv: The number of folds, a splitter, or pairs of training and test rows.
        task: "classification" or "regression". By default the estimator or the target decides.
        effort: Multiplies the work of each search, and the samples taken of a tall table.
        strict, missing, bins, tolerance, ignore, keep: As for `typical_testors`.
        n_jobs: How many folds run at once.

    Attributes:
        features_: The names of the chosen features.
        judge_: In words, what scored the sets; None under `separate`.
        separated_: The share of the pairs that they separate.
        feature_importances_: Each chosen feature's part of those pairs; 0 for the others.
        curve_: A `CurvePoint` for each size or cost that was tried.
        cv_scores_: Shape (folds, points); the score of each point, under "auto".
        notices_: What was done to the table, and what was sampled or left unproven.
    """

    n_features_to_select: int | str = "auto"
    _: KW_ONLY
    separate: float | None = None
    max_features: int = 30
    max_loss: float | None = None
    pool: bool = False
    costs: Costs | None = None
    default_cost: float | None = None
    require: Iterable[str] = ()
    forbid: Iterable[str] = ()
    estimator: Any = None
    scoring: Any = "accuracy"
    cv: Any = 5
    task: str | None = None
    effort: float = 1.0
    strict: bool = False
    missing: str | None = None
    bins: Any = None
    tolerance: Any = None
    ignore: Iterable[str] = ()
    keep: Iterable[str] = ()
    n_jobs: int | None = None
    random_state: Any = None

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """`groups` gives each row's subject; a subject's rows stay in one fold.

        It may name a column of `X`. With False, neither subjects nor copies are looked for.
        """
        table, labels = self._table_for(self._task(), X, y)
        table = self._settings(labels, 2).with_roles(table, groups)
        subjects = None if groups is None else table.groups
        settings = self._settings(labels, self._folds(table, labels, subjects))
        encoded = settings.encode(table)
        separation = settings.separation(encoded, settings.terms(table, encoded))
        self.notices_ = [*encoded.notices, *separation.notices]
        self.curve_, self.cv_scores_, self.judge_ = [], np.empty((0, 0)), None
        chosen: FeatureSet
        if self.separate is None:
            found = choose_features(table, settings, n_jobs=self.n_jobs)
            self.curve_, self.judge_ = found.curve(separation), found.evaluator
            self.cv_scores_ = found.scores if settings.size is None else self.cv_scores_
            self.notices_ += [*found.remarks, *found.notices]
            chosen = self.curve_[found.sets.index(found.chosen)]
        else:
            [chosen], proven = settings.best_sets(separation, self.separate, top=1)
            if not proven:
                self.notices_ += [
                    "The set is the best found, and is not proven to be the cheapest."
                ]
        self.features_, self.separated_ = chosen.features, chosen.separated
        self.feature_importances_ = np.zeros(self.n_features_in_)
        places = tuple(map(encoded.names.index, chosen.features))
        self.feature_importances_[self.get_support()] = separation.credits(places)
        return self

    def transform(self, X: Any) -> Any:
        """The chosen columns, as they came. Those of a frame or `Table` are found by name."""
        check_is_fitted(self)
        if isinstance(X, Table):
            return X.select(self.features_)
        if not (hasattr(X, "columns") and has_names(X) and hasattr(self, "feature_names_in_")):
            return super().transform(X)
        names = distinct_names(list(map(cell_text, getattr(X, "column_names", X.columns))), [])
        places = list(map(names.index, check_names(self.features_, names, "X")))
        if isinstance(X, pd.DataFrame):
            return X.iloc[:, places]
        return X.select(list(self.features_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "features_")
        return np.array([column.name in self.features_ for column in self._columns])

    def _task(self) -> str | None:
        if self.task is not None:
            check_choice("task", self.task, TASKS)
            return self.task
        if isinstance(self.estimator, BaseEstimator) and is_regressor(self.estimator):
            return "regression"
        classifies = isinstance(self.estimator, BaseEstimator) and is_classifier(self.estimator)
        return "classification" if classifies or self.separate is not None else None

    def _folds(self, table: Table, labels: NDArray[Any] | None, groups: Any) -> Any:
        """A count, or the folds of the user's splitter."""
        if isinstance(self.cv, Number | str):
            return self.cv
        y = targets_of(table) if labels is None else labels[targets_of(table)]
        try:
            splitter = check_cv(self.cv, y, classifier=labels is not None)
            rows, folds = np.arange(len(y)), splitter.split(np.zeros((len(y), 1)), y, groups)
            return [Fold(rows[train], rows[test]) for train, test in folds]  # masks or places
        except (IndexError, TypeError, ValueError) as error:
            raise InputError(f"cv cannot split the rows: {error}") from error

    def _settings(self, labels: NDArray[Any] | None, folds: Any) -> SelectionSettings:
        size = None if self.n_features_to_select == "auto" else self.n_features_to_select
        if self.n_features_to_select != "auto":
            check_number('n_features_to_select, unless it is "auto",', size, 1, whole=True)
        if self.separate is not None:
            check_number("separate", self.separate, 0, 1, above=True)
        given = {"n_features_to_select": size, "separate": self.separate, "max_loss": self.max_loss}
        if len(rivals := [name for name, value in given.items() if value is not None]) > 1:
            raise InputError(f"Give {rivals[0]} or {rivals[1]}, not both.")
        return SelectionSettings(
            encoding=encoding_of(self),
            costs=self.costs,
            default_cost=self.default_cost,
            require=self.require,
            forbid=self.forbid,
            pool=self.pool,
            estimator=self.estimator,
            scoring=self.scoring,
            labels=labels,
            folds=folds,
            size=None if size is None else int(size),
            max_size=self.max_features,
            max_loss=self.max_loss,
            effort=self.effort,
            seed=seed_of(self.random_state),
        )
