"""How a finished model, and each of its parts, does on rows whose target is known."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from parsimon.data.table import Column, NominalColumn, NumericColumn, Table
from parsimon.data.texts import cell_text
from parsimon.errors import InputError
from parsimon.evaluation.intervals import Estimate, mean_of, share_of
from parsimon.evaluation.scores import NumberScores, Scores, score_rows
from parsimon.io.learnt.conforming import conform
from parsimon.models.conditions import Mask
from parsimon.models.decisions import Decision
from parsimon.models.model import ClassModel, Model, Part
from parsimon.wording import counted, listed, option, quoted


class PartScore(NamedTuple):
    part: Part
    rows: int
    """Those on which it had a say."""
    result: Estimate | None
    """The share of them that have the class it speaks for; for a number, their mean error."""


@dataclass(frozen=True)
class Evaluation:
    scores: Scores | NumberScores
    parts: list[PartScore]
    notices: tuple[str, ...]


def evaluate_model(model: Model, table: Table, decision: Decision | None = None) -> Evaluation:
    """`decision` prices the errors in place of the model's own. It changes no prediction."""
    rows = labelled_rows(model, table, model.reads)
    predicted, shares = model.predict(rows), None
    if isinstance(model, ClassModel):
        unknown = len(rows.classes.categories) - len(model.classes)
        shares = np.pad(model.probabilities(rows), ((0, 0), (0, unknown)))
        decision = decision or model.decision
    scores = score_rows(rows, predicted, shares, decision)
    parts = [
        PartScore(part, int(acting.sum()), _result(part, acting, rows, predicted))
        for part, acting in zip(model.parts, model.acting_on(rows), strict=True)
    ]
    return Evaluation(scores, parts, rows.notices)


def labelled_rows(model: Model, table: Table, columns: tuple[Column, ...]) -> Table:
    """The rows that have a target, in the model's codes. A class new to it gets a further code."""
    assert table.target is not None
    name = quoted(table.target.name)
    alone = replace(table, features=(replace(table.target, name=model.target.name),))
    [target] = conform(alone, (model.target,), extend=True).features
    rows = replace(conform(table, columns), target=target).take(target.known)
    if not len(rows):
        raise InputError(f"The column {name} of {table.source} is empty, so nothing can be scored.")
    notices = [f"Left out {counted(len(table) - len(rows), 'row')} with nothing in {name}."]
    notices *= len(rows) < len(table)
    if isinstance(model.target, NominalColumn):
        notices += _unknown_classes(rows, model.target.categories)
    return replace(rows, notices=(*rows.notices, *notices))


def _unknown_classes(rows: Table, known: tuple[str, ...]) -> list[str]:
    unknown, count = rows.classes.categories[len(known) :], (rows.classes.codes >= len(known)).sum()
    if count == len(rows):
        raise InputError(
            f"The labels of {rows.source} are {listed(unknown)}, but the model's classes are "
            f"{listed(known)}. Spell them alike, or name the right column with {option('target')}."
        )
    said = f"The model has no class {listed(unknown)}, so it is wrong on {counted(count, 'row')}."
    return [said] * bool(count)


def _result(part: Any, acting: Mask, rows: Table, predicted: Any) -> Estimate | None:
    if not acting.any():
        return None
    weights = rows.row_weights * acting
    if isinstance(rows.target, NumericColumn):
        errors = np.abs(rows.target.values - predicted)
        return mean_of(errors, weights, rows.groups, errors.mean())
    code = rows.classes.categories.index(cell_text(part.label))
    return share_of(rows.classes.codes == code, weights, rows.groups)
