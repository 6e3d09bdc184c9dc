"""How a finished model, and each of its parts, does on rows whose target is known."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from parsimon.data.table import Column, NominalColumn, NumericColumn, Table
from parsimon.data.texts import cell_text
from parsimon.errors import InputError, check_number
from parsimon.evaluation.gains import GainsCurve
from parsimon.evaluation.intervals import Estimate, mean_of, share_of
from parsimon.evaluation.measures import interval_text, score_grids
from parsimon.evaluation.scores import NumberScores, Scores, score_rows
from parsimon.io.learnt.conforming import conform
from parsimon.models.conditions import Mask
from parsimon.models.decisions import Decision
from parsimon.models.display import Grid, amount
from parsimon.models.drift import CLEAR_SHIFT, drift_notices, stability_indices
from parsimon.models.json_data import JsonDict
from parsimon.models.model import ClassModel, Model, ModelPart
from parsimon.models.reasons import positive_of
from parsimon.wording import counted, listed, option, percent, quoted

_TOP = 0.1
_PARTS_SHOWN = 100
_OF_DRIFT = (
    f"Drift since training, by the population stability index. From {CLEAR_SHIFT} it is large."
)


class PartScore(NamedTuple):
    part: ModelPart
    rows: int
    """Those on which it had a say."""
    result: Estimate | None
    """The share of them that have the class it speaks for; for a number, their mean error."""


@dataclass(frozen=True)
class Evaluation:
    model: Model
    decision: Decision | None
    """What priced the errors; None for a number."""
    source: str
    scores: Scores | NumberScores
    gains: GainsCurve | None
    """None unless there is a positive class, which some of the rows have and some lack."""
    parts: list[PartScore]
    drift: dict[str, float]
    """Each column's population stability index, the highest first."""
    notices: tuple[str, ...]

    def to_dict(self) -> JsonDict:
        parts = [
            {
                "text": part.text,
                "rows": rows,
                "precision" if self.decision else "mae": result and result.value,
                "interval": result and [result.low, result.high],
            }
            for part, rows, result in self.parts
        ]
        return {
            **self.scores.to_dict(),
            **(self.gains.to_dict() if self.gains else {}),
            "target": self.model.target.name,
            f"{self.model.noun}s": parts,
            "drift": self.drift,
            "notices": list(self.notices),
        }

    def grids(self) -> list[Grid]:
        rows, target = counted(self.scores.rows, "row"), quoted(self.model.target.name)
        said = self.decision.sentences() if self.decision else []
        heading = " ".join([f"{rows} of {self.source}, for {target}.", *said])
        first, *others = score_grids(self.scores)
        gains = [self.gains.grid()] if self.gains else []
        indices = [(f"{index:.3f}", name) for name, index in self.drift.items()]
        drift = Grid(_OF_DRIFT, ("index", "column"), indices, "><")
        return [
            first._replace(caption=heading),
            *others,
            *gains,
            self._of_parts(),
            *[drift] * bool(indices),
        ]

    def _of_parts(self) -> Grid:
        show, figure = (percent, "precision") if self.decision else (amount, "mean error")
        rows = []
        for part, count, result in self.parts[:_PARTS_SHOWN]:
            figures = (show(result.value), interval_text(result, show)) if result else ("", "")
            rows.append((f"{count:,}", *figures, part.text))
        if len(rows) < len(self.parts):
            rows.append(("", "", "", f"and {len(self.parts) - len(rows):,} more"))
        return Grid("", ("rows", figure, "95% interval", self.model.noun), rows, ">><<")


def evaluate_model(
    model: Model,
    table: Table,
    top: float | None = None,
    positive: Any = None,
    error_cost: Any = None,
) -> Evaluation:
    """`positive` and `error_cost` price the errors in place of the model's own."""
    rows = labelled_rows(model, table, model.reads)
    predicted, shares, decision = model.predict(rows), None, None
    if isinstance(model, ClassModel):
        unknown = len(rows.classes.categories) - len(model.classes)
        shares = np.pad(model.probabilities(rows), ((0, 0), (0, unknown)))
        given = Decision.checked(
            model.target.categories, np.ones(len(model.classes)), positive, error_cost
        )
        changes = {key: value for key, value in vars(given).items() if value}
        decision = replace(model.decision, **changes)
        if not changes and (own := positive_of(model)) is not None:  # rare here or not
            decision = replace(decision, positive=model.target.categories[own])
    elif (top, positive, error_cost) != (None, None, None):
        options = ", ".join(map(option, ("top", "positive", "error_cost")))
        raise InputError(f"{options} need classes, and this model has none.")
    scores = score_rows(rows, predicted, shares, decision)
    parts = [
        PartScore(part, int(acting.sum()), _result(part, acting, rows, predicted))
        for part, acting in zip(model.parts, model.acting_on(rows), strict=True)
    ]
    notices = [*rows.notices, *drift_notices(model.histograms, table.features)]
    if error_cost:
        notices.append(
            f"{option('error_cost')} prices the errors here. The model predicts as it was learnt."
        )
    if model.reads and not model.histograms:
        notices.append("The model's file is too old to measure drift by. Learn it again for that.")
    gains, drift = _gains(scores, rows, top), stability_indices(model.histograms, table.features)
    return Evaluation(model, decision, table.source, scores, gains, parts, drift, tuple(notices))


def _gains(scores: Scores | NumberScores, rows: Table, top: float | None) -> GainsCurve | None:
    if top is not None:
        check_number(option("top"), top, 0, 1, above=True)
    if isinstance(scores, Scores) and scores.roc and scores.positive is not None:
        is_positive = rows.classes.codes == scores.classes.index(scores.positive)
        rate = float(np.average(is_positive, weights=rows.row_weights))
        return GainsCurve.of(scores.positive, scores.roc, rate, float(top or _TOP))
    if top is not None:
        raise InputError(
            f"{option('top')} needs a class to rank by, which some of the rows have and some lack. "
            f"Name it with {option('positive')}."
        )
    return None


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
