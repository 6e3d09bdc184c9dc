"""Find rows that are copies of each other, and not just equal because few rows are possible."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Column, NominalColumn, Table

Codes = NDArray[np.intp]

_GLANCE = 32  # columns, which show at once that the rows of a wide table all differ
_SAMPLED = 2000
_FEWEST_KINDS = 10  # all come an even number of times once in a thousand tables
_SURPRISE = 10
_FEWEST_COPIES = 4


def find_copies(table: Table) -> Codes | None:
    """A code for each row, which only its copies share; or None if there are no copies.

    Chance is measured by cutting the columns in two. If the rows are few that share a row's first
    half, and those that share its second, then hardly any should share both.
    """
    columns, rows = table.features, len(table)
    if not rows or row_kinds(columns[:_GLANCE]).max() == rows - 1:
        return None
    if (bundles := _whole_repeats(table)) is not None:
        return bundles
    if len(columns) < 2:
        return None
    first, second = map(row_kinds, _halves(columns))
    kinds = np.unique(first * rows + second, return_inverse=True)[1]
    twins, by_chance = _others(kinds), _others(first) * _others(second) / (rows - 1)
    rare = _SURPRISE * by_chance <= np.maximum(twins, 1)
    copied = rare & (twins > 0)
    if twins[rare].sum() < _SURPRISE * by_chance[rare].sum() + _FEWEST_COPIES:
        return None
    return np.where(copied, kinds, rows + np.arange(rows))


def row_kinds(columns: Sequence[Column]) -> Codes:
    """A code from 0 for each row, equal where all the cells are. Rows go by a 64-bit hash."""
    hashes: Any = np.uint64(0)
    for column in columns:
        hashes = (hashes ^ _bits(column)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
        hashes *= np.uint64(0xBF58476D1CE4E5B9)
    return np.unique(hashes, return_inverse=True)[1]


def _bits(column: Column) -> NDArray[np.uint64]:
    if isinstance(column, NominalColumn):
        return column.codes.astype(np.uint64)
    return np.where(column.known, column.values + 0.0, np.nan).view(np.uint64)


def _others(kinds: Codes) -> Codes:
    """For each row, how many more are of its kind."""
    return np.bincount(kinds)[kinds] - 1


def _whole_repeats(table: Table) -> Codes | None:
    """If the whole table is there several times, each row's original, however few are possible."""
    kinds = row_kinds(table.columns)
    sizes = np.bincount(kinds)
    times = np.gcd.reduce(sizes)
    if times == 1 or len(sizes) < _FEWEST_KINDS:
        return None
    return np.argsort(np.argsort(kinds, kind="stable")) // times


def _halves(columns: Sequence[Column]) -> tuple[Sequence[Column], Sequence[Column]]:
    """That tell rows apart equally well. Neighbours stay together, as they are often related."""
    some = slice(None, None, max(1, len(columns[0].known) // _SAMPLED))
    sizes = (np.unique(_bits(each)[some], return_counts=True)[1] for each in columns)
    entropy = np.cumsum([np.log(each.sum() ** 2 / (each @ each)) for each in sizes])
    cut = 1 + int(np.abs(entropy[:-1] - entropy[-1] / 2).argmin())
    return columns[:cut], columns[cut:]
