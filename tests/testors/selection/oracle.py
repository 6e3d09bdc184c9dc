"""Selection by trying every set, straight from the definitions."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
from hypothesis import strategies as st


def subsets(items):
    items = list(items)
    return [chosen for size in range(len(items) + 1) for chosen in combinations(items, size)]


def differences(X, y):
    """One row of flags for each pair of objects that differ in class and in some feature."""
    X, y = np.asarray(X), np.asarray(y)
    ones, others = np.nonzero(y[:, None] < y[None])
    flags = X[ones] != X[others]
    return flags[flags.any(axis=1)]


def share_of(flags, chosen):
    return Fraction(int(flags[:, list(chosen)].any(axis=1).sum()), len(flags))


def cost_of(costs, chosen):
    return sum(Fraction(str(costs[each])) for each in chosen)


def ranked_sets(flags, costs, *, share=1, require=(), forbid=()):
    """Every set that reaches `share` with nothing to spare, best first."""
    free = [each for each in range(flags.shape[1]) if each not in (*require, *forbid)]
    enough = {
        frozenset(extra)
        for extra in subsets(free)
        if share_of(flags, (*require, *extra)) >= Fraction(str(share))
    }
    minimal = [
        tuple(sorted((*require, *extra)))
        for extra in enough
        if all(extra - {member} not in enough for member in extra)
    ]
    return sorted(minimal, key=lambda chosen: (cost_of(costs, chosen), len(chosen), chosen))


def names_of(chosen):
    return tuple(f"x{each}" for each in chosen)


def places_of(names):
    return tuple(int(name[1:]) for name in names)


@st.composite
def tables(draw):
    """Features x0, x1, ... with repeated objects, their labels, and a cost for each."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, columns = rng.integers(4, 22), rng.integers(1, 11)
    common = draw(st.sampled_from([0.9, 0.7, 0.4]))
    X = rng.choice(3, (rows, columns), p=[common, (1 - common) / 2, (1 - common) / 2])
    y = rng.integers(3, size=rows)
    X[0, 0], X[1, 0], y[:2] = 0, 1, (0, 1)
    copies = rng.choice([1, 1, 1, 4], rows)
    costs = draw(st.sampled_from([[1], [1, 2, 3], [0, 0.1, 0.2, 0.3], [1, 7, 30, 250.5]]))
    frame = pd.DataFrame(X.repeat(copies, axis=0)).add_prefix("x")
    return frame, y.repeat(copies), rng.choice(costs, columns).tolist()
