"""Prove a shortlist by a branch and bound whose bounds are linear programs, which HiGHS solves.

HiGHS's dual simplex goes on from node to node. Its own branch and cut is not used: that spends most
of its time on heuristics and cuts, where the local search and the reductions do better.
"""

import math

import highspy
import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, pack, unpack
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.testors.selection.covering.greedy import greedy_set
from parsimon.testors.selection.covering.problem import Covering, lists_of, restricted
from parsimon.testors.selection.covering.reduction import Remainder, whole_of
from parsimon.testors.selection.covering.shortlist import SLICE, Shortlist, Turns

Reals = NDArray[np.float64]

_ROUNDING, _WHOLE = 1e-12, 1e-6
_SIMPLEX = {"output_flag": False, "presolve": "off", "simplex_scale_strategy": 0}
_ONES_AT_ONCE = 20
"""For each column. Heavier rows join when a solution misses them: three times as fast on dfvs."""
_WORK_OF_A_RUN = 200_000


class Relaxation:
    """The linear program of a problem, in which a column may be chosen in part."""

    def __init__(self, best: Shortlist, problem: Covering) -> None:
        self._best, self._problem = best, problem
        self._scale = max(best.unit, best.cost_at(-1) / 1e4)  # HiGHS's tolerances are absolute
        self._highs, self._rows = highspy.Highs(), problem.rows[:0]
        for name, value in _SIMPLEX.items():
            self._highs.setOptionValue(name, value)
        zeros = np.zeros(len(problem.prices))
        self._highs.addCols(len(zeros), problem.costs / self._scale, zeros, zeros, 0, [], [], [])
        self._add_rows(problem.rows)
        self.bound, self.values, self.reduced_costs = 0.0, zeros, zeros

    @property
    def room(self) -> float:
        """How far over the bound a set may cost, and still beat the list."""
        return self._best.cost_to_beat - self._best.unit - self.bound

    def solve(self, node: Remainder) -> Turns:
        """The bound is summed here from the duals, so it holds however inexact they are."""
        highs, problem, width = self._highs, self._problem, len(self.values)
        low, high = unpack(node.forced, width), unpack(node.forced | node.free, width)
        highs.changeColsBounds(width, np.arange(width, dtype=np.int32), low, high)
        highs.setOptionValue("objective_bound", (self.bound + self.room) / self._scale + 1e-3)
        while True:
            highs.run()
            solution, status = highs.getSolution(), highs.getModelStatus().name
            duals = np.maximum(solution.row_dual, 0) * self._scale
            self.values = np.array(solution.col_value)
            self.reduced_costs = problem.costs - _column_sums(self._rows, duals, width)
            terms = self.reduced_costs * np.where(self.reduced_costs < 0, high, low)
            self.bound = duals.sum() + terms.sum() - _ROUNDING * (duals.sum() + abs(terms).sum())
            yield _WORK_OF_A_RUN + highs.getInfoValue("simplex_iteration_count")[1] * self._pivot
            if self.room < 0:
                return
            if status == "kObjectiveBound":
                highs.setOptionValue("objective_bound", math.inf)
            elif status != "kIterationLimit":
                if status != "kOptimal" or not len(missed := self._missed_rows()):
                    return
                self._add_rows(missed)

    def _missed_rows(self) -> Words:
        rows = self._problem.rows
        if len(self._rows) == len(rows):
            return rows[:0]
        sums = np.zeros(len(rows))
        _add_by_row(rows & pack(self.values > 0), self.values, sums)
        return rows[sums < 1 - 10 * _WHOLE]

    def _add_rows(self, rows: Words) -> None:
        weights = np.bitwise_count(rows).sum(axis=1)
        order = np.argsort(weights, kind="stable")
        rows = rows[order[weights[order].cumsum() <= _ONES_AT_ONCE * len(self._problem.prices)]]
        (starts, columns), ones = lists_of(rows), np.ones(len(rows))
        cells = len(columns), starts.astype(np.int32), columns.view(np.int32), np.ones(len(columns))
        self._highs.addRows(len(rows), ones, math.inf * ones, *cells)
        self._rows = np.concatenate([self._rows, rows])
        self._pivot = 3 * self._highs.getNumNz() + 30 * len(self._rows)  # the work of one
        self._highs.setOptionValue("simplex_iteration_limit", 100 + SLICE // self._pivot)


class _PseudoCosts:
    """How far the bound has risen, on average, when each column was left out and when taken."""

    def __init__(self, width: int) -> None:
        self._rises, self._tries = np.zeros((2, 2, width))

    def note(self, column: int, taken: int, move: float, rise: float) -> None:
        self._rises[taken, column] += max(0, rise) / max(move, 0.01)
        self._tries[taken, column] += 1

    def products(self) -> Reals:
        mean = (self._rises.sum(axis=1) + _WHOLE) / (self._tries.sum(axis=1) + 1)
        return ((2 * self._rises + mean[:, None]) / (2 * self._tries + 1)).prod(axis=0)


def branch_on_fractions(best: Shortlist, root: Relaxation) -> Turns:
    """Search the columns that the reduced costs of `root` leave, until the list is optimal."""
    problem = restricted(best.problem, np.flatnonzero(root.reduced_costs <= root.room))
    if len(problem.rows) < len(best.problem.rows):  # they cannot hit every row
        best.raise_bound(best.cost_to_beat)
        return
    relaxation, width = Relaxation(best, problem), len(problem.prices)
    history, nodes = _PseudoCosts(width), [(root.bound, whole_of(problem), (0, 0, math.inf))]
    while nodes:
        best.raise_bound(min(best.cost_to_beat, nodes[0][0]))
        before, node, branch = nodes.pop()
        if best.top == 1:  # the reductions keep only one cheapest set
            node.reduce()
        rows = problem.rows[unpack(node.unhit, len(problem.rows))] & node.free
        if not (weights := np.bitwise_count(rows).sum(axis=1)).all():
            continue
        yield from relaxation.solve(node)
        history.note(*branch, rise=relaxation.bound - before)
        values, reduced_costs = relaxation.values, relaxation.reduced_costs
        doubts = values * (1 + _WHOLE - values)
        if relaxation.room >= 0 and (not len(rows) or doubts.max() < 2 * _WHOLE):
            best.offer(greedy_set(best.problem, 0, tuple(problem.features[values > 0.5])))
        if (room := relaxation.room) < 0 or not len(rows):
            continue
        merits = (problem.costs + best.unit) * _column_sums(rows, 1 / weights, width)
        column = int(np.argmax(merits * (np.maximum(doubts, 0) + _WHOLE**2) * history.products()))
        settled = unpack(node.free, width) & (abs(reduced_costs) > room)
        settled[column] = False
        node = node.fixing(settled & (reduced_costs < 0), settled)
        single = np.arange(width) == column
        for taken in (0, 1):
            step = column, taken, abs(taken - values[column])
            nodes.append((relaxation.bound, node.fixing(single & bool(taken), single), step))
    best.raise_bound(best.cost_to_beat)


def _column_sums(rows: Words, amounts: Reals, width: int) -> Reals:
    sums = np.zeros(width)
    _add_by_column(rows, amounts, sums)
    return sums


@kernel
def _add_by_column(rows: Words, amounts: Reals, sums: Reals) -> None:
    for row in short_range(len(rows)):
        if amounts[row]:
            for column in each_bit(rows[row]):
                sums[column] += amounts[row]


@kernel
def _add_by_row(rows: Words, amounts: Reals, sums: Reals) -> None:
    for row in short_range(len(rows)):
        for column in each_bit(rows[row]):
            sums[row] += amounts[column]
