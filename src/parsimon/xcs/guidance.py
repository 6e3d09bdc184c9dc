"""Fit a condition's tests to the evidence, one feature at a time.

A rule whose precision is q improves when it takes in rows that are right more often than q, and
sheds the others. So each level gets a gain, right − q·total, and the best test of a feature is the
set or the interval of levels with the highest sum of gains.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, clear_bit, has_bit, popcount, set_bit
from parsimon.jit.kernel import kernel
from parsimon.jit.random import Generator, below
from parsimon.xcs.conditions import (
    Features,
    Levels,
    accept_only,
    copy_words,
    drop_if_idle,
    drop_test,
    is_tested,
    level_count,
    wildcards,
)
from parsimon.xcs.evidence import Evidence, apply_test, estimate, find_rows, weigh
from parsimon.xcs.votes import Record

_TINY = 1e-9


class Guide(NamedTuple):
    evidence: Evidence
    features: Features
    caution: float
    """See `estimate`."""
    rows: Words
    """Room for the rows that a condition matches."""
    gains: NDArray[np.float64]
    """Shape (levels,); room for the gains."""
    drafts: Words
    """Shape (2, words); room for conditions."""


def new_guide(evidence: Evidence, features: Features, caution: float) -> Guide:
    rows, gains = np.zeros_like(evidence.everyone), np.zeros(level_count(features))
    return Guide(evidence, features, float(caution), rows, gains, wildcards(features, 2))


@kernel
def grow(
    guide: Guide, condition: Words, levels: Levels, label: int, tries: int, generator: Generator
) -> None:
    """Write a condition that matches the input, and as few rows of other classes as it can.

    Each step adds the best test among `tries` random features, so that rules differ.
    """
    features, evidence, rows = guide.features, guide.evidence, guide.rows
    for column in range(len(features)):
        drop_test(condition, features[column])
    copy_words(rows, evidence.everyone)
    right, total = weigh(evidence, rows, label)
    while total - right > _TINY:
        best, chosen = _TINY, -1
        column = 0
        for attempt in range(tries + len(features)):
            if attempt >= tries and chosen >= 0:
                break
            column = below(generator, len(features)) if attempt < tries else column + 1
            column %= len(features)
            copy_words(guide.drafts[0], condition)
            gain = fit_test(guide, guide.drafts[0], column, levels[column], label, right / total, 0.0)
            if gain > best:
                best, chosen = gain, column
                copy_words(guide.drafts[1], guide.drafts[0])
        if chosen < 0:
            return
        apply_test(evidence.running, guide.drafts[1], features[chosen], rows)
        right, total = weigh(evidence, rows, label)
        for word in range(len(condition)):
            condition[word] &= guide.drafts[1, word]


@kernel
def polish(
    guide: Guide, condition: Words, levels: Levels, label: int, among: Words, toll: float, fixed: float
) -> float:
    """Refit each test in turn on the rows `among`, and return the estimated precision."""
    features, evidence, rows = guide.features, guide.evidence, guide.rows
    find_rows(evidence, features, condition, among, rows)
    right, total = weigh(evidence, rows, label)
    for column in range(len(features)):
        if is_tested(condition, features[column]):
            price = fixed or estimate(right, total, guide.caution)
            drop_test(condition, features[column])
            find_rows(evidence, features, condition, among, rows)
            fit_test(guide, condition, column, levels[column], label, price, toll)
            apply_test(evidence.running, condition, features[column], rows)
            right, total = weigh(evidence, rows, label)
    return estimate(right, total, guide.caution)


@kernel
def fit_test(
    guide: Guide, condition: Words, column: int, anchor: int, label: int, price: float, toll: float
) -> float:
    """Write the best test of a feature on `guide.rows`, and return what it gains over no test.

    It accepts the level `anchor`, unless that is -1. A test, or an end of an interval, that gains
    no more than `toll` is left out.
    """
    feature, gains = guide.features[column], guide.gains
    _count_gains(guide, feature, label, price)
    best = feature.first
    for level in range(feature.first, feature.missing):
        best = level if gains[level] > gains[best] else best
    best = anchor if 0 <= anchor < feature.missing else best
    if feature.ordered:
        low = _bound(gains, best, feature.first, -1, toll)
        high = _bound(gains, best, feature.missing - 1, 1, toll)
        accept_only(condition, feature, low, high)
    else:
        accept_only(condition, feature, best, best)
        for level in range(feature.first, feature.missing):
            if gains[level] > _TINY:
                set_bit(condition, level)
    if anchor == feature.missing or gains[feature.missing] > _TINY:
        set_bit(condition, feature.missing)
    gain = 0.0
    for level in range(feature.first, feature.missing + 1):
        gain -= 0.0 if has_bit(condition, level) else gains[level]
    if gain <= toll + _TINY:
        drop_test(condition, feature)
    return gain


@kernel(inline=True)
def _count_gains(guide: Guide, feature: Record, label: int, price: float) -> None:
    evidence, rows = guide.evidence, guide.rows
    start, stop = evidence.class_starts[label], evidence.class_starts[label + 1]
    gains = guide.gains[feature.first : feature.missing + 1]
    for level in range(len(gains)):
        before = evidence.running[feature.first + level]
        after = evidence.running[feature.first + level + 1]
        gain = 0.0
        for word in range(len(rows)):
            worth = evidence.weights[word] * ((start <= word) * (word < stop) - price)
            gain += worth * popcount(rows[word] & (before[word] ^ after[word]))
        gains[level] = gain


@kernel(inline=True)
def _bound(gains: NDArray[np.float64], anchor: int, end: int, step: int, toll: float) -> int:
    """How far an interval should reach from `anchor` towards `end`: midway among the best."""
    total = best = 0.0
    nearest = furthest = anchor
    for level in range(anchor + step, end + step, step):
        total += gains[level]
        if total > best + _TINY:
            best, nearest, furthest = total, level, level
        elif total > best - _TINY and furthest == level - step:
            furthest = level
    return end if total >= best - toll - _TINY else (nearest + furthest) // 2
