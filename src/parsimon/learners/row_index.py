"""Labelled rows as bit sets, on which a rule's record is counted instead of being estimated."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, popcount, set_bit
from parsimon.jit.kernel import kernel
from parsimon.xcs.conditions import Features, Levels, level_count, next_level
from parsimon.xcs.votes import Record


class RowIndex(NamedTuple):
    """The rows are sorted by class, and each class starts on a new word."""

    features: Features
    levels: Levels
    """Shape (features, 64 * words); each row's level in each feature."""
    running: Words
    """Shape (levels + 1, words); the running XOR of each level's rows. Within one feature,
    `running[start] ^ running[stop]` is the rows with a level from `start` up to `stop`."""
    everyone: Words
    class_starts: NDArray[np.int64]
    """Shape (classes + 1,); the first word of each class."""
    weights: NDArray[np.float64]
    """Shape (words,); what each row of a word counts for."""


def new_row_index(
    features: Features, inputs: Levels, labels: NDArray[np.int32], weights: NDArray[np.float64]
) -> RowIndex:
    """`weights` has one entry for each class."""
    sizes = np.bincount(labels, minlength=len(weights))
    words = -(-sizes // 64)
    class_starts = np.concatenate([[0], np.cumsum(words)])
    index = RowIndex(
        features,
        np.zeros((len(features), 64 * class_starts[-1]), np.int32),
        np.zeros((level_count(features) + 1, class_starts[-1]), np.uint64),
        np.zeros(class_starts[-1], np.uint64),
        class_starts,
        np.repeat(weights, words),
    )
    _scatter(index, inputs, labels, 64 * class_starts)
    np.bitwise_xor.accumulate(index.running, out=index.running)
    return index


def rows_of_each(index: RowIndex, conditions: Words) -> Words:
    """Shape (conditions, words); the rows that each condition matches."""
    rows = np.empty((len(conditions), len(index.everyone)), np.uint64)
    for condition, matched in zip(np.array(conditions), rows, strict=True):
        find_rows(index, condition, index.everyone, matched)
    return rows


def class_counts(index: RowIndex, rows: Words) -> NDArray[np.int64]:
    """How many rows of each class are in each bit set; the last axis becomes the classes."""
    starts = index.class_starts
    counts = np.zeros((*rows.shape[:-1], len(starts) - 1), np.int64)
    present = starts[:-1] < starts[1:]
    counts[..., present] = np.add.reduceat(
        np.bitwise_count(rows), starts[:-1][present], -1, np.int64
    )
    return counts


@kernel
def _scatter(
    index: RowIndex, inputs: Levels, labels: NDArray[np.int32], places: NDArray[np.int64]
) -> None:
    for row in range(len(inputs)):
        place = places[labels[row]]
        places[labels[row]] += 1
        set_bit(index.everyone, place)
        for column, level in enumerate(inputs[row]):
            index.levels[column, place] = level
            set_bit(index.running[level + 1], place)


@kernel(inline=True)
def apply_test(running: Words, condition: Words, feature: Record, rows: Words) -> None:
    """Remove from `rows` those that the condition's test of one feature rejects."""
    end = feature.missing + 1
    start = next_level(condition, feature.first, end, False)
    while start < end:
        stop = next_level(condition, start, end, True)
        before, after = running[start], running[stop]
        for word in range(len(rows)):
            rows[word] &= ~(before[word] ^ after[word])
        start = next_level(condition, stop, end, False) if stop < end else end


@kernel
def find_rows(index: RowIndex, condition: Words, among: Words, rows: Words) -> None:
    """Fill `rows` with those of `among` that the condition matches."""
    for word in range(len(rows)):
        rows[word] = among[word]
    for column in range(len(index.features)):
        apply_test(index.running, condition, index.features[column], rows)


@kernel(inline=True)
def weigh(index: RowIndex, rows: Words, label: int) -> tuple[float, float]:
    """The weight of the rows that have `label`, and that of them all."""
    right = total = 0.0
    for word in range(index.class_starts[label], index.class_starts[label + 1]):
        right += index.weights[word] * popcount(rows[word])
    for word in range(len(rows)):
        total += index.weights[word] * popcount(rows[word])
    return right, total


@kernel(inline=True)
def estimate(right: float, total: float, prior_strength: float) -> float:
    """A rule's precision, as if it also matched `prior_strength` rows, half of them right."""
    return (right + prior_strength / 2) / (total + prior_strength)
