"""Lists of one-word rows, eight rows at a time.

Lists lie one after another in an arena. A list starts with the position at which it ends.
"""

import numpy as np

from parsimon.jit.bits import ALL, ZERO, Words, popcount
from parsimon.jit.kernel import kernel
from parsimon.jit.lanes import (
    WIDTH,
    Lanes,
    first_lanes,
    is_zero,
    load,
    spread,
    spread_from,
    store_chosen,
    true_lanes,
    union,
)
from parsimon.jit.loops import short_range

_MOST_ABSORBERS = 256
"""Absorption is quadratic, so in a long list only this many rows on each side take part."""


@kernel(inline=True)
def end_of(arena: Words, at: int) -> int:
    return np.int64(arena[np.uint64(at)])  # type: ignore[return-value]


@kernel(inline=True)
def length_of(arena: Words, at: int) -> int:
    return end_of(arena, at) - at - 1


@kernel(inline=True)
def _picked(rows: Lanes, left: int, column: np.uint64, wanted: np.uint64) -> Lanes:
    """Which of the first `left` rows have the value `wanted` in `column`."""
    return is_zero((rows & spread(column)) ^ spread(wanted)) & first_lanes(left)


@kernel(inline=True)
def survey(
    arena: Words, at: int, column: np.uint64, wanted: np.uint64
) -> tuple[np.uint64, np.uint64]:
    """Of the rows with `wanted` in `column`: the columns that some row lacks, and that some has."""
    lacked, held, end = spread(ZERO), spread(ZERO), end_of(arena, at)
    for start in short_range(at + 1, end, WIDTH):
        rows = load(arena, start)
        picked = _picked(rows, end - start, column, wanted)
        lacked |= picked & ~rows
        held |= picked & rows
    return union(lacked), union(held)


@kernel(inline=True)
def copy_list(
    arena: Words, at: int, to: int, column: np.uint64, wanted: np.uint64, candidates: np.uint64
) -> bool:
    """Copy the rows with `wanted` in `column`, cut down to the candidates.

    Gives up, and returns False, at a row that has no candidate and so can never be hit.
    """
    end, filled = end_of(arena, at), to + 1
    for start in short_range(at + 1, end, WIDTH):
        rows = load(arena, start)
        picked = _picked(rows, end - start, column, wanted)
        rows &= spread(candidates)
        if true_lanes(picked & is_zero(rows)):
            return False
        filled = store_chosen(arena, filled, rows, true_lanes(picked))
    arena[to] = filled
    return True


@kernel(inline=True)
def _holding_any(arena: Words, start: int, end: int, rows: Lanes) -> int:
    """Which of `rows` hold one of the rows from `start` to `end`."""
    holding, outside = spread(ZERO), ~rows
    for place in short_range(start, min(end, start + _MOST_ABSORBERS)):
        holding |= is_zero(spread_from(arena, place) & outside)
    return true_lanes(holding)


@kernel(inline=True)
def absorb_list(arena: Words, at: int, others: int, others_end: int) -> int:
    """Drop the rows that hold another row of the list, or one from `others` to `others_end`.

    Returns the work done.
    """
    end, filled = end_of(arena, at), at + 1
    for start in short_range(at + 1, end, WIDTH):
        rows, block_end = load(arena, start), min(start + WIDTH, end)
        kept = (1 << (block_end - start)) - 1
        kept &= ~_holding_any(arena, others, others_end, rows)
        kept &= ~_holding_any(arena, at + 1, filled, rows)
        kept &= ~_holding_any(arena, block_end, end, rows)
        for lane in short_range(block_end - start):  # of two equal rows, one must stay
            holding = true_lanes(is_zero(spread_from(arena, start + lane) & ~rows))
            kept &= ~(holding & ~(1 << lane) & -(kept >> lane & 1))
        filled = store_chosen(arena, filled, rows, kept)
    arena[at] = filled
    return 20 + (end - at) * min(end - at + others_end - others, 2 * _MOST_ABSORBERS) // 16


@kernel(inline=True)
def lightest_row(arena: Words, at: int) -> np.uint64:
    lightest, least = ALL, 65
    for place in short_range(at + 1, end_of(arena, at)):
        row = arena[place]
        weight = popcount(row)
        lightest = row if weight < least else lightest
        least = min(least, weight)
    return lightest


@kernel(inline=True)
def disjoint_rows(arena: Words, at: int) -> int:
    """The size of a greedy set of rows that share no column: each needs a column of its own."""
    taken, count = ZERO, 0
    for place in short_range(at + 1, end_of(arena, at)):
        row = arena[place]
        if not row & taken:
            taken |= row
            count += 1
    return count
