"""One depth-first walk over the minimal sets that miss few enough pairs and cost little enough."""

from collections.abc import Iterator, Sequence

from parsimon.jit.bits import clear_bit, has_bit
from parsimon.jit.kernel import kernel
from parsimon.testors.selection.nodes import all_needed, beats_limit, can_reach, open_node
from parsimon.testors.selection.problem import Columns, Covering
from parsimon.testors.selection.stack import UNOPENED, Stack, deepened, new_stack

_PAUSED, _FOUND, _TOO_DEEP, _DONE = range(4)

SLICE = 30_000_000
"""The work that takes a few hundredths of a second."""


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
    child.spent, child.unhit, child.next = price, stack.frames[depth].unhit, UNOPENED
    for word in range(stack.candidates.shape[1]):
        stack.candidates[depth + 1, word] = stack.candidates[depth, word]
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
