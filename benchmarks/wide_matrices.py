"""Matrices of 100 to 1,000 columns, made from a seed. Each is a list of sets of columns."""

from collections.abc import Callable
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


# Sized so that the better peer needs from about one second to fifteen.
WIDE: dict[str, Callable[[], Sets]] = {
    "dense 100 × 500": lambda: uniform(100, 500, 0.83, 1),
    "dense 60 × 1,000": lambda: uniform(60, 1000, 0.86, 1),
    "dense 1,000 × 200": lambda: uniform(1000, 200, 0.88, 1),
    "dense 300 × 120": lambda: uniform(300, 120, 0.74, 1),
    "skewed 60 × 120": lambda: skewed(60, 120, 0.2, 0.8, 1),
    "skewed 30 × 400": lambda: skewed(30, 400, 0.5, 0.9, 1),
    "sparse 15 × 100": lambda: uniform(15, 100, 0.09, 1),
    "sparse 7 × 1,000": lambda: uniform(7, 1000, 0.018, 1),
    "graph 1,400 × 100": lambda: of_size(1400, 100, 2, 1),
    "graph 11,000 × 200": lambda: of_size(11_000, 200, 2, 1),
    "triples 140,000 × 100": lambda: of_size(140_000, 100, 3, 1),
    "threshold 700": lambda: threshold(700),
}
