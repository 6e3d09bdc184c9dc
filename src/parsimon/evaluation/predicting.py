"""A model's predictions for a whole table, in the user's labels."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from parsimon.data.table import Table
from parsimon.deadline import Progress
from parsimon.errors import InputError
from parsimon.evaluation.model_scores import labelled_rows
from parsimon.evaluation.splitting import targets_of
from parsimon.models.model import ClassModel, Model

_ROWS_A_STEP = 50_000


class Predictions(NamedTuple):
    values: list[Any]
    probabilities: list[float]
    """That of each predicted class."""
    by_class: dict[str, list[float]]
    """Each class's probability in each row; empty for a number."""
    reasons: list[tuple[Any, ...]] | None
    score: float | None
    """The accuracy, or the mean absolute error, on the rows that have a target, if any do."""
    notices: tuple[str, ...]


def predict_table(model: Model, rows: Table, explain: bool, progress: Progress) -> Predictions:
    """`rows` have the columns that the model reads, as `read_like` gives them."""
    predicted, shares, reasons = [], [], []
    for start in range(0, len(rows), _ROWS_A_STEP):
        progress(start / len(rows), f"{start:,} rows")
        part = rows.take(slice(start, start + _ROWS_A_STEP))
        predicted.append(model.predict(part))
        shares += [model.probabilities(part)] if isinstance(model, ClassModel) else []
        reasons += model.explanations(part) if explain else []
    values = np.concatenate(predicted)
    score, notices = _score(model, rows, values)
    about = (reasons if explain else None, score, (*rows.notices, *notices))
    if not isinstance(model, ClassModel):
        return Predictions(values.tolist(), [], {}, *about)
    probabilities = np.vstack(shares)
    return Predictions(
        model.classes[values].tolist(),
        probabilities[np.arange(len(values)), values].tolist(),
        dict(zip(model.target.categories, probabilities.T.tolist(), strict=True)),
        *about,
    )


def _score(model: Model, table: Table, predicted: Any) -> tuple[float | None, tuple[str, ...]]:
    """Labels that cannot be scored do not stop a prediction, and get a notice."""
    if table.target is None or not table.target.known.any():
        return None, ()
    try:
        rows = labelled_rows(
            model, replace(table, notices=(), row_numbers=np.arange(len(table))), ()
        )
    except InputError as error:
        return None, (str(error),)
    true, given = targets_of(rows), predicted[rows.row_numbers]
    score = np.mean(true == given if isinstance(model, ClassModel) else np.abs(true - given))
    return float(score), rows.notices
