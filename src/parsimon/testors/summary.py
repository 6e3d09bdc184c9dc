"""The summary of all typical testors, multiplied out from the tallies of the parts."""

import heapq
import math
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from parsimon.jit.bits import Words
from parsimon.jit.loops import each_bit
from parsimon.testors.matrix.absorption import weights_of
from parsimon.testors.parts import Groups, Part
from parsimon.testors.tally import SHORTEST_KEPT, Columns, Tally, earliest

Series = list[int]
"""How many sets there are of the least size, of one more, and so on."""


@dataclass(frozen=True)
class SummaryEstimate:
    """What a sample says of all the sets. Every interval is of 95%."""

    count: int
    low: int
    high: int | None
    """None if the sample met no set. Then there are no sizes and no weights."""
    exact: bool
    """True if the search was so short that it was simply run."""
    uneven: bool
    """True if a few passes carry much of the count, for which the intervals are widened."""
    passes: int
    seconds: float
    """The time to count the sets on one core of this machine."""
    output_bytes: int
    """The size of the file that would list them."""
    by_size: dict[int, int]
    """Of the sizes that the sample met."""
    size_intervals: dict[int, tuple[int, int]]
    core: tuple[Hashable, ...]
    weights: dict[Hashable, float]
    weight_intervals: dict[Hashable, tuple[float, float]]

    @property
    def ranks(self) -> dict[Hashable, tuple[int, int]]:
        """The best and the worst rank that the intervals allow each feature, heaviest first."""
        lows, highs = (
            sorted(each[end] for each in self.weight_intervals.values()) for end in (0, 1)
        )
        ranked = sorted(self.weight_intervals.items(), key=lambda pair: -self.weights[pair[0]])
        return {
            name: (len(lows) + 1 - bisect_right(lows, high), len(lows) - bisect_left(highs, low))
            for name, (low, high) in ranked
        }


@dataclass(frozen=True)
class Summary:
    """If `complete` is false, `count` and `by_size` are of the sets found so far."""

    count: int
    complete: bool
    search_seconds: float = 0.0
    by_size: dict[int, int] = field(default_factory=dict)
    core: tuple[Hashable, ...] | None = ()
    """The features that are in every set. None if a search ended without its basic matrix."""
    weights: dict[Hashable, float] = field(default_factory=dict)
    """For each feature, the share of the sets that hold it: if not `complete`, the `estimate`'s."""
    shortest: tuple[tuple[Hashable, ...], ...] = ()
    """The first ten, in column order, of the sets of the least size. Empty unless `complete`."""
    shortest_found: tuple[tuple[Hashable, ...], ...] = ()
    """The same of the sets found."""
    estimate: SummaryEstimate | None = None
    """Of all the sets, where the search was cut short."""


def core_of(rows: Words, names: Sequence[Hashable], margin: int) -> tuple[Hashable, ...]:
    """The columns of the rows that have none to spare. Without any other, a testor is left."""
    weights = weights_of(rows)
    tight = np.bitwise_or.reduce(rows[(weights == margin) & (weights.min() == margin)])
    return tuple(names[column] for column in each_bit(tight))


def summarise(
    parts: Sequence[Part],
    tallies: Sequence[Tally],
    names: Sequence[Hashable],
    max_size: int | None,
    complete: bool,
) -> Summary:
    """A set is one set from each part. Tallies that were only counted give only a count."""
    count = math.prod(tally.count for tally in tallies)
    weights = dict.fromkeys(names if complete else (), 0.0)
    if not all(tally.by_size for tally in tallies):
        return Summary(count, complete, weights=weights)
    least = sum(min(tally.by_size) for tally in tallies)
    most = sum(max(tally.by_size) for tally in tallies)
    length = min(most, most if max_size is None else max_size) - least + 1
    if length < 1:
        return Summary(0, complete, weights=weights)
    series = [1]
    for tally in tallies:
        series = _multiplied(series, _series(tally), length)
    count, holding = sum(series), [0] * len(names)
    by_size = {least + step: sets for step, sets in enumerate(series) if sets}
    shortest = tuple(tuple(names[j] for j in each) for each in _shortest(parts, tallies))
    if not complete:
        return Summary(count, complete, by_size=by_size, shortest_found=shortest)
    for part, tally in zip(parts, tallies, strict=True):
        for group, sets in zip(part.groups, _holding(tally, series), strict=True):
            for column in group:
                holding[column] = sets // len(group)
    return Summary(
        count=count,
        complete=complete,
        by_size=by_size,
        core=tuple(name for name, sets in zip(names, holding, strict=True) if sets == count),
        weights={name: sets / count for name, sets in zip(names, holding, strict=True)},
        shortest=shortest,
        shortest_found=shortest,
    )


def _series(tally: Tally) -> Series:
    sizes = range(min(tally.by_size), max(tally.by_size) + 1)
    return [tally.by_size[size][-1] if size in tally.by_size else 0 for size in sizes]


def _multiplied(left: Series, right: Series, length: int) -> Series:
    product = [0] * min(len(left) + len(right) - 1, length)
    for step, factor in enumerate(right):
        for place, sets in enumerate(left[: max(0, length - step)], step):
            product[place] += factor * sets
    return product


def _holding(tally: Tally, whole: Series) -> list[int]:
    """How many sets of the `whole` hold each column of one part."""
    own, others = _series(tally), list(whole)
    for place in range(len(others)):  # long division leaves the series of the other parts
        others[place] //= own[0]
        for step, factor in enumerate(own[1 : len(others) - place], 1):
            others[place + step] -= factor * others[place]
    least = min(tally.by_size)
    holding = sum(
        sums * sum(others[: max(0, len(others) - (size - least))])
        for size, sums in tally.by_size.items()
    )
    return list(holding[:-1])  # type: ignore[index]


def _shortest(parts: Sequence[Part], tallies: Sequence[Tally]) -> tuple[Columns, ...]:
    """The earliest unions are made of each part's earliest sets."""
    unions: tuple[Columns, ...] = ((),)
    for part, tally in zip(parts, tallies, strict=True):
        own = earliest([copy for each in tally.shortest for copy in _copies(each, part.groups)])
        unions = _earliest_unions(unions, own)
    return unions


def _copies(places: Columns, groups: Groups) -> tuple[Columns, ...]:
    """The earliest sets that take one column from each of the groups at `places`."""
    chosen = [groups[place] for place in places]
    # The earliest differ from the very first only in the groups that start last.
    varied = heapq.nlargest(SHORTEST_KEPT, (group for group in chosen if len(group) > 1))
    sets: tuple[Columns, ...] = (tuple(group[0] for group in chosen if group not in varied),)
    for group in varied:
        sets = _earliest_unions(sets, [(column,) for column in group[:SHORTEST_KEPT]])
    return sets


def _earliest_unions(left: Sequence[Columns], right: Sequence[Columns]) -> tuple[Columns, ...]:
    return earliest([tuple(sorted(one + other)) for one in left for other in right])
