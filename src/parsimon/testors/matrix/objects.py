"""The distinct objects of a table, laid out so that a pair's difference row takes a few XORs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.errors import InputError
from parsimon.jit.bits import ZERO, Words, bit, words_for
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.tables.encoded import EncodedFeature, EncodedTable
from parsimon.tables.table import MISSING

MOST_LEVELS_FOR_A_FUNCTION = 5_000


class Criteria(NamedTuple):
    """The features that are compared by a tolerance or by the user's function."""

    columns: NDArray[np.int64]
    codes: NDArray[np.int32]
    """Shape (criteria, objects)."""
    similar: NDArray[np.int32]
    """Shape (criteria, objects, 2): the range of codes that may be similar to the object's."""
    verdict_start: NDArray[np.int64]
    """Where each function's table starts in `verdicts`; -1 for a tolerance."""
    verdicts: NDArray[np.bool_]
    """For each function, whether two levels differ: a square table, row after row."""


class Objects(NamedTuple):
    """Objects in order of class. Equal objects of one class stand once."""

    planes: Words
    """Shape (words, planes, objects). Plane p holds bit p of every feature's code."""
    blind: Words
    """Shape (words, objects): the cells that differ from none."""
    unique: Words
    """Shape (words, objects): the cells that differ from all."""
    criteria: Criteria
    labels: NDArray[np.int32]
    copies: NDArray[np.int64]
    """How many rows of the table each object stands for."""
    rivals_start: NDArray[np.int64]
    """Where the next class starts. An object is paired with all the objects from there on."""
    pairs_before: NDArray[np.int64]
    """Shape (objects + 1,): pairs are numbered object by object."""


def distinct_objects(table: EncodedTable) -> tuple[Objects, NDArray[np.int64]]:
    """The objects of `table`, and for each of its rows the object that stands for it."""
    planes, missing = _bit_planes(table)
    special = [(j, each) for j, each in enumerate(table.features) if _has_criterion(each)]
    keys = [*planes.reshape(-1, len(table.labels)), *(each.codes for _, each in special)]
    order = np.lexsort([*keys, table.labels])
    fresh = np.zeros(len(order), np.bool_)
    fresh[0] = True
    for key in (*keys, table.labels):
        fresh[1:] |= np.diff(key[order]) != 0
    object_of_row = np.empty(len(order), np.int64)
    object_of_row[order] = np.cumsum(fresh) - 1

    rows = order[fresh]
    labels, missing = table.labels[rows], missing.take(rows, axis=1)
    rivals_start = np.searchsorted(labels, labels, side="right")
    objects = Objects(
        planes=planes.take(rows, axis=2),
        blind=missing if table.missing == "ignore" else np.zeros_like(missing),
        unique=missing if table.missing == "differs" else np.zeros_like(missing),
        criteria=_criteria(special, rows),
        labels=labels,
        copies=np.bincount(object_of_row),
        rivals_start=rivals_start,
        pairs_before=np.concatenate([[0], np.cumsum(len(rows) - rivals_start)]),
    )
    return objects, object_of_row


def _has_criterion(feature: EncodedFeature) -> bool:
    return feature.differ is not None or bool(feature.tolerance)


def _bit_planes(table: EncodedTable) -> tuple[Words, Words]:
    """The planes, in which a missing cell is one more value, and the missing cells."""
    words, objects = words_for(len(table.features)), len(table.labels)
    depths = [
        1 if _has_criterion(each) else len(each.levels).bit_length() for each in table.features
    ]
    planes = np.zeros((words, max([1, *depths]), objects), np.uint64)
    missing = np.zeros((words, objects), np.uint64)
    for column, (feature, depth) in enumerate(zip(table.features, depths, strict=True)):
        word, place = column >> 6, np.uint64(column & 63)
        unknown = (feature.codes == MISSING).astype(np.uint64)
        values = unknown if _has_criterion(feature) else (feature.codes + 1).astype(np.uint64)
        missing[word] |= unknown << place
        for plane in range(depth):
            planes[word, plane] |= (values >> plane & 1) << place
    return planes, missing


def _criteria(special: list[tuple[int, EncodedFeature]], rows: NDArray[np.int64]) -> Criteria:
    codes = np.zeros((len(special), len(rows)), np.int32)
    similar = np.zeros((len(special), len(rows), 2), np.int32)
    verdict_start = np.full(len(special), -1)
    verdicts = np.zeros(0, np.bool_)
    for index, (_, feature) in enumerate(special):
        codes[index] = feature.codes[rows]
        if feature.differ is not None:
            similar[index, :, 1] = len(feature.levels)
            verdict_start[index] = len(verdicts)
            verdicts = np.concatenate([verdicts, _verdicts(feature).ravel()])
        elif len(feature.levels):
            similar[index] = _within_tolerance(feature)[codes[index]]
    columns = np.array([column for column, _ in special], np.int64)
    return Criteria(columns, codes, similar, verdict_start, verdicts)


def _within_tolerance(feature: EncodedFeature) -> NDArray[np.int64]:
    """For each level, the range of levels that lie within the tolerance of it."""
    levels, tolerance = feature.levels.astype(np.float64), feature.tolerance or 0.0
    # 1.1 - 1.0 exceeds 0.1 in binary; the slack covers that rounding and nothing more.
    slack = np.spacing(np.abs(np.nan_to_num(levels, posinf=0, neginf=0)) + tolerance)
    stops = np.searchsorted(levels, levels + tolerance + 2 * slack, side="right")
    stops = np.maximum.accumulate(stops)
    starts = np.searchsorted(stops, np.arange(len(levels)), side="right")
    return np.stack([starts, stops], axis=1)


def _verdicts(feature: EncodedFeature) -> NDArray[np.bool_]:
    assert feature.differ is not None
    levels = feature.levels.tolist()
    if len(levels) > MOST_LEVELS_FOR_A_FUNCTION:
        raise InputError(
            f"Column {feature.name!r} has {len(levels):,} distinct values, and a comparison "
            f"function is limited to {MOST_LEVELS_FOR_A_FUNCTION:,}. Use a tolerance, or round."
        )
    upper = np.zeros((len(levels), len(levels)), np.bool_)
    for code, level in enumerate(levels):
        upper[code, code:] = [bool(feature.differ(level, other)) for other in levels[code:]]
    return upper | upper.T


@kernel(inline=True)
def compare(objects: Objects, one: int, start: int, count: int, block: Words) -> None:
    """Fill `block`, of shape (words, at least count), with the difference rows between object
    `one` and the `count` objects from `start` on."""
    for word in range(len(block)):
        differences = block[word]
        for other in range(count):
            differences[other] = ZERO
        for plane in short_range(objects.planes.shape[1]):
            mine, theirs = objects.planes[word, plane, one], objects.planes[word, plane, start:]
            for other in range(count):
                differences[other] |= mine ^ theirs[other]
        blind, unique = objects.blind[word, start:], objects.unique[word, start:]
        my_blind, my_unique = objects.blind[word, one], objects.unique[word, one]
        for other in range(count):
            differences[other] |= my_unique | unique[other]
            differences[other] &= ~(my_blind | blind[other])
    for index in range(len(objects.criteria.columns)):
        _apply_criterion(objects.criteria, index, one, start, count, block)


@kernel(inline=True)
def _apply_criterion(
    criteria: Criteria, index: int, one: int, start: int, count: int, block: Words
) -> None:
    column, mine = criteria.columns[index], criteria.codes[index, one]
    if mine == MISSING:
        return
    low, high = criteria.similar[index, one, 0], criteria.similar[index, one, 1]
    codes, differences = criteria.codes[index, start:], block[column >> 6]
    if criteria.verdict_start[index] < 0:
        for other in range(count):
            apart = (codes[other] != MISSING) & ((codes[other] < low) | (codes[other] >= high))
            differences[other] |= bit(column) if apart else ZERO
    else:
        verdicts = criteria.verdicts[criteria.verdict_start[index] + np.int64(mine) * high :]
        for other in range(count):
            if codes[other] != MISSING and verdicts[codes[other]]:
                differences[other] |= bit(column)


@kernel(inline=True)
def take_row(block: Words, index: int, row: Words) -> bool:
    """Copy one difference row out of a block, and say whether it has a one."""
    ones = ZERO
    for word in short_range(len(row)):
        row[word] = block[word, index]
        ones |= row[word]
    return ones != ZERO


@kernel
def compare_pairs(
    objects: Objects, ones: NDArray[np.int64], others: NDArray[np.int64], rows: Words
) -> None:
    """Fill `rows`, of shape (pairs, words, 1), with the difference rows of the listed pairs."""
    for pair in range(len(ones)):
        compare(objects, ones[pair], others[pair], 1, rows[pair])


def numbered_pairs(
    objects: Objects, numbers: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The two objects of each pair."""
    ones = np.searchsorted(objects.pairs_before, numbers, side="right") - 1
    return ones, objects.rivals_start[ones] + numbers - objects.pairs_before[ones]


def difference_rows(objects: Objects, ones: NDArray[np.int64], others: NDArray[np.int64]) -> Words:
    """Shape (pairs, words)."""
    rows = np.empty((len(ones), len(objects.planes), 1), np.uint64)
    compare_pairs(objects, ones, others, rows)
    return rows[:, :, 0]
