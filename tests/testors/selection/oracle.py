"""Selection by trying every set, straight from the definitions."""

from fractions import Fraction
from itertools import combinations

import numpy as np
from hypothesis import strategies as st


def subsets(items):
    items = list(items)
    return [chosen for size in range(len(items) + 1) for chosen in combinations(items, size)]


def separated(flags, pairs, chosen):
    return int(pairs[flags[:, list(chosen)].any(axis=1)].sum())


def ranked_sets(flags, pairs, costs, *, share=1, require=(), forbid=()):
    """Every set that reaches `share` with nothing to spare, best first."""
    goal = Fraction(str(share)) * separated(flags, pairs, range(flags.shape[1]))
    free = [each for each in range(flags.shape[1]) if each not in (*require, *forbid)]
    enough = {extra for extra in subsets(free) if separated(flags, pairs, (*require, *extra)) >= goal}
    minimal = [
        tuple(sorted((*require, *extra)))
        for extra in enough
        if not any(smaller in enough for smaller in combinations(extra, len(extra) - 1) if extra)
    ] if () not in enough else [tuple(sorted(require))]
    return sorted(minimal, key=lambda chosen: (cost_of(costs, chosen), len(chosen), chosen))


def cost_of(costs, chosen):
    return sum(Fraction(str(costs[each])) for each in chosen)


@st.composite
def matrices(draw):
    """Non-empty rows, the pairs that each stands for, and a cost for each column."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, columns = rng.integers(1, 40), rng.integers(1, 11)
    flags = rng.random((rows, columns)) < draw(st.sampled_from([0.1, 0.3, 0.5, 0.8]))
    flags[np.arange(rows), rng.integers(columns, size=rows)] = True
    pairs = rng.choice([1, 1, 1, 2, 3, 40], rows)
    costs = draw(st.sampled_from([[1], [1, 2, 3], [0, 0.1, 0.2, 0.3], [1, 7, 30, 250.5]]))
    return flags, pairs, rng.choice(costs, columns).tolist()
