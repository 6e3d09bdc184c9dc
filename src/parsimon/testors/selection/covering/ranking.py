"""The k cheapest minimal sets, with proof: which method runs when."""

import math
from collections.abc import Iterator
from itertools import chain

from parsimon.deadline import NEVER, Deadline
from parsimon.testors.selection.covering.local_search import LocalSearch
from parsimon.testors.selection.covering.problem import Covering, count_ones
from parsimon.testors.selection.covering.reduction import reduced, whole_of
from parsimon.testors.selection.covering.shortlist import SLICE, Shortlist, Turns
from parsimon.testors.selection.covering.walk import branch_and_bound

_SPARSE, _DENSE = 0.15, 0.35
"""Under this share of ones our own bounds are weak, and over that a linear program's are."""
_SHORT_TRIAL, _LONG_TRIAL = 100_000, 200_000_000
"""The work that branch and bound gets before all else, and again for ties: sparse, and dense.
Between the two it gets a tenth of the long one, which proves dermatology five times sooner."""
_LEAST_SHARE_BOUNDED = 0.5
"""Linear programs give the proof if the first one's bound is over this share of the best cost."""
_MOST_ONES_SEARCHED = 20_000_000
"""The local search takes eight bytes for each."""
_SEARCH_BY_ONE = 500
"""Its work for each one of the matrix, before the proof starts."""


def improve(best: Shortlist, deadline: Deadline = NEVER, work: float = math.inf) -> Iterator[None]:
    """Search until the list is proven, pausing many times a second.

    Unlike time, `work` is the same on every run.
    """
    turns = _turns(best, deadline)
    while work > 0 and not deadline.passed and (spent := next(turns, None)) is not None:
        work -= spent
        yield


def _turns(best: Shortlist, deadline: Deadline) -> Turns:
    if not best.sets[0]:
        return
    walks, spent = branch_and_bound(best), 0
    density = 1 if best.slack else _density(best.problem)
    trial = _SHORT_TRIAL if density <= _SPARSE else _LONG_TRIAL // (10 if density <= _DENSE else 1)
    yield from _for_about(trial, walks)
    if not best.slack:
        for work in chain(_find_cheapest(best, deadline), _prove(best, walks)):
            spent += work
            yield work
    yield from _until_optimal(best, walks)
    yield from _for_about(max(trial, min(spent // 50, _LONG_TRIAL)), walks)  # to order the ties


def _find_cheapest(best: Shortlist, deadline: Deadline) -> Turns:
    """Reduce the problem, get a good set for each of its parts, and then prove each."""
    if best.bound >= best.cost_at(0):
        return
    forced, problems = reduced(best.problem, deadline)
    parts, fixed = list(map(Shortlist, problems)), int(best.problem.costs[forced].sum())

    def join() -> None:
        chosen = (part.problem.features[list(part.sets[0])].tolist() for part in parts)
        best.offer(chain(forced, *chosen))
        best.raise_bound(fixed + sum(part.floor for part in parts))

    proofs, work = [_prove(part, branch_and_bound(part)) for part in parts], 0
    for spent in chain((next(proof, 0) for proof in proofs), *proofs):
        work += spent
        if work >= _SHORT_TRIAL * len(parts):  # joining takes time too
            join()
            yield work
            work = 0
    join()


def _prove(best: Shortlist, walks: Turns) -> Turns:
    """Make a list of hitting sets optimal. The first step already gets a good one."""
    problem, ones = best.problem, count_ones(best.problem)
    sum(_for_about(_SHORT_TRIAL, _until_optimal(best, walks)))
    if best.is_optimal or ones > _MOST_ONES_SEARCHED:
        yield from _until_optimal(best, walks)
        return
    search = LocalSearch(best)
    yield from search.until_stale(min(_SEARCH_BY_ONE * ones, 3 * SLICE))
    if best.is_full and not best.is_optimal and _density(problem) <= _DENSE:
        from parsimon.testors.selection.covering import linear_program  # HiGHS is slow to load

        root = linear_program.Relaxation(best, problem)
        yield from root.solve(whole_of(problem))
        best.raise_bound(min(root.bound, best.cost_to_beat))
        if root.bound > _LEAST_SHARE_BOUNDED * best.cost_at(0):
            walks = linear_program.branch_on_fractions(best, root)
    for work in _until_optimal(best, walks):
        search.run(work // 8)
        yield work + work // 8


def _density(problem: Covering) -> float:
    return count_ones(problem) / (len(problem.rows) * len(problem.prices))


def _for_about(work: int, turns: Turns) -> Turns:
    while work > 0 and (spent := next(turns, None)) is not None:
        work -= spent
        yield spent


def _until_optimal(best: Shortlist, turns: Turns) -> Turns:
    while not best.is_optimal:
        yield next(turns, 0)
