"""How many typical testors a search is likely to find, how long it will take, and their size."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from parsimon.deadline import working_time
from parsimon.testors.parts import Part
from parsimon.testors.problem import whole_task
from parsimon.testors.running.jobs import JobSpec, run_job
from parsimon.testors.running.random_paths import Sampler
from parsimon.testors.running.set_text import cells_of
from parsimon.testors.summary import summarise

_WORK_OF_A_TRIAL = 150_000_000
_WORK_OF_SAMPLING = 1_200_000_000
_NORMAL_95 = 1.96


@dataclass(frozen=True)
class Estimate:
    count: int
    low: int
    high: int
    """A 95% interval, from the spread of the sampled paths."""
    exact: bool
    """True if the search was so short that it was simply run."""
    seconds: float
    """The time to count the sets on one core of this machine."""
    output_bytes: int
    """The size of the file that would list them."""


def estimate_search(
    parts: Sequence[Part], names: Sequence[Hashable], max_size: int | None
) -> Estimate:
    """Try each part for a moment, which also times this machine, and sample those not finished."""
    budget = _WORK_OF_A_TRIAL // len(parts) + 1_000_000
    tallies, seconds, pace, samplers = [], 0.0, {}, {}
    for index, part in enumerate(parts):
        started = working_time()
        counted = run_job(JobSpec(parts), index, whole_task(part.problem), budget)
        spent = working_time() - started
        if len(counted.left):
            pace[index], samplers[index] = spent / counted.walking, Sampler(part, detailed=True)
            tallies.append(counted.tally)
        else:
            seconds += spent
            spec = JobSpec(parts, detailed=True)
            tallies.append(run_job(spec, index, whole_task(part.problem), 2**62).tally)
    found = math.prod(tally.count for tally in tallies) if max_size is None else 0
    for index, sampler in samplers.items():
        sampler.sample(_WORK_OF_SAMPLING // len(samplers))
        tallies[index] = sampler.tally
        seconds += pace[index] * min(sampler.walking, 10**300)

    summary = summarise(parts, tallies, names, max_size, complete=False)
    count = max(summary.count, found)
    # The interval is taken on the logarithm: a tree can only be much larger than it looks.
    error = math.hypot(*(sampler.relative_error for sampler in samplers.values()))
    factor = Fraction(math.exp(_NORMAL_95 * error))
    line = np.diff(cells_of(names).starts) @ np.array(list(summary.weights.values()))
    return Estimate(
        count=count,
        low=max(found, int(count / factor)),
        high=math.ceil(count * factor),
        exact=not samplers,
        seconds=seconds,
        output_bytes=round(count * Fraction(line)),
    )
