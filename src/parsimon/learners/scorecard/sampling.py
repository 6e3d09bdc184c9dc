"""The rows that the search looks at."""

from typing import Any

import numpy as np
from pandas.util import hash_array

from parsimon.data.table import NominalColumn, Table
from parsimon.errors import InputError
from parsimon.learners.scorecard.logistic import Floats, Indices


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
