"""The root of a sub-tree: its rows, cut down to its candidates, and the tables made from them.

Rows come in lists: the unhit ones, then the private ones of each chosen column. Each list is padded
to whole groups with rows of all ones. Masks over columns and over rows are held in half words.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ALL, Words
from parsimon.jit.half_lanes import (
    INDEX_BITS,
    WIDTH,
    Halves,
    empty_halves,
    is_zero,
    lane_numbers,
    spread,
    spread_from,
    store,
)
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.testors.problem import Hypergraph
from parsimon.testors.search.anchor import Anchor

GROUP = INDEX_BITS
GROUPS_IN_A_HALF = 32 // GROUP
ROWS_IN_A_HALF = GROUP * GROUPS_IN_A_HALF

MOST_UNHIT = 2 * ROWS_IN_A_HALF
MOST_ROWS, MOST_CANDIDATES = 4000, 2048
MOST_ROW_WORDS = 16_384
"""Of all the rows together. Their tables must stay in the processor's second cache."""

UNHIT, ROWS, COLUMNS, WORDS, ROOM, MOST_NODES = range(6)

_MOST_NODES = 50_000
_NARROWING = 0.6
"""About how many branches a node has, as a share of its parent's."""


class Root(NamedTuple):
    node: Words
    """Shape (2, words): the chosen columns and the candidates."""
    anchor: Anchor
    """The same memory."""
    rows: Words
    """`WORDS` words for each row, one row after another."""
    row_halves: Halves
    """The same memory."""
    ends: Halves
    """For each group, all ones if it is the last of its list."""
    shared: Halves
    """For each word, group and half: the columns that each subset of the group's rows shares."""
    holders: Halves
    """For each half word of rows, and each column: the rows that hold the column."""
    sizes: NDArray[np.int64]
    """How many `UNHIT` rows, `ROWS` in all, `COLUMNS`, `WORDS` of these, and `ROOM` for members;
    and the `MOST_NODES` that a sub-tree may look to have, if it is to be taken."""


def most_sizes(problem: Hypergraph) -> tuple[int, int]:
    """The most rows, padding included, and the most words that a root of this problem has."""
    rows = len(problem.rows) + GROUP * (problem.max_size + 2)
    return min(rows, MOST_ROW_WORDS), min(problem.rows.shape[1], MOST_CANDIDATES // 64)


def make_root(problem: Hypergraph) -> Root:
    rows, words = most_sizes(problem)
    row_words = min(rows * words, MOST_ROW_WORDS)
    cells = np.empty(row_words + 2, np.uint64)
    node = np.zeros((2, problem.rows.shape[1]), np.uint64)
    return Root(
        node=node,
        anchor=Anchor(*node),
        rows=cells,
        row_halves=cells.view(np.uint32),
        ends=np.empty(rows // GROUP + 1, np.uint32),
        shared=empty_halves(2 * WIDTH * (row_words // GROUP)),
        holders=empty_halves(64 * (row_words // ROWS_IN_A_HALF + words)),
        sizes=np.array([0, 0, 0, 0, 0, _MOST_NODES]),
    )


@kernel(inline=True)
def halves_for(rows: int) -> int:
    return np.int64(np.uint64(rows + ROWS_IN_A_HALF - 1) // np.uint64(ROWS_IN_A_HALF))  # type: ignore[return-value]


@kernel(inline=True)
def groups_for(rows: int) -> int:
    return np.int64(np.uint64(rows + GROUP - 1) // np.uint64(GROUP))  # type: ignore[return-value]


@kernel(inline=True)
def begin_root(root: Root, columns: int, room: int) -> None:
    root.sizes[ROWS], root.sizes[COLUMNS], root.sizes[ROOM] = 0, columns, room
    root.sizes[WORDS] = (columns + 63) >> 6


@kernel(inline=True)
def end_list(root: Root, end: int) -> None:
    """Take the rows that have been written, up to row `end`, as the next list."""
    start, words, groups = root.sizes[ROWS], root.sizes[WORDS], groups_for(end)
    for place in short_range(end * words, GROUP * groups * words):
        root.rows[place] = ALL
    for group in short_range(groups_for(start), groups):
        root.ends[group] = -(group == groups - 1)
    root.sizes[UNHIT] = root.sizes[UNHIT] if start else end
    root.sizes[ROWS] = GROUP * groups


@kernel(inline=True)
def tabulate(root: Root) -> None:
    groups, halves = groups_for(root.sizes[ROWS]), 2 * root.sizes[WORDS]
    for half in short_range(halves):
        at = WIDTH * ((half & ~1) * groups + (half & 1))
        for group in short_range(groups):
            shared = spread(-1)
            for row in range(GROUP):
                left_out = is_zero(lane_numbers() & spread(1 << row))
                shared &= left_out | spread_from(
                    root.row_halves, (GROUP * group + row) * halves + half
                )
            store(root.shared, at + 2 * WIDTH * group, shared)
    for first in short_range(0, root.sizes[ROWS], ROWS_IN_A_HALF):
        _transpose(root, first, min(first + ROWS_IN_A_HALF, root.sizes[ROWS]))


@kernel(inline=True)
def _transpose(root: Root, first: int, end: int) -> None:
    halves = 2 * root.sizes[WORDS]
    for column in short_range(0, root.sizes[COLUMNS], WIDTH):
        bits = spread(1 << (column & 31)) << lane_numbers()
        holders, place = spread(0), spread(1)
        for group in short_range(first, end, GROUP):
            for step in range(GROUP):
                row = spread_from(root.row_halves, (group + step) * halves + (column >> 5))
                holders |= ~is_zero(row & bits) & place
                place += place
        store(root.holders, 32 * halves * halves_for(first) + column, holders)


@kernel(inline=True)
def is_near_leaves(root: Root, unhit: int, ones: int, columns: int) -> bool:
    """Whether a sub-tree looks small enough. Its `unhit` rows hold `ones` of its candidates."""
    if unhit > MOST_UNHIT or columns > MOST_CANDIDATES:
        return False
    branches, rows, nodes = ones / unhit, float(unhit), 1.0
    missed = 1 - branches / columns
    while rows > 1 and nodes < root.sizes[MOST_NODES]:
        nodes *= max(branches * min(rows - 1, 1), 1.3)
        rows, branches = rows * missed, branches * _NARROWING
    return nodes < root.sizes[MOST_NODES]
