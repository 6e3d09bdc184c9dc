"""A scikit-learn feature selector built on approximate testors."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from parsimon.analysis.choosing.recipe import Recipe, encoding_of, seed_from
from parsimon.analysis.choosing.recommending import recommend
from parsimon.analysis.folds import group_codes
from parsimon.errors import InputError, check_number
from parsimon.estimators.inputs import TableInputMixin, has_names
from parsimon.tables.assembly import distinct_names
from parsimon.tables.table import Table
from parsimon.testors.selection.separation import FeatureSet, Separation
from parsimon.wording import check_names


class TypicalTestorSelector(TableInputMixin, SelectorMixin, BaseEstimator):
    """Keep a few features that together separate the classes.

    For each size, or step in cost, it finds the set that separates the most pairs of objects of
    different classes. By default it then cross-validates that whole search, and takes the first
    set whose score is within one standard error of the best. Searches are bounded by work and not
    by time, so a seed fixes the result.

    Args:
        n_features_to_select: "auto", or a size to take with no cross-validation. Fewer are taken
            if fewer separate every pair.
        separate: Take instead the cheapest set that separates this share of the pairs.
        max_features: The largest size that "auto" tries.
        pool: Whether values of a feature that say the same about the class count as equal, which
            keeps noise with many values from looking useful. "auto" cross-validates both curves,
            and takes the pooled one if it scores two standard errors higher, or about
            as high with a cheaper set.
        costs, require, forbid: As for `select_features`.
        estimator: The classifier that judges a set, on imputed, scaled, one-hot columns. By
            default logistic regression.
        scoring: A scikit-learn scorer, or its name.
        cv: The number of folds.
        effort: Multiplies the work of each search, and the samples taken of a tall table.
        strict, missing, bins, tolerance, ignore, keep: As for `typical_testors`.
        n_jobs: How many folds run at once.

    Attributes:
        features_: The names of the chosen features.
        separated_: The share of the pairs that they separate.
        feature_importances_: Each chosen feature's part of those pairs; 0 for the others.
        curve_: A `CurvePoint` for each size or cost that was tried.
        cv_scores_: Shape (folds, points); the score of each point, under "auto".
        pooled_: Whether values were pooled.
        notices_: What was done to the table, and what was sampled or left unproven.
    """

    def __init__(
        self,
        n_features_to_select: int | str = "auto",
        *,
        separate: float | None = None,
        max_features: int = 30,
        pool: bool | str = "auto",
        costs: Mapping[str, float] | None = None,
        require: Iterable[str] = (),
        forbid: Iterable[str] = (),
        estimator: Any = None,
        scoring: Any = "accuracy",
        cv: int = 5,
        effort: float = 1.0,
        strict: bool = False,
        missing: str | None = None,
        bins: Any = None,
        tolerance: Any = None,
        ignore: Iterable[str] = (),
        keep: Iterable[str] = (),
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.separate = separate
        self.max_features = max_features
        self.pool = pool
        self.costs = costs
        self.require = require
        self.forbid = forbid
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.effort = effort
        self.strict = strict
        self.missing = missing
        self.bins = bins
        self.tolerance = tolerance
        self.ignore = ignore
        self.keep = keep
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """`groups` gives each row's subject; a subject's rows stay in one fold."""
        recipe = self._recipe()
        table, _ = self._training_table(X, y)
        encoded = recipe.encode(table)
        self.notices_ = list(encoded.notices)
        self.curve_, self.cv_scores_ = [], np.empty((0, 0))
        chosen: FeatureSet
        if self.separate is None and self.n_features_to_select == "auto":
            codes = group_codes(groups, len(table))
            found = recommend(table, encoded, recipe, groups=codes, n_jobs=self.n_jobs)
            recipe, separation, chosen = found.recipe, found.separation, found.chosen
            self.curve_, self.cv_scores_ = found.curve, found.scores
            self.notices_ += found.notices
        else:
            separation = recipe.separation(table, encoded)
            self.notices_ += separation.notices
            chosen = self._without_validation(separation, recipe)
        self.pooled_ = recipe.pools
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
        names = distinct_names(list(getattr(X, "column_names", X.columns)), [])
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

    def _recipe(self) -> Recipe:
        size = self.n_features_to_select
        if size != "auto":
            check_number('n_features_to_select, unless it is "auto",', size, 1, whole=True)
        if self.separate is not None:
            check_number("separate", self.separate, 0, 1, above=True)
            if size != "auto":
                raise InputError("Give n_features_to_select or separate, not both.")
        return Recipe(
            encoding=encoding_of(self),
            costs=self.costs,
            require=self.require,
            forbid=self.forbid,
            pool=self.pool,
            classifier=self.estimator,
            scoring=self.scoring,
            folds=self.cv,
            max_size=self.max_features if size == "auto" else int(size),
            effort=self.effort,
            seed=seed_from(self.random_state),
        )

    def _without_validation(self, separation: Separation, recipe: Recipe) -> FeatureSet:
        if self.separate is None:
            self.curve_ = recipe.curve(separation, None)
            return self.curve_[-1]
        [chosen], proven = recipe.best_sets(separation, self.separate, top=1)
        if not proven:
            self.notices_.append("The set is the best found, and is not proven to be the cheapest.")
        return chosen
