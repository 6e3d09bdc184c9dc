"""Walk a sub-tree, keeping the lanes full.

At each level, nodes wait until there are enough to fill a vector. Those become the parents of that
level, whose children are listed and then judged a vector at a time. The few that never fill one
have their turn once all above them is done.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, popcount, set_bit, trailing_zeros
from parsimon.jit.half_lanes import (
    WIDTH,
    Halves,
    chosen_first,
    empty_halves,
    is_less,
    is_zero,
    lane_numbers,
    load,
    look_up,
    popcounts,
    spread,
    store,
    total,
    true_lanes,
)
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.jit.masks import clear_mask
from parsimon.testors.problem import (
    CANDIDATES,
    CHOSEN,
    SETS,
    Found,
    Hypergraph,
    is_full,
    next_bundle,
)
from parsimon.testors.search.anchor import widen_long
from parsimon.testors.search.leaves.nodes import (
    FIELD,
    Layout,
    add_member,
    choose_branches,
    exclusive_columns,
    inherited,
    layout_of,
    list_children,
    node_size,
    shared_by_unhit,
)
from parsimon.testors.search.leaves.root import (
    MOST_UNHIT,
    ROOM,
    ROWS_IN_A_HALF,
    WORDS,
    Root,
    make_root,
    most_sizes,
    tabulate,
)

LEVEL, SHALLOWEST, ALL_WAITING = range(3)
NODES, WAITING, BRANCHES, NEXT, END = range(5)


class Leaves(NamedTuple):
    root: Root
    memory: Halves
    """The children being judged; their finishers; then each level's nodes, branches and list."""
    levels: NDArray[np.int64]
    """For each level: where its `NODES` start, how many are `WAITING` before the parents, where
    the parents' `BRANCHES` are, and the `NEXT` and `END` of their list of children."""
    state: NDArray[np.int64]
    """The current `LEVEL`, which is 1 at the root and 0 with no sub-tree; the `SHALLOWEST` that
    has parents; and the sum `ALL_WAITING`."""
    local: Words
    """Shape (2, words): scratch for a task or a bundle in the root's columns."""


def make_leaves(problem: Hypergraph) -> Leaves:
    (rows, words), levels = most_sizes(problem), min(MOST_UNHIT, problem.max_size) + 3
    node = FIELD * (2 * words + rows // ROWS_IN_A_HALF + 1 + 3 * levels)
    return Leaves(
        root=make_root(problem),
        memory=empty_halves(levels * (node + WIDTH * (66 * words + 1))),
        levels=np.zeros((levels, 5), np.int64),
        state=np.zeros(3, np.int64),
        local=np.zeros((2, words + 2), np.uint64),
    )


def most_tasks(leaves: Leaves) -> int:
    return int(leaves.state[ALL_WAITING] + WIDTH * leaves.state[LEVEL])


@kernel(inline=True)
def has_leaves(leaves: Leaves) -> bool:
    return leaves.state[LEVEL] > 0 or leaves.state[ALL_WAITING] > 0


@kernel
def plant(leaves: Leaves) -> int:
    """Begin the sub-tree of the root whose rows have been written. Returns the work done."""
    layout, memory = layout_of(leaves.root), leaves.memory
    tabulate(leaves.root)
    nodes = _finishers_at(leaves, layout) + WIDTH * layout.halves
    for half in short_range(layout.halves):
        count = max(0, min(layout.columns - 32 * half, 32))
        store(memory, nodes + FIELD * half, spread((1 << count) - 1))
    for half in short_range(layout.row_halves):
        store(memory, nodes + layout.rows_at + FIELD * half, spread(-1))
    leaves.levels[1, NODES], leaves.levels[1, WAITING] = nodes, 1
    leaves.state[SHALLOWEST], leaves.state[ALL_WAITING] = 0, 1
    return 100 + layout.groups * (4 + layout.columns // 4)


@kernel(inline=True)
def _finishers_at(leaves: Leaves, layout: Layout) -> int:
    return node_size(layout, min(layout.unhit, leaves.root.sizes[ROOM]))


@kernel
def walk_leaves(leaves: Leaves, found: Found, budget: int) -> int:
    """Work until the sub-tree is done or the budget is spent. Returns the work done."""
    layout, levels, state = layout_of(leaves.root), leaves.levels, leaves.state
    level, work = state[LEVEL], 0
    while True:
        filled = levels[level + 1, WAITING] >= WIDTH
        if not filled and levels[level, NEXT] < levels[level, END]:
            work += _judge_children(leaves, layout, found, level)
            if work >= budget or is_full(found):
                break
        elif not filled and level > state[SHALLOWEST]:
            level -= 1
        elif state[ALL_WAITING]:
            level += 1
            state[SHALLOWEST] += not filled
            work += _take_parents(leaves, layout, level)
        else:
            level = 0
            break
    state[LEVEL] = level
    return work


@kernel(inline=True)
def _take_parents(leaves: Leaves, layout: Layout, level: int) -> int:
    """Take the newest of the waiting nodes, and list their children. Returns the work done."""
    levels, count = leaves.levels, min(leaves.levels[level, WAITING], WIDTH)
    levels[level, WAITING] -= count
    leaves.state[ALL_WAITING] -= count
    parents = levels[level, NODES] + levels[level, WAITING]
    branches = levels[level, NODES] + node_size(layout, level - 1)
    children = branches + WIDTH * layout.halves
    choose_branches(leaves.root, layout, leaves.memory, parents, branches)
    levels[level, BRANCHES], levels[level, NEXT] = branches, children
    levels[level, END] = list_children(layout, leaves.memory, branches, count, children)
    levels[level + 1, NODES] = children + WIDTH * (layout.columns + 1)
    return 30 + layout.halves * (5 + layout.unhit // 2)


@kernel(inline=True)
def _judge_children(leaves: Leaves, layout: Layout, found: Found, level: int) -> int:
    """Report the finishers of a vector of children, and let those wait that can have children."""
    root, memory, levels = leaves.root, leaves.memory, leaves.levels
    parents, branches = levels[level, NODES] + levels[level, WAITING], levels[level, BRANCHES]
    children = load(memory, levels[level, NEXT])
    present = is_less(lane_numbers(), spread(levels[level, END] - levels[level, NEXT]))
    levels[level, NEXT] += WIDTH
    unhit = add_member(root, layout, memory, parents, level - 1, children)

    finishers_at, sets, left = _finishers_at(leaves, layout), spread(0), spread(0)
    for pair in short_range(0, layout.halves, 2):
        exclusive = exclusive_columns(root, layout, memory, level, pair)
        shared = shared_by_unhit(root, layout, memory, layout.rows_at, pair)
        for half, dropped, finishing in (
            (pair, exclusive[0], shared[0]),
            (pair + 1, exclusive[1], shared[1]),
        ):
            candidates = inherited(memory, parents, branches, half, children) & present & ~dropped
            store(memory, finishers_at + WIDTH * half, candidates & finishing)
            store(memory, FIELD * half, candidates & ~finishing)
            sets += popcounts(candidates & finishing)
            left |= candidates & ~finishing
    found.totals[SETS] += total(sets)
    if found.room:
        _keep_bundles(leaves, layout, found, level, true_lanes(~is_zero(sets)))
    if level + 2 <= root.sizes[ROOM]:
        _push(leaves, layout, level + 1, true_lanes(~is_zero(left) & is_less(spread(1), unhit)))
    return 20 + layout.halves * (12 + layout.groups + level * layout.unhit_groups) // 3


@kernel(inline=True)
def _push(leaves: Leaves, layout: Layout, level: int, chosen: int) -> None:
    memory, picks = leaves.memory, chosen_first(chosen)
    end = leaves.levels[level, NODES] + leaves.levels[level, WAITING]
    for field in short_range(0, node_size(layout, level - 1), FIELD):
        store(memory, end + field, look_up(memory, field, picks))
    leaves.levels[level, WAITING] += popcount(chosen)
    leaves.state[ALL_WAITING] += popcount(chosen)


@kernel
def _keep_bundles(leaves: Leaves, layout: Layout, found: Found, members: int, lanes: int) -> None:
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        _read_members(leaves, layout, lane, members)
        _read_columns(leaves, layout, _finishers_at(leaves, layout) + lane, WIDTH)
        widen_long(leaves.root.anchor, leaves.local, found.bundles[next_bundle(found)])


@kernel(inline=True)
def _read_members(leaves: Leaves, layout: Layout, node: int, members: int) -> None:
    clear_mask(leaves.local[CHOSEN])
    for at in short_range(layout.members_at, node_size(layout, members), layout.member_size):
        set_bit(leaves.local[CHOSEN], np.int64(leaves.memory[node + at]))


@kernel(inline=True)
def _read_columns(leaves: Leaves, layout: Layout, at: int, step: int) -> None:
    for word in short_range(layout.halves >> 1):
        low, high = leaves.memory[at + 2 * word * step], leaves.memory[at + (2 * word + 1) * step]
        leaves.local[CANDIDATES, word] = np.uint64(low) | np.uint64(high) << np.uint64(32)


@kernel(inline=True)
def hand_back_leaves(leaves: Leaves, tasks: Words) -> int:
    """Write each waiting node and what is left of each parent as a task. Returns how many."""
    layout, levels, count = layout_of(leaves.root), leaves.levels, 0
    for level in short_range(1, len(levels)):
        parents = _retire_branches(leaves, level) if level <= leaves.state[LEVEL] else 0
        open_nodes = (parents + 1 << levels[level, WAITING]) - 1
        while open_nodes:
            node = levels[level, NODES] + trailing_zeros(open_nodes)
            open_nodes &= open_nodes - 1
            _read_members(leaves, layout, node, level - 1)
            _read_columns(leaves, layout, node, FIELD)
            widen_long(leaves.root.anchor, leaves.local, tasks[count])
            count += 1
    return count


@kernel(inline=True)
def _retire_branches(leaves: Leaves, level: int) -> int:
    """Take the judged children out of their parents' candidates. Returns the lanes with more."""
    memory, levels, lanes = leaves.memory, leaves.levels, 0
    first = levels[level, BRANCHES] + 2 * WIDTH * leaves.root.sizes[WORDS]
    for place in short_range(first, levels[level, END]):
        column, lane = divmod(np.int64(memory[place]), WIDTH)
        if place < levels[level, NEXT]:
            field = levels[level, NODES] + FIELD * (column >> 5)
            memory[field + levels[level, WAITING] + lane] ^= 1 << (column & 31)
        else:
            lanes |= 1 << lane  # type: ignore[assignment]
    return lanes
