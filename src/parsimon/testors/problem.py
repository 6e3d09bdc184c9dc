"""What every search method takes and gives.

A **task** is a pair of column masks, shape (2, words): the chosen columns and the candidates. It
stands for the typical testors that hold all the chosen columns and otherwise only candidates.
Open work is always a list of disjoint tasks, whether it goes to a thread, a cluster or a file.

A **bundle** has the same shape: a prefix and its finishers. It stands for one typical testor for
each finisher, made of the prefix and that column.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, set_bit, words_for
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit
from parsimon.jit.masks import clear_mask, copy_mask, count_bits, drop_bits, lowest_bit

CHOSEN, CANDIDATES, BRANCH = 0, 1, 2
PREFIX, FINISHERS = 0, 1
BUNDLES, SETS = 0, 1

# On a sparser graph, the general search counts its many sets faster, in bundles.
_ROWS_TO_A_COLUMN_OF_A_GRAPH = 3


class Hypergraph(NamedTuple):
    rows: Words
    """Shape (rows, words): a basic matrix, lightest row first."""
    columns: Words
    """Shape (64 * words, row words): its transpose."""
    max_size: int
    margin: int
    """How many ones each row must have in a testor."""
    neighbours: Words
    """Shape (64 * words, words): for each column, those with which it makes a row. A column that
    is a row alone is its own neighbour. Empty unless the matrix is best searched as a graph."""


def make_problem(rows: Words, max_size: int | None = None, margin: int = 1) -> Hypergraph:
    """`max_size` is lowered to what the matrix allows, since buffers are sized by it."""
    used = int(np.bitwise_count(np.bitwise_or.reduce(rows)).sum())
    largest = min(used, margin * len(rows))
    size = largest if max_size is None else max(0, min(int(max_size), largest))
    rows = np.ascontiguousarray(rows)
    words, is_graph = rows.shape[1], margin == 1 and _is_dense_graph(rows, used)
    neighbours = np.zeros((64 * words * is_graph, words), np.uint64)
    if is_graph:
        _link_columns(rows, neighbours)
    return Hypergraph(rows, transposed(rows), size, int(margin), neighbours)


def _is_dense_graph(rows: Words, used: int) -> bool:
    """Whether `neighbours` would pay, and take little more memory than the rows do."""
    if len(rows) < max(_ROWS_TO_A_COLUMN_OF_A_GRAPH * used, 64 * (rows.shape[1] - 1)):
        return False
    return bool(np.bitwise_count(rows).sum(axis=1).max() <= 2)


@kernel
def _link_columns(rows: Words, neighbours: Words) -> None:
    for number in range(len(rows)):
        first = last = lowest_bit(rows[number])
        for column in each_bit(rows[number]):
            last = column
        set_bit(neighbours[first], last)
        set_bit(neighbours[last], first)


def transposed(rows: Words) -> Words:
    columns = np.zeros((64 * rows.shape[1], words_for(len(rows))), np.uint64)
    _transpose(rows, columns)
    return columns


@kernel
def _transpose(rows: Words, columns: Words) -> None:
    for number in range(len(rows)):
        for column in each_bit(rows[number]):
            set_bit(columns[column], number)


def whole_task(problem: Hypergraph) -> Words:
    """The one task that stands for every typical testor, as a list of shape (1, 2, words)."""
    used = np.bitwise_or.reduce(problem.rows)
    return np.array([[np.zeros_like(used), used]])


class Found(NamedTuple):
    """Where a kernel leaves what it finds."""

    bundles: Words
    """Shape (room and some slack, 2, words). Unused if the sets are only counted."""
    totals: NDArray[np.int64]
    """The number of `BUNDLES` kept, and of `SETS` found."""
    room: int
    """A kernel returns once it has kept this many bundles; 0 means that it only counts."""


def make_found(problem: Hypergraph, room: int) -> Found:
    slack = len(problem.columns)  # the most that one step of any method adds
    bundles = np.empty((room + slack if room else 0, 2, problem.rows.shape[1]), np.uint64)
    return Found(bundles, np.zeros(2, np.int64), room)


@kernel(inline=True)
def is_full(found: Found) -> bool:
    return 0 < found.room <= found.totals[BUNDLES]


@kernel(inline=True)
def next_bundle(found: Found) -> int:
    """Claim the place of one more bundle."""
    found.totals[BUNDLES] += 1
    return found.totals[BUNDLES] - 1


@kernel(inline=True)
def add_bundle(found: Found, prefix: Words, finishers: Words) -> None:
    sets = count_bits(finishers)
    found.totals[SETS] += sets
    if found.room and sets:
        bundle = found.bundles[next_bundle(found)]
        copy_mask(prefix, bundle[PREFIX])
        copy_mask(finishers, bundle[FINISHERS])


@kernel(inline=True)
def add_set(found: Found, chosen: Words, scratch: Words) -> None:
    """Add one typical testor, as a bundle whose finisher is taken out of `chosen`."""
    clear_mask(scratch)
    set_bit(scratch, lowest_bit(chosen))
    drop_bits(chosen, scratch)
    add_bundle(found, chosen, scratch)
