"""Walk a list of tasks in whichever gear each node needs, and hand back what is left."""

from typing import NamedTuple

import numpy as np

from parsimon.jit.bits import ALL, ONE, ZERO, Words, unpack
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit
from parsimon.jit.masks import copy_mask, count_bits, lowest_bit
from parsimon.testors.problem import BRANCH, CANDIDATES, CHOSEN, Found, Problem, is_full
from parsimon.testors.search.anchor import Anchor, narrowed
from parsimon.testors.search.leaves import (
    TOP,
    Leaves,
    hand_back_leaves,
    has_leaves,
    make_leaves,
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


class _Gears(NamedTuple):
    wide: Wide
    narrow: Narrow
    leaves: Leaves
    anchor: Anchor


def walk(problem: Problem, tasks: Words, found: Found, budget: int) -> tuple[Words, int]:
    """Search `tasks` in order, until `budget` is spent or `found` is full.

    Returns the tasks that are left, deepest first, and the work done.
    """
    words = problem.rows.shape[1]
    anchor = Anchor(np.zeros(words, np.uint64), np.zeros(words, np.uint64))
    gears = _Gears(make_wide(problem), make_narrow(problem), make_leaves(), anchor)
    started, work = _walk(gears, problem, tasks, found, budget)

    branches = np.bitwise_count(gears.leaves.branch[: gears.leaves.state[TOP]]).sum(dtype=np.int64)
    below = np.empty((branches + gears.narrow.state[DEPTH], 2, words), np.uint64)
    below = below[: _hand_back(gears.narrow, gears.leaves, anchor, below)]
    frames = gears.wide.frames[1 : gears.wide.depth[0] + 1]
    above = frames[frames[:, BRANCH].any(axis=1), :BRANCH]
    return np.concatenate([below[::-1], above[::-1], tasks[started:]]), work


def split(problem: Problem, task: Words, found: Found) -> Words:
    """Report the finishers of one task, and return the tasks of its branches."""
    wide = make_wide(problem)
    wide.depth[0] = 1
    wide.frames[1, :BRANCH] = task
    examine(wide, problem, found)
    chosen, candidates, branch = wide.frames[1]
    columns = np.flatnonzero(unpack(branch, 64 * len(branch)))
    singles = np.zeros((len(columns), len(branch)), np.uint64)
    singles[np.arange(len(columns)), columns >> 6] = ONE << (columns & 63).astype(np.uint64)
    return np.stack([chosen | singles, candidates & ~np.bitwise_or.accumulate(singles)], axis=1)


@kernel
def _walk(
    gears: _Gears, problem: Problem, tasks: Words, found: Found, budget: int
) -> tuple[int, int]:
    """Returns how many tasks were started, and the work done."""
    wide, narrow, leaves, anchor = gears
    started = work = 0
    while work < budget and not is_full(found):
        if narrow.state[DEPTH]:
            work += step_narrow(narrow, leaves, anchor, found)
        elif wide.depth[0]:
            if push_branch(wide):
                work += _enter(gears, problem, found)
        elif started < len(tasks):
            push_node(wide, tasks[started])
            work += _enter(gears, problem, found)
            if not started:  # however dear the first node is, the search must get past it
                budget += work
            started += 1
        else:
            break
        if has_leaves(leaves):  # worth a little overtime: their stack makes many tiny tasks
            overtime = budget + budget // 8 - work
            work += walk_leaves(leaves, narrow.arena, anchor, found, overtime)
    return started, work


@kernel
def _enter(gears: _Gears, problem: Problem, found: Found) -> int:
    """Examine the wide node just pushed, and shift down if its candidates fit in a word."""
    wide, narrow, leaves, anchor = gears
    work = examine(wide, problem, found)
    frame = wide.frames[wide.depth[0]]
    candidates = count_bits(frame[CANDIDATES])
    if problem.margin > 1 or candidates > 64 or lowest_bit(frame[BRANCH]) < 0:
        return work
    copy_mask(frame[CHOSEN], anchor.chosen)
    copy_mask(frame[CANDIDATES], anchor.candidates)
    narrow.starts[1] = _write_lists(gears, problem)
    narrow.state[ANCHOR_ROOM] = problem.max_size - count_bits(anchor.chosen)
    wide.depth[0] -= 1
    return work + open_node(narrow, leaves, ZERO, ZERO, ALL >> np.uint64(64 - candidates))


@kernel(inline=True)
def _write_lists(gears: _Gears, problem: Problem) -> int:
    """Write the anchor's unhit rows, then each column's private rows. Returns where they end."""
    wide = gears.wide
    end = _write_list(gears, problem, wide.short, 0)
    for column in each_bit(gears.anchor.chosen):
        pick_tight_rows(wide, problem, column)
        end = _write_list(gears, problem, wide.picked, end)
    return end


@kernel(inline=True)
def _write_list(gears: _Gears, problem: Problem, rows: Words, at: int) -> int:
    """A list is not needed if one of its rows has no candidate, and so stays private."""
    arena, end = gears.narrow.arena, at + 1
    for number in each_bit(rows):
        row = narrowed(gears.anchor, problem.rows[number])
        if not row:
            return at
        arena[end] = row
        end += 1
    arena[at] = end
    return end


@kernel
def _hand_back(narrow: Narrow, leaves: Leaves, anchor: Anchor, tasks: Words) -> int:
    count = hand_back_narrow(narrow, anchor, tasks)
    return count + hand_back_leaves(leaves, anchor, tasks[count:])
