"""The difference rows that a job knows, and the comparisons that add to them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ZERO, Words, set_bit
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import copy_mask, lies_within, overlap
from parsimon.testors.matrix.findings import note_twins
from parsimon.testors.matrix.objects import Objects, compare_two
from parsimon.testors.matrix.refinement.partitions import (
    OTHER_START,
    OTHER_STOP,
    START,
    STOP,
    Numbers,
)

ROWS, UNHIT, BLOCK, MEMBER, OTHER, TWIN_PAIRS, LAST_PAIR = range(7)
_SPARE_ROWS = 512


class Sample(NamedTuple):
    rows: Words
    """Shape (room, words). Rows are only added, so some may hold others."""
    columns: Words
    """Shape (64 * words, room / 64): the transpose."""
    unhit: Words
    """During a scan, the candidates in each row that the chosen columns do not hit."""
    state: NDArray[np.int64]
    """The number of `ROWS` and `UNHIT` ones; a scan's next pair; the `TWIN_PAIRS` that scans met;
    and the two objects of the `LAST_PAIR` that gave a row."""

    @property
    def known(self) -> Words:
        return self.rows[: self.state[ROWS]]

    @property
    def is_full(self) -> bool:
        return bool(self.state[ROWS] >= len(self.rows) - 1)

    def grown(self) -> "Sample":
        grown = make_sample(self.known)
        grown.unhit[: len(self.unhit)], grown.state[:] = self.unhit, self.state
        return grown


def make_sample(rows: Words) -> Sample:
    room, words = (3 * len(rows) // 2 + _SPARE_ROWS) // 64 * 64, rows.shape[1]
    sample = Sample(
        rows=np.empty((room, words), np.uint64),
        columns=np.zeros((64 * words, room // 64), np.uint64),
        unhit=np.empty((room, words), np.uint64),
        state=np.zeros(LAST_PAIR + 2, np.int64),
    )
    _add_rows(sample, rows)
    return sample


@kernel
def _add_rows(sample: Sample, rows: Words) -> None:
    for index in short_range(len(rows)):
        copy_mask(rows[index], sample.rows[index])
        _keep_next_row(sample)


@kernel(inline=True)
def _keep_next_row(sample: Sample) -> None:
    for column in each_bit(sample.rows[sample.state[ROWS]]):
        set_bit(sample.columns[column], sample.state[ROWS])
    sample.state[ROWS] += 1


@kernel
def list_unhit(sample: Sample, chosen: Words, candidates: Words) -> None:
    """Prepare for the scans of one node."""
    sample.state[UNHIT] = 0
    for index in short_range(sample.state[ROWS]):
        _write_unhit(sample, sample.rows[index], candidates)
        sample.state[UNHIT] += not overlap(sample.rows[index], chosen)


@kernel(inline=True)
def _write_unhit(sample: Sample, row: Words, candidates: Words) -> None:
    for word in short_range(len(row)):
        sample.unhit[sample.state[UNHIT], word] = row[word] & candidates[word]


def price_of_a_pair(objects: Objects) -> int:
    words, planes, _ = objects.planes.shape
    return 6 + words * planes + 4 * len(objects.criteria.columns)


@kernel
def scan(
    objects: Objects,
    members: Numbers,
    blocks: Numbers,
    sample: Sample,
    node: tuple[Words, Words],
    twins: NDArray[np.int64],
    price: int,
    budget: int,
) -> int:
    """Compare the pairs of a partition, from where the last call stopped. Returns the work done.

    A pair's row is added if a set of the `node`, which is its chosen columns and its candidates,
    could hit every known row and miss this one. Pairs that nothing separates go in `twins`, unless
    that is empty.
    """
    state, work = sample.state, 0
    while state[BLOCK] < len(blocks):
        block = blocks[state[BLOCK]]
        ones = members[block[START] : block[STOP]]
        others = members[block[OTHER_START] : block[OTHER_STOP]]
        for place in short_range(state[MEMBER], len(ones)):
            one, first = ones[place], place + 1 if block[START] == block[OTHER_START] else 0
            for other_place in short_range(max(first, state[OTHER]), len(others)):
                if work > budget or state[ROWS] == len(sample.rows) - 1:
                    state[MEMBER], state[OTHER] = place, other_place
                    return work
                other, work = others[other_place], work + 1
                if max(one, other) >= objects.rivals_start[min(one, other)]:
                    work += price + _meet(objects, one, other, sample, node, twins)
            state[OTHER] = 0
        state[BLOCK], state[MEMBER] = state[BLOCK] + 1, 0
    return work


@kernel(inline=True)
def _meet(
    objects: Objects,
    one: int,
    other: int,
    sample: Sample,
    node: tuple[Words, Words],
    twins: NDArray[np.int64],
) -> int:
    """Returns the work of looking for a known row within the pair's."""
    (chosen, candidates), row = node, sample.rows[sample.state[ROWS]]
    if compare_two(objects, one, other, row) == ZERO:
        if len(twins):
            sample.state[TWIN_PAIRS] += note_twins(objects, twins, one, other)
        return 0
    if overlap(row, chosen):
        return 0
    place = _first_within(sample.unhit, sample.state[UNHIT], row)
    if place == sample.state[UNHIT]:
        _write_unhit(sample, row, candidates)
        sample.state[UNHIT] += 1
        sample.state[LAST_PAIR], sample.state[LAST_PAIR + 1] = one, other
        _keep_next_row(sample)
    for word in short_range(len(row)):  # rows that absorb others move forward
        moved = sample.unhit[place, word]
        sample.unhit[place, word] = sample.unhit[place // 2, word]
        sample.unhit[place // 2, word] = moved
    return place * len(row)


@kernel(inline=True)
def _first_within(rows: Words, count: int, row: Words) -> int:
    outside = ~row[0]
    for place in short_range(count):
        if not rows[place, 0] & outside and lies_within(rows[place], row):
            return place
    return count
