"""A growing list of features with its acceptance and compatibility masks (the paper's section 2).

Features are named by their position in `order`. Masks are over rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, pack, set_bit
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.jit.masks import clear_mask, overlap
from parsimon.testors.problem import FINISHERS, PREFIX, SETS, Found, Hypergraph, next_bundle


class FeatureList(NamedTuple):
    """Entry `size` of each mask belongs to the list's first `size` features."""

    features: NDArray[np.int64]
    acceptance: Words
    """am: the rows with at least one 1 in the list."""
    compatibility: Words
    """cm: the rows with exactly one."""
    order: NDArray[np.int64]
    columns: Words
    """c_X, in the matrix's own order."""
    all_rows: Words
    base: int
    """The first features of the list are the task's chosen ones, and stay."""
    starters: int
    """A list can start only before this position: a testor must hit the first row."""
    max_size: int


def make_list(
    problem: Hypergraph, order: NDArray[np.int64], base: int, starters: int
) -> FeatureList:
    all_rows = pack(np.ones(len(problem.rows), np.bool_))
    acceptance, compatibility = np.zeros((2, problem.max_size + 2, len(all_rows)), np.uint64)
    return FeatureList(
        features=np.zeros(problem.max_size + 2, np.int64),
        acceptance=acceptance,
        compatibility=compatibility,
        order=order,
        columns=problem.columns,
        all_rows=all_rows,
        base=base,
        starters=starters,
        max_size=problem.max_size,
    )


@kernel
def start_list(listed: FeatureList) -> None:
    """Work out the masks of the features that stay."""
    for feature in range(listed.base):
        put(listed, feature, feature)


@kernel(inline=True)
def put(listed: FeatureList, size: int, feature: int) -> bool:
    """Make `feature` follow the first `size` features (Propositions 2 and 3).

    Returns whether it hits a new row (the first condition of Proposition 4).
    """
    listed.features[size] = feature
    column, contributes = listed.columns[listed.order[feature]], False
    accepted, compatible = listed.acceptance[size], listed.compatibility[size]
    now_accepted, now_compatible = listed.acceptance[size + 1], listed.compatibility[size + 1]
    for word in short_range(len(column)):
        new_rows = ~accepted[word] & column[word]
        now_accepted[word] = accepted[word] | column[word]
        now_compatible[word] = ((compatible[word] ^ column[word]) & compatible[word]) | new_rows
        contributes |= new_rows != 0
    return contributes


@kernel(inline=True)
def keeps_typical_rows(listed: FeatureList, size: int) -> bool:
    """Whether the features before the last still have typical rows (the second condition)."""
    for place in short_range(size - 1):
        column = listed.columns[listed.order[listed.features[place]]]
        if not overlap(listed.compatibility[size], column):
            return False
    return True


@kernel(inline=True)
def is_testor(listed: FeatureList, size: int) -> bool:
    """Proposition 1."""
    word = 0
    while word < len(listed.all_rows) and listed.acceptance[size, word] == listed.all_rows[word]:
        word += 1
    return word == len(listed.all_rows)


@kernel(inline=True)
def report(listed: FeatureList, size: int, found: Found) -> None:
    found.totals[SETS] += 1
    if found.room:
        bundle = found.bundles[next_bundle(found)]
        clear_mask(bundle[PREFIX])
        clear_mask(bundle[FINISHERS])
        for place in short_range(size - 1):
            set_bit(bundle[PREFIX], listed.order[listed.features[place]])
        set_bit(bundle[FINISHERS], listed.order[listed.features[size - 1]])


@kernel(inline=True)
def work_of_a_list(listed: FeatureList, size: int) -> int:
    return 10 + 2 * size + len(listed.all_rows)
