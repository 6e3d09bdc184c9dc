"""The pairs that a set of features does not separate, held as groups of objects.

A **block** is two ranges of `members`. If they are one range it stands for the pairs within it, and
otherwise for the pairs across the two. No pair is in two blocks. Refining by a feature sorts each
range by value and pairs the equal values. An ignored missing cell is paired with every value, so
blocks come to be grouped by their pattern of missing cells.

A tolerance cuts the values into bands, and pairs neighbouring bands too. A comparison function
splits off only the missing cells. With either, a partition also holds pairs that are separated.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.encoded import EncodedFeature, EncodedTable
from parsimon.data.table import MISSING
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.testors.matrix.objects import Numbers, Objects, has_criterion, within_tolerance
from parsimon.testors.matrix.refinement.groups import (
    append_codes,
    in_a_row,
    keep_groups,
    number_groups,
)

START, STOP, OTHER_START, OTHER_STOP = range(4)
_VALUE, _IGNORED, _DIFFERS = range(3)
_RULES = {"value": _VALUE, "ignore": _IGNORED, "differs": _DIFFERS}
_BLOCKS, _SIZE, _PAIRS = range(3)
_ABSENT = 0
"""The bucket of a missing cell. Any other bucket is one more than the cell's code."""
_OBJECTS_JUDGED = 2_048
_PAIRS_OF_A_MEMBER = 4
"""In a partition with so many, few members are about to be alone in their group."""


class Splitters(NamedTuple):
    """How each feature splits a block."""

    codes: NDArray[np.int32]
    """Shape (features, objects)."""
    banded: NDArray[np.bool_]
    """Whether neighbouring codes may be similar."""
    rules: NDArray[np.int64]
    """What a missing cell is. In a feature with none, it counts as a value."""
    ranks: NDArray[np.int64]
    """From 0 for the feature that separates the fewest pairs."""
    radices: list[int]
    """How many codes each feature has, that of a missing cell included."""


def make_splitters(table: EncodedTable, objects: Objects) -> Splitters:
    codes = objects.codes.copy() if len(objects.loose.columns) else objects.codes
    banded = np.zeros(len(codes), np.bool_)
    for column, feature in enumerate(table.features):
        if has_criterion(feature):
            codes[column] = np.append(_bands(feature), MISSING)[codes[column]]
            banded[column] = feature.differ is None
    has_missing = codes.min(axis=1) == MISSING
    rules = np.where(has_missing, _RULES[table.missing], _VALUE)
    judged = np.sort(codes[:, :: 1 + codes.shape[1] // _OBJECTS_JUDGED], axis=1)
    alike = np.empty(len(codes))
    _count_alike(judged, rules, alike)
    ranks = np.argsort(np.argsort(-alike * (1 + 2 * banded), kind="stable"))
    return Splitters(codes, banded, rules, ranks, (codes.max(axis=1) + 1 + has_missing).tolist())


def _bands(feature: EncodedFeature) -> NDArray[np.int32]:
    """A number for each level. Levels whose numbers are two or more apart always differ."""
    bands = np.zeros(len(feature.levels), np.int32)
    if feature.differ is None:
        stops, start = within_tolerance(feature.levels, feature.tolerance)[:, 1].tolist(), 0
        while start < len(stops) and (start := stops[start]) < len(stops):
            bands[start] = 1 if stops[start - 1] > start else 2
    return np.cumsum(bands, dtype=np.int32)


@kernel
def _count_alike(
    ordered: NDArray[np.int32], rules: NDArray[np.int64], alike: NDArray[np.float64]
) -> None:
    """For each feature, the pairs that it does not separate, from its codes in order."""
    for column in short_range(len(ordered)):
        codes, run, pairs = ordered[column], 0, 0
        for one in short_range(len(codes)):
            run = run + 1 if one and codes[one] == codes[one - 1] else 0
            if codes[one] != MISSING or rules[column] == _VALUE:
                pairs += run
            elif rules[column] == _IGNORED:
                pairs += len(codes) - one - 1
        alike[column] = pairs


class Partition(NamedTuple):
    members: Numbers
    """Objects. Within a block of one range, they ascend."""
    blocks: Numbers
    """Shape (blocks, 4). Each holds a pair of objects of different classes."""
    size: int
    """The lengths of the blocks' ranges, added up."""
    pairs: int
    """The pairs in the blocks, those of one class too."""

    def halves(self) -> tuple["Partition", "Partition"]:
        """Two partitions of about one size. There must be two blocks."""
        blocks = self.blocks.astype(np.int64)
        left = blocks[:, STOP] - blocks[:, START]
        right = blocks[:, OTHER_STOP] - blocks[:, OTHER_START]
        within = blocks[:, START] == blocks[:, OTHER_START]
        sizes = np.cumsum(np.where(within, left, left + right))
        cut = min(int(np.searchsorted(sizes, self.size // 2)) + 1, len(blocks) - 1)
        size = int(sizes[cut - 1])
        pairs = int(np.where(within, left * (left - 1) // 2, left * right)[:cut].sum())
        return (
            Partition(self.members, self.blocks[:cut], size, pairs),
            Partition(self.members, self.blocks[cut:], self.size - size, self.pairs - pairs),
        )


class _Buckets(NamedTuple):
    """One range, sorted by value."""

    counts: Numbers
    ends: Numbers
    used: Numbers
    """The buckets that are not empty."""


class _Refined(NamedTuple):
    members: Numbers
    blocks: Numbers
    totals: NDArray[np.int64]
    rivals_start: NDArray[np.int64]


class Refiner:
    """Refines partitions, in scratch space of its own: one for each job."""

    def __init__(self, objects: Objects, splitters: Splitters) -> None:
        self._splitters, self._rivals_start = splitters, objects.rivals_start
        count, self._buckets = len(objects.labels), max(splitters.radices) + 2
        self._sides = tuple(_Buckets(*np.zeros((3, self._buckets), np.uint32)) for _ in range(2))
        only_groups = not (splitters.banded.any() or _IGNORED in splitters.rules)
        self._radices = [
            radix if only_groups and rule == _VALUE else math.inf
            for radix, rule in zip(splitters.radices, splitters.rules.tolist(), strict=True)
        ]
        self._scratch = np.empty((2, count + 1), np.uint32)
        self._held, self._latest = (
            np.empty(count, np.uint32),
            np.empty(max(self._buckets, 2 * count), np.uint32),
        )
        blocks = np.array([[0, count, 0, count]], np.uint32)
        self.whole = Partition(np.arange(count, dtype=np.uint32), blocks, count, count**2 // 2)

    def can_join(self, partition: Partition, columns: Sequence[int]) -> bool:
        """Whether one refinement can take all these features."""
        return len(columns) == 1 or self._joint_codes(columns) <= 2 * partition.size

    def can_wait(self, partition: Partition, columns: Sequence[int]) -> bool:
        """Whether these features leave groups so large that they had better join the next one."""
        return partition.pairs > _PAIRS_OF_A_MEMBER * partition.size * self._joint_codes(columns)

    def _joint_codes(self, columns: Sequence[int]) -> float:
        """Infinite unless the features only split groups into groups."""
        return math.prod(map(self._radices.__getitem__, columns))

    def refine(self, partition: Partition, columns: Sequence[int]) -> Partition:
        """The pairs of `partition` that these features, which `can_join`, do not separate."""
        if self._joint_codes(columns) < math.inf:
            return self._regrouped(partition, columns)
        (codes, banded, rules, _, _), [column] = self._splitters, columns
        most = min(partition.size // 2, len(partition.blocks) * self._buckets)
        most = 4 * most + 3 * len(partition.blocks) if banded[column] or rules[column] else most
        members, blocks = np.empty(partition.size, np.uint32), np.empty((most, 4), np.uint32)
        refined = _Refined(members, blocks, np.zeros(3, np.int64), self._rivals_start)
        _refine(
            *partition[:2], codes[column], rules[column], banded[column],
            *self._sides, self._held, refined,
        )  # fmt: skip
        count, size, pairs = refined.totals.tolist()
        return Partition(members, blocks[:count], size, pairs)

    def _regrouped(self, partition: Partition, columns: Sequence[int]) -> Partition:
        if not len(partition.blocks):
            return partition
        listed = partition.members[partition.blocks[0, START] : partition.blocks[-1, STOP]]
        if len(listed) > partition.size:
            in_a_row(*partition[:2], listed := self._held[: partition.size])
        for at, column in enumerate(columns):
            codes, radix = self._splitters.codes[column], self._splitters.radices[column]
            append_codes(listed, codes, radix, radix if at else 0, self._scratch[0])
        latest = self._latest[: int(self._joint_codes(columns))]
        made = number_groups(len(listed), partition.blocks, latest, self._scratch)
        most = min(made, len(listed) - made)
        members = np.empty(len(listed) - made + most + 1, np.uint32)
        blocks, rivals = np.empty((most + 1, 4), np.uint32), self._rivals_start
        kept, size, pairs = keep_groups(listed, self._scratch, made, rivals, members, blocks)
        return Partition(members, blocks[:kept], size, pairs)


@kernel
def _refine(
    members: Numbers,
    blocks: Numbers,
    codes: NDArray[np.int32],
    rule: int,
    banded: bool,
    left: _Buckets,
    right: _Buckets,
    held: Numbers,
    refined: _Refined,
) -> None:
    start = 0
    for index in short_range(len(blocks)):
        block = blocks[index]
        ones = members[block[START] : block[STOP]]
        used = _sort(ones, codes, left, held, refined.members, start)
        middle = stop = start + len(ones)
        if block[START] == block[OTHER_START]:
            _pair_within(left, used, rule, banded, stop, refined)
        else:
            others = members[block[OTHER_START] : block[OTHER_STOP]]
            others_used = _sort(others, codes, right, held, refined.members, middle)
            stop += len(others)
            _pair_across(left, used, right, rule, banded, (start, middle, stop), refined)
            _empty(right, others_used)
        _empty(left, used)
        start = stop


@kernel(inline=True)
def _sort(
    members: Numbers,
    codes: NDArray[np.int32],
    buckets: _Buckets,
    held: Numbers,
    target: Numbers,
    start: int,
) -> int:
    """A stable counting sort into `target`, missing cells first. Returns the buckets used."""
    counts, ends, used = buckets
    count = 0
    for place in short_range(len(members)):
        held[place] = codes[members[place]] + 1
    for place in short_range(len(members)):
        bucket = held[place]
        if not counts[bucket]:
            used[count] = bucket
            count += 1
        counts[bucket] += 1
    end = start + counts[_ABSENT]
    for place in short_range(count):
        ends[used[place]] = end
        end += counts[used[place]] if used[place] != _ABSENT else 0
    ends[_ABSENT] = start
    for place in short_range(len(members)):
        bucket = held[place]
        target[ends[bucket]] = members[place]
        ends[bucket] += 1
    return count


@kernel(inline=True)
def _empty(buckets: _Buckets, used: int) -> None:
    for place in short_range(used):
        buckets.counts[buckets.used[place]] = 0


@kernel(inline=True)
def _range_of(buckets: _Buckets, bucket: int) -> tuple[int, int]:
    end: Any = np.int64(buckets.ends[bucket])
    return end - buckets.counts[bucket], end


@kernel(inline=True)
def _pair_within(
    buckets: _Buckets, used: int, rule: int, banded: bool, stop: int, refined: _Refined
) -> None:
    for place in short_range(used):
        bucket = buckets.used[place]
        own = _range_of(buckets, bucket)
        if buckets.counts[bucket] > 1 and (bucket != _ABSENT or rule != _DIFFERS):
            _add_within(refined, own)
        if banded and bucket != _ABSENT:
            _add_across(refined, own, _range_of(buckets, bucket + 1))
    if rule == _IGNORED:
        missing = _range_of(buckets, _ABSENT)
        _add_across(refined, missing, (missing[1], stop))


@kernel(inline=True)
def _pair_across(
    left: _Buckets,
    used: int,
    right: _Buckets,
    rule: int,
    banded: bool,
    bounds: tuple[int, int, int],
    refined: _Refined,
) -> None:
    start, middle, stop = bounds
    for place in short_range(used):
        bucket = left.used[place]
        own = _range_of(left, bucket)
        if bucket != _ABSENT or rule == _VALUE:
            _add_across(refined, own, _range_of(right, bucket))
        if banded and bucket != _ABSENT:
            _add_across(refined, own, _range_of(right, bucket + 1))
            if bucket - 1 != _ABSENT:
                _add_across(refined, own, _range_of(right, bucket - 1))
    if rule == _IGNORED:
        known = start + left.counts[_ABSENT]
        _add_across(refined, (start, known), (middle, stop))
        _add_across(refined, (known, middle), _range_of(right, _ABSENT))


@kernel(inline=True)
def _add_within(refined: _Refined, own: tuple[int, int]) -> None:
    start, stop = own
    if refined.members[stop - 1] >= refined.rivals_start[refined.members[start]]:
        _add_block(refined, own, own, stop - start, (stop - start) * (stop - start - 1) // 2)


@kernel
def _add_across(refined: _Refined, own: tuple[int, int], other: tuple[int, int]) -> None:
    ones, others = refined.members[own[0] : own[1]], refined.members[other[0] : other[1]]
    if len(ones) and len(others) and _hold_rivals(ones, others, refined.rivals_start):
        _add_block(refined, own, other, len(ones) + len(others), len(ones) * len(others))


@kernel(inline=True)
def _hold_rivals(ones: Numbers, others: Numbers, rivals_start: NDArray[np.int64]) -> bool:
    """Objects are in order of class, so the first and the last of each side settle it."""
    if others[-1] >= rivals_start[ones[0]] or ones[-1] >= rivals_start[others[0]]:
        return True
    (first, last), (other_first, other_last) = _extremes(ones), _extremes(others)
    return other_last >= rivals_start[first] or last >= rivals_start[other_first]


@kernel(inline=True)
def _extremes(members: Numbers) -> tuple[int, int]:
    first = last = members[0]
    for place in short_range(1, len(members)):
        first, last = min(first, members[place]), max(last, members[place])
    return first, last


@kernel(inline=True)
def _add_block(
    refined: _Refined, own: tuple[int, int], other: tuple[int, int], size: int, pairs: int
) -> None:
    block = refined.blocks[refined.totals[_BLOCKS]]
    block[START], block[STOP] = own
    block[OTHER_START], block[OTHER_STOP] = other
    refined.totals[_BLOCKS] += 1
    refined.totals[_SIZE] += size
    refined.totals[_PAIRS] += pairs
