"""Guess how much each branch of a node holds, before the branch is taken.

The logarithm of the guess is linear in a few features, with slopes that change with the level.
Guesses steer a pass and cannot bias it, so they are computed roughly, from a sample of the rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ZERO, Words
from parsimon.jit.kernel import kernel
from parsimon.jit.lanes import WIDTH, load, spread, spread_from, store_chosen
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import count_bits
from parsimon.testors.problem import BRANCH, CANDIDATES
from parsimon.testors.search.narrow import DEPTH
from parsimon.testors.search.row_lists import length_of
from parsimon.testors.search.walk import Kernels

Floats = NDArray[np.float64]

LEFT, UNHIT, HIT, DENSITY, FEATURES = range(5)
"""Logarithms to base 2: of the candidates `LEFT` to a branch, of the rows that it leaves `UNHIT`
and that it will `HIT`, and of the `DENSITY` of its candidates in the rows."""

_ROWS_IN_A_BYTE = 255
_MOST_ROWS = 4 * _ROWS_IN_A_BYTE
_LOWEST_BITS = np.uint64(0x0101010101010101)


class Branches(NamedTuple):
    """The branches of the current node, in the search's order."""

    columns: NDArray[np.int64]
    features: Floats
    """Shape (columns, `FEATURES`)."""
    guesses: Floats
    holders: NDArray[np.int64]
    """For each column, how many of the sampled rows hold it."""
    rows: NDArray[np.int64]
    """Where each sampled row starts."""
    counters: Words
    """The shifts 0 to 7, then scratch."""


def make_branches(columns: int) -> Branches:
    return Branches(
        columns=np.empty(columns, np.int64),
        features=np.empty((columns, FEATURES)),
        guesses=np.empty(columns),
        holders=np.empty(columns, np.int64),
        rows=np.empty(_MOST_ROWS, np.int64),
        counters=np.arange(3 * WIDTH, dtype=np.uint64),
    )


@kernel(inline=True)
def rough_log2(value: float) -> float:
    """Read off a positive number's bits. It is at most 0.09 too low."""
    return float(np.float64(value).view(np.int64)) * 2.0**-52 - 1023


@kernel(inline=True)
def rough_exp2(power: float) -> float:
    """The inverse of `rough_log2`, and never less than 2 ** -1000."""
    return float(np.int64((max(power, -1000.0) + 1023) * 2.0**52).view(np.float64))


@kernel
def describe_branches(kernels: Kernels, cells: Words, branches: Branches) -> tuple[int, int]:
    """Write the columns and the features. Returns how many branches there are, and the work done.

    `cells` are the matrix's rows, end to end.
    """
    wide, narrow = kernels.wide, kernels.narrow
    depth = narrow.state[DEPTH]
    if depth:
        at, frame = narrow.starts[depth], narrow.frames[depth]
        unhit = length_of(narrow.arena, at)
        step = (unhit - 1) // _MOST_ROWS + 1
        for place, row in enumerate(short_range(0, unhit, step)):
            branches.rows[place] = at + 1 + row
        cells, candidates = narrow.arena, frame[CANDIDATES : CANDIDATES + 1]
        branch = frame[BRANCH : BRANCH + 1]
    else:
        masks, unhit = wide.frames[wide.depth[0]], count_bits(wide.short)
        candidates, branch = masks[CANDIDATES], masks[BRANCH]
        step, place, wait = (unhit - 1) // _MOST_ROWS + 1, 0, 0
        for number in each_bit(wide.short):
            branches.rows[min(place, _MOST_ROWS - 1)] = number * len(branch)
            place, wait = place + (wait == 0), (wait or step) - 1
    sampled = (unhit - 1) // step + 1
    for word in short_range(len(branch)):
        _count_holders(cells, branches, sampled, word)

    left, ones, count, scale = count_bits(candidates), 0, 0, unhit / sampled
    for column in each_bit(candidates):
        ones += branches.holders[column]
    for column in each_bit(branch):
        features, hit = branches.features[count], branches.holders[column]
        left, ones = left - 1, ones - hit
        features[LEFT] = rough_log2(left + 0.5)
        features[UNHIT] = rough_log2((sampled - hit + 0.5) * scale)
        features[HIT] = rough_log2((hit + 0.5) * scale)
        features[DENSITY] = rough_log2((ones + 0.5) / (sampled * (left + 1)))
        branches.columns[count] = column
        count += 1
    return count, 100 + (40 + sampled) * len(branch) + 15 * count


@kernel(inline=True)
def _count_holders(cells: Words, branches: Branches, sampled: int, word: int) -> None:
    """Lane i counts bit i of each byte, so that a row is added to all 64 counts at once."""
    holders, counters, shifts = branches.holders, branches.counters, load(branches.counters, 0)
    for column in range(64):
        holders[64 * word + column] = 0
    for first in short_range(0, sampled, _ROWS_IN_A_BYTE):
        counts = spread(ZERO)
        for place in short_range(first, min(first + _ROWS_IN_A_BYTE, sampled)):
            row = spread_from(cells, branches.rows[place] + word)
            counts += row >> shifts & spread(_LOWEST_BITS)
        store_chosen(counters, WIDTH, counts, 255)
        for byte in range(8):
            for lane in range(WIDTH):
                count = np.int64(counters[WIDTH + lane]) >> 8 * byte & 255
                holders[64 * word + 8 * byte + lane] += count
