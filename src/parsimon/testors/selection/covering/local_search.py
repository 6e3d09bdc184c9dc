"""Find cheap hitting sets without proof, by a local search that weights the rows.

It holds a set that is cheaper than the best known. Each step adds a column of a random unhit row,
and drops the members that lose the least weight for their price until the set is cheap enough
again. Every row that stays unhit gains weight, which leads the search out of local optima.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.jit.random import Generator, below, new_generator
from parsimon.testors.problem import transposed
from parsimon.testors.selection.covering.problem import Integers, Lists, lists_of
from parsimon.testors.selection.covering.shortlist import SLICE, Shortlist, Turns

_MEMBERS_COMPARED = 128
"""Of a larger set, so many random members are compared for the one to drop."""
_WORK_OF_A_SET = 20_000
_NONE = np.int64(-1)

_ROW = np.dtype(
    [
        ("hits", np.uint32),
        ("members", np.uint32),  # the XOR of those that hit it: the member, if there is one
        ("weight", np.int64),
        ("place", np.int64),  # in `unhit`
    ]
)
_STATE = np.dtype([(name, np.int64) for name in ("size", "unhit", "price", "step", "work")])


class _Search(NamedTuple):
    by_row: Lists
    by_column: Lists
    prices: Integers
    rows: NDArray[Any]
    scores: Integers
    """For a member, the weight that it alone hits. For another column, the unhit weight it has."""
    changed: Integers
    """The step at which each column last came or went."""
    members: Integers
    unhit: Integers
    state: NDArray[Any]
    generator: Generator


class LocalSearch:
    """Goes on from where it stopped, with the same steps on every run."""

    def __init__(self, best: Shortlist) -> None:
        self._best, problem = best, best.problem
        height, width = len(problem.rows), len(problem.prices)
        by_column = lists_of(transposed(problem.rows)[:width])
        rows = np.zeros(height, _ROW)
        rows["weight"], rows["place"] = 1, np.arange(height)
        self._search = _Search(
            by_row=lists_of(problem.rows),
            by_column=by_column,
            prices=problem.prices,
            rows=rows,
            scores=np.diff(by_column.starts),
            changed=np.zeros(width, np.int64),
            members=np.empty(width, np.int64),
            unhit=np.arange(height),
            state=np.array([(0, height, 0, 0, 0)], _STATE),
            generator=new_generator(0),
        )
        _start(self._search, np.array(best.sets[0], np.int64))

    def until_stale(self, work: int) -> Turns:
        """Search until so much work has gone by without a gain."""
        best, left = self._best, work
        while left > 0 and not best.is_optimal:
            before, spent = best.entries[-1].price, min(left, SLICE, 1 + work // 4)
            self.run(spent)
            left = work if best.entries[-1].price < before else left - spent
            yield spent

    def run(self, work: int) -> None:
        """Offer the sets met in about so much work, or until the list is optimal."""
        best, state = self._best, self._search.state[0]
        until, prices = int(state["work"]) + work, best.problem.prices
        while not best.is_optimal:
            room = 0 if best.is_full else best.problem.step + int(prices[len(prices) // 2])
            if not _find_set(self._search, best.cost_at(-1) * best.problem.step + room, until):
                return
            best.offer(self._search.members[: state["size"]].tolist())
            state["work"] += _WORK_OF_A_SET


@kernel
def _start(search: _Search, columns: Integers) -> None:
    for column in columns:
        _add(search, column)


@kernel
def _find_set(search: _Search, limit: int, until: int) -> bool:
    """Step until the members are a minimal hitting set under `limit`, or the work is done."""
    state, added = search.state[0], _NONE
    if not state.unhit:
        _drop(search, below(search.generator, state.size))
    while state.work < until:
        while state.size and state.price >= limit:
            _drop(search, _least_useful(search, added))
        if not state.unhit:
            for place in range(state.size - 1, -1, -1):
                if not search.scores[search.members[place]]:
                    _drop(search, place)
            return True
        _raise_weights(search)
        added = _most_useful(search, search.unhit[below(search.generator, state.unhit)])
        state.step += 1
        _add(search, added)
    return False


@kernel(inline=True)
def _most_useful(search: _Search, row: int) -> int:
    """The row's column with the best score for its price, but not one that has just gone."""
    best, most, step = _NONE, -1.0, search.state[0].step
    for at in short_range(search.by_row.starts[row], search.by_row.starts[row + 1]):
        column = np.int64(search.by_row.entries[at])
        merit = search.scores[column] / search.prices[column] * (search.changed[column] < step)
        if merit > most or (merit == most and search.changed[column] < search.changed[best]):
            best, most = column, merit
    return best  # type: ignore[return-value]


@kernel(inline=True)
def _least_useful(search: _Search, spared: int) -> int:
    """The place of the member with the worst score for its price; of equals, the oldest."""
    size, worst, least, oldest = search.state[0].size, 0, np.inf, 0
    for turn in short_range(min(size, _MEMBERS_COMPARED)):
        place = turn if size <= _MEMBERS_COMPARED else below(search.generator, size)
        column = search.members[place]
        merit = search.scores[column] / search.prices[column]
        if (
            merit <= least
            and column != spared
            and (merit < least or search.changed[column] < oldest)
        ):
            worst, least, oldest = place, merit, search.changed[column]
    search.state[0].work += 20 + 2 * min(size, _MEMBERS_COMPARED)
    return worst


@kernel
def _add(search: _Search, column: int) -> None:
    state, own = search.state[0], search.scores[column]
    for at in short_range(search.by_column.starts[column], search.by_column.starts[column + 1]):
        number = search.by_column.entries[at]
        row = search.rows[number]
        if row.hits == 0:
            _credit(search, number, -row.weight)
            state.unhit -= 1
            search.unhit[row.place] = last = search.unhit[state.unhit]
            search.rows[last].place = row.place
        elif row.hits == 1:
            search.scores[row.members] -= row.weight
        row.hits, row.members = row.hits + 1, row.members ^ column
    search.members[state.size], search.scores[column] = column, own
    state.size, state.price = state.size + 1, state.price + search.prices[column]
    _note_change(search, column)


@kernel
def _drop(search: _Search, place: int) -> None:
    state, column = search.state[0], search.members[place]
    search.scores[column] = 0
    for at in short_range(search.by_column.starts[column], search.by_column.starts[column + 1]):
        number = search.by_column.entries[at]
        row = search.rows[number]
        row.hits, row.members = row.hits - 1, row.members ^ column
        if row.hits == 0:
            _credit(search, number, row.weight)
            search.unhit[state.unhit], row.place = number, state.unhit
            state.unhit += 1
        elif row.hits == 1:
            search.scores[row.members] += row.weight
    state.size, state.price = state.size - 1, state.price - search.prices[column]
    search.members[place] = search.members[state.size]
    _note_change(search, column)


@kernel(inline=True)
def _note_change(search: _Search, column: int) -> None:
    starts, state = search.by_column.starts, search.state[0]
    search.changed[column] = state.step
    state.work += 20 + 3 * (starts[column + 1] - starts[column])


@kernel(inline=True)
def _raise_weights(search: _Search) -> None:
    for place in short_range(search.state[0].unhit):
        search.rows[search.unhit[place]].weight += 1
        _credit(search, search.unhit[place], 1)


@kernel(inline=True)
def _credit(search: _Search, row: int, weight: int) -> None:
    start, stop = search.by_row.starts[row], search.by_row.starts[row + 1]
    for at in short_range(start, stop):
        search.scores[search.by_row.entries[at]] += weight
    search.state[0].work += 10 + stop - start
