"""The basic matrix of a table: the minimal difference rows of its pairs of objects."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.encoded import EncodedTable
from parsimon.deadline import Deadline, Progress, no_progress
from parsimon.errors import InputError
from parsimon.jit.bits import Words
from parsimon.testors.matrix.findings import NO_TWIN, Findings, Twins
from parsimon.testors.matrix.numeric_targets import NumericTargetTable
from parsimon.testors.matrix.objects import Objects, count_row_pairs, distinct_objects, plain_codes
from parsimon.testors.matrix.race import Need, Race
from parsimon.testors.matrix.repeats import first_equal_rows
from parsimon.testors.matrix.saved import Outcome, SavedMatrix
from parsimon.testors.running.checkpoint import Checkpoint
from parsimon.testors.running.cluster import ClusterError
from parsimon.testors.running.workers import start_workers
from parsimon.testors.search.direct import DirectTable, count_nodes, make_direct_table
from parsimon.wording import counted, option

NO_ROWS_DIFFER = "No two rows of the table differ, so there is nothing to identify."
_PAIRS_IN_A_NOTICE = 5
_WORK_OF_A_DIRECT_NODE = 500


class NothingDiffersError(InputError):
    """No pair has a difference row."""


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
    tasks: Words | None = field(default=None, repr=False)
    """Where alone the rows are right, if they were built only for the first sets."""
    direct: DirectTable | None = field(default=None, repr=False)
    """What is to be searched in place of the rows, if they were given up or there are none."""

    @property
    def is_built(self) -> bool:
        return self.complete and self.direct is None


def basic_matrix(
    table: EncodedTable,
    *,
    max_size: int | None = None,
    limit: int | None = None,
    may_skip: bool = False,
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
    first `limit` does. A notice then says so. With `may_skip`, the rows are given up once a direct
    search promises to be quicker.
    """
    deadline = Deadline(time_limit)

    def check_time() -> None:
        if deadline.passed:
            raise _OutOfTimeError

    objects, object_of_row = distinct_objects(table)
    price = _direct_price(table, objects, max_size) if may_skip else math.inf
    need = Need(max_size, None if limit is None else limit + 1, price)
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
        if len(outcome.rows) or outcome.skipped:
            saved.keep(outcome)
    matrix = _described(table, object_of_row, outcome, max_size)
    return replace(matrix, direct=_direct_table(objects, max_size)) if outcome.skipped else matrix


def _direct_price(table: EncodedTable, objects: Objects, max_size: int | None) -> float:
    """A direct search groups the objects, so being alike must be transitive."""
    ignores_missing = len(objects.missing) and not objects.missing_differs
    if ignores_missing or len(objects.loose.columns) or isinstance(table, NumericTargetTable):
        return math.inf
    nodes = count_nodes(len(objects.codes), max_size) if max_size and max_size < 64 else math.inf
    return nodes * (_WORK_OF_A_DIRECT_NODE + len(objects.labels))


def _direct_table(objects: Objects, max_size: int | None) -> DirectTable:
    """Twins become one object of a class of its own, since any other is a rival of one of them."""
    codes = plain_codes(objects.codes, objects.missing_differs)
    firsts, copies = np.unique(first_equal_rows(codes), return_counts=True)
    labels = np.where(copies > 1, objects.labels[-1] + 1 + firsts, objects.labels[firsts])
    order = np.argsort(labels, kind="stable")
    return make_direct_table(codes.take(firsts[order], axis=1), labels[order], 0, max_size)


def _run(race: Race, deadline: Deadline, progress: Progress, saved: SavedMatrix) -> Outcome:
    try:
        for share, words in race.steps(deadline):
            progress(share, words)
            if deadline.passed and not race.done:
                raise _OutOfTimeError
            saved.save_if_due(race)
        if not (race.sweep.done or race.refinement.done):
            return Outcome(race.findings.rows[:0], race.twins, skipped=True)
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
    rows, twins, exact, tasks, skipped = outcome
    is_empty = twins.pairs == count_row_pairs(table) if skipped else not len(rows)
    if is_empty and not table.classes:
        raise NothingDiffersError(NO_ROWS_DIFFER)
    if is_empty:
        raise NothingDiffersError(
            f"No feature in use separates any two objects of different {table.target!r}. "
            f"Check the class column ({option('target')}) and the columns set aside "
            f"({option('keep')})."
        )
    notices, twinned = [], np.empty(0, np.int64)
    if twins.pairs:
        twinned, notice = _twinned_rows(table, twins, object_of_row)
        notices.append(notice)
    if skipped:
        notices.append("To save time, sets were checked against the table, with no basic matrix.")
    elif not exact:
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
