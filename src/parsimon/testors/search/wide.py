"""The top kernel: any number of columns, and any margin, in little more memory than the matrix.

No rows are copied. Masks over rows, as in BR, say how many chosen columns each row holds. A row
with fewer than the margin is *short* (with margin 1, unhit), and one with exactly the margin is
*tight* (with margin 1, private).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ONE, ZERO, Words, clear_bit, pack, popcount, set_bit, trailing_zeros
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import (
    add_bits,
    clear_mask,
    copy_mask,
    count_bits,
    drop_bits,
    keep_bits,
    lowest_bit,
    narrow_down,
    overlap,
    promote_bits,
    shared_bits,
)
from parsimon.testors.problem import (
    BRANCH,
    CANDIDATES,
    CHOSEN,
    Found,
    Hypergraph,
    add_bundle,
    add_set,
)


class Wide(NamedTuple):
    frames: Words
    """Shape (frames, 3, words): `CHOSEN`, `CANDIDATES` and open `BRANCH`. Nodes start at 1."""
    depth: NDArray[np.int64]
    all_rows: Words
    by_hits: Words
    """Shape (margin + 1, row words): the rows that hold 0, 1, ... of the chosen columns."""
    short: Words
    picked: Words
    reached: Words
    """Scratch: masks over rows."""
    shared: Words
    """Scratch: a mask over columns."""
    forced: Words
    witnesses: NDArray[np.int64]
    """For each column, the word of rows in which it last had a tight one."""


def make_wide(problem: Hypergraph) -> Wide:
    rows, words = problem.rows.shape
    all_rows = pack(np.ones(rows, np.bool_))
    return Wide(
        frames=np.empty((problem.max_size + 3, 3, words), np.uint64),
        depth=np.zeros(1, np.int64),
        all_rows=all_rows,
        by_hits=np.empty((problem.margin + 1, len(all_rows)), np.uint64),
        short=np.empty_like(all_rows),
        picked=np.empty_like(all_rows),
        reached=np.empty_like(all_rows),
        shared=np.empty(words, np.uint64),
        forced=np.empty(words, np.uint64),
        witnesses=np.zeros(64 * words, np.int64),
    )


@kernel(inline=True)
def push_node(wide: Wide, node: Words) -> None:
    """Push the chosen columns and the candidates of a task or a frame."""
    wide.depth[0] += 1
    copy_mask(node[CHOSEN], wide.frames[wide.depth[0], CHOSEN])
    copy_mask(node[CANDIDATES], wide.frames[wide.depth[0], CANDIDATES])


@kernel(inline=True)
def push_branch(wide: Wide) -> bool:
    """Push the next child of the current node, or pop the node if it has none."""
    frame = wide.frames[wide.depth[0]]
    column = lowest_bit(frame[BRANCH])
    if column < 0:
        wide.depth[0] -= 1
        return False
    clear_bit(frame[BRANCH], column)
    clear_bit(frame[CANDIDATES], column)
    push_node(wide, frame)
    set_bit(wide.frames[wide.depth[0], CHOSEN], column)
    return True


@kernel
def examine(wide: Wide, problem: Hypergraph, found: Found) -> int:
    """Report the finishers of the node just pushed, and set its branch. Returns the work done."""
    frame, work = wide.frames[wide.depth[0]], 0
    chosen, candidates = frame[CHOSEN], frame[CANDIDATES]
    while True:
        clear_mask(frame[BRANCH])
        size = count_bits(chosen)
        room = problem.max_size - size
        work += 50 + size * (30 + len(wide.short) + 4 * len(chosen))
        _count_hits(wide, problem, chosen)
        if room < 0 or not _drop_exclusive(wide, problem, frame):
            return work
        if lowest_bit(wide.short) < 0:
            add_set(found, chosen, wide.shared)
            return work
        if room > 0:
            _report_finishers(wide, problem, found, frame)
        if room < 2:
            return work
        work += count_bits(wide.short) * (3 + len(chosen))
        if not _choose_branch(wide, problem, frame):
            return work
        if count_bits(wide.forced) < 2:
            return work + (_drop_barren_branches(wide, problem, frame) if room == 2 else 0)
        add_bits(chosen, wide.forced)
        drop_bits(candidates, wide.forced)


@kernel(inline=True)
def _count_hits(wide: Wide, problem: Hypergraph, chosen: Words) -> None:
    by_hits = wide.by_hits
    copy_mask(wide.all_rows, by_hits[0])
    for hits in short_range(1, len(by_hits)):
        clear_mask(by_hits[hits])
    for column in each_bit(chosen):
        for above in short_range(problem.margin):
            hits = problem.margin - above
            promote_bits(by_hits[hits - 1], by_hits[hits], problem.columns[column])
    clear_mask(wide.short)
    for hits in short_range(problem.margin):
        add_bits(wide.short, by_hits[hits])


@kernel(inline=True)
def pick_tight_rows(wide: Wide, problem: Hypergraph, column: int) -> None:
    for word in short_range(len(wide.picked)):
        wide.picked[word] = wide.by_hits[problem.margin, word] & problem.columns[column, word]


@kernel(inline=True)
def _drop_exclusive(wide: Wide, problem: Hypergraph, frame: Words) -> bool:
    """Drop the candidates that would make a chosen column redundant. False if one already is."""
    for column in each_bit(frame[CHOSEN]):
        if problem.margin > 1 and overlap(problem.columns[column], wide.short):
            continue  # no one column can take a short row past the margin
        if not _drop_shared(wide, problem, column, frame[CANDIDATES]):
            return False
    return True


@kernel(inline=True)
def _drop_shared(wide: Wide, problem: Hypergraph, column: int, candidates: Words) -> bool:
    """Drop the candidates that all the column's tight rows hold. False if it has no such row.

    The rows that settled this last time mostly do so again, so the scan starts with them.
    """
    tight, holding = wide.by_hits[problem.margin], problem.columns[column]
    word, has_rows = wide.witnesses[column], False
    copy_mask(candidates, wide.shared)
    for _ in short_range(len(tight)):
        rows = tight[word] & holding[word]
        if rows and not has_rows:
            wide.witnesses[column], has_rows = word, True
        while rows:
            if not narrow_down(wide.shared, problem.rows[64 * word + trailing_zeros(rows)]):
                return True
            rows &= rows - ONE
        word = word + 1 if word + 1 < len(tight) else 0
    drop_bits(candidates, wide.shared)
    return has_rows


@kernel(inline=True)
def _report_finishers(wide: Wide, problem: Hypergraph, found: Found, frame: Words) -> None:
    for hits in short_range(problem.margin - 1):
        if lowest_bit(wide.by_hits[hits]) >= 0:
            return
    shared_bits(problem.rows, wide.short, frame[CANDIDATES], wide.shared)
    drop_bits(frame[CANDIDATES], wide.shared)
    add_bundle(found, frame[CHOSEN], wide.shared)


@kernel(inline=True)
def _choose_branch(wide: Wide, problem: Hypergraph, frame: Words) -> bool:
    """Branch on the short row with the fewest candidates to spare; False if one has too few.

    Candidates in no short row are dropped. Those of a row with none to spare are `forced`.
    """
    candidates, useful = frame[CANDIDATES], wide.shared
    clear_mask(wide.forced)
    clear_mask(useful)
    tightest, least = 0, 64 * len(candidates)
    sieved = problem.margin == 1 and _is_long_and_thin(wide, problem)
    enough = _sieve(wide, problem, candidates) if sieved else -1
    for hits in short_range(problem.margin):
        for number in each_bit(wide.picked if sieved else wide.by_hits[hits]):
            spare = hits - problem.margin
            for word in short_range(len(candidates)):
                spare += popcount(problem.rows[number, word] & candidates[word])
                useful[word] |= problem.rows[number, word]
            if spare < 0:
                return False
            if spare == 0:
                add_bits(wide.forced, problem.rows[number])
            tightest = number if spare < least else tightest
            least = min(least, spare)
            if least == enough:
                break
    keep_bits(candidates, useful)
    keep_bits(wide.forced, candidates)
    copy_mask(problem.rows[tightest], frame[BRANCH])
    keep_bits(frame[BRANCH], candidates)
    return True


@kernel(inline=True)
def _is_long_and_thin(wide: Wide, problem: Hypergraph) -> bool:
    """Whether the short rows are many, and most rows have three columns or fewer."""
    middle = problem.rows[len(problem.rows) // 2]
    return count_bits(middle) <= 3 and count_bits(wide.short) > 4 * len(wide.short) > 32


@kernel(inline=True)
def _sieve(wide: Wide, problem: Hypergraph, candidates: Words) -> int:
    """Pick the short rows with under two candidates, by columns; put the useful ones in `shared`.

    If there is no such row, it picks all and returns 1: no row has fewer to spare. Otherwise -1.
    """
    short, thin, reached = wide.short, wide.picked, wide.reached
    copy_mask(short, thin)
    clear_mask(reached)
    for column in each_bit(candidates):
        holding, held = problem.columns[column], ZERO
        for word in range(len(short)):
            thin[word] &= ~(reached[word] & holding[word])
            reached[word] |= holding[word]
            held |= short[word] & holding[word]
        if held:
            set_bit(wide.shared, column)
    if lowest_bit(thin) >= 0:
        return -1
    copy_mask(short, thin)
    return 1


@kernel(inline=True)
def _drop_barren_branches(wide: Wide, problem: Hypergraph, frame: Words) -> int:
    """With room for two more columns, drop each branch whose other short rows share no candidate.

    On a wide matrix nearly all go, at a small part of the price of examining them.
    """
    work = count_bits(frame[BRANCH]) * (30 + len(wide.short) + 2 * len(wide.shared))
    for column in each_bit(frame[BRANCH]):
        copy_mask(wide.short, wide.picked)
        drop_bits(wide.picked, problem.columns[column])
        shared_bits(problem.rows, wide.picked, frame[CANDIDATES], wide.shared)
        if lowest_bit(wide.shared) < 0:
            clear_bit(frame[BRANCH], column)
            clear_bit(frame[CANDIDATES], column)
    return work
