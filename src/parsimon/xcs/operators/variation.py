"""Covering, mutation and crossover. All but free mutation leave a match for the input."""

import numpy as np

from parsimon.jit.bits import ALL, Words, bit, has_bit, set_bit
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.jit.random import Generator, below, random_word, uniform
from parsimon.xcs.conditions import (
    Features,
    Levels,
    accept_only,
    count_levels,
    drop_if_idle,
    drop_test,
    is_tested,
    next_level,
    span,
)
from parsimon.xcs.votes import Record


@kernel
def cover(
    condition: Words, features: Features, levels: Levels, wildcard_rate: float, generator: Generator
) -> None:
    """Write a random condition, which leaves each feature untested with probability P#."""
    for column in range(len(features)):
        drop_test(condition, features[column])
        if uniform(generator) >= wildcard_rate:
            _add_test(condition, features[column], levels[column], generator)


@kernel
def mutate(
    condition: Words, features: Features, levels: Levels, rate: float, generator: Generator
) -> None:
    """Change each feature's test with probability μ: add it, drop it, or adjust it."""
    for column in range(len(features)):
        if uniform(generator) >= rate:
            continue
        feature, level = features[column], levels[column]
        if not is_tested(condition, feature):
            _add_test(condition, feature, level, generator)
        elif feature.missing - feature.first + feature.has_missing <= 2 or uniform(generator) < 0.5:
            drop_test(condition, feature)
        else:
            _adjust_test(condition, feature, level, generator)


@kernel
def mutate_freely(condition: Words, features: Features, rate: float, generator: Generator) -> None:
    """With probability μ, turn each 0, 1 or # into one of the other two, whatever the input is.

    Where there are more values, a test is dropped or else made anew for a value that it rejected.
    """
    for column in range(len(features)):
        if uniform(generator) >= rate:
            continue
        feature = features[column]
        level = feature.first + below(generator, feature.missing - feature.first)
        if is_tested(condition, feature):
            level = next_level(condition, level, feature.missing, False)
            if level == feature.missing:
                level = next_level(condition, feature.first, feature.missing, False)
            drop_test(condition, feature)
            if uniform(generator) < 0.5:
                continue
        _add_test(condition, feature, level, generator)


@kernel
def cross_at_points(
    first: Words, second: Words, features: Features, points: int, generator: Generator
) -> None:
    """Swap the tests after one random point, or between two. A point lies between features."""
    count = len(features)
    if points == 1:
        low, high = 1 + below(generator, count - 1), count
    else:
        one, other = below(generator, count + 1), below(generator, count + 1)
        low, high = min(one, other), max(one, other)
    if low < high:
        _swap(first, second, features[low].first, features[high - 1].missing + 1, ALL)


@kernel
def cross(first: Words, second: Words, features: Features, generator: Generator) -> None:
    """Uniform crossover: swap each feature's test with probability one half."""
    coins = np.uint64(0)
    for column in range(len(features)):
        if column & 63 == 0:
            coins = random_word(generator)
        heads = np.uint64(0) - np.uint64((coins & bit(column)) != 0)
        _swap(first, second, features[column].first, features[column].missing + 1, heads)


@kernel(inline=True)
def _swap(first: Words, second: Words, start: int, stop: int, mask: np.uint64) -> None:
    for word in short_range(start >> 6, (stop + 63) >> 6):
        swapped = (first[word] ^ second[word]) & span(word, start, stop) & mask
        first[word] ^= swapped
        second[word] ^= swapped


@kernel
def _add_test(condition: Words, feature: Record, level: int, generator: Generator) -> None:
    """Test for the input's category, or for its side of a random threshold."""
    if level == feature.missing:
        return
    low = high = level
    if feature.ordered:
        threshold = feature.first + below(generator, feature.missing - feature.first - 1)
        low = feature.first if level <= threshold else threshold + 1
        high = threshold if level <= threshold else feature.missing - 1
    accept_only(condition, feature, low, high)
    drop_if_idle(condition, feature)


@kernel
def _adjust_test(condition: Words, feature: Record, level: int, generator: Generator) -> None:
    """Admit or shut out one category or the missing value, or move one end of an interval."""
    chosen = feature.first + below(generator, feature.missing - feature.first + feature.has_missing)
    if feature.ordered and chosen != feature.missing:
        _move_bound(condition, feature, level, generator)
    elif chosen != level:
        condition[chosen >> 6] ^= bit(chosen)
    drop_if_idle(condition, feature)


@kernel(inline=True)
def _move_bound(condition: Words, feature: Record, level: int, generator: Generator) -> None:
    low = next_level(condition, feature.first, feature.missing, True)
    if low == feature.missing:  # the test accepts missing values alone
        return
    high = low + count_levels(condition, feature.first, feature.missing) - 1
    step = 1 + below(generator, 1 + (feature.missing - feature.first) // 6)
    step = step if uniform(generator) < 0.5 else -step
    known = level != feature.missing
    if uniform(generator) < 0.5:
        low = min(max(low + step, feature.first), level if known else high)
    else:
        high = max(min(high + step, feature.missing - 1), level if known else low)
    accepts_missing = has_bit(condition, feature.missing)
    accept_only(condition, feature, low, high)
    if accepts_missing:
        set_bit(condition, feature.missing)
