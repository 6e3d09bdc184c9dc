"""Generated matrices, and ways to read a search's findings."""

import numpy as np

from parsimon.jit.bits import pack, unpack
from parsimon.testors.matrix.absorption import absorb
from parsimon.testors.problem import BUNDLES, make_found, make_problem, whole_task
from parsimon.testors.running.set_text import named_sets


def random_family(rows, columns, density, seed=0):
    flags = np.random.default_rng(seed).random((rows, columns)) < density
    return [set(np.flatnonzero(row).tolist()) for row in flags if row.any()]


def packed(family, columns=None):
    columns = columns or max(map(max, family)) + 1
    return pack(np.array([[column in row for column in range(columns)] for row in family]))


def as_sets(rows):
    return [frozenset(np.flatnonzero(row).tolist()) for row in unpack(rows, 64 * rows.shape[1])]


def write_family(path, family):
    path.write_text("".join(" ".join(map(str, sorted(row))) + "\n" for row in family))
    return path


def walked(walk, family, budget, room=1000, **limits):
    """The sorted sets from a walk that is stopped, and resumed from its tasks, again and again."""
    problem = make_problem(absorb(packed(family)), **limits)
    tasks, sets = whole_task(problem), []
    while len(tasks):
        found = make_found(problem, room)
        tasks, _ = walk(problem, tasks, found, budget)
        sets += named_sets(found.bundles[: found.totals[BUNDLES]], range(len(problem.columns)))
    return sorted(sets)
