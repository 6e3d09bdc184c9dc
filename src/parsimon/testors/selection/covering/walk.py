"""Depth-first walks over the minimal sets that miss few enough pairs and cost little enough."""

import math
from collections.abc import Iterator, Sequence

from parsimon.jit.bits import clear_bit, has_bit
from parsimon.jit.kernel import kernel
from parsimon.jit.masks import copy_mask
from parsimon.testors.selection.covering.nodes import all_needed, beats_limit, can_reach, open_node
from parsimon.testors.selection.covering.problem import Columns, Covering
from parsimon.testors.selection.covering.shortlist import SLICE, Shortlist, Turns
from parsimon.testors.selection.covering.stack import UNOPENED, Stack, deepened, new_stack

_PAUSED, _FOUND, _TOO_DEEP, _DONE = range(4)

_FIRST_SLICE = 20_000
_SETS_PER_TURN = 1_000


def branch_and_bound(best: Shortlist) -> Turns:
    """Search until the list is proven, with its ties in order.

    Two walks take turns. One has no ceiling on the cost: it soon finds good sets, but may spend
    ages among sets that are far too large. The other starts again under ever higher ceilings, so
    it raises the bound, and finds a small set that no greedy step leads to, such as a parity.
    """
    problem, slack, work = best.problem, best.slack, _FIRST_SLICE
    total, costs = int(problem.prices.sum()), problem.costs
    free = Walk(problem, slack, total)
    stride, longest = max(int(costs[0]), best.unit), max(int(costs.mean()), best.unit)
    cost, last_work = int(costs[0]), 0
    while not free.done and cost < min(best.cost_to_beat, total // problem.step):
        ceiling = (cost + 1) * problem.step - 1
        capped = Walk(problem, slack, ceiling)
        while not (capped.done or free.done) and min(best.bound, best.cost_to_beat) <= cost:
            yield _follow(best, free, total, work // 4) + _follow(best, capped, ceiling, work)
            work = work if capped.done else min(2 * work, SLICE)
        if capped.done and best.cost_to_beat <= cost:
            return
        # Aim for each walk to dwarf the one before, so that little work is repeated.
        if capped.work < 4 * last_work:
            stride = min(2 * stride, longest)
        cost, last_work = int(min(max(cost + stride, best.bound), total)), capped.work
    while not free.done:
        yield _follow(best, free, total, work)
        work = min(2 * work, SLICE)


def _follow(best: Shortlist, walk: "Walk", ceiling: int, work: int) -> int:
    """Offer the sets that `walk` meets in about `work`, and give the work done."""

    def restrict() -> None:
        if best.is_full and best.entries[-1].price <= ceiling:
            walk.restrict(*best.entries[-1][:2])

    before = walk.work
    restrict()
    for count, columns in enumerate(walk.sets(work)):
        best.offer(columns)
        restrict()
        if count == _SETS_PER_TURN:
            break
    if walk.done:
        is_last = ceiling >= best.problem.prices.sum()
        best.raise_bound(math.inf if is_last else ceiling // best.problem.step + 1)
    return walk.work - before


class Walk:
    """Meets once each minimal set within its limit. The limit may fall as it goes."""

    def __init__(self, problem: Covering, slack: int, limit: int) -> None:
        self._problem = problem
        self._stack = new_stack(problem, slack)
        self.done = False
        self.restrict(limit)

    @property
    def work(self) -> int:
        return int(self._stack.state["work"][0])

    def restrict(self, limit: int, rival: Sequence[int] = ()) -> None:
        """Go on only to sets under `limit`, or at it if their features come before `rival`."""
        self._stack.state["limit"] = limit
        self._stack.rival[: len(rival) or 1] = rival or self._problem.features.max() + 1

    def sets(self, work: int) -> Iterator[Columns]:
        """The sets met in about `work` more work."""
        until = self.work + work
        while (outcome := _advance(self._problem, self._stack, until)) != _PAUSED:
            if outcome == _DONE:
                self.done = True
                return
            if outcome == _TOO_DEEP:
                self._stack = deepened(self._stack)
            else:
                size = self._stack.state["depth"][0] + 1
                yield tuple(self._stack.frames["column"][:size].tolist())


@kernel
def _advance(problem: Covering, stack: Stack, until: int) -> int:
    state = stack.state[0]
    while state.work < until:
        depth = state.depth
        frame = stack.frames[depth]
        if depth + 1 == len(stack.frames):
            return _TOO_DEEP
        if frame.next == UNOPENED:
            open_node(problem, stack, depth)
        finishing = frame.next < frame.finishers
        if frame.next == frame.end or not (
            finishing or frame.pivot >= 0 or can_reach(problem, stack, depth)
        ):
            if depth == 0:
                return _DONE
            state.depth -= 1
            continue
        # Later branches leave this column out, so no set is met twice.
        frame.column = stack.branches[depth, frame.next]
        frame.next += 1
        clear_bit(stack.candidates[depth], frame.column)
        price = frame.spent + problem.prices[frame.column]
        if not finishing:
            if price < state.limit:
                _descend(stack, depth, price)
        elif _is_wanted(problem, stack, depth + 1, price):
            return _FOUND
    return _PAUSED


@kernel(inline=True)
def _descend(stack: Stack, depth: int, price: int) -> None:
    child = stack.frames[depth + 1]
    child.spent, child.next = price, UNOPENED
    child.unhit = child.read = child.whole = 0
    copy_mask(stack.candidates[depth], stack.candidates[depth + 1])
    stack.state[0].depth += 1


@kernel
def _is_wanted(problem: Covering, stack: Stack, size: int, price: int) -> bool:
    """Whether the chosen columns, which separate enough, beat the limit and have none to spare."""
    state, last = stack.state[0], stack.frames[size - 1]
    state.work += size
    if not beats_limit(problem, stack, price, size, size):
        return False
    spare = state.slack
    if spare:
        state.work += size * last.unhit
        for place in range(last.unhit):
            row, hit = stack.order[place], False
            for depth in range(size):
                hit |= has_bit(problem.rows[row], stack.frames[depth].column)
            spare -= 0 if hit else problem.pairs[row]
    return all_needed(problem, stack, size, spare)
