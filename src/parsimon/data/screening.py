"""Of very many columns, keep those that say most of the target on their own."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parsimon.data.binning import quantile_cuts
from parsimon.data.table import Column, NominalColumn, NumericColumn, Table
from parsimon.deadline import NEVER, Deadline

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Labelled = tuple[Indices, Floats, int]
"""Each row's class and weight, and the number of classes."""

MOST_COLUMNS = 2000
_CELLS_A_CHUNK = 500_000
_SCREEN_LEVELS = 16
_TARGET_BINS = 3


def screened(table: Table) -> Table:
    """`table` with `MOST_COLUMNS` features at most, and a notice if it had more."""
    if len(table.features) <= MOST_COLUMNS:
        return table
    if isinstance(target := table.target, NumericColumn):
        labels = quantile_cuts(target.values, _TARGET_BINS).searchsorted(target.values)
    else:
        labels = table.classes.codes.astype(np.intp)
    outcomes = labels, np.ones(len(labels)), int(labels.max()) + 1
    columns, _ = best_columns(table.features, outcomes, MOST_COLUMNS, NEVER)
    notice = (
        f"Of the {len(table.features):,} columns, rules may use the {MOST_COLUMNS:,} that say most "
        "of the target on their own."
    )
    return replace(table, features=tuple(columns), notices=(*table.notices, notice))


def best_columns(
    columns: tuple[Column, ...], outcomes: Labelled, most: int, deadline: Deadline
) -> tuple[list[Column], bool]:
    """Those that say most of the class on their own, and whether there was time to look at all."""
    if len(columns) <= most:
        return list(columns), True
    labels, _, classes = outcomes
    size = max(1, _CELLS_A_CHUNK // (len(labels) + _SCREEN_LEVELS * classes))
    starts = deadline.while_time_lasts(range(0, len(columns), size), at_least=1)
    scores = np.concatenate([_association(columns[at : at + size], outcomes) for at in starts])
    best = np.sort(np.argsort(-scores, kind="stable")[:most])
    return [columns[at] for at in best], len(scores) == len(columns)


def _association(columns: tuple[Column, ...], outcomes: Labelled) -> Floats:
    """Each column's chi-squared with the class, as a normal deviate (Wilson and Hilferty)."""
    labels, weights, classes = outcomes
    codes = _coarse_codes(columns) + _SCREEN_LEVELS * np.arange(len(columns))[:, None]
    cells = len(columns) * _SCREEN_LEVELS * classes
    seen = np.bincount((codes * classes + labels).ravel(), np.tile(weights, len(columns)), cells)
    seen = seen.reshape(len(columns), _SCREEN_LEVELS, classes)
    sizes = seen.sum(axis=2)
    expected = sizes[..., None] * np.bincount(labels, weights, classes) / weights.sum()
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
