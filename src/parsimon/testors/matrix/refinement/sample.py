"""The difference rows that a job knows, and the comparisons that add to them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, set_bit, trailing_zeros
from parsimon.jit.kernel import kernel
from parsimon.jit.lanes import WIDTH, is_zero, load, spread, true_lanes
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import copy_mask, overlap
from parsimon.testors.matrix.findings import note_twins
from parsimon.testors.matrix.objects import Numbers, Objects, compare_pairs, take_row
from parsimon.testors.matrix.refinement.partitions import (
    OTHER_START,
    OTHER_STOP,
    START,
    STOP,
)

ROWS, UNHIT, BLOCK, MEMBER, OTHER, TWIN_PAIRS, LAST_PAIR = range(7)
_BATCH = 128
_SPARE_ROWS = 4 * _BATCH


class Sample(NamedTuple):
    rows: Words
    """Shape (room, words). Rows are only added, so some may hold others."""
    columns: Words
    """Shape (64 * words, room / 64): the transpose."""
    unhit: Words
    """Shape (words, room): in a scan, the candidates of each row that no chosen column hits."""
    pairs: Numbers
    block: Words
    """Scratch: a batch of pairs, and their rows."""
    state: NDArray[np.int64]
    """The number of `ROWS` and `UNHIT` ones; a scan's next pair; the `TWIN_PAIRS` that scans met;
    and the two objects of the `LAST_PAIR` that gave a row."""

    @property
    def known(self) -> Words:
        return self.rows[: self.state[ROWS]]

    @property
    def is_full(self) -> bool:
        return bool(self.state[ROWS] + _BATCH >= len(self.rows))

    def grown(self) -> "Sample":
        grown = make_sample(self.known)
        grown.unhit[:, : len(self.rows)], grown.state[:] = self.unhit, self.state
        return grown


def make_sample(rows: Words) -> Sample:
    room, words = (3 * len(rows) // 2 + _SPARE_ROWS) // 64 * 64, rows.shape[1]
    sample = Sample(
        rows=np.empty((room, words), np.uint64),
        columns=np.zeros((64 * words, room // 64), np.uint64),
        unhit=np.empty((words, room), np.uint64),
        pairs=np.empty((2, _BATCH), np.uint32),
        block=np.empty((words, _BATCH), np.uint64),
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
        sample.unhit[word, sample.state[UNHIT]] = row[word] & candidates[word]


@kernel
def scan(
    objects: Objects,
    partition: tuple[Numbers, Numbers],
    sample: Sample,
    node: tuple[Words, Words],
    twins: NDArray[np.int64],
    price: int,
    budget: int,
) -> int:
    """Compare the pairs of a partition, from where the last call stopped. Returns the work done.

    A pair's row is added if a set of the `node`, which is its chosen columns and its candidates,
    could hit every known row and miss this one. Pairs that nothing separates go in `twins`, unless
    that is empty. Each pair costs `price`.
    """
    state, work, (ones, others) = sample.state, 0, (sample.pairs[0], sample.pairs[1])
    while (
        state[BLOCK] < len(partition[1])
        and work < budget
        and state[ROWS] + _BATCH < len(sample.rows)
    ):
        count, passed = _list_pairs(objects.rivals_start, partition, state, ones, others)
        compare_pairs(objects, ones[:count], others[:count], sample.block)
        work += count * price + passed
        for pair in short_range(count):
            row = sample.rows[state[ROWS]]
            if not take_row(sample.block, pair, row):
                if len(twins):
                    state[TWIN_PAIRS] += note_twins(objects, twins, ones[pair], others[pair])
            elif not overlap(row, node[0]):
                place = _first_within(sample.unhit, state[UNHIT], row)
                if place == state[UNHIT]:
                    _write_unhit(sample, row, node[1])
                    _keep_next_row(sample)
                    state[UNHIT] += 1
                    state[LAST_PAIR], state[LAST_PAIR + 1] = ones[pair], others[pair]
                if place >= WIDTH:
                    _move_forward(sample.unhit, place)
                    work += 10 + place * len(row) // WIDTH
    return work


@kernel(inline=True)
def _list_pairs(
    rivals_start: NDArray[np.int64],
    partition: tuple[Numbers, Numbers],
    state: NDArray[np.int64],
    ones: Numbers,
    others: Numbers,
) -> tuple[int, int]:
    """List the next batch of pairs of different classes. Also says how many pairs it passed."""
    (members, blocks), count, passed = partition, 0, 0
    index, member, other = state[BLOCK], state[MEMBER], state[OTHER]
    while index < len(blocks) and count < _BATCH and passed < 64 * _BATCH:
        block = blocks[index]
        member = max(member, block[START])
        within = block[START] == block[OTHER_START]
        other = max(other, member + 1 if within else block[OTHER_START])
        one, stop = members[member], min(block[OTHER_STOP], other + _BATCH - count)
        for place in short_range(other, stop):
            ones[count], others[count] = one, members[place]
            count += max(one, members[place]) >= rivals_start[min(one, members[place])]
        passed, other = passed + 1 + stop - other, stop
        if stop == block[OTHER_STOP]:
            member, other = member + 1, 0
            if member + within == block[STOP]:
                index, member = index + 1, 0
    state[BLOCK], state[MEMBER], state[OTHER] = index, member, other
    return count, passed


@kernel(inline=True)
def _first_within(unhit: Words, count: int, row: Words) -> int:
    """The first of `count` rows that lies within `row`; `count` if none does."""
    for start in short_range(0, count, WIDTH):
        outside = load(unhit[0], start) & spread(~row[0])
        for word in short_range(1, len(row)):
            outside |= load(unhit[word], start) & spread(~row[word])
        lanes = true_lanes(is_zero(outside))
        if lanes:
            return min(start + trailing_zeros(lanes), count)
    return count


@kernel(inline=True)
def _move_forward(unhit: Words, place: int) -> None:
    """A row that has absorbed one is likely to absorb more."""
    for word in short_range(len(unhit)):
        unhit[word, place], unhit[word, place // 2] = unhit[word, place // 2], unhit[word, place]
