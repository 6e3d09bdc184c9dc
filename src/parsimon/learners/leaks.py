"""Name likely leaks: columns that all but give the target away, where the others do not."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.screening import screened
from parsimon.data.table import Column, NominalColumn, NumericColumn, Table
from parsimon.deadline import Deadline
from parsimon.evaluation.splitting import Fold, folds_of, sample_rows, targets_of
from parsimon.evaluation.validation import learn_and_predict
from parsimon.models.model import Model
from parsimon.wording import option, quoted

Floats = NDArray[np.float64]

_FEWEST_ROWS, _MOST_ROWS, _FOLDS = 40, 3000, 3
# Errors are shares of the error of guessing. Iris's petals have 0.06 to 0.1 each, and its sepals
# together 0.35: so a column that is less than flagrant must stand out from the other suspects too.
_SUSPECT, _FLAGRANT = 0.1, 0.04
_TIMES_WORSE = 4


class Leak(NamedTuple):
    column: str
    by_absence: bool
    """Whether it is enough to know that the cell is missing."""

    def notice(self, target: str) -> str:
        name = quoted(self.column)
        subject = f"Whether {name} is missing" if self.by_absence else f"The column {name} alone"
        return (
            f"{subject} all but gives {quoted(target)} away, and the other columns do not: it may "
            f"be a leak. If it is known only after the outcome, leave it out with "
            f"{option('ignore')}."
        )


def find_leaks(table: Table, used: Collection[str], deadline: Deadline) -> list[Leak]:
    """Those among the features of `table`, if any of the `used` ones is suspect."""
    table = replace(table, order=None, weights=None)
    table = table.take(sample_rows(targets_of(table), _MOST_ROWS, 0))
    folds = folds_of(table, _FOLDS, 0) if len(table) >= _FEWEST_ROWS else []
    if not folds or len(table.features) < 2:
        return []

    def alone(column: Column) -> float:
        return _error(table, folds, [_from_column(column, table, fold) for fold in folds])

    if all(alone(column) > _SUSPECT for column in table.select(used).features):
        return []
    errors = {column.name: alone(column) for column in screened(table).features}
    suspects = [name for name in errors if errors[name] <= _FLAGRANT]
    suspects = suspects or [min(errors, key=errors.__getitem__)]
    rest = table.select(name for name in errors if name not in suspects)
    if not rest.features:
        return []
    others = [learn_and_predict(_learn, rest, fold, deadline.share(0.5)) for fold in folds]
    guesses = [
        each.predicted if each.probabilities is None else each.probabilities for each in others
    ]
    enough = max(_SUSPECT, _TIMES_WORSE * max(errors[name] for name in suspects))
    if not all(each.complete for each in others) or _error(table, folds, guesses) <= enough:
        return []
    return [
        Leak(
            each.name,
            alone(NumericColumn("", each.known.astype(float))) <= errors[each.name] + _FLAGRANT,
        )
        for each in table.select(suspects).features
    ]


def _learn(table: Table, deadline: Deadline) -> Model:
    options: dict[str, Any] = {"keep": table.names, "time_limit": deadline.as_limit()}
    if isinstance(table.target, NumericColumn):
        from parsimon.learners.regression.api import learn_regression_rules  # it loads Numba

        return learn_regression_rules(table, intervals=False, **options)
    from parsimon.learners.scorecard.training import learn_scorecard

    return learn_scorecard(table, **options)


def _from_column(column: Column, table: Table, fold: Fold) -> Floats:
    """The mean target of the training rows with each test row's cell, or with its neighbours."""
    targets = targets_of(table)[fold.train]
    is_number = isinstance(table.target, NumericColumn)
    outcomes = targets[:, None] if is_number else np.eye(len(table.classes.categories))[targets]
    cells = column.codes * 1.0 if isinstance(column, NominalColumn) else column.values
    values, kinds = np.unique(cells[fold.train], return_inverse=True)  # any NaN comes last
    means = np.array([np.bincount(kinds, each) for each in outcomes.T]) / np.bincount(kinds)
    asked, known = cells[fold.test], ~np.isnan(values)
    guesses = np.tile(outcomes.mean(axis=0), (len(asked), 1))
    if not known.all():
        guesses[np.isnan(asked)] = means[:, -1]
    seen = np.isin(asked, values) if isinstance(column, NominalColumn) else ~np.isnan(asked)
    if known.any():
        guesses[seen] = np.transpose(
            [np.interp(asked[seen], values[known], m[known]) for m in means]
        )
    return guesses[:, 0] if is_number else guesses


def _error(table: Table, folds: list[Fold], guesses: list[Floats]) -> float:
    """As a share of that of guessing: the balanced error of probabilities, or the mean error."""
    true = targets_of(table)[np.concatenate([fold.test for fold in folds])]
    guessed = np.concatenate(guesses)
    if guessed.ndim == 1:
        return float(np.abs(true - guessed).mean() / (np.abs(true - true.mean()).mean() or 1))
    sizes = np.bincount(true, minlength=guessed.shape[1])
    wrong = (guessed / np.maximum(sizes, 1)).argmax(axis=1) != true
    return float((wrong / sizes[true]).sum() / max(np.count_nonzero(sizes) - 1, 1))
