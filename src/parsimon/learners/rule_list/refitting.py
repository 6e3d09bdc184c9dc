"""Fit a condition's test of one column to the rows, and say what a condition costs to state.

Each row is worth something to a rule: more than nothing if the rule should take it. The best test
accepts the run or the set of levels whose rows are worth most, less the penalty for naming them.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, has_bit, set_bit
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.learners.row_index import RowIndex
from parsimon.xcs.conditions import (
    Features,
    accept_only,
    count_levels,
    drop_if_idle,
    is_tested,
    level_count,
    set_levels,
    wildcards,
)
from parsimon.xcs.votes import Record

Floats = NDArray[np.float64]
Codes = NDArray[np.int32]

TINY = 1e-7
"""A gain below this is rounding."""
NO_ANCHOR: Any = np.int64(-1)
EVERY_ROW: Any = np.int64(-1)


class Examples(NamedTuple):
    """Rows with their classes, and room for the kernels that work on them."""

    rows: RowIndex
    labels: Codes
    """Shape (rows, parts). A row whose class is in doubt is divided among a few."""
    weights: Floats
    """Shape (rows, parts)."""
    priors: Floats
    """Each class's share of the weight; none is 0."""
    matched: Words
    """Room for the rows that a condition matches."""
    picked: NDArray[np.uint32]
    """Room for their numbers."""
    values: Floats
    """Room for what each of those is worth."""
    sums: Floats
    """Room for what each level is worth."""
    drafts: Words
    """Room for two conditions."""


def new_examples(index: RowIndex, labels: NDArray[Any], weights: Floats, classes: int) -> Examples:
    features, count = index.features, len(labels)
    sizes = np.bincount(labels.ravel(), weights.ravel(), classes) + 1 / classes
    return Examples(
        index,
        np.array(labels.reshape(count, -1), np.int32, order="C"),
        np.array(weights.reshape(count, -1), np.float64, order="C"),
        sizes / sizes.sum(),
        np.zeros_like(index.everyone),
        np.zeros(count, np.uint32),
        np.zeros(count),
        np.zeros(level_count(features)),
        wildcards(features, 2),
    )


@kernel
def value_rows(examples: Examples, groups: Codes, worth: Floats, most: int) -> int:
    """List the first `most` of the `matched` rows with their values, and count them.

    `worth[group, class]` is the value of one unit of weight, and `groups` has each row's group.
    """
    count = 0
    for row in each_bit(examples.matched):
        value = 0.0
        for part in short_range(examples.labels.shape[1]):
            value += examples.weights[row, part] * worth[groups[row], examples.labels[row, part]]
        examples.picked[count], examples.values[count] = row, value
        count += 1
        if count == most:
            break
    return count


@kernel
def fit_test(
    examples: Examples, count: int, condition: Words, column: int, anchor: int, penalty: float
) -> float:
    """Write the column's best test for the `count` listed rows. Returns its gain over no test.

    The test accepts the level `anchor`, if there is one. `penalty` is that of a nat.
    """
    feature, levels, sums = (
        examples.rows.features[column],
        examples.rows.levels[column],
        examples.sums,
    )
    first, missing = feature.first, feature.missing
    sums[first : missing + 1] = 0.0
    for at in range(count):
        sums[np.uint32(levels[examples.picked[at]])] += examples.values[at]
    seed = anchor if first <= anchor < missing else _best_level(sums, feature)
    each = TINY + penalty * _choice_nats(feature)
    if feature.ordered:
        low, high = _bound(sums, seed, first, each), _bound(sums, seed, missing - 1, each)
        accept_only(condition, feature, low, high)
    else:
        _fit_set(condition, feature, sums, seed, each)
    if anchor == missing or sums[missing] > TINY + penalty:
        set_bit(condition, missing)
        if anchor != seed and _worth(condition, sums, first, missing, True) <= each:
            set_levels(condition, first, missing, False)
    drop_if_idle(condition, feature)
    gain = -_worth(condition, sums, first, missing + 1, False)
    return gain - penalty * _test_nats(condition, feature)


@kernel(inline=True)
def _worth(condition: Words, sums: Floats, start: int, stop: int, accepted: bool) -> float:
    total = 0.0
    for level in short_range(start, stop):
        total += sums[level] * (has_bit(condition, level) == accepted)
    return total


@kernel(inline=True)
def _best_level(sums: Floats, feature: Record) -> int:
    """The best category, or the last level of the best run (Kadane's algorithm)."""
    best, most, run = feature.first, -np.inf, 0.0
    for level in short_range(feature.first, feature.missing):
        run = max(run, 0.0) * feature.ordered + sums[level]
        if run > most + TINY:
            best, most = level, run
    return best


@kernel(inline=True)
def _bound(sums: Floats, seed: int, end: int, penalty: float) -> int:
    """How far a run should reach from `seed` towards `end`: midway among the best places."""
    step = 1 if end > seed else -1
    total = best = 0.0
    nearest = furthest = seed
    for level in range(seed + step, end + step, step):
        total += sums[level]
        if total > best + TINY:
            best, nearest, furthest = total, level, level
        elif total > best - TINY and furthest == level - step:
            furthest = level
    return end if total >= best - penalty else (nearest + furthest) // 2


@kernel(inline=True)
def _fit_set(condition: Words, feature: Record, sums: Floats, seed: int, penalty: float) -> None:
    """Name the categories to accept or those to reject: each must be worth its `penalty`."""
    accepting = rejecting = 0.0
    for level in short_range(feature.first, feature.missing):
        accepting += max(sums[level] - penalty, 0.0)
        rejecting += max(sums[level], -penalty)
    least = penalty if accepting >= rejecting else -penalty
    accept_only(condition, feature, seed, seed)
    for level in short_range(feature.first, feature.missing):
        if sums[level] > least:
            set_bit(condition, level)


@kernel(inline=True)
def _choice_nats(feature: Record) -> float:
    """To name one bound or category.

    Neighbouring bounds are much alike, so they count half. One of many categories has few rows
    and no neighbours to steady it, so it counts more.
    """
    nats = math.log(max(feature.missing - feature.first - 1, 1))
    return nats / 2 if feature.ordered else nats * max(1.0, nats / 2)


@kernel
def _test_nats(condition: Words, feature: Record) -> float:
    first, missing = feature.first, feature.missing
    accepted = count_levels(condition, first, missing)
    named = min(accepted, missing - first - accepted)
    if feature.ordered and named:
        named = 2 - has_bit(condition, first) - has_bit(condition, missing - 1)
    # A range of two bounds reads as two tests, and is as easily found by chance.
    extras = max(named - 1, 0) * feature.ordered + (named > 0) * has_bit(condition, missing)
    return named * _choice_nats(feature) + extras


@kernel
def describe(condition: Words, features: Features) -> tuple[int, float]:
    """The number of a condition's tests, and the nats that it takes to state them.

    A test that was picked from among many is the likelier to fit by chance, and takes more.
    """
    tests, nats = 0, 0.0
    for column in range(len(features)):
        if is_tested(condition, features[column]):
            nats += math.log(2 * (len(features) - tests) / (tests + 1))
            nats += _test_nats(condition, features[column])
            tests += 1
    return tests, nats
