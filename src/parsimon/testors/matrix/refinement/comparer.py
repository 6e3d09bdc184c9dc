"""Refine partitions and scan them, and count the work in units of very roughly a nanosecond."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words
from parsimon.testors.matrix.objects import Objects
from parsimon.testors.matrix.refinement.partitions import Partition, Refiner, Splitters
from parsimon.testors.matrix.refinement.sample import (
    BLOCK,
    OTHER,
    ROWS,
    list_unhit,
    make_sample,
    scan,
)
from parsimon.testors.running.workers import Allowance

_WORK_OF_A_CALL, _WORK_BETWEEN_LOOKS = 5_000, 100_000
_WORK_OF_A_MEMBER = 3
_WORK_OF_A_BLOCK = 25
_WORK_OF_A_SLICE = 20_000_000
_REFINEMENTS_WORTH_A_SCAN = 2
_SAMPLING_SHARE = 0.05
"""A failed check goes on sampling for this share of the price of a refinement."""
_SIZE_OF_A_PIECE = 1 << 17
_WORDS_IN_CACHE = 1 << 18
_NO_TWINS = np.empty(0, np.int64)


class StoppedError(Exception):
    """The job's allowance is spent."""


class Comparer:
    """Refines and scans, and counts the work."""

    def __init__(
        self, objects: Objects, splitters: Splitters, rows: Words, allowance: Allowance
    ) -> None:
        self._objects, self._allowance, self._given = objects, allowance, len(rows)
        self.refiner = Refiner(objects, splitters)
        reads = len(objects.planes) * objects.planes.shape[1] + 3 * len(objects.loose.columns)
        self._price = 4 + reads
        self._member_price = 4 + reads * min(len(objects.labels) * reads // _WORDS_IN_CACHE, 3)
        self._next_look = 0
        self.whole, self.sample = self.refiner.whole, make_sample(rows)
        self.work = 20 * _WORK_OF_A_CALL + 3 * int(np.bitwise_count(rows).sum())

    @property
    def new_rows(self) -> Words:
        return self.sample.known[self._given :]

    def spend(self, work: int) -> None:
        self.work += work + _WORK_OF_A_CALL
        if self.work >= self._next_look:
            self._next_look = self.work + _WORK_BETWEEN_LOOKS
            if self._allowance.is_spent(self.work):
                raise StoppedError

    def price_of_scan(self, partition: Partition) -> int:
        return partition.pairs * self._price + partition.size * self._member_price

    def is_cheap(self, partition: Partition) -> bool:
        return self.price_of_scan(partition) <= _REFINEMENTS_WORTH_A_SCAN * _price_of(partition)

    def is_too_large_to_keep(self, partition: Partition) -> bool:
        return partition.size > 2 * self.whole.size + _SIZE_OF_A_PIECE

    def refine(self, partition: Partition, columns: Sequence[int]) -> Partition:
        refined = self.refiner.refine(partition, columns)
        joining = (len(columns) - 1) * partition.size // 2
        self.spend(_price_of(partition) + joining + _WORK_OF_A_BLOCK * len(refined.blocks))
        return refined

    def pieces(
        self, partition: Partition, columns: Sequence[int]
    ) -> Iterator[tuple[Partition, int]]:
        """Refine by `columns` while that pays, and say by how many, a piece at a time.

        Missing cells and tolerances make partitions grow, and pieces keep them in the cache.
        """
        stack = [(partition, 0)]
        while stack:
            partition, done = stack.pop()
            if done == len(columns) or self.is_cheap(partition):
                yield partition, done
            elif partition.size > _SIZE_OF_A_PIECE and len(partition.blocks) > 1:
                stack += [(half, done) for half in partition.halves()]
            else:
                joined = self._joined(partition, columns[done:])
                stack.append((self.refine(partition, joined), done + len(joined)))

    def _joined(self, partition: Partition, columns: Sequence[int]) -> Sequence[int]:
        """The first of `columns`, as many as are best taken at once."""
        count = 1
        while (
            count < len(columns)
            and self.refiner.can_wait(partition, columns[:count])
            and self.refiner.can_join(partition, columns[: count + 1])
        ):
            count += 1
        return columns[:count]

    def scan(
        self,
        partition: Partition,
        node: tuple[Words, Words],
        to_fail: bool = False,
        twins: NDArray[np.int64] = _NO_TWINS,
    ) -> bool:
        """Returns whether every pair was compared. `to_fail` stops soon after a row is added."""
        if not len(partition.blocks):
            return True
        list_unhit(self.sample, *node)
        self.sample.state[BLOCK : OTHER + 1] = 0
        known = int(self.sample.state[ROWS])
        self.spend(known * len(node[0]))
        budget = int(_SAMPLING_SHARE * _price_of(partition)) if to_fail else _WORK_OF_A_SLICE
        while True:
            if self.sample.is_full:
                self.sample = self.sample.grown()
            self.spend(
                scan(self._objects, partition[:2], self.sample, node, twins, self._price, budget)
            )
            if self.sample.state[BLOCK] == len(partition.blocks):
                return True
            if to_fail and self.sample.state[ROWS] > known:
                return False
            budget = min(2 * budget, _WORK_OF_A_SLICE)


def _price_of(partition: Partition) -> int:
    """The work of refining it."""
    blocks = _WORK_OF_A_BLOCK * len(partition.blocks)
    return 2 * _WORK_OF_A_CALL + _WORK_OF_A_MEMBER * partition.size + blocks
