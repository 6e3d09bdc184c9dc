"""Fit a condition's tests to the rows, one feature at a time.

A rule whose precision is q improves when it takes in rows that are right more often than q, and
sheds the others. So each level gets a gain, right − q·total, and the best test of a feature is the
set or the interval of levels with the highest sum of gains.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ALL, ONE, Words, set_bit, trailing_zeros
from parsimon.jit.kernel import kernel
from parsimon.jit.masks import copy_mask
from parsimon.jit.random import Generator, below
from parsimon.learners.row_index import RowIndex, apply_test, estimate, find_rows, weigh
from parsimon.xcs.conditions import (
    Levels,
    accept_only,
    drop_test,
    is_tested,
    level_count,
    wildcards,
)
from parsimon.xcs.votes import Record

_GAPS_BY_CHANCE = 6.0  # in penalties
_TINY = 1e-7  # a gain below this is rounding


class Guide(NamedTuple):
    row_index: RowIndex
    prior_strength: float
    """See `estimate`."""
    rows: Words
    """Room for the rows that a condition matches."""
    gains: NDArray[np.float64]
    """Shape (levels,); room for the gains."""
    drafts: Words
    """Shape (2, words); room for conditions."""


def new_guide(index: RowIndex, prior_strength: float) -> Guide:
    rows, gains = np.zeros_like(index.everyone), np.zeros(level_count(index.features))
    return Guide(index, float(prior_strength), rows, gains, wildcards(index.features, 2))


@kernel
def grow(guide: Guide, condition: Words, levels: Levels, label: int, generator: Generator) -> None:
    """Write a condition that matches the input, and as few rows of other classes as it can.

    Each step adds the best test among √features random ones, so that rules differ. If none of
    them gains, it takes the first that does.
    """
    index, rows, features = guide.row_index, guide.rows, guide.row_index.features
    draft, best_draft = guide.drafts[0], guide.drafts[1]
    tries = int(np.ceil(np.sqrt(len(features))))
    condition[:] = ALL
    copy_mask(index.everyone, rows)
    while True:
        right, total = weigh(index, rows, label)
        if total - right <= _TINY:
            return
        best, chosen, column = _TINY, -1, 0
        for attempt in range(tries + len(features)):
            column += below(generator, len(features)) if attempt < tries else 1
            column %= len(features)
            _count_gains(guide, column, label, right / total)
            gain = _fit_test(draft, features[column], guide.gains, levels[column], 0.0)
            if gain > best:
                best, chosen = gain, column
                copy_mask(draft, best_draft)
            drop_test(draft, features[column])
            if chosen >= 0 and attempt + 1 >= tries:
                break
        if chosen < 0:
            return
        apply_test(index.running, best_draft, features[chosen], rows)
        for word in range(len(condition)):
            condition[word] &= best_draft[word]


@kernel
def polish(
    guide: Guide,
    condition: Words,
    anchors: Levels,
    label: int,
    among: Words,
    penalty: float,
    price: float,
) -> None:
    """Refit or drop each of a condition's tests in turn, on the rows `among`.

    The condition goes on accepting each of `anchors` that is not -1. A test must gain more than
    `penalty`. Rows are worth taking if right more often than `price`, which if 0 is the rule's own
    precision.
    """
    index, rows, features = guide.row_index, guide.rows, guide.row_index.features
    find_rows(index, condition, among, rows)
    for column in range(len(features)):
        if is_tested(condition, features[column]):
            right, total = weigh(index, rows, label)
            drop_test(condition, features[column])
            find_rows(index, condition, among, rows)
            _count_gains(
                guide, column, label, price or estimate(right, total, guide.prior_strength)
            )
            _fit_test(condition, features[column], guide.gains, anchors[column], penalty)
            apply_test(index.running, condition, features[column], rows)


@kernel
def _count_gains(guide: Guide, column: int, label: int, price: float) -> None:
    index, gains = guide.row_index, guide.gains
    feature, levels = index.features[column], index.levels[column]
    gains[feature.first : feature.missing + 1] = 0.0
    start, stop = index.class_starts[label], index.class_starts[label + 1]
    for word, rows in enumerate(guide.rows):
        worth = index.weights[word] * ((start <= word < stop) - price)
        while rows:
            gains[levels[64 * word + trailing_zeros(rows)]] += worth
            rows &= rows - ONE


@kernel
def _fit_test(
    condition: Words, feature: Record, gains: NDArray[np.float64], anchor: int, penalty: float
) -> float:
    """Write the feature's best test, and return what it gains over no test."""
    takes_missing = anchor == feature.missing or gains[feature.missing] > _TINY + penalty / 4
    seed: Any = np.int64(anchor)
    if anchor < 0 or anchor == feature.missing:
        seed = feature.first
        for level in range(feature.first, feature.missing):
            seed = level if gains[level] > gains[seed] else seed
        seed = feature.missing if takes_missing and gains[seed] <= _TINY else seed
    low = high = seed
    if feature.ordered and seed != feature.missing:
        low = _bound(gains, seed, feature.first, penalty)
        high = _bound(gains, seed, feature.missing - 1, penalty)
    accept_only(condition, feature, low, high)
    gain = 0.0
    for level in range(feature.first, feature.missing):
        if not feature.ordered and gains[level] > _TINY:
            set_bit(condition, level)
        elif not low <= level <= high:
            gain -= gains[level]
    if takes_missing:
        set_bit(condition, feature.missing)
    else:  # a few gaps in the right rows are easily chance, and no reason for a test
        gain += max(-gains[feature.missing] - _GAPS_BY_CHANCE * penalty, 0.0)
    if gain <= penalty + _TINY:
        drop_test(condition, feature)
    return gain


@kernel(inline=True)
def _bound(gains: NDArray[np.float64], anchor: int, end: int, penalty: float) -> int:
    """How far an interval should reach from `anchor` towards `end`: midway among the best."""
    step = 1 if end > anchor else -1
    total = best = 0.0
    nearest = furthest = anchor
    for level in range(anchor + step, end + step, step):
        total += gains[level]
        if total > best + _TINY:
            best, nearest, furthest = total, level, level
        elif total > best - _TINY and furthest == level - step:
            furthest = level
    return end if total >= best - penalty - _TINY else (nearest + furthest) // 2
