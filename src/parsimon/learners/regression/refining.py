"""Improve one rule's condition while the other rules stay: each step changes one feature's test."""

from functools import cache
from typing import NamedTuple

import numpy as np

from parsimon.learners.regression.encoding import Accepted
from parsimon.learners.regression.mixture import Mixture
from parsimon.learners.regression.moments import (
    COUNT,
    SAVING,
    SQUARES,
    Floats,
    add_by_level,
    eliminate,
    start_of,
)
from parsimon.learners.regression.prices import DETERMINANT_PRICE, feature_prices, prices_on
from parsimon.learners.rule_list.schema import Scale

_LEAST_ROWS = 8
_MOST_STEPS = 6
_RIDGE_OF_A_SPLIT = 0.02
"""Before the split, the bend counts as noise, and so the ridge is far too strong."""


class Proposal(NamedTuple):
    gain: float
    """What the rule saves, with its best formula, less its price."""
    condition: Accepted


class Refiner:
    """Scores conditions for a new rule, or for one in the place of rule `replaced`."""

    def __init__(self, mixture: Mixture, max_tests: int, replaced: int | None = None) -> None:
        self._mixture, self._sample, self._max_tests = mixture, mixture.sample, max_tests
        self._moments = mixture.opening_moments(replaced)

    def gains(self, matched: Floats) -> Floats:
        """Before prices, for each set of rows, given as ones and zeros."""
        return self._gains(np.ascontiguousarray((matched @ self._moments).T))

    def refined(self, condition: Accepted) -> Proposal:
        for _ in range(_MOST_STEPS):
            best = self.neighbours(condition)[0]
            if (best.condition == condition).all():
                break
            condition = best.condition
        return best

    def neighbours(self, condition: Accepted) -> list[Proposal]:
        """The best change to each feature's test, which may be none. The best comes first."""
        sample = self._sample
        totals = np.zeros((len(condition), self._moments.shape[1]))
        add_by_level(self._moments, sample.levels, condition, totals)
        [paid] = feature_prices(sample, condition[None])
        count, means = np.count_nonzero(paid), self._means(totals)
        offers = [
            (at, span, *_options(scale, condition[span], means[span], count > (paid[at] > 0)))
            for at, (scale, span) in enumerate(zip(sample.scales, sample.spans, strict=True))
            if paid[at] or count < self._max_tests
        ]
        gains = self._gains(np.hstack([totals[span].T @ each.T for _, span, each, _ in offers]))
        proposals = []
        for at, span, options, prices in offers:
            own, gains = (
                gains[: len(options)] - prices - (paid.sum() - paid[at]),
                gains[len(options) :],
            )
            changed = condition.copy()
            changed[span] = options[own.argmax()]
            proposals.append(Proposal(float(own.max()), changed))
        return sorted(proposals, key=lambda proposal: -proposal.gain)

    def best_split(self) -> Accepted:
        """The one test whose two sides gain most with a formula each, as in a model tree."""
        sample, condition = self._sample, self._sample.everything()
        totals = np.zeros((len(condition), self._moments.shape[1]))
        add_by_level(self._moments, sample.levels, condition, totals)
        means, offers = self._means(totals), []
        for scale, span in zip(sample.scales, sample.spans, strict=True):
            options, prices = _options(scale, condition[span], means[span], False)
            gains = (
                sum(
                    self._gains(totals[span].T @ side.T, _RIDGE_OF_A_SPLIT)
                    for side in (options, ~options)
                )
                - prices
            )
            offers.append((gains.max(), span, options[gains.argmax()]))
        _, span, test = max(offers, key=lambda each: each[0])
        condition[span] = test
        return condition

    def _means(self, totals: Floats) -> Floats:
        """Each level's mean target, drawn a little towards 0."""
        return totals[:, start_of(len(self._mixture.ridge))] / (totals[:, 0] + 1)

    def _gains(self, moments: Floats, ridge_factor: float = 1) -> Floats:
        noise, moments = self._mixture.noise, np.ascontiguousarray(moments)
        eliminate(moments, ridge_factor * self._mixture.ridge, DETERMINANT_PRICE * noise)
        least = min(_LEAST_ROWS, max(2, self._sample.real // 5))
        usable = (least <= moments[COUNT]) & (moments[COUNT] < self._sample.real)
        return np.where(usable, (moments[SAVING] - moments[SQUARES]) / noise, -np.inf)


def _options(
    scale: Scale, current: Accepted, means: Floats, may_drop: bool
) -> tuple[Accepted, Floats]:
    """Tests of one feature, the current one first, and their prices."""
    if scale.pools is None and current.all():
        return _first_options(scale.size, scale.has_gaps)
    known, places = current[:-1], np.arange(scale.size)
    if scale.pools is None:
        below, inside = places <= places[:-1, None], np.flatnonzero(known)
        low, high = (inside[0], inside[-1]) if len(inside) else (0, scale.size)
        sets = [below, ~below, below & (places >= low), ~below & (places <= high)]
    else:
        below = np.argsort(np.argsort(means[:-1], kind="stable")) <= places[:-1, None]
        single = places == places[:, None]
        sets = [below, ~below, single, ~single, single ^ known]
    options = _with_gaps(scale, np.vstack(sets))
    options = np.vstack([current, options, np.ones((int(may_drop), scale.size + 1), np.bool_)])
    return options, prices_on(scale, options)


@cache
def _first_options(bins: int, has_gaps: bool) -> tuple[Accepted, Floats]:
    scale = Scale(has_gaps, cuts=tuple(range(bins - 1)))
    below = np.tri(scale.size - 1, scale.size, dtype=np.bool_)
    options = _with_gaps(scale, np.vstack([below, ~below]))
    options = np.vstack([np.ones(scale.size + 1, np.bool_), options])
    return options, prices_on(scale, options)


def _with_gaps(scale: Scale, sets: Accepted) -> Accepted:
    """Each proper set of known levels as a test; where there are gaps, with them too."""
    sets = sets[sets.any(axis=1) & ~sets.all(axis=1)]
    options = np.pad(sets, ((0, 0), (0, 1)))
    if not scale.has_gaps:
        return options
    gap = np.arange(scale.size + 1) == scale.size
    return np.vstack([options, options | gap, gap, ~gap])
