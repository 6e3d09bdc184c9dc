"""The best test of every column at once, from sums over their levels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from parsimon.learners.scorecard.levels import Levels
from parsimon.learners.scorecard.logistic import Floats, Indices, newton_gains

_CUT_PENALTY = 0.5
_SUBSET_PENALTY = 0.6


class Split(NamedTuple):
    group: int
    """Which of the sets of rows it parts."""
    column: int
    levels: Indices
    """Those on the side that gains more, numbered within the column."""
    is_larger: bool
    """Whether that side holds most of the variance."""
    gain: float
    penalty: float
    """It grows with the logarithm of the number of like tests that the column offers."""


class Splitter:
    """A test accepts the head or the tail of an ordering of one column's levels.

    A numeric column has an ordering with its gaps last and, if it has any, one with them first.
    Categories are ordered afresh by their mean residual, which puts the best subset at one end.
    All orderings lie end to end in one array.
    """

    def __init__(self, levels: Levels) -> None:
        fixed, nominal = [], []
        for column, scale in enumerate(levels.scales):
            own = np.arange(*levels.starts[column : column + 2])
            has_gaps, own = levels.filled[own[-1]], own[levels.filled[own]]
            if len(own) > 2 and not scale.cuts:
                nominal.append((column, own))
            else:
                fixed.append((column, own))
                fixed += [(column, np.roll(own, 1))] * bool(has_gaps and len(own) > 2)
        self._columns, orderings = zip(*fixed, *nominal, strict=True)
        sizes = np.array(list(map(len, orderings)))
        self._offsets = levels.starts
        self._order, self._starts = np.concatenate(orderings), np.append(0, np.cumsum(sizes))
        self._ordering = np.repeat(np.arange(len(sizes)), sizes)
        self._first_nominal = self._starts[len(fixed)]
        head = np.arange(len(self._order)) - self._starts[self._ordering] + 1
        size = sizes[self._ordering]
        subsets = gammaln(size + 1) - gammaln(head + 1) - gammaln(size - head + 1) - np.log(2)
        self._penalties = np.where(
            self._ordering < len(fixed),
            _CUT_PENALTY * np.log(np.maximum(size - 1, 1)),
            _SUBSET_PENALTY * subsets,
        )
        self._penalties[head == size] = np.inf

    def best(self, sums: Floats, within: Floats, ridge: float, count: int) -> Iterator[Split]:
        """For each group of rows, the best splits of `count` orderings.

        `sums` has shape (2, groups, levels): residuals, then variances. `within` is the variance
        of the rows whose mean score can make up for a new term.
        """
        order, heads = self._ordered(sums, ridge)
        totals = heads[..., : self._starts[1]].sum(axis=2, keepdims=True)
        heads[..., self._starts[1:-1]] -= totals  # so that one running sum restarts at each
        np.cumsum(heads, axis=2, out=heads)
        head, tail = (
            newton_gains(slopes, variances * (1 - variances / (within[:, None] + 1e-9)) + ridge)
            for slopes, variances in (heads, totals - heads)
        )
        gains = np.maximum(head, tail) - self._penalties
        tops = np.maximum.reduceat(gains, self._starts[:-1], axis=1)
        for group, best in enumerate(np.argsort(-tops, axis=1, kind="stable")[:, :count].tolist()):
            for ordering in best:
                if tops[group, ordering] == -np.inf:
                    break
                start, stop = self._starts[ordering : ordering + 2].tolist()
                place, column = start + gains[group, start:stop].argmax(), self._columns[ordering]
                is_head = head[group, place] >= tail[group, place]
                side = slice(start, place + 1) if is_head else slice(place + 1, stop)
                yield Split(
                    group,
                    column,
                    order[group, side] - self._offsets[column],
                    is_head == (2 * heads[1, group, place] > totals[1, group, 0]),
                    gains[group, place] + self._penalties[place],
                    self._penalties[place],
                )

    def _ordered(self, sums: Floats, ridge: float) -> tuple[Indices, Floats]:
        """The levels in each group's orderings, and their sums."""
        order, ordered = np.tile(self._order, (sums.shape[1], 1)), sums[..., self._order]
        if (first := self._first_nominal) < len(self._order):
            means = ordered[0, :, first:] / (ordered[1, :, first:] + ridge)
            keys = 4 * self._ordering[first:] + np.arctan(means)
            places = first + np.argsort(keys, axis=1, kind="stable")
            order[:, first:] = self._order[places]
            ordered[..., first:] = np.take_along_axis(ordered, places[None], axis=2)
        return order, ordered
