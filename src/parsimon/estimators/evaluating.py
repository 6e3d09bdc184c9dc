"""`parsimon.evaluate`: how a model does on rows whose target is known, for a notebook."""

import os
import warnings
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from parsimon.data.table import Column, Table
from parsimon.errors import InputError
from parsimon.estimators.loading import load_model
from parsimon.evaluation.model_scores import Evaluation, evaluate_model
from parsimon.evaluation.roles import with_roles_among
from parsimon.io.frames import as_table
from parsimon.models.display import grids_html
from parsimon.models.model import ClassModel
from parsimon.report.figures import figure_svg, save_figure
from parsimon.report.score_plots import score_figure
from parsimon.storage.atomic import PathLike


class EvaluationResult(dict[str, Any]):
    """The keys of `parsimon evaluate --json`, which are its attributes too."""

    def __init__(self, found: Evaluation) -> None:
        super().__init__(found.to_dict())
        vars(self).update(self)
        self._grids, self._scores, self._gains = found.grids(), found.scores, found.gains

    def plot(self, path: PathLike | None = None) -> Figure:
        """The plots of `--plot`. With a `path`, they are written there too."""
        figure = score_figure(self._scores, self["target"], gains=self._gains)
        if path is not None:
            save_figure(figure, path)
        return figure

    def _repr_html_(self) -> str:
        picture = b64encode(figure_svg(self.plot()).encode()).decode()
        image = f'<img alt="Plots of the figures above" src="data:image/svg+xml;base64,{picture}">'
        return grids_html(self._grids) + image


def evaluate(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    top: float | None = None,
    positive: Any = None,
    error_cost: Mapping[Any, float] | None = None,
    groups: Any = None,
    sample_weight: Any = None,
) -> EvaluationResult:
    """Score a fitted model, or the path of a saved one, on rows that it has not seen.

    Args:
        y: The targets, or the name of their column. By default, that of the model's target.
        top: The share of the rows, highest ranked first, whose lift is given; 0.1 by default.
        positive, error_cost: They price the errors, and change no prediction.
        groups, sample_weight: Each row's subject and weight, or the name of a column of `X`.
            By default a column of subjects is looked for, and with `groups=False` it is not.
    """
    estimator = load_model(model) if isinstance(model, str | os.PathLike) else model
    if not hasattr(estimator, "_current"):
        raise InputError(
            "evaluate takes an XCSClassifier, a ScorecardClassifier, an XCSRegressor or the path "
            f"of one; got {type(estimator).__name__}."
        )
    held = estimator._current()
    rows = estimator._new_table(X, {column.name for column in held.reads})
    if y is None and isinstance(X, Table) and X.target is not None:
        target = X.target
    else:
        target = _column(X, held.target.name if y is None else y, isinstance(held, ClassModel))
    if len(target.known) != len(rows):
        raise InputError(f"X has {len(rows):,} rows, but y has {len(target.known):,} values.")
    names = [str(name) for name in (X.names if isinstance(X, Table) else getattr(X, "columns", ()))]
    rows = with_roles_among(
        replace(rows, target=target), names, lambda name: _column(X, name), groups, sample_weight
    )
    found = evaluate_model(held, rows, top, positive, error_cost)
    for notice in found.notices:
        warnings.warn(notice, stacklevel=2)
    return EvaluationResult(found)


def _column(X: Any, given: Any, as_text: bool = False) -> Column:
    """The values given, or the column of `X` that is named."""
    if isinstance(given, str):
        return as_table(X, categorical=[given] * as_text).select([given]).features[0]
    return as_table({"y": np.ravel(given)}, categorical=["y"] * as_text).features[0]
