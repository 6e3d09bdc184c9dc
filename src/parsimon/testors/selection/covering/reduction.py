"""Shrink a covering problem without changing the cost of its cheapest set."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import NEVER, Deadline
from parsimon.jit.bits import Words, clear_bit, has_bit, pack, popcount, set_bit, unpack
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import copy_mask, drop_bits, keep_bits, lowest_bit, overlap, shared_bits
from parsimon.testors.parts import plan_parts
from parsimon.testors.problem import transposed
from parsimon.testors.selection.covering.problem import Covering, Integers, restricted

_MOST_ROWS_COMPARED = 30_000
"""Comparing rows takes their number squared, and a taller matrix has been absorbed already."""


class Remainder(NamedTuple):
    """What is left of a problem: the rows to hit, the columns to choose from, and those chosen."""

    rows: Words
    columns: Words
    costs: Integers
    unhit: Words
    free: Words
    forced: Words
    row_mask: Words
    column_mask: Words
    """Scratch, as is `row_mask`."""

    def reduce(self, deadline: Deadline = NEVER) -> None:
        while _reduce_once(self, len(self.rows) <= _MOST_ROWS_COMPARED) and not deadline.passed:
            pass

    def fixing(self, taken: NDArray[np.bool_], settled: NDArray[np.bool_]) -> "Remainder":
        """A copy in which the `settled` columns are not free, and those `taken` are forced."""
        unhit = self.unhit & ~np.bitwise_or.reduce(self.columns[: len(taken)][taken])
        free, forced = self.free & ~pack(settled), self.forced | pack(taken)
        return self._replace(unhit=unhit, free=free, forced=forced)


def whole_of(problem: Covering) -> Remainder:
    masks = pack(np.ones(len(problem.rows), np.bool_)), pack(np.ones(len(problem.prices), np.bool_))
    empty = (np.zeros_like(masks[side]) for side in (1, 0, 1))
    return Remainder(problem.rows, transposed(problem.rows), problem.costs, *masks, *empty)


def reduced(problem: Covering, deadline: Deadline) -> tuple[list[int], list[Covering]]:
    """The columns that a cheapest set is known to hold, and independent parts that hold the rest.

    The smallest part comes first. The `features` of each are columns of `problem`.
    """
    rest, height, parts = whole_of(problem), len(problem.rows), []
    rest.reduce(deadline)
    left = problem.rows[unpack(rest.unhit, height)] & rest.free
    for groups in plan_parts(left, margin=2):  # with a margin, no columns are merged
        usable = np.ravel(groups)
        held = np.bitwise_or.reduce(rest.columns[usable]) & rest.unhit
        parts.append(restricted(problem, usable, np.flatnonzero(unpack(held, height))))
    return list(each_bit(rest.forced)), parts


@kernel
def _reduce_once(rest: Remainder, compare_rows: bool) -> bool:
    """Apply each rule wherever it holds. Returns whether any did."""
    changed = False
    for row in short_range(len(rest.rows)):
        if has_bit(rest.unhit, row):
            changed |= _force(rest, row) or (compare_rows and _drop_supersets(rest, row))
    for column in range(len(rest.costs) - 1, -1, -1):
        if has_bit(rest.free, column) and _is_dominated(rest, column):
            clear_bit(rest.free, column)
            changed = True
    return changed


@kernel(inline=True)
def _force(rest: Remainder, row: int) -> bool:
    """Take the column of a row that has only one. The row's columns stay in `column_mask`."""
    own, size = rest.column_mask, 0
    for word in short_range(len(own)):
        own[word] = rest.rows[row, word] & rest.free[word]
        size += popcount(own[word])
    if size == 1:
        set_bit(rest.forced, lowest_bit(own))
        drop_bits(rest.free, own)
        drop_bits(rest.unhit, rest.columns[lowest_bit(own)])
    return size == 1


@kernel(inline=True)
def _drop_supersets(rest: Remainder, row: int) -> bool:
    """Whatever hits `row` hits the other rows that hold all its columns."""
    clear_bit(rest.unhit, row)
    shared_bits(rest.columns, rest.column_mask, rest.unhit, rest.row_mask)
    drop_bits(rest.unhit, rest.row_mask)
    set_bit(rest.unhit, row)
    return lowest_bit(rest.row_mask) >= 0


@kernel(inline=True)
def _is_dominated(rest: Remainder, column: int) -> bool:
    """Whether it has no row, or another column that costs no more hits all its rows."""
    if not overlap(rest.columns[column], rest.unhit):
        return True
    copy_mask(rest.columns[column], rest.row_mask)
    keep_bits(rest.row_mask, rest.unhit)
    clear_bit(rest.free, column)
    shared_bits(rest.rows, rest.row_mask, rest.free, rest.column_mask)
    set_bit(rest.free, column)
    rival = lowest_bit(rest.column_mask)
    return rival >= 0 and rest.costs[rival] <= rest.costs[column]
