"""The selector's rivals, and the scikit-learn models that judge every selection alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import f_classif, f_regression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, StratifiedKFold

from parsimon.tables.splitting import Fold, Rows, targets_of
from parsimon.tables.table import Column, NumericColumn, Table


def folds_of(table: Table) -> list[Fold]:
    splitter = KFold if isinstance(table.target, NumericColumn) else StratifiedKFold
    splits = splitter(5, shuffle=True, random_state=0).split(table.row_numbers, targets_of(table))
    return [Fold(*each) for each in splits]


class Trial:
    """One fold of a table, imputed, scaled and one-hot encoded by its training rows."""

    def __init__(self, table: Table, fold: Fold) -> None:
        self.fold, self.numeric = fold, isinstance(table.target, NumericColumn)
        self.blocks = {each.name: _block(each, fold.train) for each in table.features}
        self.known, self.true = (targets_of(table)[rows] for rows in fold)

    def score(self, names: Sequence[str], *, forest: bool = False) -> float:
        """Accuracy or R² on the test rows, in per cent."""
        model = self._forest() if forest else self._linear()
        train, test = (self._matrix(names, rows) for rows in self.fold)
        return 100 * model.fit(train, self.known).score(test, self.true)

    def by_f_test(self) -> list[str]:
        """Best first. A one-hot feature counts as its best column."""
        test = f_regression if self.numeric else f_classif
        values = np.nan_to_num(
            test(self._matrix(list(self.blocks), self.fold.train), self.known)[0]
        )
        starts = np.cumsum([0, *(block.shape[1] for block in self.blocks.values())])[:-1]
        best = np.maximum.reduceat(values, starts)
        return [list(self.blocks)[at] for at in np.argsort(-best, kind="stable")]

    def by_forward_steps(self, size: int) -> list[str]:
        """Refit with each feature in turn, and add the likeliest, less 1 for each free column."""
        chosen: list[str] = []
        while len(chosen) < min(size, len(self.blocks)):
            others = (name for name in self.blocks if name not in chosen)
            chosen.append(min(others, key=lambda name: self._criterion([*chosen, name])))
        return chosen

    def _criterion(self, names: Sequence[str]) -> float:
        rows = self._matrix(names, self.fold.train)
        model = self._linear().fit(rows, self.known)
        parameters = sum(max(1, self.blocks[name].shape[1] - 1) for name in names)
        if self.numeric:
            error = np.mean((model.predict(rows) - self.known) ** 2)
            return len(rows) * np.log(error) / 2 + parameters
        own = model.predict_log_proba(rows)[self.known[:, None] == model.classes_]
        return -own.sum() + parameters

    def _matrix(self, names: Sequence[str], rows: Rows) -> NDArray[np.float64]:
        blocks = [self.blocks[name][rows] for name in names]
        return np.hstack(blocks or [np.zeros((len(rows), 1))])

    def _linear(self) -> Any:
        return Ridge() if self.numeric else LogisticRegression(max_iter=500)

    def _forest(self) -> Any:
        return (RandomForestRegressor if self.numeric else RandomForestClassifier)(random_state=0)


def _block(column: Column, train: Rows) -> NDArray[np.float64]:
    if not isinstance(column, NumericColumn):
        return (column.codes[:, None] == np.unique(column.codes[train])).astype(float)
    values = np.where(
        column.known, column.values, np.nan_to_num(np.nanmedian(column.values[train]))
    )
    return ((values - values[train].mean()) / (values[train].std() or 1))[:, None]
