"""The set of features that predicts best at each size or cost.

A stepwise search climbs to the best set of all. The front holds the sets that no cheaper one
beats. Where costs differ, each of those starts a search for the best set that costs less.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from parsimon.deadline import Deadline
from parsimon.feature_selection.design import Features
from parsimon.feature_selection.subsets import SubsetFit, SubsetModel
from parsimon.learners.linear import Floats
from parsimon.learners.stepwise import BARRED, stepwise
from parsimon.testors.selection.terms import Terms

_FIRST_TRIED, _TRIED = 10, 3
"""The changes that are fitted, of those that promise most. Of three features, worth 0.4 points."""
_FORCED = -BARRED / 1e4
"""A penalty that makes any feature welcome."""
_MOST_FITS = 400
"""At an effort of 1, after the climb."""


class Prices:
    """What sets are ordered by: their cost and, of equal costs, their size."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self._costs, self._panels = np.array(terms.costs, float), np.array(terms.panels)
        self.least_step = 1e-10 * self._costs.sum() or 1.0

    def of(self, features: Features) -> float:
        panels = list({self.terms.panels[each] for each in features})
        return self._costs[sorted(panels)].sum() + self.least_step * len(features)

    def with_each(self, features: Features) -> Floats:
        """With each other feature added; infinite where it is forbidden."""
        unpaid = self._costs.copy()
        unpaid[self._panels[list(features)]] = 0
        prices = self.of(features) + self.least_step + unpaid[self._panels]
        prices[list(self.terms.forbidden)] = np.inf
        return prices


class FrontSearch:
    def __init__(self, model: SubsetModel, terms: Terms, max_size: int, deadline: Deadline) -> None:
        self.model, self.prices, self.max_size = model, Prices(terms), max_size
        self._deadline, self._price_of = deadline, cache(self.prices.of)
        self.changes = cache(model.changes)
        self.best = self._improved(model.fit(terms.required), np.inf)
        """The best set at any price."""

    def refine(self, effort: float) -> None:
        """Improve the front from its cheap end, while work lasts."""
        most_fits, done = len(self.model.fits) + effort * _MOST_FITS, set()
        while len(self.model.fits) < most_fits and not self._deadline.passed:
            waiting = [fit for fit in self.front()[1:] if fit not in done]
            if not waiting:
                return
            done.add(fit := waiting[0])
            budget = self._price_of(fit.features) - self.prices.least_step / 2
            self._improved(fit, budget)
            self._improved(self.within(budget), budget)

    def fill(self, size: int) -> None:
        """Reach this size, or the largest allowed, even if that takes useless features."""
        self.max_size = min(size, self.max_size)
        self._improved(self.best, np.inf, _FORCED)

    def first_step(self) -> SubsetFit:
        """The best of the sets nearest to the start, though it be useless or the time be up."""
        start = self.model.fit(self.prices.terms.required)
        problem = _WithinBudget(self, np.inf, _FORCED, self._deadline)
        return next(problem.moves(start), start)

    def front(self) -> list[SubsetFit]:
        """By rising price and falling loss, from the required features on."""
        front: list[SubsetFit] = []
        for fit in self.by_price():
            if not front or fit.loss < front[-1].loss:
                front.append(fit)
        return front

    def by_price(self) -> list[SubsetFit]:
        """All the sets tried. Of equal prices, the best comes first."""
        fits = self.model.fits.values()
        return sorted(fits, key=lambda fit: (self._price_of(fit.features), fit.loss))

    def within(self, budget: float) -> SubsetFit:
        return [fit for fit in self.front() if self._price_of(fit.features) <= budget][-1]

    def _improved(self, start: SubsetFit, budget: float, penalty: float = 0) -> SubsetFit:
        problem = _WithinBudget(self, budget, penalty, self._deadline)
        return deque(stepwise(problem, start, deadline=self._deadline), 1)[0]


@dataclass(frozen=True)
class _WithinBudget:
    """The problem of the best set up to a price. A move drops a member, adds a block, or both."""

    search: FrontSearch
    budget: float
    penalty: float
    deadline: Deadline

    def objective(self, fit: SubsetFit) -> float:
        is_over = self.search.prices.of(fit.features) > self.budget
        return fit.loss + self.penalty * len(fit.features) + BARRED * is_over

    def moves(self, fit: SubsetFit) -> Iterator[SubsetFit]:
        search, members = self.search, fit.features
        blocks, required = [*search.model.design.blocks, ()], search.prices.terms.required
        rests = [tuple(each for each in members if each != gone) for gone in (*members, None)]
        hoped = search.changes(fit) + np.array([self._penalties(rest, members) for rest in rests])
        hoped[np.flatnonzero(np.isin(members, required))] = hoped[-1, -1] = np.inf
        hoped += fit.loss - self.objective(fit)
        best = np.argsort(hoped, None, "stable")[: _FIRST_TRIED if members == required else _TRIED]
        sets = [
            tuple(sorted({*rests[gone], *blocks[added]}))
            for gone, added in zip(*np.unravel_index(best, hoped.shape), strict=True)
            if hoped[gone, added] < 0
        ]
        fits = [search.model.fit(each, fit) for each in self.deadline.while_time_lasts(sets, 1)]
        return iter(sorted(fits, key=self.objective))

    def _penalties(self, rest: Features, members: Features) -> Floats:
        """For `rest` with each block, and last with none; infinite where that is not allowed."""
        prices, interactions = self.search.prices, self.search.model.design.interactions
        joined = [tuple({*rest, *each}) for each in interactions]
        singles = prices.with_each(rest)
        singles[list(members)] = np.inf
        others = [np.inf if set(each) <= set(members) else prices.of(each) for each in joined]
        costs = np.append(singles, [*others, prices.of(rest)])
        sizes = np.append(np.full(len(singles), len(rest) + 1), [*map(len, joined), len(rest)])
        allowed = np.isfinite(costs) & (costs <= self.budget) & (sizes <= self.search.max_size)
        return np.where(allowed, self.penalty * sizes, np.inf)
