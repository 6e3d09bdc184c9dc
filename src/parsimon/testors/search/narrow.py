"""The middle kernel: at most 64 candidates, so a row is one word and a node owns packed lists.

A node's lists are its unhit rows, then the private rows of each chosen column. They hold only
candidates, and they shrink in three ways that change no result:

- a private list goes once one of its rows has no candidate, since that row stays private;
- a row that holds another row of its list goes, since it is hit whenever the other is;
- a private row that holds an unhit row goes, since it is certain to be hit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ZERO, Words, popcount
from parsimon.jit.gather import extract_bits
from parsimon.jit.kernel import kernel
from parsimon.jit.lanes import WIDTH
from parsimon.jit.loops import short_range
from parsimon.testors.problem import (
    BRANCH,
    CANDIDATES,
    CHOSEN,
    SETS,
    Found,
    Hypergraph,
    next_bundle,
)
from parsimon.testors.search.anchor import Anchor, widen, widen_branches
from parsimon.testors.search.leaves.root import (
    MOST_ROWS,
    MOST_UNHIT,
    ROWS,
    Root,
    begin_root,
    end_list,
    is_near_leaves,
)
from parsimon.testors.search.leaves.walk import Leaves, plant
from parsimon.testors.search.row_lists import (
    absorb_list,
    copy_list,
    disjoint_rows,
    end_of,
    length_of,
    lightest_row,
    survey,
)

DEPTH, ANCHOR_ROOM = 0, 1
_FRAMES = 67

# Absorption pays on structured matrices, not on random ones. Where it drops less than a quarter
# of the rows, the next nodes of that depth go without.
_WORTHWHILE_SHARE = 0.25
_NODES_OF_REST = 32


class Narrow(NamedTuple):
    """Frame 0 holds the anchor's lists as `wide` wrote them; the nodes start at frame 1."""

    arena: Words
    frames: Words
    """Shape (frames, 3): the columns `CHOSEN` below the anchor, `CANDIDATES` and open `BRANCH`."""
    starts: NDArray[np.int64]
    """Where each frame's lists start in the arena, which is where the previous frame's end."""
    rests: NDArray[np.int64]
    """For each depth, how many more nodes skip absorption, because it gained little there."""
    state: NDArray[np.int64]
    """The `DEPTH` of the current frame, and the `ANCHOR_ROOM` for more columns."""


def make_narrow(problem: Hypergraph) -> Narrow:
    frame_size = len(problem.rows) + problem.max_size + 2
    return Narrow(
        arena=np.empty(min(_FRAMES, problem.max_size + 3) * frame_size + WIDTH, np.uint64),
        frames=np.empty((_FRAMES, 3), np.uint64),
        starts=np.zeros(_FRAMES + 1, np.int64),
        rests=np.zeros(_FRAMES, np.int64),
        state=np.zeros(2, np.int64),
    )


@kernel(inline=True)
def step_narrow(narrow: Narrow, leaves: Leaves, anchor: Anchor, found: Found) -> int:
    """Take the next branch of the current node. Returns the work done."""
    depth, frames = narrow.state[DEPTH], narrow.frames
    branch = frames[depth, BRANCH]
    if not branch:
        narrow.state[DEPTH] = depth - 1
        return 1
    column = branch & (ZERO - branch)
    frames[depth, BRANCH] ^= column
    frames[depth, CANDIDATES] ^= column
    added = frames[depth, CHOSEN] | column
    candidates, finishers = _judge(narrow, depth, column)
    found.totals[SETS] += popcount(finishers)
    if found.room and finishers:
        widen(anchor, added, finishers, found.bundles[next_bundle(found)])
    work = 30 + (narrow.starts[depth + 1] - narrow.starts[depth]) // 4
    if candidates and popcount(added) + 2 <= narrow.state[ANCHOR_ROOM]:
        work += open_node(narrow, leaves, anchor, column, added, candidates)
    return work


@kernel(inline=True)
def _judge(narrow: Narrow, depth: int, column: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The candidates and the finishers that are left once `column` is chosen."""
    arena, unhit = narrow.arena, narrow.starts[depth]
    unfinished, useful = survey(arena, unhit, column, ZERO)
    allowed = narrow.frames[depth, CANDIDATES] & useful & survey(arena, unhit, column, column)[0]
    at = end_of(arena, unhit)
    while at < narrow.starts[depth + 1]:
        allowed &= survey(arena, at, column, ZERO)[0]
        at = end_of(arena, at)
    return allowed & unfinished, allowed & ~unfinished


@kernel
def open_node(
    narrow: Narrow,
    leaves: Leaves,
    anchor: Anchor,
    column: np.uint64,
    added: np.uint64,
    candidates: np.uint64,
) -> int:
    """Make a child of the current frame the next to be searched, unless it proves barren.

    With no `column`, the child is the anchor itself. Returns the work done.
    """
    arena, depth = narrow.arena, narrow.state[DEPTH] + 1
    unhit, room = narrow.starts[depth], narrow.state[ANCHOR_ROOM] - popcount(added)
    if not copy_list(arena, narrow.starts[depth - 1], unhit, column, ZERO, candidates):
        return 10
    if room < length_of(arena, unhit) and room < disjoint_rows(arena, unhit):
        return 10 + length_of(arena, unhit)
    end, work = _fill_lists(narrow, depth, column, candidates)
    if not end:
        return work
    if _suits_leaves(leaves.root, arena, unhit, end, candidates):
        begin_root(leaves.root, popcount(candidates), room)
        widen(anchor, added, candidates, leaves.root.node)
        _write_root(leaves.root, arena, unhit, end, candidates)
        return work + plant(leaves)
    frame = narrow.frames[depth]
    frame[CHOSEN], frame[CANDIDATES], frame[BRANCH] = added, candidates, lightest_row(arena, unhit)
    narrow.starts[depth + 1], narrow.state[DEPTH] = end, depth
    return work


@kernel(inline=True)
def _suits_leaves(root: Root, arena: Words, unhit: int, end: int, candidates: np.uint64) -> bool:
    if length_of(arena, unhit) > MOST_UNHIT or end - unhit > MOST_ROWS:
        return False
    ones = 0
    for place in short_range(unhit + 1, end_of(arena, unhit)):
        ones += popcount(arena[place])
    return is_near_leaves(root, length_of(arena, unhit), ones, popcount(candidates))


@kernel(inline=True)
def _write_root(root: Root, arena: Words, at: int, end: int, candidates: np.uint64) -> None:
    while at < end:
        first = root.sizes[ROWS]
        for row in short_range(length_of(arena, at)):
            root.rows[first + row] = extract_bits(arena[at + 1 + row], candidates)
        end_list(root, first + length_of(arena, at))
        at = end_of(arena, at)


@kernel(inline=True)
def _fill_lists(
    narrow: Narrow, depth: int, column: np.uint64, candidates: np.uint64
) -> tuple[int, int]:
    """Put the private lists after the unhit one, and absorb where that has been paying.

    Returns where the lists end, or 0 if a column is sure to become redundant; and the work done.
    """
    arena, parent, unhit = narrow.arena, narrow.starts[depth - 1], narrow.starts[depth]
    absorbing, copied = narrow.rests[depth] == 0, end_of(arena, unhit) - unhit
    work = (
        30 + (unhit - parent) // 2 + (absorb_list(arena, unhit, unhit, unhit) if absorbing else 0)
    )
    end = end_of(arena, unhit)
    at = parent if column else end_of(arena, parent)
    while at < unhit:
        # The parent's unhit rows that hold the column are its private rows.
        if copy_list(arena, at, end, column, column if at == parent else ZERO, candidates):
            copied += end_of(arena, end) - end
            if absorbing:
                work += absorb_list(arena, end, unhit + 1, end_of(arena, unhit))
            if not length_of(arena, end):
                return 0, work
            end = end_of(arena, end)
        at = end_of(arena, at)
    if not absorbing:
        narrow.rests[depth] -= 1
    elif copied - (end - unhit) < _WORTHWHILE_SHARE * copied:
        narrow.rests[depth] = _NODES_OF_REST
    return end, work


@kernel(inline=True)
def hand_back_narrow(narrow: Narrow, anchor: Anchor, tasks: Words, peel: bool) -> int:
    """Write what is left of each node as a task, or with `peel` each branch of the first.

    Returns how many tasks there are.
    """
    count = 0
    for frame in narrow.frames[1 : narrow.state[DEPTH] + 1]:
        if frame[BRANCH] and peel and not count:
            count = widen_branches(anchor, frame[CHOSEN], frame[CANDIDATES], frame[BRANCH], tasks)
        elif frame[BRANCH]:
            widen(anchor, frame[CHOSEN], frame[CANDIDATES], tasks[count])
            count += 1
    return count
