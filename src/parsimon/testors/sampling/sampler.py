"""Run passes over one tree, and learn from pilots how to thin it."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import warming_up
from parsimon.jit.bits import Words, words_for
from parsimon.jit.kernel import kernel
from parsimon.jit.random import new_generator
from parsimon.testors.parts import Part
from parsimon.testors.problem import (
    BRANCH,
    BUNDLES,
    Hypergraph,
    make_found,
    make_problem,
    transposed,
    whole_task,
)
from parsimon.testors.sampling import passes
from parsimon.testors.sampling.guesses import FEATURES, LEFT, Floats, make_branches
from parsimon.testors.sampling.passes import (
    FOUND,
    LEVEL,
    LOG_WEIGHT,
    PENDING,
    PLANNED,
    POPULATION,
    SPENT,
    VISITED,
    WORK,
    Pass,
)
from parsimon.testors.search.leaves.root import MOST_NODES
from parsimon.testors.search.walk import make_kernels
from parsimon.testors.tally import tally_weighted

Levels = NDArray[np.int64]

_PILOTS = (0, 0.025, 0.075, 0.22, 0.68)
"""Their shares of the work of learning."""
_NODES_SEARCHED_WHOLE = 200
_WORK_OF_A_STEP = 40_000_000
_WORDS_OF_A_STEP = 1 << 17
_NODES_FITTED = 8_000
_RIDGE = 3.0
"""At 0.1, a small pilot now and then fits wild slopes, and the count is hundreds of times off."""
_SETS_THAT_TELL = 100
_OVERSPENT, _WORK_OF_A_LOST_PILOT = 2, 200_000_000
"""In a tree hundreds of levels deep, a pass would otherwise overrun its plan 250 times."""


def strongest_first(part: Part) -> Part:
    """The part with equal columns apart, and first those that most rows hold.

    Later branches go without the earlier ones' columns, so this evens out the tree.
    """
    problem, ones = part.problem, np.bitwise_count(part.problem.columns).sum(axis=1, dtype=np.int64)
    places = np.argsort(-ones[: len(part.groups)], kind="stable")
    groups = [[column] for place in places for column in part.groups[place]]
    columns = np.zeros((64 * words_for(len(groups)), problem.columns.shape[1]), np.uint64)
    columns[: len(groups)] = problem.columns[places.repeat(part.copies[places])]
    problem = problem._replace(rows=transposed(columns)[: len(problem.rows)], columns=columns)
    return Part(problem, groups, np.ones(len(groups), np.int64))


class Sampler:
    """Samples one tree."""

    def __init__(self, problem: Hypergraph, seed: int | None) -> None:
        self._problem, self.seeds = problem, np.random.SeedSequence(seed)
        self._slopes = np.zeros((2, FEATURES))
        self._slopes[0, LEFT] = 1
        # For each level, by the latest pilot. The first two and `_nodes` are logarithms.
        self._expected, self._nodes = np.array([-np.inf]), np.zeros(1)
        self._shares: NDArray[Any] = np.ones(1)
        self.costs: Floats = np.ones(1)
        self._log_totals, self.spent = np.full(2, -np.inf), 0.0
        """What the pilots make of the tree's sets and work, and their own work."""
        self.evenness = 0.0
        """How many equal nodes would tell as much as the latest pilot's did."""

    def share_done(self, sets: int, work: int) -> float:
        """How far a search has come. Sets tell that within a third, and work within a few times."""
        by_work = sets < _SETS_THAT_TELL or self._log_totals[0] == -np.inf
        done = math.log2(max(work if by_work else sets, 1))
        return float(2 ** np.clip(done - self._log_totals[int(by_work)], -900, 0))

    def grain(self, work: float) -> float:
        """The largest share of all sets that a kept node is worth, in a pass of this much work."""
        return float(np.max(self._shares / np.exp2(self._populations(work))))

    def start(self, work: float, seed: np.random.SeedSequence, trail: int = 1) -> Pass:
        """A pass of about this much work."""
        columns, levels = len(self._problem.columns), self._problem.max_size + 3
        seen = np.minimum(np.arange(levels), len(self.costs) - 1)
        table, populations = np.zeros((levels, passes.LEVEL_SIZE)), self._populations(work)
        table[:, [passes.EXPECTED, passes.MET]] = -np.inf
        table[: len(self._expected), passes.EXPECTED] = self._expected
        table[:, POPULATION] = populations[seen]
        table[:, passes.WORTH] = (self._shares / np.exp2(populations))[seen]
        return Pass(
            slopes=self._slopes,
            levels=table,
            generator=new_generator(seed),
            pending=np.zeros((2 * columns, passes.NODE_SIZE)),
            trail=np.empty((trail, passes.NODE_SIZE)),
            sizes=np.array([1, 0, 0, min(work, 2**60)], np.int64),
            log_weights=np.empty(_WORDS_OF_A_STEP + columns),
            shortfalls=np.zeros(columns),
            branches=make_branches(columns),
            cells=self._problem.rows.reshape(-1),
        )

    def steps(self, walk: Pass) -> Iterator[tuple[Words, Floats, Floats]]:
        """Yields the bundles of each short step, their weights, and the trail so far."""
        problem, kernels, over = self._problem, make_kernels(self._problem), False
        found = make_found(problem, _WORDS_OF_A_STEP // problem.rows.shape[1])
        kernels.wide.frames[1, :BRANCH] = whole_task(problem)[0]
        kernels.narrow.rests[:] = 2**62  # with few children to a node, absorption does not pay
        kernels.leaves.root.sizes[MOST_NODES] = _NODES_SEARCHED_WHOLE
        while not over:
            if walk.sizes[PENDING] + len(problem.columns) > len(walk.pending):
                walk = walk._replace(pending=np.vstack([walk.pending] * 2))
            if 1 < len(walk.trail) == walk.sizes[VISITED]:
                walk = walk._replace(trail=np.vstack([walk.trail] * 2))
            if walk.sizes[SPENT] > _OVERSPENT * walk.sizes[PLANNED]:  # the guesses are poor
                walk.levels[:, POPULATION] = np.maximum(walk.levels[:, POPULATION] - 1, 0)
            found.totals[:] = 0
            over = passes.advance(walk, kernels, problem, found, _WORK_OF_A_STEP)
            kept, trail = found.totals[BUNDLES], walk.trail[: walk.sizes[VISITED]]
            yield found.bundles[:kept], walk.log_weights[:kept], trail

    def learn(self, work: float) -> None:
        for share in _PILOTS:
            if self.spent <= work:
                self.pilot(share * work)

    def pilot(self, work: float) -> None:
        """Run a pass, and fit the guesses and the levels to what lay below each of its nodes."""
        walk = self.start(work, self.seeds.spawn(1)[0], trail=4096)
        for *_, trail in self.steps(walk):  # noqa: B007
            if walk.sizes[SPENT] > _OVERSPENT * work + _WORK_OF_A_LOST_PILOT:
                break
        level, log_weights = trail[:, LEVEL].astype(np.int64), trail[:, LOG_WEIGHT]
        self.spent += walk.sizes[SPENT]
        with np.errstate(divide="ignore"):
            own = log_weights + np.log2(trail[:, [FOUND, WORK]].T)
            earlier, latest = np.log2(
                np.array([self.spent - walk.sizes[SPENT], walk.sizes[SPENT]]) / self.spent
            )
        totals = np.logaddexp2.reduce(own, axis=1)
        self._log_totals = np.logaddexp2(earlier + self._log_totals, latest + totals)
        below = own[int(totals[0] == -np.inf)].copy()  # with no set in sight, go by the work
        relative = np.exp2(below - below.max())
        self.evenness = relative.sum() ** 2 / (relative @ relative)
        _sum_sub_trees(level, below, np.full(level.max() + 2, -np.inf))
        shares = np.exp2(below - below[0])

        design = np.hstack([trail[:, :FEATURES], trail[:, :FEATURES] * level[:, None]])
        some = slice(1, None, len(trail) // _NODES_FITTED + 1)
        if shares[some].any():
            nodes = design[some], level[some], log_weights[some], shares[some]
            self._slopes = _fitted(*nodes, self._slopes.ravel()).reshape(2, FEATURES)
        self._expected = _log_sums(level, log_weights + design @ self._slopes.ravel())
        self._nodes, self._shares = _log_sums(level, log_weights), np.bincount(level, shares)
        self.costs = np.bincount(level, trail[:, WORK]) / np.bincount(level)

    def _populations(self, work: float) -> Floats:
        """Logarithms. A level gets more nodes if more sets lie below it, and if they cost less."""
        relative = 0.8 * np.log2(np.maximum(self._shares, 0.01)) - 0.5 * np.log2(self.costs)
        choices = np.maximum(np.arange(0, 50, 0.1)[:, None] + relative, 1)
        choices = np.minimum(choices, np.log2(2 + work / self.costs))
        works = np.exp2(np.minimum(choices, self._nodes)) @ self.costs
        return choices[max(0, int(np.searchsorted(works, work, "right")) - 1)]


@cache
@warming_up()
def compile_sampler() -> None:
    sampler = Sampler(make_problem(np.ones((1, 1), np.uint64)), 0)
    sampler.pilot(0)
    for bundles, log_weights, _ in sampler.steps(sampler.start(0, sampler.seeds)):
        tally_weighted(bundles, log_weights, 1)


@kernel
def _sum_sub_trees(level: Levels, values: Floats, open_sums: Floats) -> None:
    """Add to each node's value those below it, as logarithms. The nodes are in preorder."""
    for node in range(len(level) - 1, -1, -1):
        at = level[node]
        values[node], open_sums[at + 1] = np.logaddexp2(values[node], open_sums[at + 1]), -np.inf
        open_sums[at] = np.logaddexp2(open_sums[at], values[node])


def _log_sums(level: Levels, values: Floats) -> Floats:
    largest = np.full(level.max() + 1, -np.inf)
    np.maximum.at(largest, level, values)
    return largest + np.log2(np.bincount(level, np.exp2(values - largest[level])))


def _fitted(
    design: Floats, level: Levels, log_weights: Floats, shares: Floats, start: Floats
) -> Floats:
    """The slopes whose weighted guesses best predict each level's `shares`, by cross-entropy.

    Newton's method, with a ridge towards `start` that is stronger if few nodes hold the shares.
    """
    level, shares = np.unique(level, return_inverse=True)[1], shares / shares.sum()

    def loss(slopes: Floats) -> tuple[float, Floats]:
        guesses = log_weights + design @ slopes
        guesses -= _log_sums(level, guesses)[level]
        return 0.5 * ridge @ (slopes - start) ** 2 - shares @ guesses, np.exp2(guesses)

    slopes, ridge = start, np.zeros_like(start)
    least, chances = loss(slopes)
    for _ in range(4):
        means = np.column_stack([np.bincount(level, chances * column) for column in design.T])
        centred = design - means[level]
        hessian = np.log(2) * (centred.T * chances * np.bincount(level, shares)[level]) @ centred
        if not ridge.any():
            ridge = _RIDGE * (shares @ shares) * (np.diag(hessian) + 1e-3)
        gradient = centred.T @ shares - ridge * (slopes - start)
        step = np.linalg.solve(hessian + np.diag(ridge), gradient)
        for shorter in range(8):
            if (tried := loss(slopes + step / 3**shorter))[0] < least:
                slopes, (least, chances) = slopes + step / 3**shorter, tried
                break
    return slopes
