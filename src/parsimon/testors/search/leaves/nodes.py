"""The nodes below a root, in fields of half words, and what is done to a vector of them.

A node's fields are its candidates; the root's rows that it leaves unhit, or private as they were;
and for each member added below the root, its column and its private rows among the root's unhit.
"""

from typing import NamedTuple

from parsimon.jit.bits import popcount
from parsimon.jit.half_lanes import (
    INDEX_BITS,
    WIDTH,
    Halves,
    Lanes,
    chosen_first,
    is_equal,
    is_less,
    is_zero,
    lane_numbers,
    least,
    load,
    look_up,
    popcounts,
    spread,
    spread_from,
    store,
    true_lanes,
)
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.testors.search.leaves.root import (
    COLUMNS,
    GROUP,
    ROWS,
    ROWS_IN_A_HALF,
    UNHIT,
    WORDS,
    Root,
    groups_for,
    halves_for,
)

FIELD = 2 * WIDTH
"""The room of a field, for the nodes that wait at one depth."""


class Layout(NamedTuple):
    """Sizes, and where a node's fields start after its candidates."""

    halves: int
    columns: int
    unhit: int
    unhit_groups: int
    unhit_halves: int
    groups: int
    row_halves: int
    rows_at: int
    members_at: int
    member_size: int


@kernel(inline=True)
def layout_of(root: Root) -> Layout:
    halves, unhit, rows = 2 * root.sizes[WORDS], root.sizes[UNHIT], root.sizes[ROWS]
    return Layout(
        halves=halves,
        columns=root.sizes[COLUMNS],
        unhit=unhit,
        unhit_groups=groups_for(unhit),
        unhit_halves=halves_for(unhit),
        groups=groups_for(rows),
        row_halves=halves_for(rows),
        rows_at=FIELD * halves,
        members_at=FIELD * (halves + halves_for(rows)),
        member_size=FIELD * (1 + halves_for(unhit)),
    )


@kernel(inline=True)
def node_size(layout: Layout, depth: int) -> int:
    return layout.members_at + depth * layout.member_size


@kernel(inline=True)
def add_member(
    root: Root, layout: Layout, memory: Halves, parents: int, depth: int, children: Lanes
) -> Lanes:
    """Write the masks over rows of `children` at the start of `memory`.

    Each child is a column and its parent's lane. Returns how many rows each leaves unhit.
    """
    column, newest, unhit = children >> spread(INDEX_BITS), node_size(layout, depth), spread(0)
    store(memory, newest, column)
    for half in short_range(layout.row_halves):
        at, holders = layout.rows_at + FIELD * half, _holders(root, layout, half, column)
        before = look_up(memory, parents + at, children)
        store(memory, at, before & ~holders)
        if half < layout.unhit_halves:
            own = min(layout.unhit - ROWS_IN_A_HALF * half, ROWS_IN_A_HALF)
            unhit += popcounts(before & ~holders & spread((1 << own) - 1))
            offset = FIELD * (1 + half)
            store(memory, newest + offset, before & holders)
            for at in short_range(layout.members_at + offset, newest, layout.member_size):
                store(memory, at, look_up(memory, parents + at, children) & ~holders)
    for at in short_range(layout.members_at, newest, layout.member_size):
        store(memory, at, look_up(memory, parents + at, children))
    return unhit


@kernel(inline=True)
def _holders(root: Root, layout: Layout, half: int, column: Lanes) -> Lanes:
    holders, block = spread(0), column & spread(-WIDTH)
    for first in short_range(0, layout.columns, WIDTH):
        found = look_up(root.holders, 32 * layout.halves * half + first, column)
        holders |= found & is_equal(block, spread(first))
    return holders


@kernel(inline=True)
def shared_by_unhit(
    root: Root, layout: Layout, memory: Halves, mask: int, half: int
) -> tuple[Lanes, Lanes]:
    """Two halves of the columns that some of the root's unhit rows share: those of `mask`."""
    low, high, at = spread(-1), spread(-1), WIDTH * half * layout.groups
    for first in short_range(0, layout.unhit, ROWS_IN_A_HALF):
        picks = load(memory, mask)
        for _ in short_range(first, min(first + ROWS_IN_A_HALF, layout.unhit), GROUP):
            low &= look_up(root.shared, at, picks)
            high &= look_up(root.shared, at + WIDTH, picks)
            picks, at = picks >> spread(GROUP), at + 2 * WIDTH
        mask += FIELD
    return low, high


@kernel(inline=True)
def exclusive_columns(
    root: Root, layout: Layout, memory: Halves, depth: int, half: int
) -> tuple[Lanes, Lanes]:
    """Two halves of the columns that would take the last private row of some member."""
    low, high = _exclusive_above(root, layout, memory, half)
    for at in short_range(layout.members_at, node_size(layout, depth), layout.member_size):
        more_low, more_high = shared_by_unhit(root, layout, memory, at + FIELD, half)
        low, high = low | more_low, high | more_high
    return low, high


@kernel(inline=True)
def _exclusive_above(root: Root, layout: Layout, memory: Halves, half: int) -> tuple[Lanes, Lanes]:
    """Of the root's own members. Their lists are one loop, whose length is easy to predict."""
    low, high, shared_low, shared_high = spread(0), spread(0), spread(-1), spread(-1)
    table = WIDTH * half * layout.groups
    for group in short_range(layout.unhit_groups, layout.groups):
        field = halves_for(GROUP * group + 1) - 1
        picks = load(memory, layout.rows_at + FIELD * field)
        picks = picks >> spread(GROUP * group - ROWS_IN_A_HALF * field)
        shared_low &= look_up(root.shared, table + 2 * WIDTH * group, picks)
        shared_high &= look_up(root.shared, table + 2 * WIDTH * group + WIDTH, picks)
        ends = spread_from(root.ends, group)
        low, high = low | shared_low & ends, high | shared_high & ends
        shared_low, shared_high = shared_low | ends, shared_high | ends
    return low, high


@kernel(inline=True)
def inherited(memory: Halves, parents: int, branches: int, half: int, children: Lanes) -> Lanes:
    """The parent's candidates, less its branches up to the child's own."""
    column = children >> spread(INDEX_BITS)
    own_half, this_half = column >> spread(5), spread(half)
    later = is_less(own_half, this_half)
    later |= is_equal(own_half, this_half) & (spread(-2) << (column & spread(31)))
    branch = look_up(memory, branches + WIDTH * half, children)
    return look_up(memory, parents + FIELD * half, children) & (later | ~branch)


@kernel(inline=True)
def choose_branches(root: Root, layout: Layout, memory: Halves, nodes: int, branches: int) -> None:
    """Write at `branches` the candidates of each node's unhit row that has the fewest."""
    lightest = spread(-1)
    for row in short_range(layout.unhit):
        weight = spread(0)
        for half in short_range(0, layout.halves, 2):
            at = row * layout.halves + half
            weight += popcounts(
                load(memory, nodes + FIELD * half) & spread_from(root.row_halves, at)
            )
            weight += popcounts(
                load(memory, nodes + FIELD * (half + 1)) & spread_from(root.row_halves, at + 1)
            )
        field = halves_for(row + 1) - 1
        place = row - ROWS_IN_A_HALF * field
        hit = is_zero(load(memory, nodes + layout.rows_at + FIELD * field) & spread(1 << place))
        lightest = least(lightest, weight << spread(8) | spread(32 * field + place) | hit)
    for field in short_range(layout.unhit_halves):
        here = is_equal(lightest & spread(255 & ~31), spread(32 * field))
        store(memory, FIELD * field, here & spread(1) << (lightest & spread(31)))
    for half in short_range(0, layout.halves, 2):
        low, high = shared_by_unhit(root, layout, memory, 0, half)
        store(memory, branches + WIDTH * half, low & load(memory, nodes + FIELD * half))
        store(
            memory, branches + WIDTH * (half + 1), high & load(memory, nodes + FIELD * (half + 1))
        )


@kernel(inline=True)
def list_children(layout: Layout, memory: Halves, branches: int, parents: int, end: int) -> int:
    """List the branches of the first `parents` lanes from `end` on, and return where they end."""
    present = is_less(lane_numbers(), spread(parents))
    for half in short_range(layout.halves):
        branch = load(memory, branches + WIDTH * half) & present
        first = spread(32 * half * WIDTH) | lane_numbers()
        while true_lanes(~is_zero(branch)):
            lanes, below = true_lanes(~is_zero(branch)), branch - spread(1)
            store(memory, 0, first | popcounts(below & ~branch) << spread(INDEX_BITS))
            store(memory, end, look_up(memory, 0, chosen_first(lanes)))
            branch, end = branch & below, end + popcount(lanes)
    return end
