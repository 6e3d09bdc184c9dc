"""The basic matrix of a table: the minimal difference rows of its pairs of objects."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import working_time
from parsimon.errors import InputError
from parsimon.jit.bits import Words
from parsimon.tables.encoded import EncodedTable
from parsimon.testors.matrix.lazy_pairs import lazy_sweep
from parsimon.testors.matrix.objects import Objects, distinct_objects
from parsimon.testors.matrix.pair_sweep import NO_TWIN, Findings, sweep_pairs
from parsimon.testors.running.workers import Workers, start_workers

_PAIRS_IN_A_NOTICE = 5
_PAIRS_OF_A_TALL_TABLE = 500_000_000
_SHARE_RISKED_ON_LAZINESS = 0.25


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


def basic_matrix(
    table: EncodedTable,
    *,
    max_size: int | None = None,
    lazy: bool | None = None,
    n_jobs: int | None = None,
    client: Any = None,
    time_limit: float | None = None,
    progress: Callable[[float, str], None] | None = None,
) -> BasicMatrix:
    """Build the basic matrix, in memory that does not grow with the number of pairs.

    A tall table is tried lazily first, unless `lazy` settles the way. The lazy way makes use of
    `max_size`: it may then leave out rows that no testor up to that size depends on.
    """
    deadline = working_time() + (math.inf if time_limit is None else time_limit)

    def check_time() -> None:
        if working_time() > deadline:
            raise _OutOfTimeError

    objects, object_of_row = distinct_objects(table)
    findings = Findings(objects, check_time)
    try:
        with start_workers(n_jobs, client) as workers:
            for share, words in _steps(objects, findings, workers, max_size, lazy):
                if progress:
                    progress(share, words)
                if share < 1:
                    check_time()
        rows = findings.basic_rows()
    except _OutOfTimeError:
        notice = "The time limit ended while objects were still being compared."
        columns = len(table.features)
        return BasicMatrix(findings.index.rows, columns, notices=(notice,), complete=False)
    if not len(rows):
        raise InputError(
            f"No feature in use separates any two objects of different {table.target!r}. "
            "Check the class column (--target) and the columns set aside (--keep)."
        )
    twinned = findings.twins[object_of_row] != NO_TWIN
    return BasicMatrix(
        rows=rows,
        columns=len(table.features),
        unseparated_pairs=findings.twin_pairs,
        unseparated_rows=tuple(table.row_numbers[twinned].tolist()),
        notices=_twin_notices(table, findings, object_of_row) + findings.notices,
    )


def _steps(
    objects: Objects, findings: Findings, workers: Workers, max_size: int | None, lazy: bool | None
) -> Iterator[tuple[float, str]]:
    """The lazy way checks every typical testor, so it is given up if there are too many."""
    pairs = int(objects.pairs_before[-1])
    if lazy or (lazy is None and pairs > _PAIRS_OF_A_TALL_TABLE):
        allowance = math.inf if lazy else _SHARE_RISKED_ON_LAZINESS * pairs / workers.count_slots()
        for price in lazy_sweep(objects, findings, max_size):
            yield 0.0, "checking feature sets against the table"
            if (allowance := allowance - price) < 0:
                break
        else:
            if max_size is not None:
                findings.notices = (
                    f"The matrix of this tall table is exact for sets of up to {max_size} "
                    "features. Its number of rows may not be that of the whole basic matrix.",
                )
            return
    for share in sweep_pairs(objects, findings, workers):
        yield share, "comparing objects"


def _twin_notices(
    table: EncodedTable, findings: Findings, object_of_row: NDArray[np.int64]
) -> tuple[str, ...]:
    if not findings.twin_pairs:
        return ()
    _, first_row = np.unique(object_of_row, return_index=True)
    twins = findings.twins[object_of_row]
    rows = np.flatnonzero(twins != NO_TWIN)
    pairs = np.sort(np.stack([rows, first_row[twins[rows]]], axis=1), axis=1)
    shown = table.row_numbers[np.unique(pairs, axis=0)[:_PAIRS_IN_A_NOTICE]]
    listed = "; ".join(f"rows {one} and {other}" for one, other in shown)
    more = findings.twin_pairs - len(shown)
    subject = "1 pair" if findings.twin_pairs == 1 else f"{findings.twin_pairs:,} pairs"
    return (
        f"Left out {subject} of objects that have different classes but that nothing separates: "
        f"{listed}{f'; and {more:,} more' if more else ''}.",
    )
