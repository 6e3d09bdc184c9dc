"""How far a running search has come, from an estimate of its whole tree."""

import math

from parsimon.deadline import Deadline, working_time
from parsimon.testors.options import SearchOptions
from parsimon.testors.running.jobs import JobSpec
from parsimon.testors.running.random_paths import Sampler
from parsimon.testors.running.scheduling import State

_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_SAMPLES = 0.5
_WORK_OF_A_SAMPLE = 10_000_000
_ENOUGH_PATHS = 5_000


class Gauge:
    """Short searches pay nothing for it, and long ones about 2% of a core until it has settled."""

    def __init__(self, spec: JobSpec, options: SearchOptions, deadline: Deadline) -> None:
        self._spec, self._options, self._deadline = spec, options, deadline
        self._started = working_time()
        self._next_sample = self._started + _QUIET_SECONDS
        self._samplers: dict[int, Sampler] = {}

    def show(self, state: State) -> None:
        now = working_time()
        if self._options.progress is None or now < self._next_sample or not state.batches:
            return
        self._sample({batch.part for batch in state.batches.values()})
        self._next_sample = working_time() + _SECONDS_BETWEEN_SAMPLES
        found = sum(tally.count for tally in state.tallies)
        shares = [
            self._share_searched(state),
            (now - self._started) / (now - self._started + max(0, self._deadline.left)),
        ]
        if self._options.limit:
            shares.append(found / self._options.limit)
        words = f"{found:,} found" if len(state.tallies) == 1 and found < 10**30 else "searching"
        self._options.progress(min(max(shares), 0.99), words)

    def _sample(self, open_parts: set[int]) -> None:
        for index in open_parts:
            if index not in self._samplers:
                self._samplers[index] = Sampler(self._spec.parts[index], self._spec.detailed)
            if self._samplers[index].paths < _ENOUGH_PATHS:
                self._samplers[index].sample(_WORK_OF_A_SAMPLE // len(open_parts))

    def _share_searched(self, state: State) -> float:
        """By work, or for a published method, whose tree is not the one sampled, by sets."""
        if self._spec.method == "auto":
            done, whole = state.work, sum(each.work for each in self._samplers.values())
        else:
            done = state.tallies[0].count
            whole = math.prod(each.tally.count for each in self._samplers.values())
        return done / max(whole, done, 1)
