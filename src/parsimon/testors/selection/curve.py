"""The most pairs that each size, or each cost, can separate."""

from typing import NamedTuple

from parsimon.deadline import Deadline
from parsimon.testors.selection.covering.greedy import extended, swapped
from parsimon.testors.selection.covering.problem import Columns, Covering, price_of
from parsimon.testors.selection.covering.ranking import improve
from parsimon.testors.selection.covering.shortlist import SLICE, Shortlist
from parsimon.testors.selection.covering.walk import Walk


class Point(NamedTuple):
    columns: Columns
    missed: int
    proven: bool
    """No set of the same price or less misses fewer pairs."""


def trace_curve(problem: Covering, deadline: Deadline, work: float, max_size: int) -> list[Point]:
    """Points of rising price and falling misses, from the empty set to one that misses nothing.

    Each adds a column to the one before, and is then improved within that price for about `work`.
    """
    points = [Point((), int(problem.pairs.sum()), True)]
    while points[-1].missed and len(points[-1].columns) < max_size:
        point = _improved(problem, extended(problem, points[-1].columns), deadline, work)
        if not point.missed:
            best = Shortlist(problem, known=point.columns)
            list(improve(best, deadline, work))
            point = Point(best.sets[0], 0, best.is_optimal)
        if len(point.columns) > max_size:
            break
        while price_of(problem, points[-1].columns) >= price_of(problem, point.columns):
            points.pop()
        points.append(point)
    return points


def _improved(problem: Covering, columns: Columns, deadline: Deadline, work: float) -> Point:
    limit = price_of(problem, columns)
    columns, missed = swapped(problem, columns, limit)
    walk = Walk(problem, missed - 1, limit)
    while missed and not walk.done and work > 0 and not deadline.passed:
        before = walk.work
        better = next(walk.sets(int(min(SLICE, work))), None)
        work -= walk.work - before
        if better:  # which sets are minimal depends on the slack, so the walk starts again
            columns, missed = swapped(problem, better, limit)
            walk = Walk(problem, missed - 1, limit)
    return Point(columns, missed, walk.done)
