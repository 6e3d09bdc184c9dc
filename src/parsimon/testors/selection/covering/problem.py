"""Selection as a covering problem: rows to hit, and columns in order of price."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ONE, ZERO, Words, has_bit, set_bit, words_for
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range

Integers = NDArray[np.int64]
Columns = tuple[int, ...]


class Covering(NamedTuple):
    """A set of columns misses the pairs of each row that it does not hit."""

    rows: Words
    """Shape (rows, words). Columns ascend in price, so those within a budget are a prefix."""
    pairs: Integers
    """Shape (rows,); how many pairs of objects each row stands for."""
    prices: Integers
    """Shape (columns,); ascending and positive. Sets of equal price have equal size."""
    features: Integers
    """Shape (columns,); the place of each column in the table, which breaks ties."""
    step: int = 1
    """A price is this many times a cost, and one more: too little to outweigh a cost, but it ranks
    ties by size."""

    @property
    def costs(self) -> Integers:
        return self.prices // self.step


class Gains(NamedTuple):
    missed: int
    """The pairs that a set of columns does not separate."""
    gains: Integers
    """Shape (columns,); how many of those pairs each column separates."""


def make_covering(rows: Words, pairs: Integers, costs: Integers, usable: Integers) -> Covering:
    """Keep the `usable` features, which ascend, as columns; and the rows that they can hit."""
    features, step = usable[np.argsort(costs[usable], kind="stable")], len(costs) + 1
    rows = np.require(rows, requirements=["C", "W"])
    if not np.array_equal(features, np.arange(len(costs))):
        places = np.full(len(costs), -1, np.int64)
        places[features] = np.arange(len(features))
        moved = np.zeros((len(rows), words_for(len(features))), np.uint64)
        _move_columns(rows, places, moved)
        reachable = moved.any(axis=1)
        rows, pairs = (moved, pairs) if reachable.all() else (moved[reachable], pairs[reachable])
    return Covering(rows, pairs, costs[features] * step + 1, features, step)


def restricted(problem: Covering, usable: Integers, rows: Integers | None = None) -> Covering:
    """Some of the columns and rows. Its `features` are columns of `problem`."""
    kept = slice(None) if rows is None else rows
    return make_covering(problem.rows[kept], problem.pairs[kept], problem.costs, usable)


def count_ones(problem: Covering) -> int:
    return int(np.bitwise_count(problem.rows).sum())


class Lists(NamedTuple):
    """The ones of a matrix, row by row."""

    starts: Integers
    """Shape (rows + 1,)."""
    entries: NDArray[np.uint32]


def lists_of(rows: Words) -> Lists:
    starts = np.concatenate([[0], np.bitwise_count(rows).sum(axis=1, dtype=np.int64).cumsum()])
    entries = np.empty(starts[-1], np.uint32)
    _list_ones(rows, entries)
    return Lists(starts, entries)


@kernel
def _list_ones(rows: Words, entries: NDArray[np.uint32]) -> None:
    count = 0
    for row in range(len(rows)):
        for column in each_bit(rows[row]):
            entries[count] = column
            count += 1


def hits(rows: Words, columns: Iterable[int]) -> Integers:
    """How many of `columns` each row holds."""
    counts = np.zeros(len(rows), np.uint64)
    for column in columns:
        counts += rows[:, column >> 6] >> np.uint64(column & 63) & ONE
    return counts.view(np.int64)


def tally(problem: Covering, columns: Sequence[int]) -> Gains:
    gains = np.zeros(64 * problem.rows.shape[1], np.int64)
    missed = _tally(problem.rows, problem.pairs, np.array(columns, np.int64), gains)
    return Gains(missed, gains[: len(problem.prices)])


def price_of(problem: Covering, columns: Sequence[int]) -> int:
    return int(problem.prices[list(columns)].sum())


@kernel(inline=True)
def add_gains(row: Words, pairs: int, gains: Integers) -> None:
    """Credit `pairs` to each column of a row. Testing all 64 bits lets the loop vectorise."""
    for word in short_range(len(row)):
        bits, first = row[word], np.uint64(64 * word)
        if bits != ZERO:
            for place in range(64):
                shift = np.uint64(place)
                gains[first + shift] += pairs & -np.int64(bits >> shift & ONE)


@kernel
def _tally(rows: Words, pairs: Integers, columns: Integers, gains: Integers) -> int:
    missed = 0
    for row in range(len(rows)):
        hit = False
        for column in columns:
            hit |= has_bit(rows[row], column)
        if not hit:
            missed += pairs[row]
            add_gains(rows[row], pairs[row], gains)
    return missed


@kernel
def _move_columns(rows: Words, places: Integers, moved: Words) -> None:
    for row in range(len(rows)):
        for column in each_bit(rows[row]):
            if places[column] >= 0:
                set_bit(moved[row], places[column])
