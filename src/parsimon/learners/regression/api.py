"""Learn regression rules from a table."""

from collections.abc import Iterable
from typing import Any

from parsimon.data.columns import choose_columns
from parsimon.data.screening import screened
from parsimon.data.table import NumericColumn, Table
from parsimon.deadline import Deadline, Progress, no_progress
from parsimon.errors import InputError, check_number
from parsimon.io.targets import for_task
from parsimon.learners.regression.ranges import range_notices
from parsimon.learners.regression.training import Plan, Training
from parsimon.models.interruption import Interrupted
from parsimon.models.model import shape_of
from parsimon.models.regression import RegressionRules
from parsimon.wording import option


def learn_regression_rules(
    table: Table,
    *,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    random_state: int | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> RegressionRules:
    """`options` are the fields of `Plan`. Ctrl-C raises `Interrupted`, with the model so far."""
    plan = Plan(**options)
    if random_state is not None:
        check_number(option("random_state"), random_state, 0, whole=True)
    table = for_task(table, "regression")
    if not isinstance(table.target, NumericColumn):
        raise InputError(f"{table.source} has no target. Name one with {option('target')}.")
    limits = float(table.target.values.min()), float(table.target.values.max())
    chosen = choose_columns(table, ignore, keep)
    deadline, rows = Deadline(plan.time_limit), screened(table.select(chosen.names))
    training = Training(rows, plan, random_state, deadline)

    def model() -> RegressionRules:
        return RegressionRules(
            **shape_of(table, rows.names),
            complete=training.complete,
            notices=(*rows.notices, *chosen.notices, *range_notices(rows, training.ranges)),
            rules=training.rules(),
            ranges=training.ranges,
            limits=limits,
        ).measured(rows)

    try:
        training.run(progress)
    except KeyboardInterrupt:
        raise Interrupted(model()) from None
    return model()
