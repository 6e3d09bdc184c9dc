"""How a column's training values were spread, and whether new rows are still like them."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.bin_mapper import FEWEST_ROWS
from parsimon.data.binning import candidate_cuts
from parsimon.data.table import Column, NominalColumn, NumericColumn
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.wording import counted, quoted

CLEAR_SHIFT = 0.25
"""The stability index from which lenders take a population to have changed."""

_BINS = 10
_LEAST_SHARE = 0.02  # smaller bins are pooled, as each adds noise to the index
_FALSE_ALARMS = 1e-4  # the chance that a fresh sample fails one check of one column
_ROWS_FOR_CUTS = 5000


@dataclass(frozen=True)
class Histogram:
    counts: tuple[int, ...]
    """The training rows in each bin, and last those that are missing or of a rare category."""
    categories: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()
    ends: tuple[float, ...] = ()
    """Of numbers, the least and the greatest, rounded outwards so that they are no row's."""
    fences: tuple[float, ...] = ()
    """Beyond these lies no number that could have been among the training rows."""

    @classmethod
    def of(cls, column: Column) -> Self:
        if isinstance(column, NominalColumn):
            sizes = np.bincount(column.codes + 1, minlength=len(column.categories) + 1)[1:]
            common = np.flatnonzero(sizes >= FEWEST_ROWS)
            counts = (*sizes[common].tolist(), len(column.codes) - int(sizes[common].sum()))
            return cls(counts, tuple(column.categories[at] for at in common))
        values = np.sort(column.values[column.known])
        missing = len(column.values) - len(values)
        if not len(values):
            return cls((0, missing))
        sample = values[:: -(-len(values) // _ROWS_FOR_CUTS)]
        cuts = candidate_cuts(sample, _BINS, None, np.ones(len(sample)), np.empty(0))
        sizes = np.diff(np.searchsorted(values, cuts, "right"), prepend=0, append=len(values))
        return cls((*sizes.tolist(), missing), (), cuts, *_bounds(values))

    def stability_index(self, column: Column) -> float:
        """The population stability index: 0 if the new rows fill the bins as the old did."""
        counts = self._beside(column)
        old, new = np.maximum(counts, 0.5) / counts.sum(axis=1, keepdims=True)
        return float((new - old) @ np.log(new / old))

    def has_moved(self, column: Column) -> bool:
        """Whether the shift is large, and more than sampling explains by the G test."""
        counts = self._beside(column)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        statistic = 2 * (counts * np.log(np.maximum(counts, 1) / expected)).sum()
        # Laurent and Massart's bound on the tail of χ².
        freedom, surprise = counts.shape[1] - 1, -math.log(_FALSE_ALARMS)
        bound = freedom + 2 * math.sqrt(freedom * surprise) + 2 * surprise
        return statistic > bound and self.stability_index(column) >= CLEAR_SHIFT

    def rows_outside(self, column: Column) -> int:
        """The rows beyond `ends`, if they are too many or too far out for a fresh sample."""
        if not self.ends or not isinstance(column, NumericColumn):
            return 0
        values = column.values[column.known]
        below, above = (values < self.ends[0]).sum(), (values > self.ends[1]).sum()
        # The chance that so many of the most extreme values, old and new, are all new.
        left = len(values) - np.arange(max(below, above))
        chance = np.log(left / (left + sum(self.counts[:-1]))).sum()
        wild = ((values < self.fences[0]) | (values > self.fences[1])).any()
        return int(below + above) if wild or chance < math.log(_FALSE_ALARMS) else 0

    def _beside(self, column: Column) -> NDArray[np.float64]:
        """Shape (2, bins); the old rows and the new in each bin that has any."""
        last = len(self.counts) - 1
        if isinstance(column, NumericColumn):
            bins = np.where(column.known, np.searchsorted(self.cuts, column.values), last)
        else:
            own = {category: at for at, category in enumerate(self.categories)}
            bins = np.array([*(own.get(each, last) for each in column.categories), last])
            bins = bins[column.codes]
        counts = np.array([self.counts, np.bincount(bins, minlength=last + 1)], float)
        small = (counts / counts.sum(axis=1, keepdims=True)).max(axis=0) < _LEAST_SHARE
        counts = np.column_stack([counts[:, ~small], counts[:, small].sum(axis=1)])
        return counts[:, counts.any(axis=0)]

    def to_dict(self) -> JsonDict:
        return {key: value for key, value in asdict(self).items() if value}

    @classmethod
    def from_dict(cls, stored: JsonDict, column: Column) -> Self:
        categories = tuple(map(str, stored.get("categories", ())))
        cuts, ends, fences = (
            tuple(map(float, stored.get(key, ()))) for key in ("cuts", "ends", "fences")
        )
        require(list(cuts) == sorted(cuts) and len(ends) == len(fences) in (0, 2), "histograms")
        bins = len(categories) if isinstance(column, NominalColumn) else len(cuts) + 1
        counts = stored_array(stored, "counts", (bins + 1,), 0, 1e12, np.int64)
        require(counts.any(), "counts")
        return cls(tuple(counts.tolist()), categories, cuts, ends, fences)


def stability_indices(
    histograms: Mapping[str, Histogram], columns: Iterable[Column]
) -> dict[str, float]:
    """By the name of each of the `columns` that has a histogram, the highest first."""
    found = {c.name: histograms[c.name].stability_index(c) for c in columns if c.name in histograms}
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def drift_notices(histograms: Mapping[str, Histogram], columns: Iterable[Any]) -> Iterator[str]:
    for column in columns:
        histogram, said = histograms.get(column.name), []
        if histogram and histogram.has_moved(column):
            index = histogram.stability_index(column)
            said.append(f"has clearly moved since training (stability index {index:.2f})")
        if histogram and (rows := histogram.rows_outside(column)):
            low, high = map(column.show, histogram.ends)
            said.append(f"has {counted(rows, 'row')} outside the training range, {low} to {high}")
        if said:
            yield f"Column {quoted(column.name)} {', and '.join(said)}. The model may not hold."


def _bounds(ordered: NDArray[np.float64]) -> tuple[tuple[float, float], tuple[float, float]]:
    """The `ends` and `fences` of sorted values."""
    ranks = np.round(np.array([0, 0.1, 0.5, 0.9, 1]) * (len(ordered) - 1)).astype(np.intp)
    low, lower, middle, upper, high = ordered[ranks].clip(-1e290, 1e290).tolist()
    width = high - low or abs(high) or 1.0
    step = 10.0 ** math.floor(math.log10(max(width / 5, 1e-290)))

    def outwards(value: float, sign: int) -> float:
        return float(f"{sign * math.ceil(sign * value / step - 1e-9) * step:.12g}")

    def fence(end: float, decile: float, sign: int) -> float:
        """The longer the tail beyond the last decile, the further a fresh value may lie."""
        tail = abs(end - middle) / max(abs(decile - middle), width / 100)
        return outwards(end + sign * width * max(2.0, tail**2), sign)

    return (outwards(low, -1), outwards(high, 1)), (fence(low, lower, -1), fence(high, upper, 1))
