"""The main job of refinement: walk the tree, and check each leaf against the table."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words
from parsimon.jit.loops import each_bit
from parsimon.testors.matrix.objects import Objects
from parsimon.testors.matrix.refinement.comparer import Comparer, StoppedError
from parsimon.testors.matrix.refinement.partitions import Partition, Splitters
from parsimon.testors.matrix.refinement.sample import (
    ROWS,
)
from parsimon.testors.matrix.refinement.tree import (
    DEPTH,
    FRESH,
    KEPT,
    branches_of,
    make_tree,
    open_nodes,
    start_at,
    walk_to_a_leaf,
)
from parsimon.testors.problem import BRANCH, CANDIDATES, CHOSEN
from parsimon.testors.running.workers import Allowance

_WORK_OF_A_STRETCH = 300_000
"""How far the tree is walked before it is asked whether comparing would be cheaper."""
_SCANS_RISKED = 2.5
"""A partition is compared whole once the search below it has cost so many times as much."""


class Goal(NamedTuple):
    max_size: int
    compared: Words
    """The known rows account for every pair that these features do not separate."""
    reports_settled: bool


class Checked(NamedTuple):
    """What a job gives."""

    rows: Words
    """The rows that it found."""
    work: int
    left: Words
    """The nodes that are still open, in order."""
    settled: Words
    """Tasks in which every set that hits the known rows is a testor, if they were asked for."""


@dataclass
class _Level:
    """The partition of a node on the path."""

    partition: Partition
    pending: tuple[int, ...]
    """The chosen columns that it is not refined by, as it is too large to keep, or can wait."""
    due: float
    """When the job's work reaches this, the partition is compared whole."""


def check_nodes(
    table: tuple[Objects, Splitters],
    rows: Words,
    nodes: Words,
    goal: Goal,
    budget: int,
    allowance: Allowance,
) -> Checked:
    """Work on `nodes` in order, for about `budget` units, and hand back what is left."""
    checker = _Checker(Comparer(*table, rows, allowance), table[1].ranks, goal)
    done = 0
    try:
        while done < len(nodes) and (not done or checker.comparer.work < budget):
            done += 1
            checker.check(nodes[done - 1], budget)
    except StoppedError:
        pass
    left = np.concatenate([open_nodes(checker.tree), nodes[done:]])
    settled = np.concatenate([nodes[:0], *checker.settled])[:, :BRANCH]
    return Checked(checker.comparer.new_rows, checker.comparer.work, left, settled)


class _Checker:
    """Partitions are made only when a leaf needs them, and are shared along the path."""

    def __init__(self, comparer: Comparer, ranks: NDArray[np.int64], goal: Goal) -> None:
        self.comparer, self._goal = comparer, goal
        self.tree = make_tree(ranks, len(goal.compared), goal.max_size)
        self.settled: list[Words] = []
        self._hits = np.empty((3, 0), np.uint64)
        self._levels: list[_Level] = []
        self._stem: list[tuple[int, _Level]] = []
        """The levels above the first frame, by the column of each. The next node may share them."""
        self._advanced = False

    def check(self, node: Words, budget: int) -> None:
        tree, comparer = self.tree, self.comparer
        start_at(tree, node)
        self._levels = []
        while tree.state[DEPTH] >= 0 and (comparer.work < budget or not self._advanced):
            if self._hits.shape[1] != comparer.sample.columns.shape[1]:
                self._hits = np.empty((3, comparer.sample.columns.shape[1]), np.uint64)
            at_leaf, work = walk_to_a_leaf(tree, comparer.sample, self._hits, _WORK_OF_A_STRETCH)
            del self._levels[tree.state[KEPT] :]
            comparer.spend(work)
            overdue = (at for at, level in enumerate(self._levels) if level.due < comparer.work)
            if (depth := next(overdue, None)) is not None:
                self._compare_whole(depth)
            elif at_leaf:
                self._check_leaf()
            self._advanced = True

    def _check_leaf(self) -> None:
        tree, levels = self.tree, self._levels
        leaf = int(tree.state[DEPTH])
        if not (self._goal.compared & ~tree.frames[leaf, CHOSEN]).any():
            self._settle(leaf)
            return
        if not levels:
            levels.append(self._first_level())
        while not (cheap := self.comparer.is_cheap(levels[-1].partition)) and len(levels) <= leaf:
            levels.append(self._below(levels[-1], int(tree.path[len(levels)])))
        self._compare_whole(len(levels) - 1, to_fail=not cheap)

    def _first_level(self) -> _Level:
        chosen = set(each_bit(self.tree.frames[0, CHOSEN]))
        shared = next((at for at, (j, _) in enumerate(self._stem) if j not in chosen), None)
        self._stem = self._stem[:shared]
        level = self._stem[-1][1] if self._stem else _Level(self.comparer.whole, (), 0)
        rest = chosen.difference(column for column, _ in self._stem)
        for column in sorted(rest, key=self.tree.ranks.__getitem__, reverse=True):
            if not self.comparer.is_cheap(level.partition):
                level = self._below(level, column)
                self._stem.append((column, level))
        return self._new_level(level.partition, level.pending)

    def _below(self, level: _Level, column: int) -> _Level:
        comparer, columns = self.comparer, (*level.pending, column)
        partition, refiner = level.partition, comparer.refiner
        if comparer.is_too_large_to_keep(partition) or refiner.can_wait(partition, columns):
            return self._new_level(partition, columns)
        if refiner.can_join(partition, columns):
            return self._new_level(comparer.refine(partition, columns), ())
        level.partition, level.pending = comparer.refine(partition, level.pending), ()
        return self._below(level, column)

    def _new_level(self, partition: Partition, pending: tuple[int, ...]) -> _Level:
        risked = _SCANS_RISKED * self.comparer.price_of_scan(partition)
        return _Level(partition, pending, self.comparer.work + risked)

    def _compare_whole(self, depth: int, to_fail: bool = False) -> None:
        """Settle the node at `depth`, or with `to_fail` stop at rows that it misses."""
        level, frame = self._levels[depth], self.tree.frames[depth]
        columns = sorted(level.pending, key=self.tree.ranks.__getitem__, reverse=True)
        node = frame[CHOSEN], frame[CANDIDATES]
        known = self.comparer.sample.state[ROWS]
        for piece, _ in self.comparer.pieces(level.partition, columns):
            whole = self.comparer.scan(piece, node, to_fail)
            if not whole or (to_fail and columns and self.comparer.sample.state[ROWS] > known):
                return
        self._settle(depth)

    def _settle(self, depth: int) -> None:
        tree = self.tree
        if self._goal.reports_settled:
            self.settled += [branches_of(node, tree.ranks) for node in open_nodes(tree, depth)]
        tree.state[DEPTH], tree.state[FRESH] = depth - 1, False
        del self._levels[depth:]
