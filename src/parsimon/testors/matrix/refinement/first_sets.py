"""Stop refinement once the parts of the tree that it has settled hold enough sets."""

import numpy as np

from parsimon.jit.bits import Words
from parsimon.testors.problem import CANDIDATES, SETS, make_found, make_problem
from parsimon.testors.search.walk import walk

_WORK_BETWEEN_RETURNS = 5_000_000


class FirstSets:
    """A minimal hitting set of the known rows in a settled task is a typical testor for good."""

    def __init__(self, wanted: int, max_size: int) -> None:
        self._wanted, self._max_size = wanted, max_size
        self._tasks: list[Words] = []
        self._count = 0

    @property
    def are_enough(self) -> bool:
        return self._count >= self._wanted

    @property
    def tasks(self) -> Words:
        return np.concatenate(self._tasks)

    def add(self, tasks: Words, rows: Words) -> None:
        """Count the sets in `tasks`, but not many more than are wanted."""
        if not len(rows):
            return
        tasks = tasks.copy()
        tasks[:, CANDIDATES] &= np.bitwise_or.reduce(rows)
        problem, left = make_problem(rows, self._max_size), tasks
        found = make_found(problem, 0)
        while len(left) and self._count + int(found.totals[SETS]) < self._wanted:
            left, _ = walk(problem, left, found, _WORK_BETWEEN_RETURNS)
        if found.totals[SETS]:
            self._tasks.append(tasks)
            self._count += int(found.totals[SETS])
