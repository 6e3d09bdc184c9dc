"""What the estimators that hold a model share: they predict, explain, show, edit and store it."""

import copy
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from parsimon.data.table import Column, Table
from parsimon.errors import InputError, with_python_scalars
from parsimon.estimators.inputs import TableInputMixin, blank, has_names
from parsimon.evaluation.model_scores import labelled_rows
from parsimon.evaluation.roles import with_roles
from parsimon.io.frames import as_table
from parsimon.models.drift import drift_notices
from parsimon.models.export.exporting import export_model
from parsimon.models.files import save_model
from parsimon.models.json_data import JsonDict
from parsimon.models.model import ClassModel, Interrupted, Model
from parsimon.models.reasons import ranked_reasons
from parsimon.models.sharing import shareable
from parsimon.storage.atomic import PathLike
from parsimon.wording import as_names

_NAMING = "ignore", "keep", "require"


class ModelMixin(TableInputMixin):
    """A subclass's `fit` makes a table, and hands it to `_learn` with a learner of `learning/`.

    Attributes:
        complete_: False if the time limit or Ctrl-C cut the learning short.
        target_: The name of the target.
        ignored_: The columns set aside.
        notices_: What was done to the training table.
        feature_importances_: Each column's share of what the model knows.
    """

    _model: Any
    _shown: list[Any]
    """The model's rules or terms, as the user holds them and may have changed them."""

    _in_batches = False
    """Whether `partial_fit` made the model, so that a pickle is to go on learning."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __getstate__(self) -> dict[str, Any]:
        if not self.__sklearn_is_fitted__():
            return super().__getstate__()
        model = self._shared_model()
        return super().__getstate__() | {"_model": model, "_shown": list(model.parts)}

    def _shared_model(self) -> Model:
        model = self._current()
        return replace(model, notices=()) if self._in_batches else shareable(model)

    def _shared_columns(self) -> Iterable[Column]:
        return self._shared_model().columns if self.__sklearn_is_fitted__() else ()

    @classmethod
    def _holding(cls, model: Model, learning: JsonDict | None = None) -> Self:
        """A fitted estimator, from what a model file holds."""
        estimator = cls(**model.parameters)
        used = {column.name: column for column in model.columns}
        columns = tuple(used.get(name) or blank(name) for name in model.names)
        estimator._remember_columns(Table(columns, None, np.arange(0), ""), named=model.named)
        if isinstance(model, ClassModel):
            estimator.classes_ = model.classes  # type: ignore[attr-defined]
        estimator._hold(model)
        return estimator

    @property
    def complete_(self) -> bool:
        return self._current().complete

    @property
    def target_(self) -> str:
        return self._current().target.name

    @property
    def ignored_(self) -> tuple[str, ...]:
        return self._current().ignored

    @property
    def notices_(self) -> list[str]:
        return list(self._current().notices)

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        model = self._current()
        importances = model.importances()
        return np.array([importances.get(name, 0.0) for name in model.names])

    def predict(self, X: Any) -> NDArray[Any]:
        model = self._current()
        predicted = model.predict(self._rows(X))
        return model.classes[predicted] if isinstance(model, ClassModel) else predicted

    def explain(self, X: Any) -> list[tuple[Any, ...]]:
        """For each row, the rules or terms behind its prediction."""
        return self._current().explanations(self._rows(X))

    def reasons(self, X: Any, count: int = 4, *, positive: Any = None) -> list[list[str]]:
        """For each row, up to `count` columns that cost it most, the costliest first.

        They bring it nearest to the `positive` class, or hold a number down.
        """
        return ranked_reasons(self._current(), self._rows(X), count, positive)

    def to_frame(self) -> Any:
        """A data frame with a row for each rule or term."""
        return self._current().to_frame()

    def edited(self, parts: Iterable[Any], X: Any = None, y: Any = None) -> Self:
        """A copy that predicts by these rules or terms, with its figures counted on `X` and `y`.

        `parts` holds the model's own, changed or not, or texts as they print; or it is what
        `to_frame` gave, with rows dropped, reordered or with a new `text`.
        """
        check_is_fitted(self)
        edited = copy.copy(self)
        rows = None
        if X is not None:
            edited._recall_columns(X)
            rows = edited._labelled(X, y)
        edited._hold(edited._with_parts(parts, rows))
        return edited

    def export(
        self, to: str, *, table: str = "data", dialect: str | None = None, interval: Any = None
    ) -> str:
        """The model as one "sql" query on `table`, or as one "python" file.

        With no `dialect`, the query suits SQLite and DuckDB. `interval` is the level of a number's.
        """
        return export_model(self._current(), to, table, dialect, interval)

    def save(self, path: PathLike, *, rows: bool = False) -> None:
        """Write the model as JSON, for `load_model`.

        The file is safe to share: it holds what the model prints, or needs in order to predict.
        With `rows`, it also holds the training rows and population that `partial_fit` goes on from.
        """
        save_model(replace(self._current(), parameters=self._parameters()), path, rows=rows)

    @property
    def _repr_html_(self) -> Callable[[], str]:
        return self._html if hasattr(self, "_model") else super()._repr_html_  # type: ignore[misc]

    def _html(self) -> str:
        return self._current()._repr_html_()

    def _repr_mimebundle_(self, **keywords: Any) -> dict[str, str]:
        bundle = super()._repr_mimebundle_(**keywords)  # type: ignore[misc]
        return bundle | {"text/html": self._repr_html_()} if hasattr(self, "_model") else bundle

    def _forget(self) -> None:
        vars(self).pop("_model", None)
        vars(self).pop("_in_batches", None)

    def _recall_columns(self, X: Any) -> None:
        """Learn again from `X` what the unread columns are like, which a file does not hold."""
        if self._current().dropped:
            table = as_table(X)
            if not (has_names(X) and hasattr(self, "feature_names_in_")):
                pairs = zip(table.features, self._names_for(X), strict=True)
                table = replace(table, features=tuple(replace(c, name=name) for c, name in pairs))
            self._hold(self._model.with_columns_of(table))

    def _learn(
        self,
        learner: Callable[..., Model],
        table: Table,
        groups: Any = None,
        order_by: Any = None,
        weights: Any = None,
        **more: Any,
    ) -> Self:
        """Call `learner(table, **parameters, **more)`, and hold the model.

        `random_state` reaches it as a whole number, and `groups` and the like in the table.
        """
        keywords = with_python_scalars(self.get_params()) | more  # type: ignore[attr-defined]
        table = replace(table, named=hasattr(self, "feature_names_in_"))
        columns = {name: keywords[name] for name in ("ignore", "keep")}
        table = with_roles(table, groups, order_by, weights, **columns)
        if "random_state" in keywords:
            keywords["random_state"] = seed_of(keywords["random_state"])
        try:
            self._hold(learner(table, **keywords))
        except Interrupted as interruption:
            self._hold(interruption.model)
            raise KeyboardInterrupt from None
        if not self.complete_:
            limit = keywords["time_limit"]
            message = f"The time limit of {limit:g} s cut learning short: the model is partial."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self

    def _hold(self, model: Model) -> None:
        model = replace(model, named=hasattr(self, "feature_names_in_"))
        if isinstance(model, ClassModel):
            model = replace(model, given_classes=self.classes_)  # type: ignore[attr-defined]
        self._model, self._shown = model, list(model.parts)
        learnt = {column.name: column for column in model.columns}
        self._columns = tuple(learnt.get(column.name, column) for column in self._columns)

    def _current(self) -> Any:
        """The model, after any change that the user made to the list of its rules or terms."""
        check_is_fitted(self)
        if self._shown != list(self._model.parts):
            shown = self._shown
            self._hold(self._with_parts(shown, None))
            shown[:], self._shown = self._shown, shown
        return self._model

    def _unedited(self) -> Any:
        """The model, for learning to go on from. That would undo an edit, so it is then refused."""
        model = self._current()
        if model.is_edited:
            raise InputError(
                f"The {model.noun}s were edited, and learning more would replace them. Go on from "
                "a model that was not, and edit the result."
            )
        return model

    def _get_parts(self) -> list[Any]:
        self._current()
        return self._shown

    def _set_parts(self, parts: Iterable[Any]) -> None:
        check_is_fitted(self)
        self._hold(self._with_parts(parts, None))

    def _with_parts(self, parts: Any, rows: Table | None) -> Model:
        model = self._model
        if rows is None:
            rows = getattr(model.learning, "rows", None)
        if rows is None or not len(rows):
            raise InputError(
                f"This model remembers no rows to count changed {model.noun}s on. "
                f"Pass some: model.edited({model.noun}s, X, y)."
            )
        if hasattr(parts, "columns"):
            parts = _texts_in(parts, model)
        elif isinstance(parts, str):
            parts = list(filter(str.strip, parts.splitlines()))
        return replace(model.edited(list(parts), rows), is_edited=True)

    def _rows(self, X: Any) -> Table:
        model = self._current()
        rows = self._new_table(X, {column.name for column in model.reads})
        new = rows.notices[len(X.notices) if isinstance(X, Table) else 0 :]
        for notice in (*new, *drift_notices(model.histograms, rows.features)):
            warnings.warn(notice, stacklevel=3)
        return rows

    def _labelled(self, X: Any, y: Any) -> Table:
        """Rows with every column that the model learnt from, and with their target."""
        table, learnt = as_table(X, y), self._model.columns
        if table.target is None:
            raise InputError("The rows need their target: pass it as y.")
        features = self._new_table(table, {column.name for column in learnt}).features
        return labelled_rows(self._model, replace(table, features=features), learnt)

    def _parameters(self) -> dict[str, Any]:
        parameters = self.get_params()  # type: ignore[attr-defined]
        if isinstance(parameters.get("random_state"), np.random.RandomState):
            parameters["random_state"] = None
        names = {key: as_names(parameters[key]) for key in _NAMING if key in parameters}
        return parameters | names


class ClassModelMixin(ModelMixin):
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Shape (rows, classes). Error costs and `min_recall` move the decision, not these."""
        return self._current().probabilities(self._rows(X))


PARTS = property(ModelMixin._get_parts, ModelMixin._set_parts)
"""For `rules_` or `terms_`: a list whose changes, in place or by assignment, change the model."""


def seed_of(random_state: Any) -> int:
    """A whole number stays as it is, so that it means the same as `--seed`."""
    try:
        random = check_random_state(random_state)
    except ValueError as error:
        raise InputError(f"random_state is not a seed: {error}.") from error
    return int(
        random_state if isinstance(random_state, int | np.integer) else random.randint(2**31)
    )


def _texts_in(frame: Any, model: Model) -> list[str]:
    """The texts of a frame from `to_frame`. A change to what follows from a text is refused."""
    if "text" not in frame.columns:
        raise InputError("The frame needs the column 'text', as `to_frame` gives it.")
    before: Mapping[str, JsonDict] = {record["text"]: record for record in model.records()}
    for record in frame.to_dict("records"):
        for key in ("tests", "class", "points"):
            old = before.get(record["text"], {})
            if key in record and key in old and not np.array_equal(record[key], old[key]):
                raise InputError(
                    f"The {key} of {record['text']!r} changed, but its text did not. "
                    "Make the change in the column 'text'."
                )
    return list(frame["text"])
