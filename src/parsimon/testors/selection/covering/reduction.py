"""Shrink a covering problem without changing the cost of its cheapest set."""

from typing import NamedTuple

import numpy as np

from parsimon.deadline import Deadline
from parsimon.jit.bits import Words, clear_bit, has_bit, pack, popcount, set_bit, unpack
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import copy_mask, drop_bits, keep_bits, lowest_bit, overlap, shared_bits
from parsimon.testors.parts import plan_parts
from parsimon.testors.problem import transposed
from parsimon.testors.selection.covering.problem import Covering, Integers, restricted

_MOST_ROWS_COMPARED = 30_000
"""Comparing rows takes their number squared, and a taller matrix has been absorbed already."""


class _Matrix(NamedTuple):
    rows: Words
    columns: Words
    costs: Integers
    live_rows: Words
    live_columns: Words
    forced: Words
    row_mask: Words
    column_mask: Words
    """Scratch, as is `row_mask`."""


def reduced(problem: Covering, deadline: Deadline) -> tuple[list[int], list[Covering]]:
    """The columns that a cheapest set is known to hold, and independent parts that hold the rest.

    The smallest part comes first. The `features` of each are columns of `problem`.
    """
    height, width = len(problem.rows), len(problem.prices)
    live = pack(np.ones(height, np.bool_)), pack(np.ones(width, np.bool_))
    spare = (np.zeros_like(live[side]) for side in (1, 0, 1))
    columns, costs = transposed(problem.rows), problem.prices // problem.step
    matrix = _Matrix(problem.rows, columns, costs, *live, *spare)
    while _reduce_once(matrix, height <= _MOST_ROWS_COMPARED) and not deadline.passed:
        pass
    left = np.flatnonzero(unpack(matrix.live_rows, height))
    parts = []
    for groups in plan_parts(problem.rows[left] & matrix.live_columns, margin=2):  # none merged
        usable = np.ravel(groups)
        held = np.bitwise_or.reduce(columns[usable]) & matrix.live_rows
        parts.append(restricted(problem, usable, np.flatnonzero(unpack(held, height))))
    return list(each_bit(matrix.forced)), parts


@kernel
def _reduce_once(matrix: _Matrix, compare_rows: bool) -> bool:
    """Apply each rule wherever it holds. Returns whether any did."""
    changed = False
    for row in short_range(len(matrix.rows)):
        if has_bit(matrix.live_rows, row):
            changed |= _force(matrix, row) or (compare_rows and _drop_supersets(matrix, row))
    for column in range(len(matrix.costs) - 1, -1, -1):
        if has_bit(matrix.live_columns, column) and _is_dominated(matrix, column):
            clear_bit(matrix.live_columns, column)
            changed = True
    return changed


@kernel(inline=True)
def _force(matrix: _Matrix, row: int) -> bool:
    """Take the column of a row that has only one. The row's columns stay in `column_mask`."""
    own, size = matrix.column_mask, 0
    for word in short_range(len(own)):
        own[word] = matrix.rows[row, word] & matrix.live_columns[word]
        size += popcount(own[word])
    if size == 1:
        set_bit(matrix.forced, lowest_bit(own))
        drop_bits(matrix.live_columns, own)
        drop_bits(matrix.live_rows, matrix.columns[lowest_bit(own)])
    return size == 1


@kernel(inline=True)
def _drop_supersets(matrix: _Matrix, row: int) -> bool:
    """Whatever hits `row` hits the other rows that hold all its columns."""
    clear_bit(matrix.live_rows, row)
    shared_bits(matrix.columns, matrix.column_mask, matrix.live_rows, matrix.row_mask)
    drop_bits(matrix.live_rows, matrix.row_mask)
    set_bit(matrix.live_rows, row)
    return lowest_bit(matrix.row_mask) >= 0


@kernel(inline=True)
def _is_dominated(matrix: _Matrix, column: int) -> bool:
    """Whether it has no row, or another column that costs no more hits all its rows."""
    if not overlap(matrix.columns[column], matrix.live_rows):
        return True
    copy_mask(matrix.columns[column], matrix.row_mask)
    keep_bits(matrix.row_mask, matrix.live_rows)
    clear_bit(matrix.live_columns, column)
    shared_bits(matrix.rows, matrix.row_mask, matrix.live_columns, matrix.column_mask)
    set_bit(matrix.live_columns, column)
    rival = lowest_bit(matrix.column_mask)
    return rival >= 0 and matrix.costs[rival] <= matrix.costs[column]
