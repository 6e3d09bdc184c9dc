"""Rows as bit sets, in which those that a condition matches are found without visiting them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, pack, set_bit, words_for
from parsimon.jit.kernel import kernel
from parsimon.xcs.conditions import Features, Levels, level_count, next_level


class RowIndex(NamedTuple):
    features: Features
    levels: Levels
    """Shape (features, rows); each row's level in each feature."""
    running: Words
    """Shape (levels + 1, words); the running XOR of each level's rows. Within one feature,
    `running[start] ^ running[stop]` is the rows with a level from `start` up to `stop`."""
    ends: NDArray[np.int64]
    """Shape (levels,); the level after the last of each level's feature."""
    everyone: Words


def new_row_index(features: Features, inputs: Levels) -> RowIndex:
    """`inputs` has shape (rows, features)."""
    running = np.zeros((level_count(features) + 1, words_for(len(inputs))), np.uint64)
    levels, everyone = np.array(inputs.T, order="C"), pack(np.ones(len(inputs), np.bool_))
    _scatter(levels, running)
    np.bitwise_xor.accumulate(running, out=running)
    stops = features["missing"] + 1
    return RowIndex(
        features, levels, running, np.repeat(stops, stops - features["first"]), everyone
    )


def rows_of_each(index: RowIndex, conditions: Words) -> Words:
    """Shape (conditions, words); the rows that each condition matches."""
    rows = np.empty((len(conditions), len(index.everyone)), np.uint64)
    for condition, matched in zip(np.array(conditions), rows, strict=True):
        find_rows(index, condition, index.everyone, matched)
    return rows


@kernel
def _scatter(levels: Levels, running: Words) -> None:
    for column in range(len(levels)):
        for row, level in enumerate(levels[column]):
            set_bit(running[level + 1], row)


@kernel
def find_rows(index: RowIndex, condition: Words, among: Words, rows: Words) -> None:
    """Fill `rows` with those of `among` that the condition matches."""
    for word in range(len(rows)):
        rows[word] = among[word]
    last = len(index.ends)
    start = next_level(condition, np.int64(0), last, False)
    while start < last:
        stop = next_level(condition, start, index.ends[start], True)
        before, after = index.running[start], index.running[stop]
        for word in range(len(rows)):
            rows[word] &= ~(before[word] ^ after[word])
        start = next_level(condition, stop, last, False) if stop < last else last
