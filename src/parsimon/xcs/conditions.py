"""Conditions as bit sets, and the index that finds the rules matching an input.

Each feature owns a run of *levels*: its categories or bins, then one for a missing value. A
condition has a bit for each level of each feature, set where it accepts that level. An input is
the level that it takes in each feature. So ternary bits, sets and intervals share one form.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ALL, ZERO, Words, bit, has_bit, popcount, trailing_zeros, words_for
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.xcs.population import Niche, Population, aligned_zeros
from parsimon.xcs.votes import Record

FEATURE = np.dtype(
    [
        ("first", np.int64),  # the level of the first category or bin
        ("missing", np.int64),  # the level after the last one
        ("ordered", np.int64),  # whether a condition on it is an interval
        ("has_missing", np.int64),  # whether missing values are expected in it
    ]
)

Features = NDArray[Any]
"""An array of `FEATURE`."""

SPARE_SLOTS = 4

Levels = NDArray[np.int32]
"""Shape (features,) for one input, or (inputs, features)."""


class Conditions(NamedTuple):
    features: Features
    bits: Words
    """Shape (slots, words); the levels that each slot's rule accepts. Spare bits are set."""
    acceptors: Words
    """Shape (levels, words); the index: the slots that accept each level."""
    signatures: Words
    """Shape (slots,); see `signature`."""


def new_features(
    sizes: Sequence[int], ordered: Sequence[bool] | bool, has_missing: Sequence[bool] | bool
) -> Features:
    """Lay out features that have `sizes` categories or bins."""
    features = np.zeros(len(sizes), FEATURE)
    features["missing"] = np.cumsum(np.add(sizes, 1)) - 1
    features["first"] = features["missing"] - sizes
    features["ordered"], features["has_missing"] = ordered, has_missing
    return features


def level_count(features: Features) -> int:
    return int(features["missing"][-1]) + 1


def wildcards(features: Features, count: int) -> Words:
    """`count` conditions that accept everything."""
    return np.full((count, words_for(level_count(features))), ALL)


def new_conditions(features: Features, bits: Words, slots: int) -> Conditions:
    """Room for `slots` conditions, the first of which are `bits`."""
    levels, words = level_count(features), 8 * -(-slots // 512)
    index = aligned_zeros(levels * words, np.uint64).reshape(levels, words)
    index.fill(ALL)
    conditions = Conditions(features, wildcards(features, slots), index, np.zeros(slots, np.uint64))
    _store_all(conditions, np.array(bits))
    return conditions


@kernel
def _store_all(conditions: Conditions, bits: Words) -> None:
    for slot in range(len(bits)):
        store(conditions, slot, bits[slot])


@kernel(inline=True)
def signature(condition: Words) -> np.uint64:
    """The rejected levels, folded into a word. A more general condition's has no other bits."""
    folded = ZERO
    for word in short_range(len(condition)):
        folded |= ~condition[word]
    return folded


@kernel(inline=True)
def accepts(condition: Words, levels: Levels) -> bool:
    accepted = True
    for column in short_range(len(levels)):
        accepted &= has_bit(condition, levels[column])
    return accepted


@kernel(inline=True)
def store(conditions: Conditions, slot: int, condition: Words) -> None:
    """Put a condition in a slot. The index changes only where it differs from the last one."""
    conditions.signatures[slot] = signature(condition)
    for word in range(len(condition)):
        changed = conditions.bits[slot, word] ^ condition[word]
        conditions.bits[slot, word] = condition[word]
        while changed:
            position = trailing_zeros(changed)
            conditions.acceptors[64 * word + position, slot >> 6] ^= bit(slot)
            changed ^= bit(position)


@kernel(inline=True)
def match(population: Population, conditions: Conditions, levels: Levels, matched: Words) -> None:
    """Fill `matched` with the match set: the AND of one bit set for each feature."""
    index, last = conditions.acceptors, len(levels) - 1
    words = population.ledger.used_words
    for word in range(words):
        matched[word] = population.alive[word]
    for feature in range(0, last + 1, 4):  # four at a time spares loads and stores of `matched`
        first, second = index[levels[feature]], index[levels[min(feature + 1, last)]]
        third = index[levels[min(feature + 2, last)]]
        fourth = index[levels[min(feature + 3, last)]]
        for word in range(words):
            matched[word] &= first[word] & second[word] & third[word] & fourth[word]


@kernel(inline=True)
def gather(population: Population, matched: Words, action: int, slots: Niche) -> int:
    """List in `slots` the living rules of the match set that advocate `action`, and count them.

    `slots` needs room for `SPARE_SLOTS` more.
    """
    count = 0
    for word in range(population.ledger.used_words):
        members = matched[word] & population.advocates[action, word]
        stop = count + popcount(members)
        while True:  # four at a time, with no test, halves the time in a large population
            for at in range(4):
                slots[count + at] = 64 * word + trailing_zeros(members)
                members &= members - np.uint64(1)
            count += 4
            if not members:
                break
        count = stop
    return count


@kernel(inline=True)
def span(word: int, start: int, stop: int) -> np.uint64:
    """The bits of `word` that lie from level `start` up to, but not including, `stop`."""
    from_start = ALL << np.uint64(max(start - 64 * word, 0))
    return from_start & (ALL >> np.uint64(max(64 * word + 64 - stop, 0)))


@kernel(inline=True)
def set_levels(condition: Words, start: int, stop: int, accepted: bool) -> None:
    """Accept or reject the levels from `start` up to `stop`, which is greater."""
    for word in range(start >> 6, (stop + 63) >> 6):
        levels = span(word, start, stop)
        condition[word] = condition[word] | levels if accepted else condition[word] & ~levels


@kernel(inline=True)
def count_levels(condition: Words, start: int, stop: int) -> int:
    """How many levels from `start` up to `stop` are accepted."""
    count = 0
    for word in range(start >> 6, (stop + 63) >> 6):
        count += popcount(condition[word] & span(word, start, stop))
    return count


@kernel(inline=True)
def next_level(condition: Words, start: int, stop: int, accepted: bool) -> int:
    """The first accepted, or rejected, level from `start` on; `stop` if none comes before it."""
    for word in range(start >> 6, (stop + 63) >> 6):
        found = (condition[word] if accepted else ~condition[word]) & span(word, start, stop)
        if found:
            return 64 * word + trailing_zeros(found)
    return stop


@kernel(inline=True)
def is_tested(condition: Words, feature: Record) -> bool:
    return next_level(condition, feature.first, feature.missing + 1, False) <= feature.missing


@kernel(inline=True)
def drop_test(condition: Words, feature: Record) -> None:
    set_levels(condition, feature.first, feature.missing + 1, True)


@kernel(inline=True)
def accept_only(condition: Words, feature: Record, low: int, high: int) -> None:
    """Make the feature's test accept the levels from `low` to `high`, and no others."""
    set_levels(condition, feature.first, feature.missing + 1, False)
    set_levels(condition, low, high + 1, True)


@kernel(inline=True)
def drop_if_idle(condition: Words, feature: Record) -> None:
    """Drop a test that accepts every level expected, so that equal conditions have equal bits."""
    stop = feature.missing + feature.has_missing
    if next_level(condition, feature.first, stop, False) == stop:
        drop_test(condition, feature)
