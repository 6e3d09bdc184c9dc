"""The k cheapest minimal sets, with proof."""

from bisect import insort
from collections.abc import Iterator

import numpy as np

from parsimon.testors.selection.budget import Budget
from parsimon.testors.selection.greedy import greedy_set
from parsimon.testors.selection.problem import Columns, Covering, price_of
from parsimon.testors.selection.walk import SLICE, Walk

_FIRST_SLICE = 100_000
_SETS_PER_TURN = 1_000


class Ranking:
    """The best `top` minimal sets that miss at most `slack` pairs, by price and then features.

    Two walks take turns. One has no ceiling on the price: it soon finds good sets, but may spend
    ages among sets that are far too large. The other starts again under ever higher ceilings, so
    it finds a small set that no greedy step leads to, such as the bits of a parity.
    """

    def __init__(self, problem: Covering, slack: int, top: int, known: Columns = ()) -> None:
        self._problem, self._slack, self._top = problem, slack, top
        self._best: list[tuple[int, Columns, Columns]] = []
        self._searched = 0  # every set up to this price has been met
        self._unit = int(np.gcd.reduce(problem.prices))
        self._met: set[Columns] = set()
        self._offer(greedy_set(problem, slack, known))
        self.proven = not self.sets[0]  # the empty set, if it is enough, is the only minimal one

    @property
    def sets(self) -> list[Columns]:
        """The best so far, best first."""
        return [columns for _, _, columns in self._best]

    @property
    def floor(self) -> int:
        """It is proven that no set has a lower price."""
        best = self._best[0][0]
        return best if self.proven else min(best, self._searched + self._unit)

    def search(self, budget: Budget) -> None:
        for _ in self.searching(budget):
            pass

    def searching(self, budget: Budget) -> Iterator[None]:
        """Search until proof or the end of `budget`, pausing many times a second."""
        turns = self._turns()
        while not self.proven and not budget.exhausted:
            budget.work -= next(turns)
            yield

    def _turns(self) -> Iterator[int]:
        """Search a little at each step, and give the work done."""
        prices = self._problem.prices
        total, least, mean = int(prices.sum()), int(prices[0]), int(prices.mean())
        free = Walk(self._problem, self._slack, total)
        ceiling, step, last_work, work = least, least, 0, _FIRST_SLICE
        while ceiling < min(total, self._limit):
            capped = Walk(self._problem, self._slack, ceiling)
            while not capped.done:
                yield self._follow(free, total, work // 4)
                yield self._follow(capped, ceiling, work)
                work = work if capped.done else min(2 * work, SLICE)
            self._searched = ceiling - ceiling % self._unit
            # Aim for each walk to dwarf the one before, so that little work is repeated.
            if capped.work < 4 * last_work:
                step = min(2 * step, mean)
            ceiling, last_work = ceiling + step, capped.work
        while True:
            yield self._follow(free, total, work)
            work = min(2 * work, SLICE)

    @property
    def _limit(self) -> float:
        """The price of the set that a new one has to beat."""
        return self._best[-1][0] if len(self._best) == self._top else float("inf")

    def _follow(self, walk: Walk, ceiling: int, work: int) -> int:
        def restrict() -> None:
            if self._limit <= ceiling:
                walk.restrict(*self._best[-1][:2])

        before = walk.work
        restrict()
        for count, columns in enumerate(walk.sets(work)):
            self._offer(columns)
            restrict()
            if count == _SETS_PER_TURN:
                break
        self.proven = walk.done and min(self._limit, self._problem.prices.sum()) <= ceiling
        return walk.work - before

    def _offer(self, columns: Columns) -> None:
        features = tuple(sorted(self._problem.features[list(columns)].tolist()))
        if features not in self._met:
            self._met.add(features)
            insort(self._best, (price_of(self._problem, columns), features, columns))
            del self._best[self._top :]
