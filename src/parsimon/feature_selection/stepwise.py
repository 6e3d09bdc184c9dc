"""A greedy search with swaps, for the set that predicts best at each size or cost.

It keeps every set that it has fitted. The front holds those that no cheaper set beats. Each set on
the front is changed in the ways that promise most, by one feature or interaction, until the front
stands still.
"""

from collections.abc import Iterator

import numpy as np

from parsimon.deadline import Deadline
from parsimon.feature_selection.design import Features, Matrix, Places
from parsimon.feature_selection.linear import Fit, LinearModel
from parsimon.testors.selection.terms import Terms

_FIRST_TRIED, _ADDED_TRIED, _SWAPS_TRIED = 10, 3, 2
_LEAST_GAIN = 0.5
"""What a further feature must bring, in the loss of one needless parameter."""
_MOST_FITS, _MOST_WORK = 400, 5e8


class Stepwise:
    def __init__(self, model: LinearModel, terms: Terms, max_size: int) -> None:
        self.model, self._terms, self._max_size = model, terms, max_size
        self._costs, self._panels = np.array(terms.costs, float), np.array(terms.panels)
        self._tie_break = 1e-10 * self._costs.sum() or 1.0  # of equal costs, the smaller set wins
        self._blocks = model.design.blocks
        self._prices: dict[Features, float] = {}
        self._changed: set[Features] = set()
        self.start = self._fit(terms.required, None)

    def run(self, effort: float, deadline: Deadline) -> None:
        """Climb to the best set. Then refine the front from its cheap end, while work lasts."""
        self._change(self.start, deadline)
        while (best := self.front()[-1]).features not in self._changed and not deadline.passed:
            self._change(best, deadline)
        most_fits = len(self._prices) + effort * _MOST_FITS
        most_work = self.model.work + effort * _MOST_WORK
        while len(self._prices) < most_fits and self.model.work < most_work and not deadline.passed:
            waiting = [fit for fit in self.front() if fit.features not in self._changed]
            if not waiting:
                return
            self._change(waiting[0], deadline)

    def front(self) -> list[Fit]:
        """By rising price and falling loss, from the required features on."""
        front: list[Fit] = []
        for fit in sorted(self._fits(), key=lambda fit: (self._prices[fit.features], fit.loss)):
            if not front or fit.loss < front[-1].loss - self._least_gain(front[-1]):
                front.append(fit)
        return front

    def of_size(self, size: int) -> list[Fit]:
        """The sets of this size, best first. It is reached even if that takes useless features."""
        size = min(size, len(self._terms.required) + len(self._terms.free))
        fit = [each for each in self.front() if len(each.features) <= size][-1]
        while len(fit.features) < size:
            changes = self.model.changes(fit).added[: len(self._costs)]
            changes[[*fit.features, *self._terms.forbidden]] = np.inf
            fit = self._fit((*fit.features, int(changes.argmin())), fit)
        return sorted((each for each in self._fits() if len(each.features) == size), key=_loss)

    def _fits(self) -> Iterator[Fit]:
        return map(self.model.fits.__getitem__, self._prices)

    def _least_gain(self, fit: Fit) -> float:
        return _LEAST_GAIN * self.model.loss.noise(fit.loss)

    def _fit(self, features: Features, near: Fit | None) -> Fit:
        features = tuple(sorted(set(features)))
        self._prices[features] = self._price(features)
        return self.model.fit(features, near)

    def _price(self, features: Features) -> float:
        return self._terms.cost(features) + self._tie_break * len(features)

    def _prices_with(self, features: Features) -> Matrix:
        """The price of `features` with each block added; infinite if that adds none or too many."""
        paid = np.zeros(len(self._costs), bool)
        paid[self._panels[list(features)]] = True
        prices = (
            self._price(features) + self._tie_break + np.where(paid[self._panels], 0, self._costs)
        )
        prices[[*features, *self._terms.forbidden]] = np.inf
        if len(features) >= self._max_size:
            prices[:] = np.inf
        joined = (tuple({*features, *block}) for block in self._blocks[len(prices) :])
        allowed = range(len(features) + 1, self._max_size + 1)
        return np.append(
            prices, [self._price(each) if len(each) in allowed else np.inf for each in joined]
        )

    def _change(self, fit: Fit, deadline: Deadline) -> None:
        """Fit the most promising sets that differ from this one by a member, a block, or both."""
        self._changed.add(fit.features)
        changes, members = self.model.changes(fit), fit.features
        rests = [tuple(each for each in members if each != member) for member in members]
        free = [at for at, member in enumerate(members) if member not in self._terms.required]
        tried = _FIRST_TRIED if fit is self.start else _ADDED_TRIED
        # The score test understates a large gain, so it is given the benefit of the doubt.
        hoped = fit.loss + np.minimum(changes.added, 2 * changes.added)
        sets = [
            (*members, *self._blocks[block])
            for block in self._promising(self._prices_with(members), hoped, tried)
        ]
        if free:
            prices = np.array([self._price(rests[at]) for at in free])
            sets += [
                rests[free[at]]
                for at in self._promising(prices, fit.loss + changes.dropped[free], 1)
            ]
            prices = np.array([self._prices_with(rests[at]) for at in free])
            prices[:, list(members)] = np.inf
            for swap in self._promising(
                prices.ravel(), fit.loss + changes.swapped[free].ravel(), _SWAPS_TRIED
            ):
                at, block = divmod(swap, len(self._blocks))
                sets.append((*rests[free[at]], *self._blocks[block]))
        for features in deadline.while_time_lasts(sets, at_least=1):
            self._fit(features, fit)

    def _promising(self, prices: Matrix, losses: Matrix, depth: int) -> Places:
        """The candidates that may reach the front, and that fewer than `depth` others outdo."""
        front = self.front()
        front_prices = [self._prices[fit.features] - self._tie_break / 2 for fit in front]
        to_beat = np.array([fit.loss + 2 * self._least_gain(fit) for fit in front])
        hopeful = losses < to_beat[np.searchsorted(front_prices, prices) - 1]
        left = np.flatnonzero(hopeful & np.isfinite(prices))
        left = left[np.lexsort((losses[left], np.round(prices[left] / self._tie_break)))]
        chosen = left[:0]
        for _ in range(depth):
            best_before = np.minimum.accumulate(np.append(np.inf, losses[left]))[:-1]
            leads = losses[left] < best_before
            chosen, left = np.append(chosen, left[leads]), left[~leads]
        return chosen


def _loss(fit: Fit) -> float:
    return fit.loss
