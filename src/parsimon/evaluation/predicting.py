"""A model's predictions for a whole table, in the user's labels."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from parsimon.data.table import Table
from parsimon.deadline import Progress
from parsimon.errors import InputError
from parsimon.evaluation.model_scores import labelled_rows
from parsimon.evaluation.splitting import targets_of
from parsimon.models.drift import drift_notices
from parsimon.models.model import ClassModel, Model
from parsimon.models.reasons import ranked_reasons
from parsimon.models.regression.rule_set import RegressionRules
from parsimon.models.rules.rule_list import RuleList
from parsimon.models.scorecard.card import Scorecard
from parsimon.wording import option

_ROWS_A_STEP = 50_000


class Asked(NamedTuple):
    """What to give beside the prediction."""

    explain: bool
    reasons: int | None
    positive: str | None
    interval: float | None


class Predictions(NamedTuple):
    columns: dict[str, list[Any]]
    """An item a row, under the keys of `predict --json`. Those of several classes are lists."""
    score: float | None
    """The accuracy, or the mean absolute error, on the rows that have a target, if any do."""
    notices: tuple[str, ...]


def predict_table(model: Model, rows: Table, asked: Asked, progress: Progress) -> Predictions:
    """`rows` have the columns that the model reads, as `read_like` gives them."""
    if asked.interval is not None and not isinstance(model, RegressionRules):
        raise InputError(f"{option('interval')} needs a model of a number.")
    predicted, columns = [], defaultdict[str, list[Any]](list)
    for start in range(0, len(rows), _ROWS_A_STEP):
        progress(start / len(rows), f"{start:,} rows")
        part = rows.take(slice(start, start + _ROWS_A_STEP))
        predicted.append(model.predict(part))
        for key, values in _columns(model, part, predicted[-1], asked).items():
            columns[key] += values.tolist() if isinstance(values, np.ndarray) else values
    score, notices = _score(model, rows, np.concatenate(predicted))
    drift = drift_notices(model.histograms, rows.features)
    return Predictions(dict(columns), score, (*rows.notices, *drift, *notices))


def _columns(model: Model, rows: Table, predicted: Any, asked: Asked) -> dict[str, Any]:
    found = {"predictions": predicted}
    if isinstance(model, ClassModel):
        shares = model.probabilities(rows)
        found["predictions"], found["class_probabilities"] = model.classes[predicted], shares
        found["probabilities"] = shares[np.arange(len(rows)), predicted]
    if isinstance(model, RuleList):
        found["rule_numbers"] = model.deciders(rows) + 1
    if isinstance(model, Scorecard):
        found["points"] = model.totals(rows)[:, model.scored[0] if model.is_binary else slice(None)]
    if isinstance(model, RegressionRules) and asked.interval is not None:
        found["intervals"] = model.interval(rows, asked.interval)
    if asked.reasons is not None:
        found["reasons"] = ranked_reasons(model, rows, asked.reasons, asked.positive)
    if asked.explain:
        found["explanations"] = [[part.text for part in own] for own in model.explanations(rows)]
    return found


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
