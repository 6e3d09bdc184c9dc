"""A table as the numbers that a judge sees: imputed, scaled and one-hot encoded."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.binning import quantile_cuts
from parsimon.data.table import Column, NominalColumn, NumericColumn
from parsimon.evaluation.splitting import Rows

Matrix = NDArray[np.float64]
Places = NDArray[np.intp]
Features = tuple[int, ...]
"""Ascending places among the features in use."""

_MOST_CATEGORIES, _FEWEST_CATEGORIES = 100, 10
_MOST_CELLS = 30_000_000


class Interaction(NamedTuple):
    """Features whose combinations of values count as the categories of one more feature."""

    features: Features
    bins: int
    """Into how many quantile bins each numeric one is cut."""


class Design:
    """Columns of numbers, in one block for each feature and then one for each interaction.

    The training rows alone give the medians, scales, cuts and categories.
    """

    def __init__(self, features: Sequence[Column], train: Rows) -> None:
        self.features, self.train = features, train
        self.interactions: list[Interaction] = []
        self._known_levels: dict[tuple[int, int], Places] = {}
        rows = len(features[0].known)
        nominal = [each for each in features if isinstance(each, NominalColumn)]
        room = _MOST_CELLS // (rows * max(1, len(nominal)))
        most = np.clip(room, _FEWEST_CATEGORIES, _MOST_CATEGORIES)
        numeric = [each.values for each in features if isinstance(each, NumericColumn)]
        scaled = iter(_scaled(np.reshape(numeric, (-1, rows)), train)[:, None])
        blocks = [
            _one_hot(each.codes, train, most) if isinstance(each, NominalColumn) else next(scaled)
            for each in features
        ]
        self.numbers = np.concatenate(blocks)
        """Shape (columns, objects)."""
        self.starts = np.cumsum([0, *map(len, blocks)])
        """Block `b` has the columns from `starts[b]` up to `starts[b + 1]`."""

    @property
    def blocks(self) -> list[Features]:
        """The features behind each block."""
        singles = [(feature,) for feature in range(len(self.features))]
        return [*singles, *(each.features for each in self.interactions)]

    def with_interactions(self, interactions: Sequence[Interaction]) -> "Design":
        blocks = [
            _one_hot(self.cells(each), self.train, 4 * _MOST_CATEGORIES) for each in interactions
        ]
        design = copy(self)
        design.interactions = [*self.interactions, *interactions]
        design.numbers = np.concatenate([self.numbers, *blocks])
        design.starts = np.append(self.starts, self.starts[-1] + np.cumsum([*map(len, blocks)]))
        return design

    def columns(self, features: Features) -> Places:
        """The columns of `features`, and of the interactions among them, ascending."""
        within = (
            len(self.features) + at
            for at, interaction in enumerate(self.interactions)
            if set(interaction.features).issubset(features)
        )
        return self._columns_of([*features, *within])

    def plain(self, features: Features) -> Matrix:
        """Shape (objects, columns), without interactions: what the user's estimator takes."""
        return self.numbers[self._columns_of(features)].T

    def cells(self, interaction: Interaction) -> Places:
        """Shape (objects,); equal for the rows that none of the features tells apart."""
        cells = np.zeros(self.numbers.shape[1], np.intp)
        for feature in interaction.features:
            if (key := (feature, interaction.bins)) not in self._known_levels:
                self._known_levels[key] = _renumbered(self._levels(*key))
            codes = self._known_levels[key]
            cells = _renumbered(cells * (codes.max() + 1) + codes)
        return cells

    def _levels(self, feature: int, bins: int) -> Places:
        """A gap is level 0."""
        column = self.features[feature]
        if isinstance(column, NominalColumn):
            return column.codes.astype(np.intp) + 1
        seen = np.unique(column.values[self.train][column.known[self.train]])
        cuts = seen[:-1] if len(seen) <= bins else quantile_cuts(column.values[self.train], bins)
        return np.where(column.known, np.searchsorted(cuts, column.values) + 1, 0)

    def _columns_of(self, blocks: Iterable[int]) -> Places:
        starts = self.starts
        return np.array(
            [at for each in blocks for at in range(starts[each], starts[each + 1])], int
        )


def _renumbered(codes: Places) -> Places:
    """From 0 and without holes, in the same order."""
    if codes.max() > 16 * len(codes):
        return np.unique(codes, return_inverse=True)[1]
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def _scaled(values: Matrix, train: Rows) -> Matrix:
    """Each row of `values` with the median in its gaps, and with mean 0 and variance 1."""
    for row in np.flatnonzero(np.isnan(values).any(axis=1)):
        seen = values[row, train][~np.isnan(values[row, train])]
        values[row, np.isnan(values[row])] = 2 * np.median(seen / 2) if len(seen) else 0
    unit = np.abs(values).max(axis=1, keepdims=True)  # so that squares neither overflow nor vanish
    values /= np.where(unit > 0, unit, 1)
    seen = values[:, train]
    spread = np.where(np.ptp(seen, axis=1) > 0, seen.std(axis=1), 0)
    return (values - seen.mean(axis=1)[:, None]) / np.where(spread > 0, spread, np.inf)[:, None]


def _one_hot(codes: NDArray[np.integer], train: Rows, most: int) -> Matrix:
    """A column for each of the commonest codes, of which a gap is one."""
    seen, counts = np.unique(codes[train], return_counts=True)
    common = seen[np.argsort(-counts, kind="stable")[:most], None]
    if len(common) > 2:
        return (codes == common).astype(np.float64)
    # Under a ridge penalty this one column does the work of the two.
    return np.sqrt(2) * (codes == common[-1:]) * (len(common) - 1)
