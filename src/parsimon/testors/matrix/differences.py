"""The distinct difference rows of a table, with the number of pairs behind each."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from parsimon.data.encoded import EncodedTable
from parsimon.jit.bits import ZERO, Words
from parsimon.jit.kernel import kernel
from parsimon.testors.matrix.objects import (
    Objects,
    difference_rows,
    distinct_objects,
    numbered_pairs,
)
from parsimon.testors.matrix.repeats import mix

_WORDS_IN_A_BATCH = 1 << 19

Pairs = tuple[NDArray[np.int64], NDArray[np.int64]]


@dataclass(frozen=True, eq=False)
class DifferenceCounts:
    rows: Words
    """Shape (distinct rows, words); none is empty."""
    counts: NDArray[np.int64]
    exact: bool
    """False if the pairs were sampled."""


def difference_counts(
    table: EncodedTable, *, max_pairs: int | None = None, seed: int = 0
) -> DifferenceCounts:
    """Count every pair, or a uniform sample if distinct objects make more than `max_pairs`."""
    objects, _ = distinct_objects(table)
    counter = _RowCounter(len(objects.planes))
    if max_pairs is None or objects.pairs_before[-1] <= max_pairs:
        for ones, others in all_pairs(objects):
            pairs = objects.copies[ones] * objects.copies[others]
            counter.add(difference_rows(objects, ones, others), pairs)
        return DifferenceCounts(*counter.contents(), exact=True)
    for ones, others in sampled_pairs(objects, max_pairs, seed):
        counter.add(difference_rows(objects, ones, others), np.ones(len(ones), np.int64))
    return DifferenceCounts(*counter.contents(), exact=False)


def pairs_to_spare(pairs: int, share: float) -> int:
    """How many of so many pairs a set may miss, and still separate `share` of them."""
    return math.floor((1 - Fraction(str(share))) * pairs)


def _batch_size(objects: Objects) -> int:
    return max(1, _WORDS_IN_A_BATCH // len(objects.planes))


def all_pairs(objects: Objects) -> Iterator[Pairs]:
    """Every pair of objects of different classes, in batches."""
    count, batch = int(objects.pairs_before[-1]), _batch_size(objects)
    for start in range(0, count, batch):
        yield numbered_pairs(objects, np.arange(start, min(start + batch, count)))


def sampled_pairs(objects: Objects, count: int, seed: int) -> Iterator[Pairs]:
    """Batches of pairs, drawn uniformly from the pairs of the table's rows of different classes."""
    random, batch = np.random.default_rng(seed), _batch_size(objects)
    rows_before = np.concatenate([[0], np.cumsum(objects.copies)])
    first_rival = rows_before[objects.rivals_start]
    pairs = objects.copies * (rows_before[-1] - first_rival)
    for start in range(0, count, batch):
        ones = random.choice(len(pairs), min(batch, count - start), p=pairs / pairs.sum())
        rivals = random.integers(first_rival[ones], rows_before[-1])
        yield ones, np.searchsorted(rows_before, rivals, side="right") - 1


class _RowCounter:
    """A hash table from rows to counts. A count of 0 marks a free slot."""

    def __init__(self, words: int) -> None:
        self._rows = np.zeros((1, words), np.uint64)
        self._counts = np.zeros(1, np.int64)
        self._used = 0

    def add(self, rows: Words, counts: NDArray[np.int64]) -> None:
        needed = 3 * (self._used + len(rows)) // 2
        if needed >= len(self._counts):
            old = self.contents()
            self._rows = np.zeros((1 << needed.bit_length(), rows.shape[1]), np.uint64)
            self._counts = np.zeros(len(self._rows), np.int64)
            _insert(*old, self._rows, self._counts)
        self._used += _insert(rows, counts, self._rows, self._counts)

    def contents(self) -> tuple[Words, NDArray[np.int64]]:
        used = self._counts > 0
        return self._rows[used], self._counts[used]


@kernel
def _insert(rows: Words, counts: NDArray[np.int64], slots: Words, totals: NDArray[np.int64]) -> int:
    """Add the rows that are not empty, and return how many of them are new."""
    new = 0
    for index in range(len(rows)):
        mixed = ones = ZERO
        for word in rows[index]:
            mixed = mix(mixed, word)
            ones |= word
        if not ones:
            continue
        slot = np.int64(mixed) & (len(totals) - 1)
        while totals[slot] and not _equal(slots[slot], rows[index]):
            slot = (slot + 1) & (len(totals) - 1)
        new += totals[slot] == 0
        totals[slot] += counts[index]
        for word in range(rows.shape[1]):
            slots[slot, word] = rows[index, word]
    return new


@kernel(inline=True)
def _equal(left: Words, right: Words) -> bool:
    word = 0
    while word < len(left) and left[word] == right[word]:
        word += 1
    return word == len(left)
