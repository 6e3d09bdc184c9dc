"""The summary of all typical testors, multiplied out from the tallies of the parts."""

import heapq
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from parsimon.testors.parts import Groups, Part
from parsimon.testors.tally import SHORTEST_KEPT, Columns, Tally, earliest

Series = list[int]
"""How many sets there are of the least size, of one more, and so on."""


@dataclass(frozen=True)
class Summary:
    """If `complete` is false, every figure describes only the sets that were found."""

    count: int
    complete: bool
    search_seconds: float = 0.0
    by_size: dict[int, int] = field(default_factory=dict)
    core: tuple[Hashable, ...] = ()
    """The features that are in every set."""
    weights: dict[Hashable, float] = field(default_factory=dict)
    """For each feature, the share of the sets that hold it."""
    shortest: tuple[tuple[Hashable, ...], ...] = ()
    """The first ten, in column order, of the sets of the least size."""


def summarise(
    parts: Sequence[Part],
    tallies: Sequence[Tally],
    names: Sequence[Hashable],
    max_size: int | None,
    complete: bool,
) -> Summary:
    """A set is one set from each part. Tallies that were only counted give only a count."""
    count, weights = math.prod(tally.count for tally in tallies), dict.fromkeys(names, 0.0)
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
    for part, tally in zip(parts, tallies, strict=True):
        for group, sets in zip(part.groups, _holding(tally, series), strict=True):
            for column in group:
                holding[column] = sets // len(group)
    return Summary(
        count=count,
        complete=complete,
        by_size={least + step: sets for step, sets in enumerate(series) if sets},
        core=tuple(name for name, sets in zip(names, holding, strict=True) if sets == count),
        weights={name: sets / count for name, sets in zip(names, holding, strict=True)},
        shortest=tuple(tuple(names[j] for j in each) for each in _shortest(parts, tallies)),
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
