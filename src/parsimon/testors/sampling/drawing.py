"""Draw distinct sets that are as good as uniform."""

import heapq
import warnings

import numpy as np

from parsimon.deadline import Deadline
from parsimon.jit.bits import Words
from parsimon.jit.loops import each_bit
from parsimon.testors.matrix.absorption import weights_of
from parsimon.testors.options import SearchOptions
from parsimon.testors.parts import Part, make_parts, plan_whole
from parsimon.testors.problem import FINISHERS, PREFIX, whole_task
from parsimon.testors.running.jobs import JobSpec, run_job
from parsimon.testors.sampling.guesses import Floats
from parsimon.testors.sampling.sampler import Sampler, compile_sampler, strongest_first
from parsimon.testors.tally import Columns

MOST_DRAWS = 100_000

_LISTED_FOR_A_DRAW = 200
_MET_FOR_A_DRAW = 50
"""Bundles, counted as if their weights were equal (Kish's effective size)."""
_WORK_OF_A_STEP = 30_000_000
_FEWEST_PASSES = 4


class _Reservoir:
    """Each set rings after a random time, sooner if its weight is large. The first to ring stay.

    That is sampling without replacement, in proportion to weight (Efraimidis and Spirakis, 2006).
    """

    def __init__(self, number: int, part: Part, random: np.random.Generator) -> None:
        self._number, self._columns, self._random = number, np.ravel(part.groups).tolist(), random
        self.times: dict[Columns, float] = {}
        """Logarithms to base 2, earliest first."""
        self._log_sums = np.full(2, -np.inf)

    @property
    def effective_size(self) -> float:
        return float(np.exp2(2 * self._log_sums[0] - self._log_sums[1])) if self.times else 0.0

    def add(self, bundles: Words, log_weights: Floats) -> None:
        masses = log_weights + np.log2(weights_of(bundles[:, FINISHERS]))
        sums = np.logaddexp2.reduce([masses, 2 * masses], axis=1, initial=-np.inf)
        self._log_sums = np.logaddexp2(self._log_sums, sums)
        firsts = np.log2(self._random.exponential(size=len(masses))) - masses
        last = max(self.times.values()) if len(self.times) == self._number else np.inf
        early = np.flatnonzero(firsts < last)
        for index in early[np.argsort(firsts[early])[: self._number]]:
            prefix = [self._columns[place] for place in each_bit(bundles[index, PREFIX])]
            finishers = self._random.permutation(list(each_bit(bundles[index, FINISHERS])))
            waits = np.log2(self._random.exponential(size=len(finishers))) - log_weights[index]
            waits[0] = -np.inf  # one rings first, and the others wait afresh
            for place, time in zip(finishers, np.logaddexp2(firsts[index], waits), strict=True):
                if time < last:
                    members = tuple(sorted([*prefix, self._columns[place]]))
                    self.times[members] = min(time, self.times.get(members, np.inf))
        self.times = dict(heapq.nsmallest(self._number, self.times.items(), lambda each: each[1]))


def draw_sets(
    rows: Words, number: int, options: SearchOptions, seed: int | None, deadline: Deadline
) -> list[Columns]:
    """In random order. All of them, if there are no more than `number`."""
    columns, random = 64 * rows.shape[1], np.random.default_rng(seed)
    [part] = make_parts(
        rows, plan_whole(columns), options.max_size, min(options.margin, columns + 1)
    )
    reservoir, tasks, listed = _Reservoir(number, part, random), whole_task(part.problem), 0
    while len(tasks) and listed < _LISTED_FOR_A_DRAW * (number + 100):
        outcome = run_job(JobSpec([part], keep=1 << 14), 0, tasks, _WORK_OF_A_STEP)
        assert outcome.bundles is not None
        reservoir.add(outcome.bundles, np.zeros(len(outcome.bundles)))
        tasks, listed = outcome.left, listed + outcome.tally.count
        if deadline.passed:
            break
        if options.progress:
            options.progress(0, f"{listed:,} found")
    if not len(tasks):
        return list(reservoir.times)

    compile_sampler()
    part = strongest_first(part)
    reservoir, sampler = _Reservoir(number, part, random), Sampler(part.problem, seed)
    sampler.learn(_WORK_OF_A_STEP)
    work, wanted = max(_WORK_OF_A_STEP / 4, 20 * sampler.costs[0]), _MET_FOR_A_DRAW * number
    for done in deadline.while_time_lasts(range(1, 300 + number // 4), at_least=1):
        for bundles, log_weights, _ in sampler.steps(
            sampler.start(work, sampler.seeds.spawn(1)[0])
        ):
            reservoir.add(bundles, log_weights)
        if options.progress:
            options.progress(min(reservoir.effective_size / wanted, 0.99), "drawing")
        if done >= _FEWEST_PASSES and reservoir.effective_size >= wanted:
            break
    if reservoir.effective_size < 3 * number:
        warnings.warn(
            "The sample is partial: too few sets were met to draw so many evenly.", stacklevel=3
        )
    return list(reservoir.times)
