"""Observations as the levels that conditions test."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.bin_mapper import BinMapper
from parsimon.data.table import Table
from parsimon.xcs.agents.spaces import Feature
from parsimon.xcs.conditions import Levels, new_features

_TAIL_CUTS = 8
_TAIL_GROWTH = 1.5


class Observer:
    """A box's numbers are binned. NaN, and a category outside its space, count as missing."""

    def __init__(self, features: Sequence[Feature], cuts: Sequence[Sequence[float]]) -> None:
        self.cuts = [
            list(each.values) if each.discrete else list(own)
            for each, own in zip(features, cuts, strict=True)
        ]
        """For a discrete feature, its values."""
        ordered = [not each.discrete for each in features]
        sizes = np.add(list(map(len, self.cuts)), ordered).tolist()
        self.features = new_features(sizes, ordered, False)
        self._places = list(zip(self.cuts, self.features.tolist(), strict=True))

    @classmethod
    def fitted(cls, features: Sequence[Feature], seen: NDArray[Any], bins: int) -> Self:
        """`seen` has shape (steps, features)."""
        columns = tuple(map(Feature.column, features, seen.T))
        table = Table(columns, None, np.arange(len(seen)), "the steps")
        mapper = BinMapper.fit(table, bins, specials=dict.fromkeys(table.names, ()))
        inner = (each.cuts for each in mapper.bins)
        return cls(features, list(map(_with_tails, features, seen.T.astype(np.float64), inner)))

    def levels(self, observations: NDArray[Any]) -> Levels:
        """Shape (steps, features)."""
        levels = np.empty(observations.shape, np.int32)
        for at, (cuts, (first, missing, ordered, _)) in enumerate(self._places):
            values = observations[:, at]
            known = ~np.isnan(values) if ordered else (cuts[0] <= values) & (values <= cuts[-1])
            levels[:, at] = np.where(known, first + np.searchsorted(cuts, values), missing)
        return levels

    def levels_of_one(self, numbers: list[float]) -> Levels:
        """As `levels`, in a tenth of the time that NumPy takes over one row."""
        levels = [
            first + bisect_left(cuts, value)
            if (not math.isnan(value) if ordered else cuts[0] <= value <= cuts[-1])
            else missing
            for value, (cuts, (first, missing, ordered, _)) in zip(
                numbers, self._places, strict=True
            )
        ]
        return np.array(levels, np.int32)


def _with_tails(feature: Feature, values: NDArray[Any], inner: Sequence[float]) -> list[float]:
    """The cuts among what random actions have shown, and ever wider bins where skill may lead."""
    values = values[np.isfinite(values)]
    values = values if len(values) else np.zeros(1)
    cuts, middle = list(inner), float(np.median(values))
    for edge, side in ((min(inner, default=middle), -1), (max(inner, default=middle), 1)):
        reach = abs(edge - middle) or float(np.ptp(values)) / 2 or _blind_reach(feature)
        cuts += (middle + side * reach * _TAIL_GROWTH ** np.arange(1, 1 + _TAIL_CUTS)).tolist()
    return sorted({cut for cut in cuts if feature.low <= cut < feature.high})


def _blind_reach(feature: Feature) -> float:
    """For a number that has not moved yet."""
    return min(feature.high - feature.low, 10.0) / _TAIL_GROWTH ** (_TAIL_CUTS + 1)
