"""Compile the search for the cheapest sets."""

from typing import TYPE_CHECKING

from parsimon.jit.warm_ups import warm_up

if TYPE_CHECKING:
    from parsimon.testors.selection.problem import Covering


def _one_cell() -> "Covering":
    import numpy as np

    from parsimon.testors.selection.problem import make_problem

    return make_problem(np.ones((1, 1), np.uint64), np.ones(1, np.int64), np.ones(2, np.int64), [0])


@warm_up("select")
def cheapest_sets() -> None:
    from parsimon.testors.selection.walk import Walk

    list(Walk(_one_cell(), slack=0, limit=1).sets(work=1))


@warm_up("select")
def gains() -> None:
    from parsimon.testors.selection.problem import tally

    tally(_one_cell(), ())
