"""Learn regression rules from a table."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from parsimon.data.bin_mapper import without_rare_categories
from parsimon.data.columns import choose_columns
from parsimon.data.screening import screened
from parsimon.data.table import NumericColumn, Table
from parsimon.deadline import Deadline, Progress, no_progress
from parsimon.errors import InputError, check_number
from parsimon.evaluation.splitting import Fold, folds_of, sample_rows, targets_of
from parsimon.evaluation.validation import cross_validate
from parsimon.io.targets import for_task
from parsimon.learners.regression.conformal import with_intervals
from parsimon.learners.regression.ranges import range_notices
from parsimon.learners.regression.training import RegressionSettings, RegressionTraining
from parsimon.models.model import Interrupted, shape_of
from parsimon.models.regression.formulas import Numbers, Range
from parsimon.models.regression.rule_set import RegressionRules
from parsimon.wording import option

_FOLDS = 4
_ROWS_FOR_INTERVALS = 4000
_LEARNING_SHARE = 0.6
"""Of the time limit. The rest is for the intervals."""


def learn_regression_rules(
    table: Table,
    *,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    random_state: int | None = None,
    progress: Progress = no_progress,
    intervals: bool = True,
    **options: Any,
) -> RegressionRules:
    """`options` are the fields of `RegressionSettings`. `intervals` take four more fits.

    Ctrl-C raises `Interrupted`, with the model so far.
    """
    settings = RegressionSettings(**options)
    if random_state is not None:
        check_number(option("random_state"), random_state, 0, whole=True)
    table = for_task(table, "regression")
    if not isinstance(table.target, NumericColumn):
        raise InputError(f"{table.source} has no target. Name one with {option('target')}.")
    low, high, _ = Range.of(table.target.values)
    chosen, deadline = choose_columns(table, ignore, keep), Deadline(settings.time_limit)
    rows = screened(without_rare_categories(table.select(chosen.names)))
    rows = replace(
        rows, weights=None if rows.weights is None else rows.weights / rows.weights.mean()
    )
    training = RegressionTraining(rows, settings, random_state, deadline.share(_LEARNING_SHARE))
    shape: dict[str, Any] = shape_of(rows, rows.names)
    shape |= {"names": table.names, "limits": (low, high)}

    def model() -> RegressionRules:
        return RegressionRules(
            **shape,
            complete=training.complete,
            notices=(*rows.notices, *chosen.notices, *range_notices(rows, training.ranges)),
            rules=training.rules(),
            ranges=training.ranges,
        ).measured(rows)

    def errors(fold: Fold, share: Deadline) -> Numbers:
        own = RegressionTraining(some.take(fold.train), settings, random_state, share)
        own.run(no_progress)
        model, test = (
            RegressionRules(**shape, rules=own.rules(), ranges=own.ranges),
            some.take(fold.test),
        )
        return abs(model.predict(test) - targets_of(test))

    try:
        training.run(progress)
        if not intervals:
            return model()
        some = rows.take(sample_rows(table.target.values, _ROWS_FOR_INTERVALS, random_state or 0))
        folds = folds_of(some, _FOLDS, random_state or 0)
        held_out = list(cross_validate(errors, folds, deadline, at_least=0))
    except KeyboardInterrupt:
        raise Interrupted(model()) from None
    if not held_out or len(held_out) < len(folds):
        return model()
    tested = some.take(np.concatenate([fold.test for fold in folds]))
    return with_intervals(model(), tested, np.concatenate(held_out))
