"""Compile the search for the cheapest sets."""

from typing import TYPE_CHECKING

from parsimon.jit.warm_ups import warm_up

if TYPE_CHECKING:
    from parsimon.testors.selection.covering.problem import Covering


def _one_cell() -> "Covering":
    import numpy as np

    from parsimon.testors.selection.covering.problem import make_covering

    ones = np.ones(2, np.int64)
    return make_covering(np.ones((1, 1), np.uint64), ones[:1], ones, np.arange(1))


@warm_up("select")
def cheapest_sets() -> None:
    from parsimon.testors.selection.covering.walk import Walk

    list(Walk(_one_cell(), slack=0, limit=1).sets(work=1))


@warm_up("select")
def gains() -> None:
    from parsimon.testors.selection.covering.greedy import greedy_set
    from parsimon.testors.selection.covering.problem import tally

    tally(_one_cell(), greedy_set(_one_cell(), 0))


@warm_up()
def hard_sets() -> None:
    """Most tables are done before they need it."""
    from parsimon.testors.selection.covering.linear_program import Relaxation
    from parsimon.testors.selection.covering.local_search import LocalSearch
    from parsimon.testors.selection.covering.reduction import whole_of
    from parsimon.testors.selection.covering.shortlist import Shortlist

    best = Shortlist(_one_cell())
    whole_of(best.problem).reduce()
    LocalSearch(best).run(1)
    list(Relaxation(best, best.problem).solve(whole_of(best.problem)))
