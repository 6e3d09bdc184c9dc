"""Drop the rows that hold another row: whatever hits the smaller one hits them too."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ALL, ONE, Words, bit, trailing_zeros
from parsimon.jit.kernel import kernel
from parsimon.jit.lanes import WIDTH, Lanes, is_zero, load, spread, store_chosen, true_lanes
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import copy_mask, keep_bits, lies_within

BLOCK = 64 * WIDTH
_COLUMNS_AT_ONCE = 7
_WORK_BETWEEN_RETURNS = 100_000_000


class RowIndex(NamedTuple):
    """Rows in blocks of 512, stored by column.

    A row lies within another if it has none of the other's absent columns, so a few ORs of those
    columns rule out a whole block.
    """

    rows: Words
    """Shape (rows, words)."""
    holders: Words
    """Shape (blocks, 8 * columns): for each column, a bit for each row of the block that has it."""
    shared: Words
    """Shape (blocks, words): the columns that all rows of the block have."""
    used: Words
    """The columns that any row has."""


def weights_of(rows: Words) -> NDArray[np.int64]:
    """The number of ones in each row."""
    return np.bitwise_count(rows).sum(axis=1, dtype=np.int64)


def absorb(rows: Words) -> Words:
    """The basic rows among `rows`, each once, lightest first and in an order of their own."""
    return absorbed_index(rows).rows


def absorbed_index(rows: Words, pulse: Callable[[], None] | None = None) -> RowIndex:
    """The basic rows, indexed. `pulse` is called now and then in long work, and may raise."""
    rows = rows[np.lexsort(rows.T)] if rows.shape[1] > 1 else np.sort(rows, axis=0)
    fresh = np.ones(len(rows), np.bool_)
    fresh[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    rows = rows[fresh]
    weights = weights_of(rows)
    order = np.argsort(weights.astype(np.min_scalar_type(64 * rows.shape[1])), kind="stable")
    rows, weights = rows[order], weights[order]

    blocks, words = -(-len(rows) // BLOCK), rows.shape[1]
    holders, shared = np.zeros((blocks, BLOCK * words), np.uint64), np.full((blocks, words), ALL)
    index = RowIndex(rows, holders, shared, np.bitwise_or.reduce(rows))
    done = count = lighter = 0
    while done < len(rows):
        if done and pulse:
            pulse()
        done, count, lighter = _keep_basic(index, weights, new_scratch(words), done, count, lighter)
    blocks = -(-count // BLOCK)
    return RowIndex(rows[:count], holders[:blocks], shared[:blocks], index.used)


def new_scratch(words: int) -> Words:
    return np.zeros(64 * words + WIDTH, np.uint64)


@kernel
def _keep_basic(
    index: RowIndex, weights: NDArray[np.int64], scratch: Words, done: int, count: int, lighter: int
) -> tuple[int, int, int]:
    """Pack the basic rows to the front. They are distinct, so only a lighter one can absorb."""
    work = 0
    while done < len(weights) and work < _WORK_BETWEEN_RETURNS:
        if done and weights[done] != weights[done - 1]:
            lighter = count
        place = find_subrow(index, lighter, index.rows[done], scratch)
        if place == lighter:
            _put_row(index, count, index.rows[done])
            count += 1
        work += weights[done] + search_work(index, place)
        done += 1
    return done, count, lighter


@kernel(inline=True)
def _put_row(index: RowIndex, place: int, row: Words) -> None:
    block, word = place // BLOCK, place % BLOCK // 64
    for column in each_bit(row):
        index.holders[block, WIDTH * column + word] |= bit(place)
    keep_bits(index.shared[block], row)
    copy_mask(row, index.rows[place])


@kernel(inline=True)
def search_work(index: RowIndex, place: int) -> int:
    return 20 + place * len(index.used) // 100


@kernel(inline=True)
def find_subrow(index: RowIndex, count: int, row: Words, scratch: Words) -> int:
    """The first of the first `count` rows that lies within `row`; `count` if none does."""
    absent = _list_absent(index.used, row, scratch) if count else 0
    for block in short_range((count + BLOCK - 1) // BLOCK):
        if lies_within(index.shared[block], row):
            within = _rows_without(index.holders[block], scratch, absent)
            lanes = true_lanes(~is_zero(within))
            if lanes:  # an empty place has no column either, but comes after every row
                store_chosen(scratch, 0, within, lanes)
                place = BLOCK * block + 64 * trailing_zeros(lanes) + trailing_zeros(scratch[0])
                return min(place, count)
    return count


@kernel(inline=True)
def _list_absent(used: Words, row: Words, places: Words) -> int:
    """List where a block keeps each column that `row` lacks, then pad the list by repeating."""
    count = 0
    for word in short_range(len(row)):
        absent = used[word] & ~row[word]
        while absent:
            places[count] = WIDTH * (64 * word + trailing_zeros(absent))
            absent &= absent - ONE
            count += 1
    for extra in range(_COLUMNS_AT_ONCE):
        places[count + extra] = places[0]
    return count


@kernel(inline=True)
def _rows_without(holders: Words, places: Words, count: int) -> Lanes:
    within = spread(ALL)
    for start in short_range(0, count, _COLUMNS_AT_ONCE):
        for extra in range(_COLUMNS_AT_ONCE):
            within &= ~load(holders, np.int64(places[start + extra]))
        if not true_lanes(~is_zero(within)):
            break
    return within
