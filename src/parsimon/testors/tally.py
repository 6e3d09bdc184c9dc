"""What is remembered of the sets found in one part: counts by size and column, and the shortest."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ONE, Words, clear_bit, set_bit
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import copy_mask
from parsimon.testors.matrix.absorption import weights_of
from parsimon.testors.problem import FINISHERS, PREFIX

SHORTEST_KEPT = 10

Columns = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Tally:
    """All counts are Python integers, which do not overflow."""

    count: int = 0
    by_size: dict[int, NDArray[Any]] = field(default_factory=dict)
    """For each size, how many sets hold each column, and last how many there are in all.

    Empty if the sets were only counted.
    """
    shortest: tuple[Columns, ...] = ()

    def __add__(self, other: "Tally") -> "Tally":
        by_size = self.by_size | {
            size: self.by_size.get(size, 0) + sums for size, sums in other.by_size.items()
        }
        return Tally(self.count + other.count, by_size, earliest([*self.shortest, *other.shortest]))


def earliest(sets: list[Columns]) -> tuple[Columns, ...]:
    """The first few, in column order, of the sets of the least size."""
    least = min(map(len, sets), default=0)
    return tuple(sorted(each for each in sets if len(each) == least)[:SHORTEST_KEPT])


def tally_bundles(bundles: Words, copies: NDArray[np.int64]) -> tuple[Tally, int]:
    """Tally sets in which each column stands for its `copies`. Also returns the work done."""
    if not len(bundles):
        return Tally(), 0
    sizes = weights_of(bundles[:, PREFIX]) + 1
    least, most = int(sizes.min()), int(sizes.max())
    sums = np.zeros((most - least + 1, len(copies) + 1), np.int64)
    most_sets = len(bundles) * int(copies.sum()) * math.prod(np.sort(copies)[-most:].tolist())
    if most_sets < 2**63:
        _add_up(bundles, sizes - least, np.ones_like(sizes), copies, sums)
    else:  # the same loop, uncompiled, on Python's integers
        sums = sums.astype(object)
        _add_up.py_func(bundles, sizes - least, [1] * len(sizes), copies.astype(object), sums)
    by_size = {least + step: row for step, row in enumerate(sums.astype(object)) if row[-1]}

    best = np.empty((SHORTEST_KEPT + 1, bundles.shape[2]), np.uint64)
    kept = _keep_earliest(bundles[sizes == least], best)
    shortest = tuple(tuple(each_bit(mask)) for mask in best[:kept])
    work = len(bundles) * (10 + most) * (1 if most_sets < 2**63 else 500)
    return Tally(sum(row[-1] for row in by_size.values()), by_size, shortest), work


def tally_weighted(bundles: Words, log_weights: NDArray[np.float64], columns: int) -> Tally:
    """Tally sets that each stand for 2 to the power of their bundle's weight."""
    if not len(bundles):
        return Tally()
    sizes, shift = weights_of(bundles[:, PREFIX]) + 1, max(0, int(log_weights.max()) - 500)
    least = int(sizes.min())
    sums = np.zeros((sizes.max() - least + 1, columns + 1))
    _add_up(bundles, sizes - least, np.exp2(log_weights - shift), np.ones(columns), sums)
    whole: Any = np.frompyfunc(int, 1, 1)(sums.round()) << shift
    by_size = {least + step: row for step, row in enumerate(whole) if row[-1]}
    return Tally(sum(whole[:, -1]), by_size)


@kernel
def _add_up(bundles: Words, lines: NDArray[np.int64], weights: Any, copies: Any, sums: Any) -> None:
    for index in range(len(bundles)):
        line, ways, endings = sums[lines[index]], weights[index], 0
        for column in each_bit(bundles[index, PREFIX]):
            ways *= copies[column]
        for column in each_bit(bundles[index, FINISHERS]):
            endings += copies[column]
            line[column] += ways * copies[column]
        for column in each_bit(bundles[index, PREFIX]):
            line[column] += ways * endings
        line[-1] += ways * endings


@kernel
def _keep_earliest(bundles: Words, best: Words) -> int:
    """Insertion sort into `best`, whose last place is scratch. Returns how many were kept."""
    kept = 0
    for index in range(len(bundles)):
        members = bundles[index, PREFIX]
        for finisher in each_bit(bundles[index, FINISHERS]):
            set_bit(members, finisher)
            place = kept
            while place and _precedes(members, best[place - 1]):
                copy_mask(best[place - 1], best[place])
                place -= 1
            copy_mask(members, best[place])
            clear_bit(members, finisher)
            kept = min(kept + 1, SHORTEST_KEPT)
            if place == SHORTEST_KEPT:  # later finishers come later still
                break
    return kept


@kernel(inline=True)
def _precedes(left: Words, right: Words) -> bool:
    """Of two sets of one size, the one that holds the first column in which they differ."""
    for word in short_range(len(left)):
        differing = left[word] ^ right[word]
        if differing:
            return (left[word] & differing & ~(differing - ONE)) != 0
    return False
