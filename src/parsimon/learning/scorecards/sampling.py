"""The rows and the columns that the search looks at."""

from typing import Any

import numpy as np
from pandas.util import hash_array

from parsimon.deadline import Deadline
from parsimon.errors import InputError
from parsimon.learning.scorecards.logistic import Floats, Indices, Outcomes
from parsimon.tables.table import Column, NominalColumn, Table

_CELLS_A_CHUNK = 500_000
_SCREEN_LEVELS = 16


def checked_weights(sample_weight: Any, rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    try:
        weights = np.asarray(sample_weight, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight must hold numbers: {error}.") from error
    if weights.shape not in ((), (rows,)):
        raise InputError(f"sample_weight has the shape {weights.shape}, for {rows:,} rows.")
    if not ((weights >= 0) & (weights <= 1e12)).all():
        raise InputError("Each sample_weight must be a number from 0 to 1e12.")
    if not weights.any():
        raise InputError("Every sample_weight is zero, so there is no row to learn from.")
    return np.broadcast_to(weights, rows)


def distinct_rows(table: Table, weights: Floats) -> tuple[Indices, Floats]:
    """One row of each kind, and the weight of its kind.

    They come in the order of their 64-bit hashes, which is as good as shuffled. So a weight and a
    repeated row become the same input, and the order of the table does not matter.
    """
    hashes = np.zeros(len(table), np.uint64)
    for column in (*table.features, table.classes):
        if isinstance(column, NominalColumn):
            texts = np.array([*column.categories, ""], object)
            cells = hash_array(texts, categorize=False)[column.codes]
        else:
            cells = column.values.view(np.uint64)
        hashes = (hashes ^ cells) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    _, firsts, kinds = np.unique(hashes, return_index=True, return_inverse=True)
    return firsts, np.bincount(kinds, weights).astype(float)


def capped_rows(labels: Indices, most: int) -> Indices:
    """At most about so many rows: the first of each class, with only the largest classes cut.

    Sampling by class changes only the intercepts of a logistic model, and keeps the rare classes.
    """
    sizes = np.bincount(labels)
    ascending = np.sort(sizes)
    shares = (most - np.cumsum(ascending) + ascending) / np.arange(len(sizes), 0, -1)
    order = np.argsort(labels, kind="stable")
    ranks = np.arange(len(labels)) - (np.cumsum(sizes) - sizes)[labels[order]]
    return np.sort(order[ranks < shares.max()])


def best_columns(
    columns: tuple[Column, ...], outcomes: Outcomes, most: int, deadline: Deadline
) -> tuple[list[Column], bool]:
    """Those that say most of the class on their own, and whether there was time to look at all."""
    if len(columns) <= most:
        return list(columns), True
    size = max(1, _CELLS_A_CHUNK // (len(outcomes.labels) + _SCREEN_LEVELS * outcomes.classes))
    starts = deadline.while_time_lasts(range(0, len(columns), size), at_least=1)
    scores = np.concatenate([_association(columns[at : at + size], outcomes) for at in starts])
    best = np.sort(np.argsort(-scores, kind="stable")[:most])
    return [columns[at] for at in best], len(scores) == len(columns)


def _association(columns: tuple[Column, ...], outcomes: Outcomes) -> Floats:
    """Each column's chi-squared with the class, as a normal deviate (Wilson and Hilferty)."""
    labels, weights, classes = outcomes
    codes = _coarse_codes(columns) + _SCREEN_LEVELS * np.arange(len(columns))[:, None]
    cells = len(columns) * _SCREEN_LEVELS * classes
    seen = np.bincount((codes * classes + labels).ravel(), np.tile(weights, len(columns)), cells)
    seen = seen.reshape(len(columns), _SCREEN_LEVELS, classes)
    sizes = seen.sum(axis=2)
    expected = sizes[..., None] * outcomes.sizes / weights.sum()
    squares = ((seen - expected) ** 2 / (expected + 1e-12)).sum(axis=(1, 2))
    freedom = np.maximum(np.count_nonzero(sizes, axis=1) - 1, 1) * (classes - 1)
    return (np.cbrt(squares / freedom) - 1 + 2 / (9 * freedom)) * np.sqrt(4.5 * freedom)


def _coarse_codes(columns: tuple[Column, ...]) -> Indices:
    """Shape (columns, rows). Numbers are cut at their quartiles, many categories share levels."""
    is_nominal = np.array([isinstance(each, NominalColumn) for each in columns])[:, None]
    cells = np.array(
        [each.codes if isinstance(each, NominalColumn) else each.values for each in columns], float
    )
    known = ~np.isnan(cells)
    places = known.sum(axis=1, keepdims=True) * np.arange(1, 4) // 4
    lower, middle, upper = np.take_along_axis(np.sort(cells), places, axis=1).T[..., None]
    quarters = known.astype(np.intp) + (cells >= lower) + (cells > middle) + (cells > upper)
    return np.where(is_nominal, cells % _SCREEN_LEVELS, quarters).astype(np.intp)
