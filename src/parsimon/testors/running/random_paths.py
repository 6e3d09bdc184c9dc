"""Estimate the size of a search from random paths through its tree (Knuth, 1975).

A path stops at the first sub-tree that the real search finishes within a small budget. What it
meets on the way, times the numbers of branches above, is an unbiased guess at the whole tree.
"""

import math
import random
from dataclasses import dataclass, field

from parsimon.jit.bits import Words
from parsimon.testors.parts import Part
from parsimon.testors.problem import BUNDLES, make_found, whole_task
from parsimon.testors.running.jobs import JobSpec, run_job
from parsimon.testors.search.walk import Branches, split_task
from parsimon.testors.tally import Tally, tally_bundles

_WORK_OF_A_LEAF = 300_000
_WORK_OF_A_VISIT = 200_000
"""What Python spends on a node, so that sampling can be given a budget too."""


@dataclass(frozen=True, eq=False)
class _Node:
    tally: Tally
    work: int
    walking: int
    branches: Branches | None = None
    """None if the node has none, or if its sub-tree was searched whole."""
    children: dict[int, "_Node"] = field(default_factory=dict)


class Sampler:
    """Samples the tree of one part. The nodes met are kept, as paths share the upper ones."""

    def __init__(self, part: Part, detailed: bool, seed: int = 0) -> None:
        self._part, self._spec = part, JobSpec([part], detailed=detailed)
        self._random = random.Random(seed)
        self._spent = self._work = self._walking = self._squares = self.paths = 0
        self._sum = Tally()
        self._root = self._visit(whole_task(part.problem))

    def sample(self, budget: int) -> None:
        """Follow at least one more path."""
        stop = self._spent + budget
        while True:
            self._follow_path()
            if self._spent >= stop or not self._root.branches:
                return

    @property
    def work(self) -> int:
        return self._work // self.paths

    @property
    def walking(self) -> int:
        return self._walking // self.paths

    @property
    def tally(self) -> Tally:
        means = {size: -(-sums // self.paths) for size, sums in self._sum.by_size.items()}
        return Tally(-(-self._sum.count // self.paths), means)

    @property
    def relative_error(self) -> float:
        """The standard error of the count, over the count."""
        if not self._root.branches:
            return 0.0
        if self.paths < 2 or not self._sum.count:
            return 1.0
        spread = self.paths * self._squares / self._sum.count**2 - 1
        return math.sqrt(max(0.0, spread) / (self.paths - 1))

    def _follow_path(self) -> None:
        node, weight, tally = self._root, 1, Tally()
        while True:
            by_size = {size: weight * sums for size, sums in node.tally.by_size.items()}
            tally += Tally(weight * node.tally.count, by_size)
            self._work += weight * node.work
            self._walking += weight * node.walking
            self._spent += _WORK_OF_A_VISIT // 20
            if not node.branches:
                break
            weight *= node.branches.number
            branch = self._random.randrange(node.branches.number)
            if branch not in node.children:
                node.children[branch] = self._visit(node.branches.task(branch)[None])
            node = node.children[branch]
        self._sum += tally
        self._squares += tally.count**2
        self.paths += 1

    def _visit(self, tasks: Words) -> _Node:
        left, tally, work, walking, *_ = run_job(self._spec, 0, tasks, _WORK_OF_A_LEAF)
        self._spent += work + _WORK_OF_A_VISIT
        if not len(left):
            return _Node(tally, work, walking)
        found = make_found(self._part.problem, 1)
        branches = split_task(self._part.problem, tasks[0], found)
        tally, _ = tally_bundles(found.bundles[: found.totals[BUNDLES]], self._part.copies)
        return _Node(tally, 0, 0, branches if branches.number else None)
