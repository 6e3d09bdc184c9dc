"""A table as the numbers that an evaluator sees: imputed, scaled and one-hot encoded."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from parsimon.data.bin_mapper import BinMapper, Codes, without_rare_categories
from parsimon.data.table import NominalColumn, Table
from parsimon.learners.linear import Floats

Places = NDArray[np.intp]
Features = tuple[int, ...]
"""Ascending places among the features in use."""
Cells = tuple[Features, Places]
"""Some features, and for each row the number of its combination of their values."""

_BINS = 4
_MOST_CATEGORIES, _FEWEST_CATEGORIES = 100, 10
_MOST_NUMBERS = 30_000_000


class Design:
    """Columns of numbers, in one block for each feature and then one for each interaction.

    The target has no part in a feature's block, so all folds share it.
    """

    def __init__(self, table: Table) -> None:
        self.table = table = without_rare_categories(table)
        self.blocks: list[Features] = [(at,) for at in range(len(table.features))]
        """The features behind each block."""
        numeric = [each.values for each in table.features if not isinstance(each, NominalColumn)]
        room = _MOST_NUMBERS // (len(table) * max(1, len(self.blocks) - len(numeric)))
        most = np.clip(room, _FEWEST_CATEGORIES, _MOST_CATEGORIES)
        standard = iter(scaled(np.reshape(numeric, (-1, len(table))))[:, None])
        blocks = [
            _one_hot(each.codes, most) if isinstance(each, NominalColumn) else next(standard)
            for each in table.features
        ]
        self.numbers = np.concatenate(blocks)
        """Shape (columns, rows)."""
        self.starts = np.cumsum([0, *map(len, blocks)])
        """Block `b` has the columns from `starts[b]` up to `starts[b + 1]`."""

    @cached_property
    def codes(self) -> Codes:
        """Shape (features, rows); each category, or about the quartile of a number."""
        return BinMapper.fit(self.table, _BINS, supervised=False).codes(self.table).T.copy()

    @property
    def interactions(self) -> list[Features]:
        return self.blocks[len(self.table.features) :]

    def with_cells(self, cells: Sequence[Cells]) -> "Design":
        """With a block in which each combination of some features' values is a category."""
        blocks = [_one_hot(codes, _MOST_CATEGORIES) for _, codes in cells]
        design = copy(self)
        design.blocks = [*self.blocks, *(features for features, _ in cells)]
        design.numbers = np.concatenate([self.numbers, *blocks])
        design.starts = np.append(self.starts, self.starts[-1] + np.cumsum([*map(len, blocks)]))
        return design

    def columns(self, features: Features) -> Places:
        """The columns of `features`, and of the interactions among them, ascending."""
        numbered = enumerate(self.interactions, len(self.table.features))
        held = set(features)
        return self._columns_of([*features, *(at for at, each in numbered if held >= set(each))])

    def plain(self, features: Features) -> Floats:
        """Shape (rows, columns), without interactions: what the user's estimator takes."""
        return self.numbers[self._columns_of(features)].T

    def _columns_of(self, blocks: Iterable[int]) -> Places:
        starts = self.starts
        return np.array(
            [at for each in blocks for at in range(starts[each], starts[each + 1])], int
        )


def scaled(values: Floats) -> Floats:
    """Each row of `values` with the median where it is missing, and with mean 0 and variance 1."""
    for row in np.flatnonzero(np.isnan(values).any(axis=1)):
        seen = values[row][~np.isnan(values[row])]
        values[row, np.isnan(values[row])] = 2 * np.median(seen / 2) if len(seen) else 0
    unit = np.abs(values).max(axis=1, keepdims=True)  # so that squares neither overflow nor vanish
    values /= np.where(unit > 0, unit, 1)
    spread = np.where(np.ptp(values, axis=1) > 0, values.std(axis=1), np.inf)
    return (values - values.mean(axis=1, keepdims=True)) / spread[:, None]


def _one_hot(codes: NDArray[np.integer], most: int) -> Floats:
    """A column for each of the commonest codes, of which that of a missing value is one."""
    seen, counts = np.unique(codes, return_counts=True)
    common = seen[np.argsort(-counts, kind="stable")[:most], None]
    if len(common) > 2:
        return (codes == common).astype(np.float64)
    # Under a ridge penalty this one column does the work of the two.
    return np.sqrt(2) * (codes == common[-1:]) * (len(common) - 1)
