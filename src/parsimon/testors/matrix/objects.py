"""The distinct objects of a table, laid out so that a pair's difference row takes a few XORs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.encoded import EncodedFeature, EncodedTable
from parsimon.data.table import MISSING
from parsimon.errors import InputError
from parsimon.jit.bits import ZERO, Words, bit, words_for
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.testors.matrix.numeric_targets import NumericTargetTable
from parsimon.testors.matrix.repeats import first_equal_rows

MOST_LEVELS_FOR_A_FUNCTION = 5_000
_OBJECTS_IN_CACHE = 256

Numbers = NDArray[np.uint32]
"""Unsigned, so that an index needs no test for counting from the end."""


class LooseFeatures(NamedTuple):
    """The features that are compared by a tolerance or by the user's function."""

    columns: NDArray[np.int64]
    codes: NDArray[np.int32]
    """Shape (features, objects)."""
    similar: NDArray[np.int32]
    """Shape (features, objects, 2): the range of codes that may be similar to the object's."""
    table_start: NDArray[np.int64]
    """Where each function's table starts in `tables`; -1 for a tolerance."""
    tables: NDArray[np.bool_]
    """For each function, whether two levels differ: a square table, row after row."""


class Objects(NamedTuple):
    """Objects in order of class. Equal objects of one class stand once."""

    codes: NDArray[np.int32]
    """Shape (features, objects)."""
    planes: Words
    """Shape (words, planes, objects). Plane p holds bit p of every feature's code."""
    missing: Words
    """Shape (words, objects): the missing cells. It has no words if they are values, or none."""
    missing_differs: bool
    """Whether a missing cell differs from all cells, or from none."""
    loose: LooseFeatures
    labels: NDArray[np.int32]
    copies: NDArray[np.int64]
    """How many rows of the table each object stands for."""
    rivals_start: NDArray[np.int64]
    """Where the next class starts, or the targets beyond the tolerance. An object is paired with
    all the objects from there on."""
    pairs_before: NDArray[np.int64]
    """Shape (objects + 1,): pairs are numbered object by object."""


def distinct_objects(table: EncodedTable) -> tuple[Objects, NDArray[np.int64]]:
    """The objects of `table`, and for each of its rows the object that stands for it."""
    cells = np.array([*(feature.codes for feature in table.features), table.labels], np.int32)
    if (table.labels[1:] > table.labels[:-1]).all():  # as for keys: each row is its own class
        rows = object_of_row = np.arange(len(table.labels))
    else:
        rows, object_of_row = _distinct_rows(cells)
        cells = cells.take(rows, axis=1)
    codes, labels = cells[:-1], cells[-1]
    special = [(j, each) for j, each in enumerate(table.features) if has_criterion(each)]
    planes, missing = bit_planes(codes, [column for column, _ in special])
    rivals_start = _rivals_start(table, labels)
    objects = Objects(
        codes=codes,
        planes=planes,
        missing=missing if table.missing != "value" and missing.any() else missing[:0],
        missing_differs=table.missing == "differs",
        loose=_loose_features(special, rows),
        labels=labels,
        copies=np.bincount(object_of_row),
        rivals_start=rivals_start,
        pairs_before=np.concatenate([[0], np.cumsum(len(rows) - rivals_start)]),
    )
    return objects, object_of_row


def feature_codes(table: EncodedTable) -> NDArray[np.int32]:
    """Shape (features, rows). Where missing cells differ, each has a code of its own."""
    codes = np.array([feature.codes for feature in table.features], np.int32)
    return plain_codes(codes, missing_differs=True) if table.missing == "differs" else codes


def plain_codes(codes: NDArray[np.int32], missing_differs: bool = False) -> NDArray[np.int32]:
    """Codes from 0 that differ where the cells do, unless missing cells are to be ignored."""
    missing, unused = codes == MISSING, codes.max(axis=1, keepdims=True) + 1
    return np.where(
        missing, unused + (missing.cumsum(axis=1, dtype=np.int32) if missing_differs else 0), codes
    )


def _distinct_rows(cells: NDArray[np.int32]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first row of each kind, in order of class, and for each row the place of its kind."""
    firsts = first_equal_rows(cells)
    rows = np.flatnonzero(firsts == np.arange(len(firsts)))
    labels = cells[-1, rows]
    rows = rows[np.argsort(labels.astype(np.min_scalar_type(labels.max())), kind="stable")]
    places = np.empty(len(firsts), np.int64)
    places[rows] = np.arange(len(rows))
    return rows, places[firsts]


def count_row_pairs(table: EncodedTable) -> int:
    """How many pairs of the table's rows are to be told apart."""
    return int((len(table.labels) - _rivals_start(table, table.labels)).sum())


def _rivals_start(table: EncodedTable, labels: NDArray[np.int32]) -> NDArray[np.int64]:
    """For each of `labels`, how many of them are lower than it, or alike."""
    ends = np.cumsum(np.bincount(labels))
    if isinstance(table, NumericTargetTable):
        ends = ends[within_tolerance(table.target_values, table.target_tolerance)[:, 1] - 1]
    return ends[labels]


def has_criterion(feature: EncodedFeature) -> bool:
    return feature.differ is not None or bool(feature.tolerance)


def bit_planes(codes: NDArray[np.int32], special: list[int]) -> tuple[Words, Words]:
    """The planes, in which a missing cell is one more value, and the missing cells.

    Of the `special` columns, the planes only tell whether a cell is missing.
    """
    if special:
        codes = codes.copy()
        codes[special] = np.minimum(codes[special], 0)
    depths = np.frexp(codes.max(axis=1) + 1)[1]
    words, objects = words_for(len(codes)), codes.shape[1]
    planes = np.zeros((words, max(1, depths.max()), objects), np.uint64)
    missing = np.zeros((words, objects), np.uint64)
    _fill_planes(codes, depths, planes, missing)
    return planes, missing


@kernel
def _fill_planes(
    codes: NDArray[np.int32], depths: NDArray[np.int32], planes: Words, missing: Words
) -> None:
    for start in short_range(0, codes.shape[1], _OBJECTS_IN_CACHE):
        for column in short_range(len(codes)):
            cells = codes[column, start : start + _OBJECTS_IN_CACHE]
            absent = missing[column >> 6, start:]
            for one in range(len(cells)):
                absent[one] |= bit(column) if cells[one] == MISSING else ZERO
            for depth in short_range(depths[column]):
                plane = planes[column >> 6, depth, start:]
                for one in range(len(cells)):
                    plane[one] |= bit(column) if (cells[one] + 1) & (1 << depth) else ZERO


def _loose_features(
    special: list[tuple[int, EncodedFeature]], rows: NDArray[np.int64]
) -> LooseFeatures:
    codes = np.zeros((len(special), len(rows)), np.int32)
    similar = np.zeros((len(special), len(rows), 2), np.int32)
    table_start = np.full(len(special), -1)
    tables = np.zeros(0, np.bool_)
    for index, (_, feature) in enumerate(special):
        codes[index] = feature.codes[rows]
        if feature.differ is not None:
            similar[index, :, 1] = len(feature.levels)
            table_start[index] = len(tables)
            tables = np.concatenate([tables, _table_of(feature).ravel()])
        elif len(feature.levels):
            similar[index] = within_tolerance(feature.levels, feature.tolerance)[codes[index]]
    columns = np.array([column for column, _ in special], np.int64)
    return LooseFeatures(columns, codes, similar, table_start, tables)


def within_tolerance(levels: NDArray[Any], tolerance: float | None) -> NDArray[np.int64]:
    """For each level, the range of levels that lie within the tolerance of it."""
    levels, tolerance = levels.astype(np.float64), tolerance or 0.0
    # 1.1 - 1.0 exceeds 0.1 in binary; the slack covers that rounding and nothing more.
    slack = np.spacing(np.abs(np.nan_to_num(levels, posinf=0, neginf=0)) + tolerance)
    stops = np.searchsorted(levels, levels + tolerance + 2 * slack, side="right")
    stops = np.maximum.accumulate(stops)
    starts = np.searchsorted(stops, np.arange(len(levels)), side="right")
    return np.stack([starts, stops], axis=1)


def _table_of(feature: EncodedFeature) -> NDArray[np.bool_]:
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
        if len(objects.missing):
            own_missing, missing = objects.missing[word, one], objects.missing[word, start:]
            for other in range(count):
                differences[other] = _with_missing(
                    objects, differences[other], own_missing | missing[other]
                )
    for index in range(len(objects.loose.columns)):
        _apply_criterion(objects.loose, index, one, start, count, block)


@kernel(inline=True)
def _apply_criterion(
    loose: LooseFeatures, index: int, one: int, start: int, count: int, block: Words
) -> None:
    column, mine = loose.columns[index], loose.codes[index, one]
    if mine == MISSING:
        return
    low, high = loose.similar[index, one, 0], loose.similar[index, one, 1]
    codes, differences = loose.codes[index, start:], block[column >> 6]
    if loose.table_start[index] < 0:
        for other in range(count):
            apart = (codes[other] != MISSING) & ((codes[other] < low) | (codes[other] >= high))
            differences[other] |= bit(column) if apart else ZERO
    else:
        tables = loose.tables[loose.table_start[index] + np.int64(mine) * high :]
        for other in range(count):
            if codes[other] != MISSING and tables[codes[other]]:
                differences[other] |= bit(column)


@kernel(inline=True)
def take_row(block: Words, index: int, row: Words) -> bool:
    """Copy one difference row out of a block, and say whether it has a one."""
    ones = ZERO
    for word in short_range(len(row)):
        row[word] = block[word, index]
        ones |= row[word]
    return ones != ZERO


@kernel(inline=True)
def _with_missing(objects: Objects, differences: np.uint64, missing: np.uint64) -> np.uint64:
    return differences | missing if objects.missing_differs else differences & ~missing


@kernel
def compare_pairs(objects: Objects, ones: Numbers, others: Numbers, block: Words) -> None:
    """`compare` for listed pairs. Plane by plane, many reads from memory are under way at once."""
    for word in short_range(len(block)):
        differences = block[word]
        for pair in range(len(ones)):
            differences[pair] = ZERO
        for depth in short_range(objects.planes.shape[1]):
            plane = objects.planes[word, depth]
            for pair in short_range(len(ones)):
                differences[pair] |= plane[ones[pair]] ^ plane[others[pair]]
        for pair in short_range(len(ones) if len(objects.missing) else 0):
            missing = objects.missing[word, ones[pair]] | objects.missing[word, others[pair]]
            differences[pair] = _with_missing(objects, differences[pair], missing)
    for index in short_range(len(objects.loose.columns)):
        column = objects.loose.columns[index]
        for pair in short_range(len(ones)):
            apart = _are_apart(objects.loose, index, ones[pair], others[pair])
            block[column >> 6, pair] |= bit(column) if apart else ZERO


@kernel(inline=True)
def _are_apart(loose: LooseFeatures, index: int, one: int, other: int) -> bool:
    mine, theirs = loose.codes[index, one], loose.codes[index, other]
    low, high = loose.similar[index, one, 0], loose.similar[index, one, 1]
    known = (mine != MISSING) & (theirs != MISSING)
    if loose.table_start[index] < 0:
        return known & ((theirs < low) | (theirs >= high))
    start = loose.table_start[index] + np.int64(mine) * high
    return known and loose.tables[start + theirs]


def numbered_pairs(
    objects: Objects, numbers: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The two objects of each pair."""
    ones = np.searchsorted(objects.pairs_before, numbers, side="right") - 1
    return ones, objects.rivals_start[ones] + numbers - objects.pairs_before[ones]


def difference_rows(objects: Objects, ones: NDArray[np.int64], others: NDArray[np.int64]) -> Words:
    """Shape (pairs, words)."""
    block = np.empty((len(objects.planes), len(ones)), np.uint64)
    compare_pairs(objects, ones.astype(np.uint32), others.astype(np.uint32), block)
    return np.ascontiguousarray(block.T)
