"""Numeric columns side by side, since a wide table cannot afford array steps for each one."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import MISSING, NumericColumn

_BATCH_CELLS = 1 << 16
_MOST_SPREAD = 4
"""Whole numbers are counted, not sorted, if their ranges are at most this many times the cells."""

Floats = NDArray[np.float64]
Ranks = tuple[Floats, NDArray[np.int32]]


def batches(columns: Mapping[int, NumericColumn]) -> Iterator[tuple[list[int], Floats]]:
    """Some of the keys at a time, and a copy of their values, of shape (columns, rows)."""
    keys, values = list(columns), [column.values for column in columns.values()]
    step = max(1, _BATCH_CELLS // max(1, len(values[0]))) if values else 1
    for start in range(0, len(keys), step):
        yield keys[start : start + step], np.array(values[start : start + step], np.float64)


def count_distinct(ordered: Floats) -> NDArray[np.intp]:
    """Of the known values in each sorted column."""
    return (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) + ~np.isnan(ordered[:, :1]).all(axis=1)


def ranked_each(values: Floats) -> list[Ranks]:
    """What `table.ranked` gives for each column."""
    levels, sizes, codes = _by_counting(values) or _by_sorting(values)
    ends = sizes.cumsum().tolist()
    places = zip([0, *ends], ends, codes, strict=False)
    return [(levels[start:end], each) for start, end, each in places]


def _by_sorting(values: Floats) -> tuple[Floats, NDArray[np.intp], NDArray[np.int32]]:
    """The levels of all columns in a row, how many each has, and the codes."""
    missing = np.isnan(values)
    order = np.where(missing, np.inf, values).argsort(axis=1)  # NaN sorts far slower
    ordered = np.take_along_axis(values, order, 1)
    new = ~np.isnan(ordered)
    new[:, 1:] &= ordered[:, 1:] != ordered[:, :-1]
    codes = np.empty(values.shape, np.int32)
    np.put_along_axis(codes, order, new.cumsum(axis=1, dtype=np.int32) - 1, 1)
    codes[missing] = MISSING
    return ordered[new], new.sum(axis=1), codes


@np.errstate(over="ignore", invalid="ignore")
def _by_counting(values: Floats) -> tuple[Floats, NDArray[np.intp], NDArray[np.int32]] | None:
    """As `_by_sorting`, for whole numbers in a narrow range. Each gets a slot in one array."""
    low = np.fmin.reduce(values, axis=1, initial=np.inf)
    widths = np.fmax.reduce(values, axis=1, initial=-np.inf) - low + 1
    if not 0 < widths.sum() <= _MOST_SPREAD * values.size or np.abs(low).max() > 2**50:
        return None
    missing = np.isnan(values)
    whole = values.astype(np.intp)
    if not ((whole == values) | missing).all():
        return None
    ends = widths.astype(np.intp).cumsum()
    starts = ends - widths.astype(np.intp)
    shifts = starts - low.astype(np.intp)
    slots = np.add(whole, shifts[:, None], out=whole)
    slots[missing] = ends[-1]
    used = np.zeros(ends[-1] + 1, bool)
    used[slots] = True
    taken = used[:-1].nonzero()[0]
    firsts = taken.searchsorted(starts)
    sizes = taken.searchsorted(ends) - firsts
    code_of = np.full(len(used), MISSING, np.int32)
    code_of[taken] = np.arange(len(taken)) - firsts.repeat(sizes)
    return (taken - shifts.repeat(sizes)).astype(np.float64), sizes, code_of.take(slots)
