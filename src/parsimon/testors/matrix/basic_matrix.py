"""The basic matrix of a table: the minimal difference rows of its pairs of objects."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.encoded import EncodedTable
from parsimon.deadline import Deadline, Progress, no_progress
from parsimon.errors import InputError
from parsimon.jit.bits import Words
from parsimon.testors.matrix.findings import NO_TWIN, Findings, Twins
from parsimon.testors.matrix.objects import distinct_objects
from parsimon.testors.matrix.race import Need, Race
from parsimon.testors.matrix.saved import Outcome, SavedMatrix
from parsimon.testors.running.checkpoint import Checkpoint
from parsimon.testors.running.cluster import ClusterError
from parsimon.testors.running.workers import start_workers
from parsimon.wording import counted, option

NO_ROWS_DIFFER = "No two rows of the table differ, so there is nothing to identify."
_PAIRS_IN_A_NOTICE = 5


class _OutOfTimeError(Exception):
    pass


@dataclass(frozen=True, eq=False)
class BasicMatrix:
    rows: Words
    """Shape (rows, words), lightest first."""
    columns: int
    unseparated_pairs: int = 0
    """How many pairs of objects of different classes nothing separates. They are left out."""
    unseparated_rows: tuple[int, ...] = ()
    """The numbers of the table's rows in those pairs."""
    notices: tuple[str, ...] = ()
    complete: bool = True
    """False if time ran out before every pair was accounted for."""
    _tasks: Words | None = field(default=None, repr=False)


def trusted_tasks(matrix: BasicMatrix) -> Words | None:
    """Where alone the matrix is right, if it was built only for the first sets."""
    return matrix._tasks


def basic_matrix(
    table: EncodedTable,
    *,
    max_size: int | None = None,
    limit: int | None = None,
    refine: bool | None = None,
    n_jobs: int | None = None,
    client: Any = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
    checkpoint: Checkpoint | None = None,
) -> BasicMatrix:
    """Build the basic matrix, in memory that does not grow with the number of pairs.

    All pairs are compared, or few by refinement, whichever proves cheaper; `refine` settles it.
    Refinement may leave out rows that no testor up to `max_size` depends on, or that none of the
    first `limit` does. A notice then says so.
    """
    deadline, need = Deadline(time_limit), Need(max_size, None if limit is None else limit + 1)

    def check_time() -> None:
        if deadline.passed:
            raise _OutOfTimeError

    objects, object_of_row = distinct_objects(table)
    saved, findings = SavedMatrix(checkpoint, objects), Findings(len(objects.planes), check_time)
    if (outcome := saved.outcome()) is None:
        with start_workers(n_jobs, client) as workers:
            race = Race(table, objects, findings, workers, need, refine)
            saved.resume(race)
            try:
                outcome = _run(race, deadline, progress or no_progress, saved)
            except _OutOfTimeError:
                notice = "The time limit ended while objects were still being compared."
                rows, columns = findings.index.rows, len(table.features)
                return BasicMatrix(rows, columns, notices=(notice,), complete=False)
        if len(outcome.rows):
            saved.keep(outcome)
    return _described(table, object_of_row, outcome, max_size)


def _run(race: Race, deadline: Deadline, progress: Progress, saved: SavedMatrix) -> Outcome:
    try:
        for share, words in race.steps(deadline):
            progress(share, words)
            if deadline.passed and not race.done:
                raise _OutOfTimeError
            saved.save_if_due(race)
        rows = race.findings.basic_rows()
    except (_OutOfTimeError, KeyboardInterrupt, ClusterError):
        saved.save(race)
        raise
    if race.sweep.done or not race.refinement.narrowed:
        return Outcome(rows, race.twins)
    first_sets = race.refinement.first_sets
    if first_sets and first_sets.are_enough:
        return Outcome(rows, race.twins, exact=False, tasks=first_sets.tasks)
    return Outcome(rows, race.twins, exact=race.need.max_size is None)


def _described(
    table: EncodedTable, object_of_row: NDArray[np.int64], outcome: Outcome, max_size: int | None
) -> BasicMatrix:
    rows, twins, exact, tasks = outcome
    if not len(rows) and not table.classes:
        raise InputError(NO_ROWS_DIFFER)
    if not len(rows):
        raise InputError(
            f"No feature in use separates any two objects of different {table.target!r}. "
            f"Check the class column ({option('target')}) and the columns set aside "
            f"({option('keep')})."
        )
    notices, twinned = [], np.empty(0, np.int64)
    if twins.pairs:
        twinned, notice = _twinned_rows(table, twins, object_of_row)
        notices.append(notice)
    if not exact:
        sets = "the sets found" if tasks is not None else f"sets of up to {max_size} features"
        notices.append(
            f"To save time, few pairs were compared: the matrix is exact for {sets}, but its "
            "number of rows may not be that of the whole basic matrix."
        )
    numbers = tuple(table.row_numbers[twinned].tolist())
    return BasicMatrix(rows, len(table.features), twins.pairs, numbers, tuple(notices), True, tasks)


def _twinned_rows(
    table: EncodedTable, twins: Twins, object_of_row: NDArray[np.int64]
) -> tuple[NDArray[np.int64], str]:
    """The rows that have a twin, and a notice that names the first pairs."""
    _, first_row = np.unique(object_of_row, return_index=True)
    twin_of = np.full(len(first_row), NO_TWIN)
    twin_of[twins.objects] = first_row[twins.firsts]
    rows = np.flatnonzero(twin_of[object_of_row] != NO_TWIN)
    others = twin_of[object_of_row[rows]]
    pairs = np.unique(np.minimum(rows, others) * len(object_of_row) + np.maximum(rows, others))
    shown = table.row_numbers[np.stack(np.divmod(pairs[:_PAIRS_IN_A_NOTICE], len(object_of_row)))]
    listed = "; ".join(f"rows {one} and {other}" for one, other in shown.T)
    more = twins.pairs - shown.shape[1]
    kind = "objects that have different classes but" if table.classes else "rows"
    return rows, (
        f"Left out {counted(twins.pairs, 'pair')} of {kind} that "
        f"nothing separates: {listed}{f'; and {more:,} more' if more else ''}."
    )
