"""The k cheapest minimal sets, with proof: which method runs when."""

import math
from collections.abc import Generator
from contextlib import closing
from itertools import chain

import numpy as np

from parsimon.testors.selection.budget import Budget
from parsimon.testors.selection.covering.greedy import greedy_set
from parsimon.testors.selection.covering.local_search import LocalSearch
from parsimon.testors.selection.covering.problem import Columns, Covering, density_of
from parsimon.testors.selection.covering.reduction import reduced
from parsimon.testors.selection.covering.shortlist import Shortlist, Turns
from parsimon.testors.selection.covering.walk import SLICE, branch_and_bound

_SPARSE, _DENSE = 0.1, 0.35
"""Shares of ones. Under the first, branch and bound soon ends or never does. Over the second,
linear programming bounds almost nothing."""
_SHORT_TRIAL, _LONG_TRIAL = 1_000_000, 200_000_000
"""The work that branch and bound gets before all else, and again for ties, if sparse and if not."""
_LEAST_SHARE_BOUNDED = 0.5
"""HiGHS gives the proof if the linear bound is over this share of the best cost."""
_ONES_IN_A_RELAXATION = 500_000
_MOST_ONES_SEARCHED = 20_000_000
"""The local search takes eight bytes for each."""
_FIRST_SEARCH, _SECOND_SEARCH = 500, 3_000
"""Its work for each one of the matrix: before the linear program, and before the integer one."""


class Ranking:
    """The best `top` minimal sets that miss at most `slack` pairs, by price and then features."""

    def __init__(self, problem: Covering, slack: int, top: int, known: Columns = ()) -> None:
        self._slack, self._best = slack, Shortlist(problem, top, greedy_set(problem, slack, known))

    @property
    def sets(self) -> list[Columns]:
        """The best so far, best first."""
        return [entry.columns for entry in self._best.entries]

    @property
    def proven(self) -> bool:
        """No other set costs less than one of `sets`."""
        return self._best.is_optimal

    @property
    def floor(self) -> int:
        """It is proven that no set has a lower cost."""
        return self._best.floor

    def search(self, budget: Budget) -> None:
        for _ in self.searching(budget):
            pass

    def searching(self, budget: Budget) -> Generator[None, None, None]:
        """Search until the end, or that of `budget`, pausing many times a second."""
        with closing(self._turns(budget)) as turns:
            while not budget.exhausted and (work := next(turns, None)) is not None:
                budget.work -= work
                yield

    def _turns(self, budget: Budget) -> Generator[int, None, None]:
        best = self._best
        if not self.sets[0]:
            return
        walks = branch_and_bound(best, self._slack)
        trial = _SHORT_TRIAL if density_of(best.problem) < _SPARSE else _LONG_TRIAL
        yield from _for_about(trial, walks)
        if not self._slack and best.bound < best.cost_at(0):
            yield from _find_cheapest(best, budget)
        if not self._slack and not best.is_optimal:
            yield from _prove(best, walks, budget)
        yield from _until_optimal(best, walks)
        yield from _for_about(trial, walks)


def _find_cheapest(best: Shortlist, budget: Budget) -> Turns:
    """Reduce the problem, get a good set for each of its parts, and then prove each."""
    forced, problems = reduced(best.problem, budget.deadline)
    parts = [Shortlist(problem, 1, greedy_set(problem, 0)) for problem in problems]
    fixed = int(best.problem.prices[forced].sum()) // best.problem.step

    def join() -> None:
        chosen = (part.problem.features[list(part.entries[0].columns)].tolist() for part in parts)
        best.offer(chain(forced, *chosen))
        best.raise_bound(fixed + sum(part.floor for part in parts))

    proofs = [_prove(part, branch_and_bound(part, 0), budget) for part in parts]
    starts = (next(proof, 0) for proof in proofs)
    work = 0
    try:
        for spent in chain(starts, *proofs):
            work += spent
            if work >= _SHORT_TRIAL * len(parts) // 10 or not spent:  # joining takes time too
                join()
                yield work
                work = 0
            if best.bound >= best.cost_at(0):
                break
    finally:
        for proof in proofs:
            proof.close()
    join()


def _prove(best: Shortlist, walks: Turns, budget: Budget) -> Generator[int, None, None]:
    """Make a list of hitting sets optimal. The first step already gets a good one."""
    problem, density = best.problem, density_of(best.problem)
    ones = round(density * len(problem.rows) * len(problem.prices))
    work = sum(_for_about(_SHORT_TRIAL // 4, _until_optimal(best, walks)))
    if best.is_optimal or ones > _MOST_ONES_SEARCHED:
        yield work
        yield from _until_optimal(best, walks)
        return
    search = LocalSearch(best)
    yield from _searched(best, search, min(_FIRST_SEARCH * ones, 3 * SLICE))
    if density < _DENSE and budget.work == math.inf and not best.is_optimal:  # HiGHS counts no work
        from parsimon.testors.selection.covering import integer_program  # slow to load

        relaxation = integer_program.Relaxation(best, _lightest_rows(problem))
        yield from relaxation.solve()
        if relaxation.cost > _LEAST_SHARE_BOUNDED * best.cost_at(0):
            yield from _searched(best, search, _SECOND_SEARCH * ones)
            yield from integer_program.branch_and_cut(best, relaxation, search)
    for work in _until_optimal(best, walks):
        search.run(work // 8)
        yield work + work // 8


def _lightest_rows(problem: Covering) -> np.ndarray:
    weights = np.bitwise_count(problem.rows).sum(axis=1)
    order = np.argsort(weights, kind="stable")
    most = max(_ONES_IN_A_RELAXATION, 20 * len(problem.prices))
    return problem.rows[order[weights[order].cumsum() <= most]]


def _searched(best: Shortlist, search: LocalSearch, work: int) -> Turns:
    """Search until so much work has gone by without a gain."""
    left = work
    while left > 0 and not best.is_optimal:
        before, spent = best.entries[-1].price, min(left, SLICE)
        search.run(spent)
        left = work if best.entries[-1].price < before else left - spent
        yield spent


def _for_about(work: int, turns: Turns) -> Turns:
    while work > 0 and (spent := next(turns, None)) is not None:
        work -= spent
        yield spent


def _until_optimal(best: Shortlist, turns: Turns) -> Turns:
    while not best.is_optimal:
        yield next(turns, 0)
