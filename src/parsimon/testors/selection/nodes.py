"""Open one node of the search: bound it, and list the columns to branch on.

One search serves exact and approximate testors. A set may miss `slack` pairs, so a row with more
pairs than that must be hit; with no slack, every row must.
"""

import numpy as np

from parsimon.jit.bits import ONE, ZERO, bit, has_bit, popcount, trailing_zeros
from parsimon.jit.kernel import kernel
from parsimon.testors.selection.problem import Covering, add_gains
from parsimon.testors.selection.stack import Stack

# Covers the rounding of the one bound that is computed in floating point.
_ROUNDING = 1 + 1e-9
# What a node costs beside its rows, and what crediting a row's word costs, in words read.
_NODE_WORK = 16
_GAIN_WORK = 4
# A literal 0 would compile its callee a second time.
_NO_PAIRS = np.int64(0)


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
    if depth > 0:
        _drop_hit_rows(problem, stack, depth)
    if _choose_pivot(problem, stack, depth) and all_needed(problem, stack, depth, _NO_PAIRS):
        _list_branches(problem, stack, depth)


@kernel
def all_needed(problem: Covering, stack: Stack, size: int, spare: int) -> bool:
    """Whether each of the first `size` chosen columns alone separates over `spare` pairs."""
    for depth in range(size - 1, -1, -1):
        frame = stack.frames[depth]
        own, place = 0, frame.unhit
        while own <= spare:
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
    for word in range(high >> 6, len(candidates)):
        candidates[word] &= bit(high) - ONE if word == high >> 6 else ZERO
    for word in range(len(candidates)):
        if candidates[word] != ZERO:
            return 64 * word + trailing_zeros(candidates[word])
    return -1


@kernel
def _list_last_columns(problem: Covering, stack: Stack, depth: int) -> None:
    """Only one more column is affordable: keep those that complete the set.

    Most nodes end here, and most of them after a few rows, so the parent's rows are read in place.
    """
    frame, state = stack.frames[depth], stack.state[0]
    rows, alive, misses = problem.rows, stack.candidates[depth], stack.gains[depth]
    chosen, slack = stack.frames[depth - 1].column, state.slack
    if slack:
        for column in range(len(problem.prices)):
            misses[column] = 0
    for place in range(frame.unhit):
        row = stack.order[place]
        if has_bit(rows[row], chosen):
            continue
        left, pairs = ZERO, problem.pairs[row]
        if pairs > slack:
            for word in range(len(alive)):
                alive[word] &= rows[row, word]
                left |= alive[word]
        else:
            for word in range(len(alive)):
                absent = alive[word] & ~rows[row, word]
                state.work += popcount(absent)
                while absent != ZERO:
                    column = 64 * word + trailing_zeros(absent)
                    misses[column] += pairs
                    if misses[column] > slack:
                        alive[word] &= ~bit(column)
                    absent &= absent - ONE
                left |= alive[word]
        state.work += _NODE_WORK // 4 + len(alive) // 4
        if left == ZERO:
            return
    _list_candidates(stack, depth)
    frame.finishers = frame.end


@kernel(inline=True)
def _list_candidates(stack: Stack, depth: int) -> None:
    frame = stack.frames[depth]
    for word in range(stack.candidates.shape[1]):
        bits = stack.candidates[depth, word]
        while bits != ZERO:
            stack.branches[depth, frame.end] = 64 * word + trailing_zeros(bits)
            frame.end += 1
            bits &= bits - ONE


@kernel(inline=True)
def _drop_hit_rows(problem: Covering, stack: Stack, depth: int) -> None:
    """Move the rows that the last chosen column misses to the front, without a branch."""
    frame, order, chosen = stack.frames[depth], stack.order, stack.frames[depth - 1].column
    kept = 0
    for place in range(frame.unhit):
        row = order[place]
        order[place], order[kept] = order[kept], row
        kept += not has_bit(problem.rows[row], chosen)
    stack.state[0].work += frame.unhit
    frame.unhit = kept


@kernel
def _choose_pivot(problem: Covering, stack: Stack, depth: int) -> bool:
    """Pivot on the row with the fewest candidates, of those that must be hit.

    Returns whether the node may beat the limit. Rows that share no candidate need a column each,
    so no set below it comes before the one that takes the first candidate of each such row.
    """
    frame, slack = stack.frames[depth], stack.state[0].slack
    rows, candidates, taken = problem.rows, stack.candidates[depth], stack.mask
    for word in range(len(taken)):
        taken[word] = ZERO
    frame.pivot, fewest, lost = -1, len(problem.prices) + 1, 0
    least_price, least_size = frame.spent, depth
    stack.state[0].work += frame.unhit * len(taken)
    for place in range(frame.unhit):
        row = stack.order[place]
        size, shared = 0, ZERO
        for word in range(len(taken)):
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
    _list_candidates(stack, depth)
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
