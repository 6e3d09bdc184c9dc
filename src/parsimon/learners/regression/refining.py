"""Improve one rule's condition while the other rules stay: each step changes one feature's test."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from parsimon.data.bin_mapper import Bins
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
from parsimon.learners.regression.penalties import (
    DETERMINANT_PENALTY,
    feature_penalties,
    penalties_on,
)
from parsimon.learners.regression.sample import Accepted

_LEAST_ROWS = 8
_MOST_STEPS = 6
_RIDGE_OF_A_SPLIT = 0.02
"""Before the split, the bend counts as noise, and so the ridge is far too strong."""


class ScoredCondition(NamedTuple):
    gain: float
    """What the rule saves, with its best formula, less its penalty."""
    condition: Accepted


class ConditionScorer:
    """Scores conditions for a new rule, or for one in the place of rule `replaced`."""

    def __init__(self, mixture: Mixture, max_tests: int, replaced: int | None = None) -> None:
        self._mixture, self._sample, self._max_tests = mixture, mixture.sample, max_tests
        self._moments = mixture.opening_moments(replaced)

    def refined(self, condition: Accepted) -> ScoredCondition:
        for _ in range(_MOST_STEPS):
            best = self.neighbours(condition)[0]
            if (best.condition == condition).all():
                break
            condition = best.condition
        return best

    def neighbours(self, condition: Accepted) -> list[ScoredCondition]:
        """The best change to each feature's test, which may be none. The best comes first."""
        sample = self._sample
        totals = np.zeros((len(condition), self._moments.shape[1]))
        add_by_level(self._moments, sample.codes, condition, totals)
        [paid] = feature_penalties(sample, condition[None])
        count, means = np.count_nonzero(paid), self._means(totals)
        offers = [
            (at, span, *_options(bins, condition[span], means[span], count > (paid[at] > 0)))
            for at, (bins, span) in enumerate(zip(sample.bins, sample.spans, strict=True))
            if paid[at] or count < self._max_tests
        ]
        gains = self._gains(np.hstack([totals[span].T @ each.T for _, span, each, _ in offers]))
        proposals = []
        for at, span, options, penalties in offers:
            own, gains = (
                gains[: len(options)] - penalties - (paid.sum() - paid[at]),
                gains[len(options) :],
            )
            changed = condition.copy()
            changed[span] = options[own.argmax()]
            proposals.append(ScoredCondition(float(own.max()), changed))
        return sorted(proposals, key=lambda proposal: -proposal.gain)

    def best_split(self) -> Accepted:
        """The one test whose two sides gain most with a formula each, as in a model tree."""
        sample, condition = self._sample, self._sample.everything()
        totals = np.zeros((len(condition), self._moments.shape[1]))
        add_by_level(self._moments, sample.codes, condition, totals)
        means, offers = self._means(totals), []
        for bins, span in zip(sample.bins, sample.spans, strict=True):
            options, penalties = _options(bins, condition[span], means[span], False)
            gains = (
                sum(
                    self._gains(totals[span].T @ side.T, _RIDGE_OF_A_SPLIT)
                    for side in (options, ~options)
                )
                - penalties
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
        eliminate(moments, ridge_factor * self._mixture.ridge, DETERMINANT_PENALTY * noise)
        least = min(_LEAST_ROWS, max(2, self._sample.real // 5))
        usable = (least <= moments[COUNT]) & (moments[COUNT] < self._sample.real)
        return np.where(usable, (moments[SAVING] - moments[SQUARES]) / noise, -np.inf)


def _options(
    bins: Bins, current: Accepted, means: Floats, may_drop: bool
) -> tuple[Accepted, Floats]:
    """Tests of one feature, the current one first, and their penalties."""
    if bins.ordered and current.all():
        return _first_options(bins)
    known, places = current[:-1], np.arange(bins.size)
    if bins.ordered:
        below, inside = places <= places[:-1, None], np.flatnonzero(known)
        low, high = (inside[0], inside[-1]) if len(inside) else (0, bins.size)
        sets = [below, ~below, below & (places >= low), ~below & (places <= high)]
    else:
        below = np.argsort(np.argsort(means[:-1], kind="stable")) <= places[:-1, None]
        single = places == places[:, None]
        sets = [below, ~below, single, ~single, single ^ known]
    options = _with_missing(bins, np.vstack(sets))
    options = np.vstack([current, options, np.ones((int(may_drop), bins.size + 1), np.bool_)])
    return options, penalties_on(bins, options)


@lru_cache(64)
def _first_options(bins: Bins) -> tuple[Accepted, Floats]:
    below = np.tri(bins.size - 1, bins.size, dtype=np.bool_)
    options = _with_missing(bins, np.vstack([below, ~below]))
    options = np.vstack([np.ones(bins.size + 1, np.bool_), options])
    return options, penalties_on(bins, options)


def _with_missing(bins: Bins, sets: Accepted) -> Accepted:
    """Each proper set of known codes as a test; where values are missing, with those too."""
    sets = sets[sets.any(axis=1) & ~sets.all(axis=1)]
    options = np.hstack([sets, np.zeros((len(sets), 1), np.bool_)])
    if not bins.has_missing:
        return options
    missing = np.arange(bins.size + 1) == bins.size
    return np.vstack([options, options | missing, missing, ~missing])
