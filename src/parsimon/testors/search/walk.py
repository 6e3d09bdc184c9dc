"""Walk a list of tasks in whichever kernel each node needs, and hand back what is left."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from parsimon.jit.bits import ALL, ZERO, Words, mask_of, pack, popcount
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import copy_mask, count_bits, lowest_bit
from parsimon.testors.problem import BRANCH, CANDIDATES, CHOSEN, Found, Hypergraph, is_full
from parsimon.testors.search.anchor import Anchor, narrow_long, narrowed
from parsimon.testors.search.graphs import walk_graph
from parsimon.testors.search.leaves.root import (
    GROUP,
    MOST_ROW_WORDS,
    MOST_ROWS,
    MOST_UNHIT,
    ROWS,
    WORDS,
    Root,
    begin_root,
    end_list,
    is_near_leaves,
)
from parsimon.testors.search.leaves.walk import (
    Leaves,
    hand_back_leaves,
    has_leaves,
    make_leaves,
    most_tasks,
    plant,
    walk_leaves,
)
from parsimon.testors.search.narrow import (
    ANCHOR_ROOM,
    DEPTH,
    Narrow,
    hand_back_narrow,
    make_narrow,
    open_node,
    step_narrow,
)
from parsimon.testors.search.wide import (
    Wide,
    examine,
    make_wide,
    pick_tight_rows,
    push_branch,
    push_node,
)

_MOST_PEELED = 24


class Kernels(NamedTuple):
    wide: Wide
    narrow: Narrow
    leaves: Leaves
    anchor: Anchor


def make_kernels(problem: Hypergraph) -> Kernels:
    anchor = Anchor(*np.zeros((2, problem.rows.shape[1]), np.uint64))
    return Kernels(make_wide(problem), make_narrow(problem), make_leaves(problem), anchor)


def walk(problem: Hypergraph, tasks: Words, found: Found, budget: int) -> tuple[Words, int]:
    """Search `tasks` in order, until `budget` is spent or `found` is full.

    Returns the tasks that are left, deepest first, and the work done.
    """
    if len(problem.neighbours):
        return walk_graph(problem, tasks, found, budget)
    kernels = make_kernels(problem)
    started, work = _walk(kernels, problem, tasks, found, budget)
    return np.concatenate([*_open_tasks(kernels), tasks[started:]]), work


def _open_tasks(kernels: Kernels) -> list[Words]:
    """The shallowest node holds most of the work, so it goes back in pieces that can be shared."""
    wide, narrow, leaves, anchor = kernels
    frames = wide.frames[wide.depth[0] : 0 : -1]
    frames = frames[frames[:, BRANCH].any(axis=1)]
    below = np.empty(
        (most_tasks(leaves) + narrow.state[DEPTH] + 64, 2, len(anchor.chosen)), np.uint64
    )
    below = below[: _hand_back(narrow, leaves, anchor, below, not len(frames))][::-1]
    if not len(frames):
        return [below]
    columns = list(islice(each_bit(frames[-1, BRANCH]), _MOST_PEELED + 1))
    peeled = [_branch_task(frames[-1], column) for column in columns]
    if len(columns) > _MOST_PEELED:  # the last stands for the rest of the node
        peeled[-1][CHOSEN] = frames[-1, CHOSEN]
        peeled[-1][CANDIDATES] |= mask_of(columns[-1], len(anchor.chosen))
    return [below, frames[:-1, :BRANCH], np.array(peeled)]


def _branch_task(node: Words, column: int) -> Words:
    """The task of the branch on `column`, which leaves out the node's earlier branches."""
    single = mask_of(column, node.shape[1])
    earlier = node[BRANCH] & pack(np.arange(64 * node.shape[1]) <= column)
    return np.array([node[CHOSEN] | single, node[CANDIDATES] & ~earlier])


@kernel
def _walk(
    kernels: Kernels, problem: Hypergraph, tasks: Words, found: Found, budget: int
) -> tuple[int, int]:
    """Returns how many tasks were started, and the work done."""
    wide, narrow, leaves, anchor = kernels
    started = work = 0
    while work < budget and not is_full(found):
        if narrow.state[DEPTH]:
            work += step_narrow(narrow, leaves, anchor, found)
        elif wide.depth[0]:
            if push_branch(wide):
                work += enter(kernels, problem, found)
        elif started < len(tasks):
            push_node(wide, tasks[started])
            work += enter(kernels, problem, found)
            if not started:  # however dear the first node is, the search must get past it
                budget += work
            started += 1
        else:
            break
        if has_leaves(leaves):  # worth a little overtime: their stack makes many tiny tasks
            overtime = budget + budget // 8 - work
            work += walk_leaves(leaves, found, overtime)
    return started, work


@kernel
def enter(kernels: Kernels, problem: Hypergraph, found: Found) -> int:
    """Examine the wide node just pushed, and shift down if its candidates fit in a word."""
    wide, narrow, leaves, anchor = kernels
    work = examine(wide, problem, found)
    frame = wide.frames[wide.depth[0]]
    candidates = count_bits(frame[CANDIDATES])
    if problem.margin > 1 or lowest_bit(frame[BRANCH]) < 0:
        return work
    if candidates > 64:
        if _write_root(wide, problem, leaves.root):
            wide.depth[0] -= 1
            work += plant(leaves)
        return work
    copy_mask(frame[CHOSEN], anchor.chosen)
    copy_mask(frame[CANDIDATES], anchor.candidates)
    narrow.starts[1] = _write_lists(kernels, problem)
    narrow.state[ANCHOR_ROOM] = problem.max_size - count_bits(anchor.chosen)
    wide.depth[0] -= 1
    return work + open_node(narrow, leaves, anchor, ZERO, ZERO, ALL >> np.uint64(64 - candidates))


@kernel(inline=True)
def _write_lists(kernels: Kernels, problem: Hypergraph) -> int:
    """Write the anchor's unhit rows, then each column's private rows. Returns where they end."""
    wide = kernels.wide
    end = _write_list(kernels, problem, wide.short, 0)
    for column in each_bit(kernels.anchor.chosen):
        pick_tight_rows(wide, problem, column)
        end = _write_list(kernels, problem, wide.picked, end)
    return end


@kernel(inline=True)
def _write_list(kernels: Kernels, problem: Hypergraph, rows: Words, at: int) -> int:
    """A list is not needed if one of its rows has no candidate, and so stays private."""
    arena, end = kernels.narrow.arena, at + 1
    for number in each_bit(rows):
        row = narrowed(kernels.anchor, problem.rows[number])
        if not row:
            return at
        arena[end] = row
        end += 1
    arena[at] = end
    return end


@kernel(inline=True)
def _write_root(wide: Wide, problem: Hypergraph, root: Root) -> bool:
    """Write the current node as the root of the leaves, if it suits them."""
    frame, unhit, ones = wide.frames[wide.depth[0]], count_bits(wide.short), 0
    if unhit > MOST_UNHIT:
        return False
    for number in each_bit(wide.short):
        for word in short_range(frame.shape[1]):
            ones += popcount(problem.rows[number, word] & frame[CANDIDATES, word])
    if not is_near_leaves(root, unhit, ones, count_bits(frame[CANDIDATES])):
        return False
    members = count_bits(frame[CHOSEN])
    begin_root(root, count_bits(frame[CANDIDATES]), problem.max_size - members)
    rows = unhit + count_bits(wide.by_hits[1]) + GROUP * (members + 1)
    if rows * root.sizes[WORDS] > MOST_ROW_WORDS or rows > MOST_ROWS:
        return False
    copy_mask(frame[CHOSEN], root.anchor.chosen)
    copy_mask(frame[CANDIDATES], root.anchor.candidates)
    _write_root_list(problem, root, wide.short)
    for column in each_bit(frame[CHOSEN]):
        pick_tight_rows(wide, problem, column)
        _write_root_list(problem, root, wide.picked)
    return True


@kernel(inline=True)
def _write_root_list(problem: Hypergraph, root: Root, rows: Words) -> None:
    end = root.sizes[ROWS]
    for number in each_bit(rows):
        if not narrow_long(root.anchor, problem.rows[number], root.rows[end * root.sizes[WORDS] :]):
            return
        end += 1
    end_list(root, end)


@kernel
def _hand_back(narrow: Narrow, leaves: Leaves, anchor: Anchor, tasks: Words, peel: bool) -> int:
    count = hand_back_narrow(narrow, anchor, tasks, peel)
    return count + hand_back_leaves(leaves, tasks[count:])
