"""Keep every worker busy with a share of the open work."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import numpy as np

from parsimon.jit.bits import Words
from parsimon.testors.parts import Part
from parsimon.testors.problem import whole_task
from parsimon.testors.running.jobs import JobOutcome, JobSpec, run_job
from parsimon.testors.running.workers import Workers
from parsimon.testors.tally import Tally

_SECONDS_BETWEEN_LOOKS = 0.2


class Batch(NamedTuple):
    part: int
    tasks: Words


class Written(NamedTuple):
    """How far the output has come: bytes and their CRC-32 for a file, files for a folder."""

    length: int = 0
    checksum: int = 0


@dataclass(frozen=True)
class State:
    """A search at one moment. It is replaced whole, so Ctrl-C never finds it half changed."""

    batches: dict[int, Batch]
    """All open work, in flight or not, oldest first."""
    tallies: tuple[Tally, ...]
    work: int = 0
    written: Written = Written()  # noqa: RUF009
    cut_short: bool = False
    """Whether a limit made the search drop sets or open work."""

    @property
    def complete(self) -> bool:
        return not self.batches and not self.cut_short


def first_state(parts: list[Part], tasks: Words | None = None) -> State:
    """The whole of every part is open, or only these `tasks` of the one part."""
    batches = {index: Batch(index, whole_task(part.problem)) for index, part in enumerate(parts)}
    return State(batches if tasks is None else {0: Batch(0, tasks)}, (Tally(),) * len(parts))


class Scheduler:
    def __init__(self, state: State) -> None:
        self.state = state
        self._keys = count(max(state.batches, default=0) + 1)

    def outcomes(self, spec: JobSpec, workers: Workers) -> Iterator[tuple[int, JobOutcome] | None]:
        """Yield each finished job with its batch's key, for `accept`; None while waiting."""
        shared, running = workers.share(spec), dict[Future[JobOutcome], int]()
        earlier_work = self.state.work
        while self.state.batches:
            slots = workers.count_slots()
            budget = workers.budget(self.state.work - earlier_work, len(running))
            idle = self._idle_batches(set(running.values()), slots - len(running), slots > 1)
            for key in idle[: max(0, slots - len(running))]:
                job = workers.executor.submit(run_job, shared, *self.state.batches[key], budget)
                running[job] = key
            finished, _ = wait(running, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
            done = finished.pop() if finished else None
            yield (running.pop(done), done.result()) if done else None

    def accept(
        self, key: int, outcome: JobOutcome, written: Written, last: bool, dropped: bool
    ) -> None:
        """Take in a job's outcome. After the `last`, which may have `dropped` sets, all stops."""
        batches, tallies = dict(self.state.batches), list(self.state.tallies)
        part = batches.pop(key).part
        tallies[part] += outcome.tally
        if len(outcome.left):
            batches[next(self._keys)] = Batch(part, outcome.left)
        self.state = State(
            batches={} if last else batches,
            tallies=tuple(tallies),
            work=self.state.work + outcome.work,
            written=written,
            cut_short=dropped or (last and bool(batches)),
        )

    def _idle_batches(self, busy: set[int], wanted: int, spare: bool) -> list[int]:
        """Split batches until `wanted` are idle, and a `spare` for whoever finishes next.

        Tasks are dealt out in turn, so that each half gets some of the shallow, large ones.
        """
        batches = dict(self.state.batches)
        idle = [key for key in batches if key not in busy]
        while idle and len(idle) < wanted + spare:
            key = max(idle, key=lambda each: len(batches[each].tasks))
            part, tasks = batches[key]
            if len(tasks) < 2:
                break
            idle.append(next(self._keys))
            batches[key] = Batch(part, np.ascontiguousarray(tasks[::2]))
            batches[idle[-1]] = Batch(part, np.ascontiguousarray(tasks[1::2]))
        self.state = replace(self.state, batches=batches)
        return idle
