"""Check a set of features against a whole table without comparing every pair.

Objects are grouped by a hash of their values on the set, and only members of one group are
compared. Equal values decide a feature only if its criterion is an equivalence. So a feature with
a tolerance or a function takes no part in the hash, and an object with an ignored missing cell is
compared with all that agree with it on the features that are never missing.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ZERO, Words, pack
from parsimon.jit.kernel import kernel
from parsimon.jit.masks import overlap
from parsimon.testors.matrix.objects import Objects, compare, take_row
from parsimon.testors.matrix.pair_sweep import NO_TWIN, note_twins
from parsimon.testors.matrix.repeats import mix

_COMPARISONS_BETWEEN_RETURNS = 1 << 20
_PAIRS_BETWEEN_RETURNS = 1 << 16


class _Groups(NamedTuple):
    """Objects in order of group. In each, the leaders come first, to meet all that follow them."""

    members: NDArray[np.int64]
    leads: NDArray[np.bool_]
    hashes: Words
    next_rival: NDArray[np.int64]
    """For each place, the next one that has another class."""


class Missed(NamedTuple):
    pairs: NDArray[np.int64]
    """Shape (pairs, 2): objects that some feature separates, but none of those checked."""
    twin_pairs: int
    comparisons: int


def missed_pairs(
    objects: Objects, features: Words, twins: NDArray[np.int64] | None = None
) -> Iterator[Missed]:
    """Yield, in pieces, at most one missed pair for each object; none only if there is none.

    With every feature, nothing is missed, and each unseparated pair is met once and put in `twins`.
    """
    twins = np.full(len(objects.labels), NO_TWIN) if twins is None else twins
    block = np.empty((len(features), 1), np.uint64)
    row = np.empty_like(features)
    for groups in _groupings(objects, features):
        place = 0
        while place < len(groups.members):
            pairs = np.empty((_PAIRS_BETWEEN_RETURNS, 2), np.int64)
            place, found, twin_pairs, comparisons = _scan(
                objects, groups, place, features, (block, row), pairs, twins
            )
            yield Missed(pairs[:found], twin_pairs, comparisons)


def _groupings(objects: Objects, features: Words) -> Iterator[_Groups]:
    plain = features & ~pack(np.isin(np.arange(64 * len(features)), objects.criteria.columns))
    comparable = ~_any_in(objects.unique, features)
    partly_blind = comparable & _any_in(objects.blind, plain)
    sighted = comparable & ~partly_blind
    yield _grouped(objects, plain, sighted, sighted)
    if partly_blind.any():
        never_missing = plain & ~np.bitwise_or.reduce(objects.blind, axis=1)
        yield _grouped(objects, never_missing, comparable, partly_blind)


def _any_in(cells: Words, features: Words) -> NDArray[np.bool_]:
    return np.bitwise_or.reduce(cells & features[:, None]) != 0


def _grouped(
    objects: Objects, features: Words, included: NDArray[np.bool_], leading: NDArray[np.bool_]
) -> _Groups:
    """One sort of words does it: the hash, then a bit for not leading, then the object."""
    width = len(included).bit_length()
    keys = np.empty(len(included), np.uint64)
    _make_keys(objects.planes, features, leading, width, keys)
    keys = np.sort(keys[included])
    members = (keys & np.uint64((1 << width) - 1)).view(np.int64)
    next_rival = np.empty(len(members), np.int64)
    _find_rivals(objects.labels, members, next_rival)
    return _Groups(members, leading[members], keys >> np.uint64(width + 1), next_rival)


@kernel
def _make_keys(
    planes: Words, features: Words, leading: NDArray[np.bool_], width: int, keys: Words
) -> None:
    for one in range(len(keys)):
        hashed = ZERO
        for word in range(len(features)):
            for plane in range(planes.shape[1]):
                hashed = mix(hashed, planes[word, plane, one] & features[word])
        following = np.uint64(not leading[one]) << np.uint64(width)
        keys[one] = hashed << np.uint64(width + 1) | following | np.uint64(one)


@kernel
def _find_rivals(
    labels: NDArray[np.int32], members: NDArray[np.int64], next_rival: NDArray[np.int64]
) -> None:
    rival = len(members)
    for place in range(len(members) - 1, -1, -1):
        next_rival[place] = rival
        if place and labels[members[place]] != labels[members[place - 1]]:
            rival = place


@kernel
def _scan(
    objects: Objects,
    groups: _Groups,
    place: int,
    features: Words,
    scratch: tuple[Words, Words],
    pairs: NDArray[np.int64],
    twins: NDArray[np.int64],
) -> tuple[int, int, int, int]:
    """Returns the next place, and how many missed pairs, twin pairs and comparisons it met."""
    (block, row), members = scratch, groups.members
    found = twin_pairs = comparisons = 0
    while place < len(members) and found < len(pairs):
        one, at = members[place], place + 1
        while (
            groups.leads[place] and at < len(members) and groups.hashes[at] == groups.hashes[place]
        ):
            other = members[at]
            if objects.labels[other] == objects.labels[one]:
                at = groups.next_rival[at]
                continue
            compare(objects, one, other, 1, block)
            at, comparisons = at + 1, comparisons + 1
            if not take_row(block, 0, row):
                twin_pairs += note_twins(objects, twins, one, other)
            elif not overlap(row, features):
                pairs[found, 0], pairs[found, 1] = one, other
                found += 1
                break
        place += 1
        if comparisons > _COMPARISONS_BETWEEN_RETURNS:
            break
    return place, found, twin_pairs, comparisons
