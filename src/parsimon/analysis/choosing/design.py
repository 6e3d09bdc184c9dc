"""Judge sets of features by a classifier that sees them imputed, scaled and one-hot encoded."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from parsimon.analysis.folds import Fold, Labels, Rows
from parsimon.tables.table import Column, NumericColumn, Table

Matrix = NDArray[np.float64]

_MOST_CATEGORIES = 100


def default_classifier() -> LogisticRegression:
    return LogisticRegression(max_iter=300)


def labels_of(table: Table) -> Labels:
    return table.classes.codes


class Design:
    """One fold of a table as numbers. Its training rows give the medians, scales and categories."""

    def __init__(self, table: Table, fold: Fold, classifier: Any) -> None:
        self._columns = {column.name: column for column in table.features}
        self._blocks: dict[str, Matrix] = {}
        self._fold, self._labels = fold, labels_of(table)
        self._classifier = default_classifier() if classifier is None else classifier

    def fit(self, names: Sequence[str]) -> tuple[Any, Matrix]:
        """A classifier trained on these features, and the test rows as it takes them."""
        matrix = np.hstack([np.empty((len(self._labels), 0)), *map(self._block, names)])
        model = clone(self._classifier) if matrix.size else DummyClassifier()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            model.fit(matrix[self._fold.train], self._labels[self._fold.train])
        return model, matrix[self._fold.test]

    def predict(self, names: Sequence[str]) -> Labels:
        """The classes of the test rows. With no feature, the most common class."""
        model, test = self.fit(names)
        return model.predict(test)

    def _block(self, name: str) -> Matrix:
        if name not in self._blocks:
            self._blocks[name] = _as_numbers(self._columns[name], self._fold.train)
        return self._blocks[name]


def _as_numbers(column: Column, train: Rows) -> Matrix:
    if isinstance(column, NumericColumn):
        seen = column.values[train][column.known[train]]
        if not len(seen) or seen.min() == seen.max():
            return np.zeros((len(column.values), 1))
        unit = np.abs(seen).max()  # so that squares neither overflow nor vanish
        filled = np.where(column.known, column.values / unit, np.median(seen / unit))
        return ((filled - filled[train].mean()) / filled[train].std())[:, None]
    codes, counts = np.unique(column.codes[train], return_counts=True)  # missing is one of them
    common = codes[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]]
    return (column.codes[:, None] == common).astype(np.float64)
