"""The one way in which a learner sees a table: each cell as a small integer, its bin code."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.binning import MANY_VALUES, Floats, candidate_cuts, roundest
from parsimon.data.table import MISSING, Column, NominalColumn, NumericColumn, Table
from parsimon.wording import counted, number_text, quoted

Codes = NDArray[np.int32]

FEWEST_ROWS = 5
"""What fewer rows share is rare: too little to learn from, and enough to point at a person."""

_FEW_CATEGORIES = 12
_RARE_SHARE = 0.01
_NINES = re.compile(r"-?9+[789](\.9+)?")
_MOST_CODES = 3


@dataclass(frozen=True)
class Bins:
    """The bins of one column: its categories, or the stretches between `cuts`.

    Their codes run from 0 to `size` - 1. The code `size` is that of a missing value.
    """

    column: Column
    """Without its rows, and without its rare categories."""
    has_missing: bool
    cuts: tuple[float, ...] = ()
    specials: tuple[float, ...] = ()
    """Numbers that stand for something else, such as -999. Each has a bin to itself."""

    @property
    def ordered(self) -> bool:
        return isinstance(self.column, NumericColumn)

    @property
    def size(self) -> int:
        if isinstance(self.column, NominalColumn):
            return max(1, len(self.column.categories))
        return len(self.cuts) + 1

    @property
    def special_codes(self) -> NDArray[np.intp]:
        return np.searchsorted(self.cuts, self.specials)

    def rounder(self) -> Self:
        """With each cut moved to a shorter number nearby. Close cuts may then fall together."""
        if len(self.cuts) < 2:
            return self
        widths = np.diff(self.cuts)
        sides = np.sort([np.r_[widths[0], widths], np.r_[widths, widths[-1]]], axis=0)
        room = np.clip(np.abs(self.cuts) / 10, *sides).tolist()
        fixed = {*self.special_codes, *(self.special_codes - 1)}
        cuts = (
            cut if at in fixed else roundest(cut - 1.01 * room[at], cut + 0.99 * room[at])
            for at, cut in enumerate(self.cuts)
        )
        return replace(self, cuts=tuple(sorted(set(cuts))))

    def codes(self, column: Column) -> NDArray[np.integer]:
        """Shape (rows,). A category that has no bin counts as missing."""
        if isinstance(column, NumericColumn):
            return np.where(column.known, np.searchsorted(self.cuts, column.values), self.size)
        assert isinstance(self.column, NominalColumn)
        own = {category: code for code, category in enumerate(self.column.categories)}
        by_code = [own.get(category, self.size) for category in column.categories]
        return np.array([*by_code, self.size])[column.codes]


@dataclass(frozen=True)
class BinMapper:
    bins: tuple[Bins, ...]

    @classmethod
    def fit(
        cls,
        table: Table,
        bins: int = 32,
        *,
        supervised: bool = True,
        specials: Mapping[str, Sequence[float]] | None = None,
    ) -> Self:
        """Bins for each feature. Rows count by their weights.

        Args:
            table: Pass it through `without_rare_categories` first.
            bins: About the most for a column of numbers.
            supervised: Whether a few cuts lie where the target changes most. Without them every
                cut is a round number, and none is lucky.
            specials: The special values of the columns that it names. Others' are detected.
        """
        target, weights, given = table.target, table.row_weights, specials or {}
        targets = None
        if supervised and target is not None:
            targets = target.values if isinstance(target, NumericColumn) else target.codes

        def bins_of(column: Column) -> Bins:
            empty, has_missing = column.take(np.arange(0)), not column.known.all()
            if isinstance(column, NominalColumn):
                return Bins(empty, has_missing)
            apart = np.array(given[column.name] if column.name in given else special_values(column))
            cuts = candidate_cuts(column.values, bins, targets, weights, apart)
            return Bins(
                empty, has_missing, cuts, tuple(apart[np.isin(apart, column.values)].tolist())
            )

        return cls(tuple(map(bins_of, table.features)))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.column.name for each in self.bins)

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """Shape (features + 1,); where each feature's codes begin if all are numbered in a row."""
        return np.cumsum([0, *(each.size + 1 for each in self.bins)])

    def codes(self, table: Table) -> Codes:
        """Shape (rows, features). Columns go by name."""
        codes = np.empty((len(table), len(self.bins)), np.int32)
        for at, column in enumerate(table.select(self.names).features):
            codes[:, at] = self.bins[at].codes(column)
        return codes

    def notices(self) -> Iterator[str]:
        for each in self.bins:
            if each.specials:
                values = " and ".join(map(number_text, each.specials))
                yield (
                    f"In {quoted(each.column.name)}, {values} is taken for a code, "
                    "and kept apart from the real numbers."
                )


def without_rare_categories(table: Table) -> Table:
    """Rare categories become missing, as new ones will, so that no model learns or prints them.

    Among few categories, a rare one also has under 1% of the rows. A flag keeps both of its values.
    """
    weights, features, notices = table.row_weights, [], []
    for column in table.features:
        if isinstance(column, NominalColumn):
            sizes = np.bincount(column.codes + 1, weights, len(column.categories) + 1)[1:]
            used = np.count_nonzero(sizes)
            share = 1 if used > _FEW_CATEGORIES else _RARE_SHARE * (used > 2)
            kept = (sizes > 0) & (sizes >= min(FEWEST_ROWS, share * weights.sum()))
            column = _only(column, kept)
            if kept.any() and (rare := int(used - kept.sum())):
                notices.append(
                    f"In {quoted(column.name)}, {counted(rare, 'value')} with fewer than "
                    f"{FEWEST_ROWS} rows each will count as missing."
                )
        features.append(column)
    return replace(table, features=tuple(features), notices=(*table.notices, *notices))


def special_values(column: NumericColumn) -> list[float]:
    """Codes at either end of a column of measurements.

    They are nines such as 9999, 98 or -999, far from the rest; or a few small negative numbers in
    a column that has no others, if they are set off from it by their distance or their count.
    """
    values, counts = np.unique(column.values[column.known], return_counts=True)
    if len(values) <= MANY_VALUES or column.spelling.scale:
        return []
    low, high = _leading_nines(values), len(values) - _leading_nines(values[::-1])
    width = values[high - 1] - values[low]
    if (
        low
        and values[low] - values[low - 1] <= width / 2
        and not values[low - 1] < 0 <= values[low]
    ):
        low = 0
    if high < len(values) and values[high] - values[high - 1] <= width / 2:
        high = len(values)
    first = int(np.searchsorted(values, 0))
    small, rows = values[low:first], counts[low:first].sum()
    if 0 < len(small) <= _MOST_CODES and np.isin(small, range(-9, 0)).all() and rows >= FEWEST_ROWS:
        apart = small[-1] <= -5 or rows > 2 * len(small) * counts[first]
        low = first if apart else low
    return [*values[:low].tolist(), *values[high:].tolist()]


def _leading_nines(values: Floats) -> int:
    nines = [bool(_NINES.fullmatch(f"{each:.12g}")) for each in values[:_MOST_CODES].tolist()]
    return [*nines, False].index(False)


def _only(column: NominalColumn, kept: NDArray[np.bool_]) -> NominalColumn:
    if kept.all():
        return column
    codes = np.append(np.where(kept, np.cumsum(kept) - 1, MISSING), MISSING).astype(np.int32)
    categories = tuple(column.categories[at] for at in np.flatnonzero(kept))
    return replace(column, codes=codes[column.codes], categories=categories)
