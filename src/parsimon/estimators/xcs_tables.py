"""Rules from whole tables, as the commands need them: with selection, scoring and notices."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from parsimon.deadline import Progress
from parsimon.errors import InputError
from parsimon.estimators.xcs_classifier import XCSClassifier
from parsimon.models.rules import Rule
from parsimon.tables.conforming import conform
from parsimon.tables.frames import cell_text
from parsimon.tables.splitting import Fold, make_folds
from parsimon.tables.table import Column, NominalColumn, Table


class HeldOut(NamedTuple):
    folds: int
    accuracy: float
    balanced_accuracy: float
    majority: float
    """The accuracy of always naming the commonest class."""


class Predictions(NamedTuple):
    labels: list[Any]
    probabilities: list[float]
    """That of each predicted class."""
    reasons: list[tuple[Rule, ...]] | None
    unread: tuple[Column, ...]
    """The table's columns that the model does not read, such as identifiers."""
    accuracy: float | None
    """On the rows that have a class, if any do."""
    notices: tuple[str, ...]


def fit_table(
    model: XCSClassifier, selector: Any, table: Table, progress: Progress | None = None
) -> None:
    """Fit `model`, on the features that `selector` picks unless it is None."""
    if selector is not None:
        chosen = selector.fit(table).features_
        if not chosen:
            raise InputError("The selection kept no feature. Learn from all, without --select.")
        ignore = [name for name in table.names if name not in chosen]
        model.set_params(ignore=ignore, keep=chosen)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # `complete_` tells of it
        model.fit(table, progress=progress)


def held_out(
    model: XCSClassifier, selector: Any, table: Table, count: int, progress: Progress
) -> HeldOut:
    """Cross-validate the whole of `fit_table`."""
    labels = table.classes.codes
    folds = make_folds(labels, None, count, model.random_state)
    if not folds:
        raise InputError(f"There are too few rows in {table.source} to cross-validate.")
    tasks = (delayed(_rights)(model, selector, table, fold) for fold in folds)
    rights = []
    progress(0.0, "")
    for right in Parallel(return_as="generator")(tasks):
        rights.append(right)
        progress(len(rights) / len(folds), f"fold {len(rights)} of {len(folds)}")
    right, tested = np.concatenate(rights), labels[np.concatenate([fold.test for fold in folds])]
    sizes = np.bincount(tested)
    recalls = np.bincount(tested, right)[sizes > 0] / sizes[sizes > 0]
    return HeldOut(
        len(folds), *map(float, (right.mean(), recalls.mean(), sizes.max() / sizes.sum()))
    )


def _rights(model: XCSClassifier, selector: Any, table: Table, fold: Fold) -> Any:
    model, test = clone(model), table.take(fold.test)
    fit_table(model, None if selector is None else clone(selector), table.take(fold.train))
    assert test.target is not None
    return model.predict(test) == np.array(test.target.texts(), object)


def predict_table(model: XCSClassifier, table: Table, target: str, explain: bool) -> Predictions:
    """`target` names the column that holds the true classes, if the table has it.

    Columns go by name, or by position if the model learnt from an array and its names are absent.
    """
    read = model._model.schema.names
    rows = table.select(name for name in table.names if name != target or name in read)
    if not hasattr(model, "feature_names_in_"):
        names = [column.name for column in model._columns]
        rows = rows.select(names) if set(names) <= set(rows.names) else rows
    unread = set(table.names) - set(read if hasattr(model, "feature_names_in_") else rows.names)
    shares = model.predict_proba(rows)
    best = shares.argmax(axis=1)
    return Predictions(
        model.classes_[best].tolist(),
        shares.max(axis=1).tolist(),
        model.explain(rows) if explain else None,
        tuple(column for column in table.features if column.name in unread),
        _accuracy(model, table, target, best) if target in unread else None,
        model._new_table(rows, read).notices,
    )


def _accuracy(model: XCSClassifier, table: Table, target: str, best: Any) -> float | None:
    classes = NominalColumn(target, np.empty(0, np.int32), tuple(map(cell_text, model.classes_)))
    [truth] = conform(table, (classes,), extend=True).features
    assert isinstance(truth, NominalColumn)
    return float((truth.codes == best)[truth.known].mean()) if truth.known.any() else None
