"""Compile the searches, and the steps on either side of them."""

from typing import TYPE_CHECKING

from parsimon.jit.warm_ups import warm_up

if TYPE_CHECKING:
    from parsimon.testors.problem import Hypergraph

_SEARCHING = ("testors", "keys", "hitting-sets", "report")


def _one_cell() -> "Hypergraph":
    import numpy as np

    from parsimon.testors.problem import make_problem

    return make_problem(np.ones((1, 1), np.uint64))


@warm_up(*_SEARCHING)
def default_search() -> None:
    from parsimon.testors.problem import make_found, whole_task
    from parsimon.testors.search.walk import walk

    problem = _one_cell()
    walk(problem, whole_task(problem), make_found(problem, 0), 1)


@warm_up(*_SEARCHING)
def parts_and_tallies() -> None:
    import numpy as np

    from parsimon.testors.parts import make_parts, plan_parts
    from parsimon.testors.tally import tally_bundles

    rows = np.ones((1, 1), np.uint64)
    make_parts(rows, plan_parts(rows, 1), None, 1)
    tally_bundles(np.array([[[0], [1]]], np.uint64), np.ones(1, np.int64))


@warm_up()
def graph_search() -> None:
    import numpy as np

    from parsimon.testors.problem import make_found, make_problem, whole_task
    from parsimon.testors.search.walk import walk

    pairs = [[1 << high | 1 << low] for high in range(8) for low in range(high)]
    problem = make_problem(np.array(pairs, np.uint64))
    walk(problem, whole_task(problem), make_found(problem, 0), 1)


@warm_up(*_SEARCHING[:3])
def sampler() -> None:
    from parsimon.testors.sampling.sampler import compile_sampler

    compile_sampler()


@warm_up()
def published_methods() -> None:
    from parsimon.testors.problem import make_found, whole_task
    from parsimon.testors.published.walk import walk_published

    problem = _one_cell()
    for method in ("br", "lex", "ct-ext"):
        walk_published(method, problem, whole_task(problem), make_found(problem, 0), 100)
