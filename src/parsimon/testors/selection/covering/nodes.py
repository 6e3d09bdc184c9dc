"""Open one node of the search: bound it, and list the columns to branch on.

One search serves exact and approximate testors. A set may miss `slack` pairs, so a row with more
pairs than that must be hit; with no slack, every row must.

With no slack, a node lists only the first of its unhit rows, and more when one below it runs out.
Any of the rows give a valid bound, and where rows are dense a few dozen end nearly every node.
"""

import numpy as np

from parsimon.jit.bits import ONE, ZERO, Words, bit, has_bit, popcount, trailing_zeros
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import clear_mask, copy_mask, lowest_bit, narrow_down
from parsimon.testors.selection.covering.problem import Covering, add_gains
from parsimon.testors.selection.covering.stack import Stack

# Covers the rounding of the one bound that is computed in floating point.
_ROUNDING = 1 + 1e-9
# What a node costs beside its rows, and what crediting a row's word costs, in words read.
_NODE_WORK = 16
_GAIN_WORK = 4
# A literal 0 would compile its callee a second time.
_NO_PAIRS = np.int64(0)
# The rows that a node lists if it can afford two more columns, and the factor for each further one.
_FIRST_ROWS, _MORE_ROWS = 48, 4
_ROWS_AT_ONCE = 64


@kernel
def open_node(problem: Covering, stack: Stack, depth: int) -> None:
    """Fill the frame at `depth`. A node that can lead to nothing is left with no branches."""
    frame, state = stack.frames[depth], stack.state[0]
    frame.next = frame.end = frame.finishers = 0
    state.work += _NODE_WORK
    room = state.limit - frame.spent
    cheapest = _keep_affordable(problem, stack, depth, room)
    if cheapest < 0:
        return
    if depth > 0 and 2 * problem.prices[cheapest] > room:
        _list_last_columns(problem, stack, depth)
        return
    affordable = min(room // problem.prices[cheapest], 16)
    wanted = _FIRST_ROWS * _MORE_ROWS ** max(0, affordable - 2)
    can_finish = _list_enough_rows(
        problem, stack, depth, len(stack.order) if state.slack else wanted
    )
    if not _choose_pivot(problem, stack, depth):
        return
    if affordable == 2 and not (can_finish or state.slack):
        _list_last_but_one(problem, stack, depth)
    elif all_needed(problem, stack, depth, _NO_PAIRS):
        _list_branches(problem, stack, depth)


@kernel
def all_needed(problem: Covering, stack: Stack, size: int, spare: int) -> bool:
    """Whether each of the first `size` chosen columns alone separates over `spare` pairs.

    One whose frame has not listed all its rows is taken to do so.
    """
    for depth in range(size - 1, -1, -1):
        frame = stack.frames[depth]
        own, place = 0, frame.unhit
        while frame.whole and own <= spare:
            place -= 1  # from the end, where the rows that this column hit first were left
            if place < 0:
                return False
            row = stack.order[place]
            private = has_bit(problem.rows[row], frame.column)
            for other in range(size):
                if other != depth:
                    private &= not has_bit(problem.rows[row], stack.frames[other].column)
            own += problem.pairs[row] if private else 0
            stack.state[0].work += size
    return True


@kernel
def beats_limit(problem: Covering, stack: Stack, price: int, chosen: int, size: int) -> bool:
    """Whether a set is wanted: the `chosen` columns, then those in `stack.trial[chosen:size]`."""
    if price != stack.state[0].limit:
        return price < stack.state[0].limit
    trial = stack.trial
    for place in range(size):
        column = stack.frames[place].column if place < chosen else trial[place]
        hole = place
        while hole > 0 and trial[hole - 1] > problem.features[column]:
            trial[hole] = trial[hole - 1]
            hole -= 1
        trial[hole] = problem.features[column]
    for place in range(size):
        if trial[place] != stack.rival[place]:
            return trial[place] < stack.rival[place]
    return False


@kernel
def can_reach(problem: Covering, stack: Stack, depth: int) -> bool:
    """Whether the branches left could separate enough, if their gains did not overlap.

    This is a fractional knapsack: the branches stand in order of gain for their price.
    """
    frame = stack.frames[depth]
    room, need = stack.state[0].limit - frame.spent, frame.need
    for place in range(frame.next, frame.end):
        column = stack.branches[depth, place]
        gain, price = stack.gains[depth, column], problem.prices[column]
        if price > room:
            return _ROUNDING * gain * room / price >= need
        room, need = room - price, need - gain
        if need <= 0:
            return True
    return False


@kernel(inline=True)
def _keep_affordable(problem: Covering, stack: Stack, depth: int, room: int) -> int:
    """Drop the candidates that cost more than `room`. Returns the cheapest one left, or -1."""
    low, high = 0, len(problem.prices)
    while low < high and problem.prices[high - 1] > room:
        middle = (low + high) >> 1
        if problem.prices[middle] <= room:
            low = middle + 1
        else:
            high = middle
    candidates = stack.candidates[depth]
    for word in short_range(high >> 6, len(candidates)):
        candidates[word] &= bit(high) - ONE if word == high >> 6 else ZERO
    return lowest_bit(candidates)


@kernel
def _list_last_columns(problem: Covering, stack: Stack, depth: int) -> None:
    """Only one more column is affordable: keep those that complete the set.

    Most nodes end here, and most of them after a few rows, so the parent's rows are read in place.
    """
    frame, parent, state = stack.frames[depth], stack.frames[depth - 1], stack.state[0]
    rows, alive, misses = problem.rows, stack.candidates[depth], stack.gains[depth]
    chosen, slack, place = parent.column, state.slack, 0
    for column in range(len(problem.prices) if slack else 0):
        misses[column] = 0
    while place < parent.unhit or _list_rows(problem, stack, depth - 1, 2 * place):
        row, place = stack.order[place], place + 1
        if has_bit(rows[row], chosen):
            continue
        state.work += _NODE_WORK // 4 + len(alive) // 4
        if problem.pairs[row] > slack:
            if not narrow_down(alive, rows[row]):
                return
            continue
        for word in short_range(len(alive)):
            absent = alive[word] & ~rows[row, word]
            state.work += popcount(absent)
            while absent != ZERO:
                column = 64 * word + trailing_zeros(absent)
                misses[column] += problem.pairs[row]
                if misses[column] > slack:
                    alive[word] &= ~bit(column)
                absent &= absent - ONE
        if lowest_bit(alive) < 0:
            return
    _list_candidates(stack, depth, alive)
    frame.finishers, frame.unhit, frame.whole = frame.end, parent.unhit, True


@kernel
def _list_last_but_one(problem: Covering, stack: Stack, depth: int) -> None:
    """Two more columns are affordable, and none completes the set: branch on the pivot's.

    With rows of one word, first drop those whose unhit rows share no candidate, in vectors.
    """
    frame, candidates, pivot = stack.frames[depth], stack.candidates[depth], stack.mask
    copy_mask(candidates, pivot)
    narrow_down(pivot, problem.rows[frame.pivot])
    if len(pivot) == 1:
        sample = stack.sample[: frame.unhit]
        for place in short_range(len(sample)):
            sample[place] = problem.rows[stack.order[place], 0]
        for column in each_bit(pivot):
            shared, shift = candidates[0], np.uint64(column)
            for place in range(len(sample)):
                shared &= sample[place] | (ZERO - (sample[place] >> shift & ONE))
            candidates[0] ^= bit(column) if shared == ZERO else ZERO
            stack.state[0].work += len(sample) // 4
        pivot[0] &= candidates[0]
    _list_candidates(stack, depth, pivot)


@kernel(inline=True)
def _list_candidates(stack: Stack, depth: int, columns: Words) -> None:
    frame = stack.frames[depth]
    for column in each_bit(columns):
        stack.branches[depth, frame.end] = column
        frame.end += 1


@kernel(inline=True)
def _list_enough_rows(problem: Covering, stack: Stack, depth: int, wanted: int) -> bool:
    """List `wanted` rows, and more while a candidate hits them all. Returns whether one does."""
    _list_rows(problem, stack, depth, wanted)
    copy_mask(stack.candidates[depth], stack.mask)
    place = 0
    while place < stack.frames[depth].unhit or _list_rows(problem, stack, depth, 2 * place):
        if not narrow_down(stack.mask, problem.rows[stack.order[place]]):
            return False
        place += 1
    return True


@kernel
def _list_rows(problem: Covering, stack: Stack, depth: int, wanted: int) -> bool:
    """Lengthen a node's list to `wanted` unhit rows, or all. Returns whether it grew.

    Each node moves the rows that its column misses to the front of its parent's, without a branch.
    """
    own, order, level = stack.frames[depth], stack.order, depth
    before = own.unhit
    while own.unhit < wanted and not own.whole:
        frame, parent = stack.frames[level], stack.frames[level - 1]
        if frame.read == parent.unhit and not parent.whole:
            level -= 1
            continue
        stop = min(parent.unhit, frame.read + max(_ROWS_AT_ONCE, wanted - own.unhit))
        kept, word, chosen = (
            np.uint64(frame.unhit),
            np.uint64(parent.column >> 6),
            bit(parent.column),
        )
        for place in short_range(frame.read, stop):
            row = order[place]
            order[place], order[kept] = order[kept], row
            kept += np.uint64(problem.rows[row, word] & chosen == ZERO)
        stack.state[0].work += stop - frame.read
        frame.unhit, frame.read, frame.whole = kept, stop, parent.whole and stop == parent.unhit
        level = min(level + 1, depth)
    return own.unhit > before


@kernel
def _choose_pivot(problem: Covering, stack: Stack, depth: int) -> bool:
    """Pivot on the row with the fewest candidates, of those that must be hit.

    Returns whether the node may beat the limit. Rows that share no candidate need a column each,
    so no set below it comes before the one that takes the first candidate of each such row.
    """
    frame, slack = stack.frames[depth], stack.state[0].slack
    rows, candidates, taken = problem.rows, stack.candidates[depth], stack.mask
    clear_mask(taken)
    frame.pivot, fewest, lost = -1, len(problem.prices) + 1, 0
    least_price, least_size = frame.spent, depth
    stack.state[0].work += frame.unhit * len(taken)
    for place in short_range(frame.unhit):
        row = stack.order[place]
        size, shared = 0, ZERO
        for word in short_range(len(taken)):
            size += popcount(rows[row, word] & candidates[word])
            shared |= rows[row, word] & taken[word]
        if size == 0:
            lost += problem.pairs[row]
            if lost > slack:
                return False
        elif problem.pairs[row] > slack - lost:
            if size < fewest:
                frame.pivot, fewest = row, size
            if shared == ZERO:
                stack.trial[least_size] = _take_row(problem, stack, depth, row)
                least_price += problem.prices[stack.trial[least_size]]
                least_size += 1
    return beats_limit(problem, stack, least_price, depth, least_size)


@kernel(inline=True)
def _take_row(problem: Covering, stack: Stack, depth: int, row: int) -> int:
    """Mark a row's candidates as taken. Returns the first, which is the cheapest."""
    cheapest = 0
    for word in range(len(stack.mask) - 1, -1, -1):
        bits = problem.rows[row, word] & stack.candidates[depth, word]
        stack.mask[word] |= bits
        if bits != ZERO:
            cheapest = 64 * word + trailing_zeros(bits)
    return cheapest


@kernel
def _list_branches(problem: Covering, stack: Stack, depth: int) -> None:
    """Put first the columns that complete the set, then the rest by gain for their price."""
    frame, branches, gains = stack.frames[depth], stack.branches[depth], stack.gains[depth]
    _count_gains(problem, stack, depth)
    _list_candidates(stack, depth, stack.candidates[depth])
    for place in range(frame.end):
        column = branches[place]
        stack.merits[column] = gains[column] / problem.prices[column]
        if gains[column] >= frame.need:
            branches[place], branches[frame.finishers] = branches[frame.finishers], column
            frame.finishers += 1
    _sort_by_merit(stack, depth)
    frame.next = frame.finishers
    listed = frame.end if can_reach(problem, stack, depth) else frame.finishers
    frame.next, frame.end = 0, frame.finishers
    for place in range(frame.finishers, listed):
        column = branches[place]
        branches[frame.end] = column
        useful = frame.pivot < 0 or has_bit(problem.rows[frame.pivot], column)
        frame.end += useful and gains[column] > 0


@kernel(inline=True)
def _count_gains(problem: Covering, stack: Stack, depth: int) -> None:
    frame, state, gains = stack.frames[depth], stack.state[0], stack.gains[depth]
    for column in range(len(gains)):
        gains[column] = 0
    frame.need = -state.slack
    for place in range(frame.unhit):
        row = stack.order[place]
        frame.need += problem.pairs[row]
        add_gains(problem.rows[row], problem.pairs[row], gains)
    state.work += _GAIN_WORK * (frame.unhit * problem.rows.shape[1] + len(problem.prices))


@kernel(inline=True)
def _sort_by_merit(stack: Stack, depth: int) -> None:
    """Shell's sort of the branches after the finishers; NumPy's sorts would allocate."""
    frame, branches, merits = stack.frames[depth], stack.branches[depth], stack.merits
    gap = frame.end - frame.finishers
    while gap > 1:
        gap = (gap + 1) // 3
        for place in range(frame.finishers + gap, frame.end):
            column, hole = branches[place], place
            while hole - gap >= frame.finishers:
                ahead = branches[hole - gap]
                if (merits[ahead], column) > (merits[column], ahead):  # ties go by column
                    break
                branches[hole] = ahead
                hole -= gap
            branches[hole] = column
