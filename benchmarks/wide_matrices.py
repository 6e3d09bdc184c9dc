"""Matrices of 100 to 1,000 columns, made from a seed. Each is a list of sets of columns."""

from itertools import combinations

import numpy as np

Sets = list[list[int]]


def _sets_of(flags: np.ndarray) -> Sets:
    return [(np.flatnonzero(row) + 1).tolist() for row in flags if row.any()]


def uniform(rows: int, columns: int, density: float, seed: int) -> Sets:
    return _sets_of(np.random.default_rng(seed).random((rows, columns)) < density)


def skewed(rows: int, columns: int, low: float, high: float, seed: int) -> Sets:
    """Each column has a density of its own, as those of a real table have."""
    random = np.random.default_rng(seed)
    return _sets_of(random.random((rows, columns)) < random.uniform(low, high, columns))


def of_size(rows: int, columns: int, size: int, seed: int) -> Sets:
    """Distinct random sets of one size. With two columns in each, they are a graph's edges."""
    every = np.array(list(combinations(range(1, columns + 1), size)))
    return np.random.default_rng(seed).permutation(every)[:rows].tolist()


def threshold(columns: int) -> Sets:
    """Kavvadias and Stavropoulos's threshold graph."""
    return [[low, high] for high in range(2, columns + 1, 2) for low in range(1, high)]


def self_dual_threshold(columns: int) -> Sets:
    graph, last = threshold(columns - 2), columns - 2
    covers = [[*range(1, odd), *range(odd + 1, last + 1, 2)] for odd in range(1, last + 2, 2)]
    covers[-1].pop()
    return [
        [last + 1, last + 2],
        *([*edge, last + 1] for edge in graph),
        *([*cover, last + 2] for cover in covers),
    ]
