"""The lowest gear: finish a sub-tree with eight nodes in the lanes of a vector.

Near the leaves, copying lists and mispredicted loops cost more than the search itself. So the
lists stay as the sub-tree's root left them, a node is just three words, and each node is judged
against all of those rows without a branch.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ALL, ZERO, Words
from parsimon.jit.kernel import kernel
from parsimon.jit.lanes import (
    WIDTH,
    Lanes,
    is_less,
    is_zero,
    load,
    popcounts,
    spread,
    spread_from,
    store_chosen,
    total,
    true_lanes,
    where,
)
from parsimon.jit.loops import short_range
from parsimon.testors.problem import SETS, Found, is_full, next_bundle
from parsimon.testors.search.anchor import Anchor, widen, widen_branches
from parsimon.testors.search.row_lists import end_of, length_of

TOP, LISTS, LISTS_END, ROOM = range(4)

# A step replaces eight nodes by at most sixteen, each with a candidate fewer.
_STACK = 66 * 2 * WIDTH


class Leaves(NamedTuple):
    """A stack of nodes, above eight empty ones so that eight can always be taken."""

    added: Words
    """The columns chosen below the sub-tree's root."""
    candidates: Words
    branch: Words
    """The columns that the node has yet to branch on."""
    state: NDArray[np.int64]
    """The stack's `TOP`; the root's `LISTS` to `LISTS_END`; `ROOM` for columns below the root."""
    root: Words
    """The columns chosen between the anchor and the root."""
    scratch: Words


def make_leaves() -> Leaves:
    added, candidates, branch = np.zeros((3, _STACK), np.uint64)
    state = np.array([WIDTH, 0, 0, 0], np.int64)
    root, scratch = np.zeros(1, np.uint64), np.empty(2 * WIDTH, np.uint64)
    return Leaves(added, candidates, branch, state, root, scratch)


@kernel(inline=True)
def has_leaves(leaves: Leaves) -> bool:
    return leaves.state[TOP] > WIDTH


@kernel(inline=True)
def plant(leaves: Leaves, candidates: np.uint64, branch: np.uint64) -> None:
    """Push the root once for each of its branches, so that the lanes are full from the start."""
    top = WIDTH
    while branch:
        column = branch & (ZERO - branch)
        leaves.added[top], leaves.candidates[top], leaves.branch[top] = ZERO, candidates, column
        branch ^= column
        candidates ^= column
        top += 1
    leaves.state[TOP] = top


@kernel
def walk_leaves(leaves: Leaves, arena: Words, anchor: Anchor, found: Found, budget: int) -> int:
    """Work until the stack is empty or the budget is spent. Returns the work done."""
    top, unhit, end = leaves.state[TOP], leaves.state[LISTS], leaves.state[LISTS_END]
    last_size = spread(leaves.state[ROOM] - 1)
    step_work, work, sets = 20 + end - unhit + 5 * length_of(arena, unhit), 0, spread(ZERO)
    while top > WIDTH and work < budget and not is_full(found):
        added = load(leaves.added, top - WIDTH)
        candidates = load(leaves.candidates, top - WIDTH)
        branch = load(leaves.branch, top - WIDTH)
        column = _lowest(branch)
        candidates ^= column
        top = _push(leaves, max(top - WIDTH, WIDTH), added, candidates, branch ^ column)

        added |= column
        candidates &= _sparing_old_members(arena, end_of(arena, unhit), end, added)
        candidates &= _sparing_new_members(arena, unhit, added)
        finishers = candidates & ~_lacked_by_unhit(arena, unhit, added)
        sets += popcounts(finishers)
        if found.room:
            _keep_bundles(leaves, anchor, found, added, finishers)

        candidates ^= finishers
        candidates &= is_less(popcounts(added), last_size)
        top = _push(leaves, top, added, candidates, _branch_row(arena, unhit, added, candidates))
        work += step_work
    leaves.state[TOP] = top
    found.totals[SETS] += total(sets)
    return work


@kernel(inline=True)
def _lowest(masks: Lanes) -> Lanes:
    return masks & (spread(ZERO) - masks)


@kernel(inline=True)
def _push(leaves: Leaves, top: int, added: Lanes, candidates: Lanes, branch: Lanes) -> int:
    """Push the nodes that have a branch left."""
    alive = true_lanes(~is_zero(branch))
    store_chosen(leaves.added, top, added, alive)
    store_chosen(leaves.candidates, top, candidates, alive)
    return store_chosen(leaves.branch, top, branch, alive)


@kernel(inline=True)
def _lacked_by_unhit(arena: Words, at: int, added: Lanes) -> Lanes:
    """The columns that are absent from some row of the list that `added` does not hit."""
    lacked = spread(ZERO)
    for place in short_range(at + 1, end_of(arena, at)):
        row = spread_from(arena, place)
        lacked |= is_zero(row & added) & ~row
    return lacked


@kernel(inline=True)
def _sparing_old_members(arena: Words, at: int, end: int, added: Lanes) -> Lanes:
    """The columns that leave a private row in each of the root's private lists."""
    sparing = spread(ALL)
    while at < end:
        sparing &= _lacked_by_unhit(arena, at, added)
        at = end_of(arena, at)
    return sparing


@kernel(inline=True)
def _sparing_new_members(arena: Words, unhit: int, added: Lanes) -> Lanes:
    """The columns that leave a private row to each added column, among the root's unhit rows."""
    sparing, members = spread(ALL), added
    while true_lanes(~is_zero(members)):
        member = _lowest(members)
        members ^= member
        lacked = is_zero(member)
        for place in short_range(unhit + 1, end_of(arena, unhit)):
            row = spread_from(arena, place)
            lacked |= is_zero((row & added) ^ member) & ~row
        sparing &= lacked
    return sparing


@kernel(inline=True)
def _branch_row(arena: Words, unhit: int, added: Lanes, candidates: Lanes) -> Lanes:
    """The candidates of the unhit row that has the fewest."""
    branch, least = spread(ZERO), spread(65)
    for place in short_range(unhit + 1, end_of(arena, unhit)):
        row = spread_from(arena, place)
        weight = popcounts(row & candidates)
        better = is_less(weight, least) & is_zero(row & added)
        branch, least = where(better, row, branch), where(better, weight, least)
    return branch & candidates


@kernel(inline=True)
def _keep_bundles(
    leaves: Leaves, anchor: Anchor, found: Found, added: Lanes, finishers: Lanes
) -> None:
    scratch, fruitful = leaves.scratch, true_lanes(~is_zero(finishers))
    count = store_chosen(scratch, 0, added, fruitful)
    store_chosen(scratch, WIDTH, finishers, fruitful)
    for lane in short_range(count):
        prefix = leaves.root[0] | scratch[lane]
        widen(anchor, prefix, scratch[WIDTH + lane], found.bundles[next_bundle(found)])


@kernel(inline=True)
def hand_back_leaves(leaves: Leaves, anchor: Anchor, tasks: Words) -> int:
    """Write each open branch as a task, and return how many there are."""
    count = 0
    for node in short_range(WIDTH, leaves.state[TOP]):
        added, branch = leaves.root[0] | leaves.added[node], leaves.branch[node]
        count += widen_branches(anchor, added, leaves.candidates[node], branch, tasks[count:])
    return count
