"""The open work of refinement, and how it is dealt out as jobs."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from parsimon.data.encoded import EncodedTable
from parsimon.jit.bits import Words, pack
from parsimon.testors.matrix.findings import NO_TWINS, Findings, Job
from parsimon.testors.matrix.objects import Objects
from parsimon.testors.matrix.refinement.checking import Checked, Goal, check_nodes
from parsimon.testors.matrix.refinement.first_sets import FirstSets
from parsimon.testors.matrix.refinement.partitions import Splitters, make_splitters
from parsimon.testors.matrix.refinement.tree import split_off
from parsimon.testors.matrix.refinement.twins import Twinned, find_twins
from parsimon.testors.problem import CANDIDATES
from parsimon.testors.running.workers import Allowance, Workers

_OBJECTS_IN_A_SHARE = 25_000


class Refinement:
    """First the pairs that nothing separates are found, and then the tree is checked."""

    words = "checking feature sets against the table"

    def __init__(
        self, table: EncodedTable, objects: Objects, findings: Findings, workers: Workers
    ) -> None:
        self._table, self._objects = table, objects
        self._findings, self._workers = findings, workers
        self.twins, self.work, self.narrowed = NO_TWINS, 0, False
        self.compared: Words | None = None
        """Once the twins are known: all pairs that these features do not separate are compared."""
        self.first_sets: FirstSets | None = None
        self._max_size = len(table.features)
        self._shares, self._idle_shares, self._twinned = 0, list[int](), list[Twinned]()
        self._start_tree()

    def _start_tree(self) -> None:
        root = np.zeros((1, 4, len(self._objects.planes)), np.uint64)
        root[0, CANDIDATES] = pack(np.ones(len(self._table.features), np.bool_))
        self._idle, self._busy = [root], dict[object, Words]()

    def narrow(self, max_size: int | None, sets: int | None) -> None:
        """Start the tree again, for the first `sets` of up to `max_size` features."""
        self.narrowed, self._max_size = True, min(self._max_size, max_size or self._max_size)
        self.first_sets = None if sets is None else FirstSets(sets, self._max_size)
        self._start_tree()

    def resume(self, batches: list[Words]) -> None:
        self._idle = batches

    @property
    def batches(self) -> list[Words]:
        """Lists of open nodes. Each is worked through in order, and apart from the others."""
        return [*self._busy.values(), *self._idle]

    @property
    def done(self) -> bool:
        enough = self.first_sets is not None and self.first_sets.are_enough
        return enough or not (self._idle or self._busy)

    @cached_property
    def _splitters(self) -> Splitters:
        return make_splitters(self._table, self._objects)

    @cached_property
    def _shared(self) -> Any:
        return self._workers.share((self._objects, self._splitters))

    def next_job(self, budget: int, allowance: Allowance, free: int) -> Job | None:
        """`free` is the number of jobs that could start now."""
        if self.compared is None:
            return self._next_twin_job(allowance)
        if not self._idle:
            return None
        nodes, key = self._idle.pop(), object()
        while len(self._idle) < free - 1 and (halves := split_off(nodes, self._splitters.ranks)):
            nodes = halves[0]
            self._idle.append(halves[1])
        self._busy[key] = nodes
        goal = Goal(self._max_size, self.compared, self.first_sets is not None)
        arguments = self._shared, self._findings.rows, nodes, goal, budget, allowance
        return Job(check_nodes, arguments, partial(self._accept_nodes, key))

    def _accept_nodes(self, key: object, outcome: Checked) -> None:
        self._findings.add(outcome.rows)
        self.work += outcome.work
        if key not in self._busy:  # the tree was started again meanwhile
            return
        if len(outcome.left):
            self._idle.append(outcome.left)
        del self._busy[key]
        if self.first_sets and len(outcome.settled):
            self.first_sets.add(outcome.settled, self._findings.basic_rows())

    def _next_twin_job(self, allowance: Allowance) -> Job | None:
        if not self._shares:
            most = 1 + len(self._objects.labels) // _OBJECTS_IN_A_SHARE
            self._shares = 1 << (min(self._workers.count_slots(), most).bit_length() - 1)
            self._idle_shares = list(range(self._shares))
        if not self._idle_shares:
            return None
        share = self._idle_shares.pop()
        arguments = self._shared, self._findings.rows, share, self._shares, allowance
        return Job(find_twins, arguments, partial(self._accept_twins, share))

    def _accept_twins(self, share: int, outcome: Twinned) -> None:
        self._findings.add(outcome.rows)
        self.work += outcome.work
        if outcome.twins is None:
            self._idle_shares.append(share)
            return
        self._twinned.append(outcome)
        if len(self._twinned) == self._shares:
            self.twins = sum((each.twins for each in self._twinned if each.twins), NO_TWINS)
            self.compared = np.bitwise_or.reduce([each.refined_by for each in self._twinned])
