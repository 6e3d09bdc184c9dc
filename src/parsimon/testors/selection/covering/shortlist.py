"""The best sets met so far, and what is proven about all the others."""

import math
from bisect import insort
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from parsimon.testors.selection.covering.greedy import greedy_set
from parsimon.testors.selection.covering.problem import Columns, Covering, price_of

SLICE = 30_000_000
"""The work that takes a few hundredths of a second."""

Turns = Iterator[int]
"""A method under way. Each step adds to a shortlist for a moment, and gives the work done."""


class Entry(NamedTuple):
    price: int
    features: Columns
    columns: Columns


class Shortlist:
    """The `top` best minimal sets, by price and then features, that miss at most `slack` pairs.

    It starts with a greedy set, which is grown from the `known` columns. Costs are whole numbers.
    """

    def __init__(
        self, problem: Covering, top: int = 1, slack: int = 0, known: Columns = ()
    ) -> None:
        self.problem, self.top, self.slack = problem, top, slack
        first = greedy_set(problem, slack, known)
        self.entries: list[Entry] = []
        self.unit = int(np.gcd.reduce(problem.costs)) or 1
        """Every cost is a multiple of this."""
        self.bound: float = 0 if first else math.inf  # the empty set leaves no other minimal
        """A set that costs less, and belongs on the list, is on it."""
        self._met: set[Columns] = set()
        self.offer(first)

    def offer(self, columns: Iterable[int]) -> None:
        columns = tuple(columns)
        features = tuple(sorted(self.problem.features[list(columns)].tolist()))
        if features not in self._met:
            self._met.add(features)
            insort(self.entries, Entry(price_of(self.problem, columns), features, columns))
            del self.entries[self.top :]

    @property
    def sets(self) -> list[Columns]:
        return [entry.columns for entry in self.entries]

    def raise_bound(self, cost: float) -> None:
        rounded = -(-math.ceil(cost) // self.unit) * self.unit if cost < math.inf else cost
        self.bound = max(self.bound, rounded)

    def cost_at(self, place: int) -> int:
        return self.entries[place].price // self.problem.step

    @property
    def is_full(self) -> bool:
        return len(self.entries) == self.top

    @property
    def cost_to_beat(self) -> float:
        return self.cost_at(-1) if self.is_full else math.inf

    @property
    def floor(self) -> int:
        """It is proven that no set costs less."""
        return int(min(self.bound, self.cost_at(0)))

    @property
    def is_optimal(self) -> bool:
        """No other set costs less than one on the list, though it may tie."""
        return self.bound >= self.cost_to_beat
