"""The columns as small integers, over which sums for every possible test are taken at once."""

from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from parsimon.data.binning import candidate_cuts
from parsimon.data.table import Column, NominalColumn
from parsimon.learners.scorecard.logistic import Floats, Indices, Outcomes
from parsimon.models.conditions import AnyTest, interval_of_bins, membership

_BINS = 32
_FEW_CATEGORIES = 12
_RARE = 5


class Scale(NamedTuple):
    """One column's levels: its bins or its categories, and last the gaps.

    Of many categories, the rare ones share the level of the gaps, as do those that no row has.
    """

    column: Column
    codes: Indices
    """Each row's level."""
    size: int
    cuts: tuple[float, ...] = ()
    category_levels: Indices | None = None

    def describe(self, accepted: NDArray[np.bool_]) -> AnyTest:
        """The test that these levels pass."""
        if isinstance(self.column, NominalColumn):
            inside = compress(self.column.categories, accepted[self.category_levels])
            return membership(self.column, inside, bool(accepted[-1]))
        return interval_of_bins(self.column, self.cuts, accepted)


def scale_of(column: Column, outcomes: Outcomes) -> Scale:
    known = column.known
    if isinstance(column, NominalColumn):
        sizes = np.bincount(column.codes[known], outcomes.weights[known], len(column.categories))
        common = sizes > 0 if np.count_nonzero(sizes) <= _FEW_CATEGORIES else sizes >= _RARE
        last = int(common.sum())
        levels = np.where(common, np.cumsum(common) - 1, last)
        return Scale(column, np.append(levels, last)[column.codes], last + 1, (), levels)
    cuts = candidate_cuts(column.values, _BINS, outcomes.labels, np.ones(len(known)), np.empty(0))
    codes = np.where(known, np.searchsorted(cuts, column.values), len(cuts) + 1)
    return Scale(column, codes, len(cuts) + 2, cuts)


class Levels:
    """The levels of all columns, numbered in a row."""

    def __init__(self, scales: list[Scale]) -> None:
        self.scales = scales
        self.starts = np.cumsum([0, *(scale.size for scale in scales)])
        codes = np.stack([scale.codes for scale in scales], axis=1, dtype=np.int32)
        codes += self.starts[:-1]
        self.filled = np.bincount(codes.ravel(), minlength=self.starts[-1]) > 0
        """Whether any row has each level."""
        self._rows = csc_array(
            (np.ones(codes.size), codes.ravel(), np.arange(0, codes.size + 1, len(scales))),
            shape=(self.starts[-1], len(codes)),
        )

    def sums(self, values: Floats) -> Floats:
        """From shape (any, rows) to shape (any, levels)."""
        return np.ascontiguousarray((self._rows @ values.T).T)
