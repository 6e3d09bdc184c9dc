"""One pass: the search's tree, depth first, with each level thinned at random.

Weights and guesses are logarithms to base 2, since counts have any length.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, bit, clear_bit, popcount, trailing_zeros
from parsimon.jit.gather import deposit_bits
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import lowest_bit
from parsimon.jit.random import Generator, uniform
from parsimon.testors.problem import BRANCH, BUNDLES, CANDIDATES, SETS, Found, Hypergraph, is_full
from parsimon.testors.sampling.guesses import (
    FEATURES,
    Branches,
    Floats,
    describe_branches,
    rough_exp2,
)
from parsimon.testors.search.leaves.walk import has_leaves, walk_leaves
from parsimon.testors.search.narrow import DEPTH, step_narrow
from parsimon.testors.search.walk import Kernels, enter
from parsimon.testors.search.wide import push_branch

LEVEL, COLUMN, LOG_WEIGHT, FOUND, WORK, NODE_SIZE = range(FEATURES, FEATURES + 6)
"""A node is a row of numbers: its features, place and weight, its sets `FOUND`, and its `WORK`."""

PENDING, VISITED, SPENT, PLANNED = range(4)
EXPECTED, MET, POPULATION, WORTH, OWED, AHEAD, LEVEL_SIZE = range(7)

_LEAST_GUESS = 0.05
"""As a share of its siblings' mean. It bounds the harm of a wrong guess."""
_LEAST_CHILDREN = 0.25
"""Expected of any kept node, however small its guess. Worth 10 points of coverage on Fano."""


class Pass(NamedTuple):
    slopes: Floats
    """Shape (2, `FEATURES`): at level 0, and their change with each level."""
    levels: Floats
    """For each level: the sum of its nodes' weighted guesses, as `EXPECTED` from the pilots and as
    `MET` so far; the `POPULATION` to keep; the share of all sets that a kept node is `WORTH`; and
    the state of `_is_kept`."""
    generator: Generator
    pending: Floats
    """A stack of the nodes that were kept and not yet visited."""
    trail: Floats
    """The nodes visited, in order. If it has one row, that is the current node."""
    sizes: NDArray[np.int64]
    """How many nodes are `PENDING` and were `VISITED`; the work `SPENT` and `PLANNED`."""
    log_weights: Floats
    """Of each bundle found."""
    shortfalls: Floats
    """For each column, the worth of its branches that were to be kept, less that of those kept.

    Its mean is 0. Added to the column's weight, it halves the variance (a control variate).
    """
    branches: Branches
    cells: Words
    """The matrix's rows, end to end."""


@kernel
def advance(walk: Pass, kernels: Kernels, problem: Hypergraph, found: Found, budget: int) -> bool:
    """Go on until the budget is spent or a buffer is full. Returns whether the pass is over."""
    sizes, recording = walk.sizes, len(walk.trail) > 1
    while budget > 0 and not is_full(found):
        sets, bundles = found.totals[SETS], found.totals[BUNDLES]
        if has_leaves(kernels.leaves):
            node = walk.trail[recording * (sizes[VISITED] - 1)]
            work = walk_leaves(kernels.leaves, found, budget)
        elif not sizes[PENDING]:
            return True
        elif sizes[PENDING] + len(walk.shortfalls) > len(walk.pending) or (
            recording and sizes[VISITED] == len(walk.trail)
        ):
            break
        else:
            node = walk.trail[recording * sizes[VISITED]]
            sizes[PENDING], sizes[VISITED] = sizes[PENDING] - 1, sizes[VISITED] + 1
            for field in range(NODE_SIZE):
                node[field] = walk.pending[sizes[PENDING], field]
            work = _visit(kernels, problem, found, int(node[LEVEL]), int(node[COLUMN]))
            if _has_branches(kernels, int(node[LEVEL])):
                work += _keep_branches(walk, kernels, node)
        for bundle in short_range(bundles, found.totals[BUNDLES]):
            walk.log_weights[bundle] = node[LOG_WEIGHT]
        work += (found.totals[BUNDLES] - bundles) * (12 + int(node[LEVEL]))  # to tally them
        node[FOUND] += found.totals[SETS] - sets
        node[WORK] += work
        sizes[SPENT], budget = sizes[SPENT] + work, budget - work
    return False


@kernel(inline=True)
def _visit(kernels: Kernels, problem: Hypergraph, found: Found, level: int, column: int) -> int:
    """Go back to the node above `level`, pass over its branches before `column`, and take that."""
    wide, narrow = kernels.wide, kernels.narrow
    if level > wide.depth[0]:
        depth = narrow.state[DEPTH] = level - wide.depth[0]
        passed = narrow.frames[depth, BRANCH] & (bit(column) - bit(0))
        narrow.frames[depth, BRANCH] ^= passed
        narrow.frames[depth, CANDIDATES] ^= passed
        return step_narrow(narrow, kernels.leaves, kernels.anchor, found)
    narrow.state[DEPTH], wide.depth[0] = 0, max(level, 1)
    if level:
        for earlier in each_bit(wide.frames[level, BRANCH]):
            if earlier == column:
                break
            clear_bit(wide.frames[level, BRANCH], earlier)
            clear_bit(wide.frames[level, CANDIDATES], earlier)
        push_branch(wide)
    return enter(kernels, problem, found)


@kernel(inline=True)
def _has_branches(kernels: Kernels, level: int) -> bool:
    wide, narrow = kernels.wide, kernels.narrow
    if wide.depth[0] + narrow.state[DEPTH] <= level:
        return False
    return narrow.state[DEPTH] > 0 or lowest_bit(wide.frames[level + 1, BRANCH]) >= 0


@kernel
def _keep_branches(walk: Pass, kernels: Kernels, node: Floats) -> int:
    """Push some branches of the node just visited, the first on top. Returns the work done."""
    branches, below = walk.branches, int(node[LEVEL]) + 1
    count, work = describe_branches(kernels, walk.cells, branches)
    level, guesses, largest, total = walk.levels[below], branches.guesses, -np.inf, 0.0
    for place in short_range(count):
        guess = 0.0
        for field in range(FEATURES):
            slope = walk.slopes[0, field] + below * walk.slopes[1, field]
            guess += slope * branches.features[place, field]
        guesses[place], largest = guess, max(largest, guess)
    for place in short_range(count):
        guesses[place] = rough_exp2(guesses[place] - largest)
        total += guesses[place]
    unit = node[LOG_WEIGHT] + largest
    scale = rough_exp2(min(unit - _step(level, unit + math.log2(total), count), 1000.0))
    for before in short_range(count):
        place = count - 1 - before
        chance = scale * (guesses[place] + _LEAST_GUESS * total / count)
        chance = min(max(chance, _LEAST_CHILDREN / count), 1.0)
        kept = chance == 1 or _is_kept(level, chance, walk.generator)
        walk.shortfalls[_column(kernels, branches.columns[place])] += level[WORTH] * (chance - kept)
        if kept:
            child = walk.pending[walk.sizes[PENDING]]
            walk.sizes[PENDING] += 1
            for field in range(FEATURES):
                child[field] = branches.features[place, field]
            child[LEVEL], child[COLUMN] = below, branches.columns[place]
            child[LOG_WEIGHT] = node[LOG_WEIGHT] - math.log2(chance)
    return work + 15 * count


@kernel(inline=True)
def _column(kernels: Kernels, place: int) -> int:
    """The matrix's own number for a candidate of the current node."""
    if not kernels.narrow.state[DEPTH]:
        return place
    for word in short_range(len(kernels.anchor.candidates)):
        candidates = kernels.anchor.candidates[word]
        if place < popcount(candidates):
            return 64 * word + trailing_zeros(deposit_bits(bit(place), candidates))
        place -= popcount(candidates)
    return 0


@kernel(inline=True)
def _step(level: Floats, met: float, count: int) -> float:
    """The weighted guess at which a branch is sure to be kept, once `count` more are `met`.

    Going by the pilots' total, or by this pass's if that is more, keeps about the right number
    where the guesses are poor. No branch adds more than a step, lest one starve all later ones.
    """
    if level[EXPECTED] > -np.inf:
        met = min(met, max(level[EXPECTED], level[MET]) - level[POPULATION] + math.log2(count))
    level[MET] = np.logaddexp2(level[MET], met)
    return min(max(level[EXPECTED], level[MET]) - level[POPULATION], level[MET])


@kernel(inline=True)
def _is_kept(level: Floats, chance: float, generator: Generator) -> bool:
    """True with this chance, in such a way that the number kept is always within one of the sum of
    the chances (Chromy, 1979). `OWED` is that sum's fraction, and `AHEAD` whether it is paid."""
    before, ahead = level[OWED], level[AHEAD] > 0
    if before + chance < 1:
        level[OWED] = before + chance
        kept = not ahead and uniform(generator) * (1 - before) < chance
        level[AHEAD] = ahead or kept
        return kept
    level[OWED] = before + chance - 1
    level[AHEAD] = ahead and uniform(generator) * before < level[OWED]
    return not ahead or level[AHEAD] > 0
