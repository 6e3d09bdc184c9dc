"""Run a published method on a list of tasks, and hand back what is left."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, pack, unpack
from parsimon.testors.matrix.absorption import weights_of
from parsimon.testors.problem import Found, Hypergraph, is_full
from parsimon.testors.published.br import br, make_stack
from parsimon.testors.published.ct_ext import ct_ext
from parsimon.testors.published.feature_list import FeatureList, make_list, start_list
from parsimon.testors.published.lex import lex

Columns = NDArray[np.int64]


def column_order(problem: Hypergraph, method: str) -> tuple[Columns, NDArray[np.bool_]]:
    """The columns in the order that `method` walks them, and the first row.

    The first row is a sparsest one, and its columns lead. BR (its step 1) takes the one whose
    columns hold the most ones, and sorts the columns on each side by their ones.
    """
    weights, ones = weights_of(problem.rows), weights_of(problem.columns)
    sparsest = unpack(problem.rows[weights == weights.min()], len(ones))
    if method == "br":
        first = sparsest[np.argmax(sparsest @ ones)]
        return np.lexsort([-ones, ~first]), first
    return np.argsort(~sparsest[0], kind="stable"), sparsest[0]


def walk_published(
    method: str, problem: Hypergraph, tasks: Words, found: Found, budget: int
) -> tuple[Words, int]:
    """The same contract as the default search's `walk`."""
    order, first_row = column_order(problem, method)
    work = 0
    while len(tasks) and work < budget and not is_full(found):
        chosen, candidates = (order[mask[order]] for mask in unpack(tasks[0], len(order)))
        starters = int(first_row[candidates].sum())
        listed = make_list(problem, np.concatenate([chosen, candidates]), len(chosen), starters)
        left: Sequence[Words] = []
        if len(candidates) and len(chosen) < problem.max_size and (len(chosen) or starters):
            left, spent = _run(method, listed, found, budget - work)
            work += spent
        tasks = np.concatenate([*left, tasks[1:]])
    return tasks, work


def _run(method: str, listed: FeatureList, found: Found, budget: int) -> tuple[list[Words], int]:
    """Search one task. What is left is one task for each feature of the list, deepest first."""
    start_list(listed)
    if method == "br":
        stack = make_stack(listed)
        top, work = br(listed, stack, listed.base, found, budget)
        rests = [row[start:stop] for row, start, stop in zip(*stack, strict=True)][: top + 1]
    else:
        top, work = (lex if method == "lex" else ct_ext)(listed, found, budget)
        rests = [
            np.arange(feature + (size < top), len(listed.order))
            for size, feature in enumerate(listed.features[: top + 1])
        ]
    return [_task(listed, size, rests[size]) for size in range(top, listed.base - 1, -1)], work


def _task(listed: FeatureList, size: int, rest: Columns) -> Words:
    flags = np.zeros((1, 2, len(listed.columns)), np.bool_)
    flags[0, 0, listed.order[listed.features[:size]]] = flags[0, 1, listed.order[rest]] = True
    return pack(flags)
