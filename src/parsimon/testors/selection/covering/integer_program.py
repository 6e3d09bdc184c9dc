"""Prove a shortlist by HiGHS: no other set costs less than its last.

The linear relaxation rules out most columns by their reduced costs. HiGHS's branch and cut gets
the rest, with the cost to beat as its cutoff and its own heuristics off, as the local search is
the better one. It runs in a thread, so that limits and Ctrl-C are heard meanwhile.
"""

import math
from collections.abc import Iterator
from contextlib import closing
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any

import highspy
import numpy as np

from parsimon.testors.selection.covering.greedy import greedy_set
from parsimon.testors.selection.covering.local_search import LocalSearch
from parsimon.testors.selection.covering.problem import Covering, lists_of, restricted
from parsimon.testors.selection.covering.shortlist import Shortlist, Turns

_LARGEST_OBJECTIVE = 1e7
"""Finer costs go to HiGHS as fractions, which it compares within `_TOLERANCE`."""
_TOLERANCE = 1e-4
_SECONDS_BETWEEN_LOOKS = 0.05
_SEARCH_BY_ONE = 10
"""The work of the local search, for each one of the matrix, each time that HiGHS reports."""
_HEURISTICS = ("rins", "rens", "root_reduced_cost", "feasibility_jump")
_BRANCH_AND_CUT = {
    "mip_rel_gap": 0.0,
    "mip_heuristic_effort": 0.0,
    **{f"mip_heuristic_run_{name}": False for name in _HEURISTICS},
    "mip_pscost_minreliable": 0,
    "mip_allow_restart": False,
}


class Relaxation:
    """The linear program of some of the rows, in which a column may be chosen in part."""

    def __init__(self, best: Shortlist, rows: Any) -> None:
        self._best, self._rows = best, rows
        self.scale = max(best.unit, best.cost_at(-1) / _LARGEST_OBJECTIVE)
        self.cost = 0.0
        self._least = np.zeros(len(best.problem.prices))

    def solve(self) -> Turns:
        """The bound is summed here from the duals, so it holds however inexact they are."""
        problem = self._best.problem._replace(rows=self._rows)
        highs = _model(problem, self.scale, {"presolve": "off"})
        yield from (0 for _ in _reports(highs))
        duals = np.maximum(highs.getSolution().row_dual, 0) * self.scale
        starts, entries = lists_of(problem.rows)
        paid = np.bincount(entries, np.repeat(duals, np.diff(starts)), len(problem.prices))
        reduced_costs = problem.prices // problem.step - paid
        self.cost = duals.sum() + np.minimum(reduced_costs, 0).sum() - _TOLERANCE * self.scale
        self._least = self.cost + np.maximum(reduced_costs, 0)
        self._best.raise_bound(self.cost)

    def core(self) -> Covering:
        """Only the columns that a set which beats the list can hold."""
        best = self._best
        return restricted(
            best.problem, np.flatnonzero(self._least <= best.cost_to_beat - best.unit)
        )


def branch_and_cut(best: Shortlist, relaxation: Relaxation, search: LocalSearch) -> Turns:
    """Start HiGHS again whenever the local search lowers the cost to beat, until it is proven."""
    while not best.is_optimal:
        core = relaxation.core()
        if len(core.rows) < len(best.problem.rows):
            best.raise_bound(best.cost_to_beat)
        else:
            yield from _beat_the_list(best, core, relaxation.scale, search)


def _beat_the_list(best: Shortlist, core: Covering, scale: float, search: LocalSearch) -> Turns:
    """Offer the cheapest set that is not listed, or show that it costs too much."""
    limit = best.cost_to_beat
    cutoff = limit / scale - max(best.unit / scale - 10 * _TOLERANCE, _TOLERANCE)
    highs = _model(core, scale, _BRANCH_AND_CUT | {"objective_bound": cutoff})
    places = np.arange(len(core.prices), dtype=np.int32)
    highs.changeColsIntegrality(len(places), places, np.ones(len(places), np.uint8))
    for entry in best.entries if best.top > 1 else ():
        held = places[np.isin(core.features, entry.columns)]
        if len(held) == len(entry.columns):  # forbid it, and the sets that hold it
            highs.addRow(0, len(held) - 1, len(held), held, np.ones(len(held)))

    def accept(values: Any) -> None:
        chosen = core.features[np.asarray(values) > 0.5].tolist()
        best.offer(greedy_set(best.problem, 0, tuple(chosen)))

    work = _SEARCH_BY_ONE * highs.getNumNz()
    with closing(_reports(highs)) as reports:
        for report in reports:
            if isinstance(report, float):
                best.raise_bound(min(limit, max(0, report - _TOLERANCE) * scale))
                before = best.cost_to_beat
                search.run(work)
                if best.is_optimal or best.cost_to_beat < before:
                    return
            elif report is not None:
                accept(report)
            yield work
    status = highs.getModelStatus()
    if status == highspy.HighsModelStatus.kOptimal:
        values = np.array(highs.getSolution().col_value)
        accept(values)
        limit = min(limit, int(core.prices[values > 0.5].sum()) // core.step)
    elif status.name not in ("kInfeasible", "kObjectiveBound"):
        raise RuntimeError(f"HiGHS stopped with the status {highs.modelStatusToString(status)}.")
    best.raise_bound(limit)


def _model(problem: Covering, scale: float, options: dict[str, Any]) -> Any:
    highs = highspy.Highs()
    for name, value in {"output_flag": False, "threads": 1, **options}.items():
        highs.setOptionValue(name, value)
    (starts, entries), height, width = (
        lists_of(problem.rows),
        len(problem.rows),
        len(problem.prices),
    )
    costs, none = problem.prices // problem.step / scale, np.empty(0, np.int32)
    highs.addCols(width, costs, np.zeros(width), np.ones(width), 0, none, none, np.empty(0))
    matrix = len(entries), starts.astype(np.int32), entries.view(np.int32), np.ones(len(entries))
    highs.addRows(height, np.ones(height), np.full(height, math.inf), *matrix)
    return highs


def _reports(highs: Any) -> Iterator[Any]:
    """Run `highs` and give its lower bounds and its solutions, in an order that is repeatable.

    None stands for a wait. Closing the iterator stops the run.
    """
    reports, stop, end = SimpleQueue[Any](), Event(), object()

    def run() -> None:
        try:
            highs.run()
        finally:
            reports.put(end)

    highs.cbMipInterrupt += lambda event: reports.put(event.data_out.mip_dual_bound)
    highs.cbMipImprovingSolution += lambda event: reports.put(np.array(event.data_out.mip_solution))
    for callback in (highs.cbMipInterrupt, highs.cbSimplexInterrupt):
        callback.subscribe(lambda event: event.interrupt(stop.is_set()))
    Thread(target=run).start()
    try:
        while True:
            try:
                report = reports.get(timeout=_SECONDS_BETWEEN_LOOKS)
            except Empty:
                report = None
            if report is end:
                return
            yield report
    finally:
        stop.set()
