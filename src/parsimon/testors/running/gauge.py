"""How far a running search has come, by a sample of its whole tree."""

from collections.abc import Callable

from parsimon.deadline import Deadline, working_time
from parsimon.testors.options import SearchOptions
from parsimon.testors.running.jobs import JobSpec
from parsimon.testors.running.scheduling import State
from parsimon.testors.sampling.sampler import Sampler, compile_sampler, strongest_first
from parsimon.testors.search.direct import share_done

_QUIET_SECONDS = 0.5
_LONG_SECONDS = 600
_SHARE_OF_THE_WORK = 0.03
_WORK_OF_A_PILOT = 5_000_000, 200_000_000
_ENOUGH_WORK = 3_000_000_000


class Gauge:
    """Short searches pay nothing for it, and long ones 3% until it has settled.

    `when_long` is called once, if more than ten minutes are left.
    """

    def __init__(
        self,
        spec: JobSpec,
        options: SearchOptions,
        deadline: Deadline,
        when_long: Callable[[], None] | None,
    ) -> None:
        self._spec, self._options, self._deadline = spec, options, deadline
        self._when_long, self._started, self._shown = when_long, working_time(), working_time()
        self._samplers: dict[int, Sampler] = {}
        self._first: State | None = None

    def show(self, state: State) -> None:
        self._first = self._first or state
        progress, now = self._options.progress, working_time()
        if progress is None or now < self._shown + _QUIET_SECONDS or not state.batches:
            return
        if not self._spec.direct:
            self._sample(state, state.work - self._first.work)
        self._shown, elapsed = working_time(), now - self._started
        share, earlier = self._share(state), self._share(self._first)
        found, left = sum(tally.count for tally in state.tallies), max(0, self._deadline.left)
        words = f"{found:,} found" if len(state.tallies) == 1 and found < 10**30 else "searching"
        progress(min(max(share, elapsed / (elapsed + left)), 0.99), words)
        is_long = elapsed * (1 - share) > _LONG_SECONDS * (share - earlier) and left > _LONG_SECONDS
        if self._when_long and self._samplers and is_long and elapsed > 4 * _QUIET_SECONDS:
            when_long, self._when_long = self._when_long, None
            when_long()

    def _sample(self, state: State, searched: int) -> None:
        compile_sampler()
        parts, (least, most) = {batch.part for batch in state.batches.values()}, _WORK_OF_A_PILOT
        for index in parts - self._samplers.keys():
            self._samplers[index] = Sampler(strongest_first(self._spec.parts[index]).problem, 0)
            self._samplers[index].learn(least / len(parts))
        for sampler in map(self._samplers.__getitem__, parts):
            spare = min(_SHARE_OF_THE_WORK * searched, _ENOUGH_WORK) / len(parts) - sampler.spent
            if spare > min(sampler.spent / 2, most / 2):
                sampler.pilot(min(spare, most))

    def _share(self, state: State) -> float:
        # By the part that is furthest behind: the others take little time beside it.
        shares = [
            sampler.share_done(state.tallies[index].count, state.work)
            for index, sampler in self._samplers.items()
        ]
        if self._spec.direct:
            shares = [
                share_done(self._spec.direct, [each.tasks for each in state.batches.values()])
            ]
        limit = self._options.limit
        return max(min(shares), state.tallies[0].count / limit if limit else 0)
