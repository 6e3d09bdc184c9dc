"""Quick answers without proof: what a search starts from, and what it has if it is cut short."""

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import has_bit
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.testors.selection.covering.problem import (
    Columns,
    Covering,
    Integers,
    add_gains,
    price_of,
    tally,
)


def extended(problem: Covering, columns: Columns) -> Columns:
    """`columns` and the one that separates the most further pairs for its price."""
    return (*columns, int(np.argmax(tally(problem, columns).gains / problem.prices)))


def greedy_set(problem: Covering, slack: int, columns: Columns = ()) -> Columns:
    """Grow `columns` until they miss at most `slack` pairs, then drop those to spare."""
    chosen = np.zeros(len(problem.prices), np.bool_)
    chosen[list(columns)] = True
    gains = np.zeros(64 * problem.rows.shape[1], np.int64)
    _complete(problem, slack, chosen, np.zeros(len(problem.rows), np.int32), gains)
    return tuple(np.flatnonzero(chosen).tolist())


@kernel
def _complete(
    problem: Covering,
    slack: int,
    chosen: NDArray[np.bool_],
    hits: NDArray[np.int32],
    gains: Integers,
) -> None:
    rows, pairs, need = problem.rows, problem.pairs, -slack
    for column in short_range(len(chosen)):
        for row in short_range(len(rows) if chosen[column] else 0):
            hits[row] += has_bit(rows[row], column)
    for row in short_range(len(rows)):
        if not hits[row]:
            need += pairs[row]
            add_gains(rows[row], pairs[row], gains)
    while need > 0:
        best, most = 0, 0.0
        for column in short_range(len(chosen)):
            merit = min(gains[column], need) / problem.prices[column]
            best, most = column if merit > most else best, max(merit, most)
        chosen[best], need = True, need - gains[best]
        for row in short_range(len(rows)):
            if has_bit(rows[row], best):
                hits[row] += 1
                if hits[row] == 1:
                    add_gains(rows[row], -pairs[row], gains)
    for column in range(len(chosen) - 1, -1, -1):
        own = 0
        for row in short_range(len(rows) if chosen[column] else 0):
            own += pairs[row] * ((hits[row] == 1) & has_bit(rows[row], column))
        if chosen[column] and need + own <= 0:
            chosen[column], need = False, need + own
            for row in short_range(len(rows)):
                hits[row] -= has_bit(rows[row], column)


def swapped(problem: Covering, columns: Columns, limit: int) -> tuple[Columns, int]:
    """Swap members while that separates more within the price `limit`. Also gives the misses."""
    missed = tally(problem, columns).missed
    settled = 0
    while missed and settled < len(columns):
        member, rest = columns[0], columns[1:]
        state = tally(problem, rest)
        gains = np.where(problem.prices <= limit - price_of(problem, rest), state.gains, -1)
        best = int(np.argmax(gains))
        if state.missed - gains[best] < missed:
            member, missed, settled = best, int(state.missed - gains[best]), 0
        columns, settled = (*rest, member), settled + 1
    return columns, missed
