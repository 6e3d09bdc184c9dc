"""Raw `X` and `y` to a `Table`, with the attributes and errors that scikit-learn expects.

class Classifier(TableInputMixin, ClassifierMixin, BaseEstimator):
    def fit(self, X, y=None):
        table, self.classes_ = self._training_table(X, y)

    def predict(self, X):
        table = self._new_table(X)
"""

from collections.abc import Collection, Iterable
from copy import deepcopy
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from parsimon.data.table import Column, NominalColumn, NumericColumn, Table
from parsimon.data.texts import cell_text
from parsimon.errors import InputError
from parsimon.io.frames import as_table
from parsimon.io.frames import has_names as has_names
from parsimon.io.learnt.new_rows import read_like
from parsimon.io.targets import check_classes, for_task
from parsimon.wording import counted, listed


class TableInputMixin:
    """Takes frames with text columns, arrays, sparse matrices, lists and `Table`s."""

    _columns: tuple[Column, ...]
    """The training columns without their rows: their names, kinds and categories."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is for sharing: it has no notices, and only the names of unread columns."""
        state = dict(super().__getstate__())  # type: ignore[call-overload]
        if "_columns" in state:
            read = {column.name: column for column in self._shared_columns()}
            state["_columns"] = tuple(read.get(c.name) or blank(c.name) for c in self._columns)
        return state | ({"notices_": []} if "notices_" in state else {})

    def __copy__(self) -> Self:
        """Unlike a pickle, a copy is whole."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    def _shared_columns(self) -> Iterable[Column]:
        """Those whose kinds and categories it needs once it is fitted."""
        return ()

    def _training_table(self, X: Any, y: Any) -> tuple[Table, NDArray[Any]]:
        """The labelled table, and the sorted classes, as the user gave them, that its codes index.

        Sets `n_features_in_` and `feature_names_in_`. `y` may be the name of a column of `X`, or
        None if `X` is a `Table`.
        """
        table, labels = self._split(X, y)
        table = as_table(table)
        classes = sorted_classes(labels)
        if len(classes) < 2:
            raise InputError(
                f"There is only one class in {table.source}, {classes.tolist()[0]!r}. "
                "Two are needed."
            )
        self._remember_columns(table, named=has_names(X))
        return with_labels(table, labels, classes, getattr(y, "name", None)), classes

    def _numeric_table(self, X: Any, y: Any) -> Table:
        """As `_training_table`, for a target that is a number."""
        if isinstance(y, str) or (y is None and isinstance(X, Table)):
            table = as_table(X, y)
            _check_labelled(table)
        else:
            self._check_given(X, y)
            table, values = as_table(X), _as_vector(y)
            _check_length(table, values)
            name = cell_text(getattr(y, "name", None)) or "target"
            table = replace(table, target=_number_column(name, values))
        self._remember_columns(table, named=has_names(X))
        return for_task(table, "regression")

    def _table_for(self, task: str | None, X: Any, y: Any) -> tuple[Table, NDArray[Any] | None]:
        """The table, and its classes or None. Without a `task`, the target decides."""
        notices: tuple[str, ...] = ()
        if task is None and (y is not None or isinstance(X, Table)):
            alone = as_table(X, y) if y is None or isinstance(y, str) else _target_alone(y)
            decided = for_task(replace(alone, notices=()))
            notices = decided.notices
            task = "regression" if isinstance(decided.target, NumericColumn) else None
        table, classes = (
            (self._numeric_table(X, y), None)
            if task == "regression"
            else self._training_table(X, y)
        )
        return replace(table, notices=tuple(dict.fromkeys([*table.notices, *notices]))), classes

    def _remember_columns(self, table: Table, *, named: bool) -> None:
        self._columns = table.take(slice(0)).features
        self.n_features_in_ = len(table.features)
        if named:
            self.feature_names_in_ = np.array(table.names, object)
        else:
            vars(self).pop("feature_names_in_", None)

    def _split(self, X: Any, y: Any) -> tuple[Any, NDArray[Any]]:
        """The features, as they came or as a `Table`, and each row's label."""
        if isinstance(y, str) or (y is None and isinstance(X, Table)):
            X = as_table(X, y)
            return X, _labels_of(X)
        self._check_given(X, y)
        return X, _checked_labels(y)

    def _check_given(self, X: Any, y: Any) -> None:
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        _check_form(X)

    def _new_table(
        self, X: Any, needed: Collection[str] | None = None, *, extend: bool = False
    ) -> Table:
        """New rows with the training columns, or the `needed` ones, and their kinds and codes.

        Columns are found by name if both tables have names, and otherwise by position. A category
        that training never saw becomes missing, with a notice, unless `extend` gives it a new code.
        """
        check_is_fitted(self)
        like = tuple(each for each in self._columns if needed is None or each.name in needed)
        if not isinstance(X, Table):
            _check_form(X)
        by_name = has_names(X) and hasattr(self, "feature_names_in_")
        names = None if by_name else self._names_for(X)
        return read_like(X, like, by_position=names, extend=extend).table

    def _names_for(self, X: Any) -> list[str]:
        shape: Any = (len(X), len(X.features)) if isinstance(X, Table) else getattr(X, "shape", ())
        if len(shape) == 2 and shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return [column.name for column in self._columns]


def blank(name: str) -> Column:
    """A column of which only the name is known."""
    return NumericColumn(name, np.empty(0))


def sorted_classes(labels: Any) -> NDArray[Any]:
    try:
        return np.unique(labels)
    except TypeError as error:
        raise InputError("Unknown label type: the labels mix text and other values.") from error


def with_labels(table: Table, labels: NDArray[Any], classes: NDArray[Any], name: Any) -> Table:
    """`table` with `labels` as its class column, coded by their place in `classes`."""
    _check_length(table, labels)
    codes = pd.Index(classes.astype(object)).get_indexer(labels.astype(object)).astype(np.int32)
    if (codes < 0).any():
        unknown = pd.unique(labels[codes < 0]).tolist()
        raise InputError(f"The model's classes do not include {listed(unknown)}.")
    name = table.target.name if table.target else cell_text(name) or "class"
    return replace(table, target=NominalColumn(name, codes, tuple(map(cell_text, classes))))


def _check_form(X: Any) -> None:
    """Refuse, in scikit-learn's words, what is not a matrix of real values or text."""
    if isinstance(X, str | PathLike):
        raise InputError("X must be a table, not a name. To read a file, use read_table.")
    if isinstance(X, list | tuple):
        X = np.array(X, object)
    shape = getattr(X, "shape", None)
    if shape is None:
        return
    if len(shape) == 1:
        raise InputError(
            "X must be a table with rows of one length, not a 1D array. Reshape your data: "
            "X.reshape(-1, 1) is one feature, and X.reshape(1, -1) is one row."
        )
    if len(shape) == 2 and shape[1] == 0:
        raise InputError(f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    if getattr(getattr(X, "dtype", None), "kind", "") == "c":
        raise InputError("Complex data not supported.")


def _check_length(table: Table, labels: NDArray[Any]) -> None:
    if len(labels) != len(table):
        raise InputError(
            f"X has {counted(len(table), 'row')} and y has {counted(len(labels), 'label')}: "
            "inconsistent numbers of samples."
        )


def _as_vector(y: Any) -> NDArray[Any]:
    try:
        labels = column_or_1d(y, warn=True)
    except ValueError as error:
        raise InputError(str(error)) from error
    if (absent := pd.isna(labels)).any():
        raise InputError(f"y has no label (NaN) at position {absent.argmax()}. Drop such rows.")
    return labels


def _target_alone(y: Any) -> Table:
    values = _as_vector(y)
    table = as_table(np.zeros((len(values), 1)), y)
    if values.dtype.kind == "f" and (values != values.round()).any():  # no labels, to scikit-learn
        return replace(table, target=_number_column(table.classes.name, values))
    return table


def _number_column(name: str, values: NDArray[Any]) -> Column:
    """Text is left to the reader, which knows units and names the cell that is no number."""
    if values.dtype.kind not in "biuf":
        return as_table({name: values}).features[0]
    if (infinite := np.isinf(values)).any():
        raise InputError(f"y holds infinity at position {infinite.argmax()}. Drop such rows.")
    return NumericColumn(name, values.astype(np.float64))


def _checked_labels(y: Any) -> NDArray[Any]:
    labels = _as_vector(y)
    if labels.dtype == object and pd.api.types.infer_dtype(labels) != "string":
        labels = pd.Series(labels).infer_objects().to_numpy()
    if labels.dtype.kind == "f" and not (np.isfinite(labels) & (labels == labels.round())).all():
        raise InputError(
            "Unknown label type: y is continuous, and a classifier needs classes. "
            "XCSRegressor predicts a number."
        )
    return labels


def _check_labelled(table: Table) -> None:
    if table.target is None or not table.target.known.all():
        raise InputError(f"Every row of {table.source} needs a label: pass the labels as y.")
    if not table.features:
        raise InputError(f"There is no feature in {table.source} beside the class.")


def _labels_of(table: Table) -> NDArray[Any]:
    _check_labelled(table)
    assert table.target is not None
    if isinstance(table.target, NumericColumn):
        return _checked_labels(table.target.values)
    check_classes(table, "XCSRegressor")
    return np.array(table.classes.categories, object)[table.classes.codes]
