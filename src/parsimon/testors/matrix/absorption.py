"""Drop the rows that hold another row: whatever hits the smaller one hits them too."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ALL, ONE, Words, bit, has_bit, trailing_zeros, unpack
from parsimon.jit.kernel import kernel
from parsimon.jit.lanes import WIDTH, Lanes, is_zero, load, spread, store_chosen, true_lanes
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import copy_mask, count_bits

BLOCK = 64 * WIDTH
_COLUMNS_AT_ONCE = 9
_FEW_BLOCKS, _FEW_ONES = 8, 3
"""With no more, sorting by key costs more than it saves."""
_ROWS_JUDGED = 256
_WORK_OF_A_BLOCK = 8
_WORK_BETWEEN_RETURNS = 100_000_000


class RowBlocks(NamedTuple):
    """Rows in blocks of 512, stored by column, each after the rows that could lie within it.

    A row lies within another if it has none of the other's absent columns, so a few ORs of those
    columns rule out a whole block. Most blocks are not even read: the rows are sorted by a few
    columns, so those of a block share some, and one of these is absent.
    """

    rows: Words
    """Shape (rows, words)."""
    holders: Words
    """Shape (blocks, 8 * columns + 8): for each column, a bit for each row that has it."""
    shared: Words
    """Shape (words, blocks and some more): the columns that all rows of the block have."""
    lightest: NDArray[np.int64]
    """The least weight in each block."""
    columns: NDArray[np.int64]
    """Those that any row has, the commonest first, since they rule out the most."""
    by_key: bool
    """Whether the rows were sorted so. If not, they are as `basic_rows` gives them."""

    @property
    def basic_rows(self) -> Words:
        """Lightest first, and in an order of their own."""
        return _lightest_first(self.rows) if self.by_key else self.rows


def weights_of(rows: Words) -> NDArray[np.int64]:
    """The number of ones in each row."""
    return np.bitwise_count(rows).sum(axis=1, dtype=np.int64)


def absorb(rows: Words) -> Words:
    """The basic rows among `rows`, each once, lightest first and in an order of their own."""
    return absorbed_index(rows).basic_rows


def _lightest_first(rows: Words) -> Words:
    """Each once, in an order that does not depend on the one given."""
    rows = rows[np.lexsort(rows.T)] if rows.shape[1] > 1 else np.sort(rows, axis=0)
    fresh = np.ones(len(rows), np.bool_)
    fresh[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    rows = rows.compress(fresh, axis=0)
    weights = weights_of(rows).astype(np.min_scalar_type(64 * rows.shape[1]))
    return rows.take(np.argsort(weights, kind="stable"), axis=0)


def absorbed_index(rows: Words, pulse: Callable[[], None] | None = None) -> RowBlocks:
    """The basic rows, indexed. `pulse` is called now and then in long work, and may raise."""
    rows = _lightest_first(rows)
    blocks, words = -(-len(rows) // BLOCK), rows.shape[1]
    columns = np.flatnonzero(unpack(np.bitwise_or.reduce(rows), 64 * words))
    by_key = blocks > _FEW_BLOCKS and bool(weights_of(rows[[len(rows) // 2]])[0] > _FEW_ONES)
    if by_key:
        sample = unpack(rows[:: len(rows) // _ROWS_JUDGED], 64 * words)
        shares, keys = sample.mean(axis=0), np.zeros(len(rows), np.uint16)
        _make_keys(rows, np.argsort(abs(shares - 0.5), kind="stable")[:16], keys)
        rows = rows.take(np.argsort(keys, kind="stable"), axis=0)
        columns = columns[np.argsort(-shares[columns], kind="stable")]
    index = RowBlocks(
        rows,
        holders=_in_cache_lines(blocks, BLOCK * words + WIDTH),
        shared=np.full((words, blocks + WIDTH), ALL),
        lightest=np.full(blocks, 64 * words),
        columns=columns,
        by_key=by_key,
    )
    done = count = 0
    while done < len(rows):
        if done and pulse:
            pulse()
        done, count = _keep_basic(index, new_scratch(words), done, count)
    return index._replace(rows=rows[:count], holders=index.holders[: -(-count // BLOCK)])


def _in_cache_lines(height: int, width: int) -> Words:
    """Zeros that start a line of the cache. With an odd number of lines a row, it saves a third."""
    words = np.zeros(height * width + WIDTH, np.uint64)
    start = -words.ctypes.data % 64 // 8
    return words[start : start + height * width].reshape(height, width)


def new_scratch(words: int) -> Words:
    return np.zeros(64 * words + WIDTH, np.uint64)


@kernel
def _make_keys(rows: Words, columns: NDArray[np.int64], keys: NDArray[np.uint16]) -> None:
    """A row that lies within another has no higher key."""
    for place in short_range(len(rows)):
        for column in columns:
            keys[place] = 2 * keys[place] + has_bit(rows[place], column)


@kernel
def _keep_basic(index: RowBlocks, scratch: Words, done: int, count: int) -> tuple[int, int]:
    """Pack the basic rows to the front. They are distinct, so only a lighter one can absorb."""
    work = 0
    while done < len(index.rows) and work < _WORK_BETWEEN_RETURNS:
        weight = count_bits(index.rows[done])
        place, spent = find_subrow(index, count, index.rows[done], weight - 1, scratch)
        if place == count:
            _put_row(index, count, index.rows[done], weight)
            count += 1
        work, done = work + weight + spent, done + 1
    return done, count


@kernel(inline=True)
def _put_row(index: RowBlocks, place: int, row: Words, weight: int) -> None:
    block, word = place // BLOCK, place % BLOCK // 64
    for column in each_bit(row):
        index.holders[block, WIDTH * column + word] |= bit(place)
    for word in short_range(len(row)):
        index.shared[word, block] &= row[word]
    index.lightest[block] = min(index.lightest[block], weight)
    copy_mask(row, index.rows[place])


@kernel(inline=True)
def find_subrow(
    index: RowBlocks, count: int, row: Words, heaviest: int, scratch: Words
) -> tuple[int, int]:
    """The first of `count` rows that lies within `row`, or else `count`; and the work done.

    None that does has more ones than `heaviest`.
    """
    blocks, absent, work = (count + BLOCK - 1) // BLOCK, -1, 20
    for first in short_range(0, blocks, 64):
        likely = 0
        for start in short_range(first, min(first + 64, blocks), WIDTH):
            outside = load(index.shared[0], start) & spread(~row[0])
            for word in short_range(1, len(row)):
                outside |= load(index.shared[word], start) & spread(~row[word])
            likely, work = likely | true_lanes(is_zero(outside)) << (start - first), work + len(row)
        while likely:
            block, likely = first + trailing_zeros(np.uint64(likely)), likely & (likely - 1)
            if block >= blocks or index.lightest[block] > heaviest:
                continue
            absent = _list_absent(index.columns, row, scratch) if absent < 0 else absent
            within, work = (
                _rows_without(index.holders[block], scratch, absent),
                work + _WORK_OF_A_BLOCK,
            )
            lanes = true_lanes(~is_zero(within))
            if lanes:  # an empty place has no column either, but comes after every row
                store_chosen(scratch, 0, within, lanes)
                place = BLOCK * block + 64 * trailing_zeros(lanes) + trailing_zeros(scratch[0])
                return min(place, count), work
    return count, work


@kernel(inline=True)
def _list_absent(columns: NDArray[np.int64], row: Words, places: Words) -> int:
    """List where a block keeps each column that `row` lacks, then pad the list by repeating."""
    count = np.uint64(0)
    for at in short_range(len(columns)):
        column = np.uint64(columns[at])
        places[count] = WIDTH * columns[at]
        count += ~row[column >> np.uint64(6)] >> (column & np.uint64(63)) & ONE
    for extra in range(_COLUMNS_AT_ONCE):
        places[np.int64(count) + extra] = places[0]
    return np.int64(count)  # type: ignore[return-value]


@kernel(inline=True)
def _rows_without(holders: Words, places: Words, count: int) -> Lanes:
    within = spread(ALL)
    for start in short_range(0, count, _COLUMNS_AT_ONCE):
        for extra in range(_COLUMNS_AT_ONCE):
            within &= ~load(holders, np.int64(places[start + extra]))
        if not true_lanes(~is_zero(within)):
            break
    return within
