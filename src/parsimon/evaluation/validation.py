"""The one cross-validation: how well a way of learning does on rows that it has not seen."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from parsimon.data.columns import name_words
from parsimon.data.table import NumericColumn, Table
from parsimon.deadline import NEVER, Deadline, Progress, no_progress
from parsimon.errors import InputError
from parsimon.evaluation.measures import ACCURACY, AUC, MAE
from parsimon.evaluation.scores import NumberScores, Scores, score_rows
from parsimon.evaluation.splitting import Fold, folds_of, split_of, split_off, targets_of
from parsimon.models.decisions import Decision, Probabilities
from parsimon.models.model import ClassModel, Model
from parsimon.wording import option, quoted

Learn = Callable[[Table, Deadline], Model]
AnyFold = TypeVar("AnyFold")
Result = TypeVar("Result")

_LATEST_SHARE = 0.2
_FEWEST_DATES = 10


class TestedFold(NamedTuple):
    """The predictions for the rows that a fold holds out."""

    fold: Fold
    predicted: NDArray[Any]
    probabilities: Probabilities | None
    complete: bool = True
    """False if time cut the model's learning short."""


class Validation(NamedTuple):
    scores: Scores | NumberScores
    folds: int
    split: str
    """`rows`, `groups` or `time`."""
    complete: bool
    """False if time cut the learning short in some fold."""

    @classmethod
    def pooled(
        cls, table: Table, folds: Sequence[TestedFold], decision: Decision | None
    ) -> "Validation":
        """Of all the held-out rows at once. `decision` prices the errors of a class model."""
        rows = table.select(()).take(np.concatenate([each.fold.test for each in folds]))
        shares = [each.probabilities for each in folds if each.probabilities is not None]
        predicted = np.concatenate([each.predicted for each in folds])
        scores = score_rows(rows, predicted, np.concatenate(shares) if shares else None, decision)
        return cls(scores, len(folds), split_of(table), all(each.complete for each in folds))

    def to_dict(self) -> dict[str, Any]:
        about = {"folds": self.folds, "split": self.split}
        return (
            about | {"better_than_chance": self.scores.better_than_chance} | self.scores.to_dict()
        )


def cross_validate(
    task: Callable[[AnyFold, Deadline], Result],
    folds: Sequence[AnyFold],
    deadline: Deadline = NEVER,
    *,
    at_least: int = 1,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> Iterator[Result]:
    """What `task` gives on `at_least` folds, and on more while time lasts, in their order.

    Each gets its share of the time left. Results arrive one by one, so Ctrl-C can keep those done.
    """
    count, workers = len(folds), 1
    calls = (
        (fold, deadline.share(1 / -((started - count) // workers)))
        for started, fold in enumerate(deadline.while_time_lasts(folds, at_least))
    )
    results = (task(*call) for call in calls)
    if n_jobs not in (None, 1) or "joblib" in sys.modules:  # only then can a cluster be in use
        from joblib import Parallel, delayed, effective_n_jobs

        workers = effective_n_jobs(n_jobs)
        parallel = Parallel(n_jobs, return_as="generator", pre_dispatch="n_jobs", batch_size=1)
        results = parallel(delayed(task)(*call) for call in calls)
    progress(0.0, "")
    for done, result in enumerate(results, 1):
        yield result
        progress(done / count, f"fold {done} of {count}")


def validate(
    learn: Learn,
    table: Table,
    folds: Sequence[Fold],
    decision: Decision | None,
    deadline: Deadline = NEVER,
    progress: Progress = no_progress,
) -> Validation:
    """Repeat all of `learn` inside each fold."""
    task = partial(learn_and_predict, learn, table)
    tested = list(cross_validate(task, folds, deadline, progress=progress))
    return Validation.pooled(table, tested, decision)


def checked_folds(table: Table, count: int, seed: int) -> list[Fold]:
    """`folds_of`, or an error that says why there are none."""
    if folds := folds_of(table, count, seed):
        return folds
    units = {"rows": "rows", "groups": "groups", "time": "different times"}[split_of(table)]
    raise InputError(
        f"No rows of {table.source} can be held out: there are too few {units} to "
        "cross-validate, since those that are left must differ in the target."
    )


def learn_and_predict(learn: Learn, table: Table, fold: Fold, deadline: Deadline) -> TestedFold:
    return predictions_of(learn(table.take(fold.train), deadline), table, fold)


def predictions_of(model: Model, table: Table, fold: Fold) -> TestedFold:
    rows = model.conformed(table.select(column.name for column in model.reads).take(fold.test))
    shares = model.probabilities(rows) if isinstance(model, ClassModel) else None
    return TestedFold(fold, model.predict(rows), shares, model.complete)


def decline_notices(
    learn: Learn,
    table: Table,
    scores: Scores | NumberScores,
    decision: Decision | None,
    deadline: Deadline = NEVER,
) -> list[str]:
    """If a table has dates, say whether its latest rows score clearly worse than `scores`."""
    if table.order is not None or (dates := _dates_of(table)) is None:
        return []
    known = np.flatnonzero(dates.known)
    timed = replace(table.select(()), order=dates.values).take(known)
    fold = Fold(*(known[rows] for rows in split_off(timed, _LATEST_SHARE, 0)))
    if not all(map(len, fold)) or not np.ptp(targets_of(table)[fold.train]):
        return []
    latest = validate(learn, table, [fold], decision, deadline)
    for measure in [AUC, ACCURACY] if isinstance(scores, Scores) else [MAE]:
        usual, late = measure.merit(scores), measure.merit(latest.scores)
        if latest.complete and usual and late and late.high < usual.low:
            return [
                f"The latest rows by {quoted(dates.name)} are harder: learnt from the earlier "
                f"ones, their {measure.name} is {measure.text(latest.scores)}, not "
                f"{measure.text(scores)}. For figures that hold in the future, use "
                f"{option('order_by', dates.name)}."
            ]
    return []


def _dates_of(table: Table) -> NumericColumn | None:
    """The column likeliest to say when a row was made: no birthday, and most nearly in order."""
    found = [
        column
        for column in table.features
        if isinstance(column, NumericColumn)
        and column.spelling.scale in ("date", "month", "quarter", "week")
        and column.known.mean() > 0.9
        and len(np.unique(column.values)) >= _FEWEST_DATES
        and not any(word.startswith(("birth", "born", "dob")) for word in name_words(column.name))
    ]
    return max(found, key=_steadiness, default=None)


def _steadiness(column: NumericColumn) -> float:
    return float(abs(np.sign(np.diff(column.values[column.known])).mean()))
