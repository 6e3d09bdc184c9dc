"""Choose between comparing all pairs and refinement, by what each is costing.

Refinement may spend a share of the price of sweeping all pairs. The more of that is gone, the more
turns the sweep gets, which also tell its true price. Both add to the same rows, and the first to
finish ends the race.
"""

import math
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from typing import Any, NamedTuple

from parsimon.data.encoded import EncodedTable
from parsimon.deadline import Deadline
from parsimon.testors.matrix.findings import Findings, Job, Twins
from parsimon.testors.matrix.objects import Objects
from parsimon.testors.matrix.pair_sweep import PairSweep
from parsimon.testors.matrix.refinement.schedule import Refinement
from parsimon.testors.running.workers import Allowance, Workers

_SECONDS_BETWEEN_LOOKS = 0.2
_WORK_OF_A_TRIAL = 500_000
_LEAST_WORK_OF_REFINING = 1_500_000
_WORK_OF_REFINING_AN_OBJECT = 50
_SHARE_RISKED = 0.12
_SHARE_RISKED_FOR_LESS = 0.5
"""When only some sets are wanted, refinement is far more likely to win."""
_WORK_FOR_EXACTNESS = 50_000_000
_WORK_FOR_EXACTNESS_BY_OBJECT = 300
_SHARE_BEFORE_DIRECT = 0.25


class Need(NamedTuple):
    """Less than the whole matrix may do."""

    max_size: int | None = None
    """Rows that only larger sets depend on are not needed."""
    sets: int | None = None
    """Rows for so many sets are enough."""
    direct_price: float = math.inf
    """The work of a direct search, which needs no rows, if there can be one."""


class Race:
    """`refine` settles the way, if it is not None."""

    def __init__(
        self,
        table: EncodedTable,
        objects: Objects,
        findings: Findings,
        workers: Workers,
        need: Need,
        refine: bool | None,
    ) -> None:
        self._objects, self._workers, self.need = len(objects.labels), workers, need
        self._refine, self.findings = refine, findings
        self.sweep = PairSweep(objects, findings, workers)
        self.refinement = Refinement(table, objects, findings, workers)
        self._running: dict[Future[Any], Job] = {}
        self.is_steady = True
        """False if Ctrl-C came in the middle of a change. Such a state must not be saved."""

    @property
    def done(self) -> bool:
        return self.sweep.done or self.refinement.done or self.gives_way

    @property
    def gives_way(self) -> bool:
        """Whether it is time for a direct search. That needs only the twins."""
        patience = max(self._patience, _SHARE_BEFORE_DIRECT * self.need.direct_price)
        return self.refinement.compared is not None and self._spent > patience

    @property
    def _patience(self) -> int:
        """The whole matrix is worth a short try, as its number of rows is part of the answer."""
        return _WORK_FOR_EXACTNESS + _WORK_FOR_EXACTNESS_BY_OBJECT * self._objects

    @property
    def _spent(self) -> int:
        return self.sweep.work + self.refinement.work

    @property
    def twins(self) -> Twins:
        return self.sweep.twins if self.sweep.done else self.refinement.twins

    def steps(self, deadline: Deadline) -> Iterator[tuple[float, str]]:
        """Run until `done`, and yield the progress after each job."""
        while not self.done:
            self._settle_for_less()
            while (free := self._workers.count_slots() - len(self._running)) > 0:
                self.findings.tidy()
                with self._changing():
                    job = self._next_job(free, deadline)
                if job is None:
                    break
                self._running[self._workers.executor.submit(job.function, *job.arguments)] = job
                if free == 1:
                    break
            finished, _ = wait(self._running, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
            for future in finished:
                outcome = future.result()
                with self._changing():
                    self._running.pop(future).accept(outcome)
            refining = self._refines_next()
            yield self.sweep.share_done, (self.refinement if refining else self.sweep).words

    @contextmanager
    def _changing(self) -> Iterator[None]:
        self.is_steady = False
        yield
        self.is_steady = True

    def _settle_for_less(self) -> None:
        if (
            (self.need.max_size or self.need.sets)
            and not self.refinement.narrowed
            and (self._refine or self._spent > self._patience)
        ):
            with self._changing():
                self.refinement.narrow(self.need.max_size, self.need.sets)

    @property
    def _stake(self) -> float:
        """The work that refinement may have, in all."""
        if self._refine is not None:
            return math.inf if self._refine else 0
        share = _SHARE_RISKED_FOR_LESS if self.refinement.narrowed else _SHARE_RISKED
        return share * self.sweep.whole_price

    def _refines_next(self) -> bool:
        stake, spent = self._stake, self.refinement.work
        least = _LEAST_WORK_OF_REFINING + _WORK_OF_REFINING_AN_OBJECT * self._objects
        return spent + least < stake and spent**3 / stake**2 <= self.sweep.work + _WORK_OF_A_TRIAL

    def _next_job(self, free: int, deadline: Deadline) -> Job | None:
        budget = self._workers.budget(self._spent, len(self._running))
        if self._refines_next():
            left = self._stake - self.refinement.work
            allowance = Allowance(left, deadline, self._workers.abandoned)
            return self.refinement.next_job(int(min(budget, left / 2)), allowance, free)
        return self.sweep.next_job(min(budget, _WORK_OF_A_TRIAL + self.sweep.work), free)
