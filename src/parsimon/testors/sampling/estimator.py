"""The summary of all the sets, with intervals from the spread of independent passes."""

import math
import time
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from threading import Event

import numpy as np

from parsimon.deadline import Deadline
from parsimon.jit.bits import Words, unpack
from parsimon.testors.options import SearchOptions
from parsimon.testors.parts import make_parts, plan_parts
from parsimon.testors.problem import Hypergraph, whole_task
from parsimon.testors.running.jobs import JobSpec, compile_job, run_job
from parsimon.testors.running.set_text import cells_of
from parsimon.testors.running.workers import thread_count
from parsimon.testors.sampling.guesses import Floats
from parsimon.testors.sampling.sampler import Sampler, compile_sampler, strongest_first
from parsimon.testors.summary import Summary, SummaryEstimate, core_of, summarise
from parsimon.testors.tally import Tally, tally_weighted

_WORK_OF_A_SECOND = 450_000_000
"""Less than most cores do, so that a plan is finished in its time, and a seed repeats it."""

_TRIAL, _LEARNING, _PASSES = 0.02, 0.11, 0.87
"""Shares of the work."""
_SHORT = 0.15
"""A search that looks to need less than this share is run. Passes would nearly repeat it."""
_WORK_OF_LONG_PLANS = 2_000_000_000
_FEWEST_PASSES, _MOST_PASSES = 6, 32
_ROOTS_IN_A_PASS = 200
"""A smaller pass would mostly repeat the dear top levels."""
_SECONDS_FOR_A_FIRST_PASS = 2.0
"""Past the deadline: an interval needs two passes."""
_UNEVEN = 1.5
_ATTEMPTS, _EVEN_ENOUGH = 3, 200
"""Poor guesses make poor pilots, which do not mend them. In a graph's tree, a hundred levels deep,
starting afresh leaves 4 seeds of 60 with an interval wider than 30%, and going on leaves 13."""


class Estimator:
    """Parts that a short trial finishes are exact. A pass goes through each of the others."""

    def __init__(self, rows: Words, names: Sequence[Hashable], options: SearchOptions) -> None:
        self._rows, self._names, self._options = rows, names, options
        margin = min(options.margin, len(names) + 1)
        self._parts = make_parts(rows, plan_parts(rows, margin), options.max_size, margin)
        self._exact: dict[int, Tally] = {}
        self._samplers: dict[int, Sampler] = {}
        self._passes: list[tuple[Summary, Floats]] = []
        self._seconds, self._abandoned = 0.0, Event()
        self._relearnt = 0.0
        """The work planned for attempts after the first."""
        self._grain = 0.0
        """The largest share of a pass's count that one kept node stands for."""

    def run(self, seconds: float, threads: int, seed: int | None, deadline: Deadline) -> None:
        """Plan so many `seconds` for each of `threads`."""
        while seconds > 1.15 * max(deadline.left, 0.05):  # in steps, so that the plan repeats
            seconds *= 0.8
        work = seconds * _WORK_OF_A_SECOND
        self._prepare(min(work, _WORK_OF_LONG_PLANS), seed)
        if not self._samplers:
            self._passes.append(self._pass(0, []))
            return
        work = (_PASSES * work - self._relearnt) * threads
        roots = sum(each.costs[0] for each in self._samplers.values())
        number = np.clip(work / (_ROOTS_IN_A_PASS * roots), _FEWEST_PASSES, _MOST_PASSES)
        number = int(max(number, min(work / _WORK_OF_LONG_PLANS, 256), 2 * threads))
        self._grain = max(each.grain(work / number) for each in self._samplers.values())
        seeds = zip(*(each.seeds.spawn(number) for each in self._samplers.values()), strict=True)
        with ThreadPoolExecutor(thread_count(self._options.n_jobs)) as pool:
            jobs = [pool.submit(self._pass, work / number, each) for each in seeds]
            try:
                for job in jobs:
                    grace = _SECONDS_FOR_A_FIRST_PASS if len(self._passes) < 2 else 1e-9
                    self._passes.append(job.result(deadline.as_limit(grace)))
                    if self._options.progress:
                        self._options.progress(len(self._passes) / number, "sampling")
            except TimeoutError:
                pass
            finally:
                self._abandoned.set()
                pool.shutdown(cancel_futures=True)

    def _prepare(self, work: float, seed: int | None) -> None:
        """Try each part for a moment, which also times this machine, and learn the long ones."""
        compile_job(JobSpec(self._parts, detailed=True))
        trials = {}
        for index, part in enumerate(self._parts):
            started, task = time.thread_time(), whole_task(part.problem)
            budget = int(_TRIAL * work / len(self._parts)) + 1_000_000
            trial, spent = run_job(JobSpec([part]), 0, task, budget), time.thread_time() - started
            if len(trial.left):
                trials[index] = trial, spent
            else:
                self._seconds += spent
                self._count(index, 2**62)
        for index, (trial, spent) in trials.items():
            compile_sampler()
            ordered = strongest_first(self._parts[index])
            own_seed = None if seed is None else seed * len(self._parts) + index
            sampler = self._learn(ordered.problem, own_seed, _LEARNING * work / len(trials))
            done, short = (
                sampler.share_done(trial.tally.count, trial.work),
                _SHORT * work / len(trials),
            )
            self._seconds += spent / done
            if trial.work > done * short or not self._count(index, int(2 * short)):
                self._parts[index], self._samplers[index] = ordered, sampler

    def _learn(self, problem: Hypergraph, seed: int | None, work: float) -> Sampler:
        """The first sampler that learns the tree well, or else the best."""
        tried = []
        for attempt in range(_ATTEMPTS):
            tried.append(Sampler(problem, None if seed is None else seed + (attempt << 64)))
            tried[-1].learn(work)
            if tried[-1].evenness >= _EVEN_ENOUGH:
                break
        self._relearnt += work * (len(tried) - 1)
        return max(tried, key=lambda sampler: sampler.evenness)

    def _count(self, index: int, budget: int) -> bool:
        """Whether the part could be searched to its end."""
        task = whole_task(self._parts[index].problem)
        outcome = run_job(JobSpec(self._parts, detailed=True), index, task, budget)
        if not len(outcome.left):
            self._exact[index] = outcome.tally
        return index in self._exact

    def _pass(self, work: float, seeds: Sequence[np.random.SeedSequence]) -> tuple[Summary, Floats]:
        """Its summary, and the shortfall of each column."""
        tallies, shortfalls = dict(self._exact), np.zeros(len(self._names))
        for (index, sampler), seed in zip(self._samplers.items(), seeds, strict=True):
            columns = np.ravel(self._parts[index].groups)
            walk, tallies[index] = sampler.start(work / len(seeds), seed), Tally()
            for bundles, log_weights, _ in sampler.steps(walk):
                if self._abandoned.is_set():
                    raise TimeoutError
                tallies[index] += tally_weighted(bundles, log_weights, len(columns))
            shortfalls[columns] = walk.shortfalls[: len(columns)]
        in_order = [tallies[index] for index in range(len(self._parts))]
        summary = summarise(self._parts, in_order, self._names, self._options.max_size, True)
        return summary, shortfalls

    def result(self, found: int = 0) -> SummaryEstimate | None:
        """None if too few passes have ended. At least so many sets are known to be `found`."""
        if len(self._passes) < 1 + bool(self._samplers):
            return None
        summaries, exact = [summary for summary, _ in self._passes], not self._samplers
        counts = [each.count for each in summaries]
        core = core_of(self._rows, self._names, self._options.margin)
        if exact:
            core, weights = (
                summaries[0].core or (),
                np.array([[*summaries[0].weights.values()]] * 3),
            )
        else:
            weights = self._weights(counts, core) if any(counts) else np.empty((3, 0))
        count, low, high = (max(each, found) for each in _total(counts, self._grain))
        sizes = sorted({size for each in summaries for size in each.by_size})
        by_size = {
            size: [
                min(end, high)
                for end in _total([each.by_size.get(size, 0) for each in summaries], self._grain)
            ]
            for size in sizes
        }
        line = np.diff(cells_of(self._names).starts)[: weights.shape[1]] @ weights[0]
        return SummaryEstimate(
            count=count,
            low=low,
            high=high if exact or any(counts) else None,
            exact=exact,
            uneven=max(counts) > Fraction(_UNEVEN) * sorted(counts)[len(counts) // 2],
            passes=0 if exact else len(counts),
            seconds=float(self._seconds),
            output_bytes=round(count * Fraction(line)),
            by_size={size: each[0] for size, each in by_size.items()},
            size_intervals={size: (least, most) for size, (_, least, most) in by_size.items()},
            core=core,
            weights=dict(zip(self._names, weights[0].tolist(), strict=False)),
            weight_intervals=dict(
                zip(self._names, map(tuple, weights[1:].T.tolist()), strict=False)
            ),
        )

    def _weights(self, counts: list[int], core: tuple[Hashable, ...]) -> Floats:
        """Shape (3, columns): the weights, and the ends of their intervals."""
        sizes = _relative(counts)
        shares = np.array([[*summary.weights.values()] for summary, _ in self._passes])
        weights = sizes @ shares / len(sizes)
        moved = (1 - weights) * np.array([shortfalls for _, shortfalls in self._passes])
        errors = _half_widths(sizes[:, None] * (shares - weights) + moved, sizes)
        # A rare column is met too seldom to show its spread. Allow for three more or fewer sets,
        # in a uniform sample as sharp as this one.
        three_sets = np.sum(errors**2) / max(weights @ (1 - weights), 1e-9)
        weights = np.clip(weights + moved.mean(axis=0), 0, 1)
        errors = np.hypot(errors, three_sets + self._grain / len(sizes))
        table = np.clip([weights, weights - errors, weights + errors], 0, 1)
        table[:, ~unpack(np.bitwise_or.reduce(self._rows), len(weights))] = 0
        table[:, [name in core for name in self._names]] = 1
        return table


def _relative(counts: list[int]) -> Floats:
    """Over their mean. They may be too long for floats."""
    total = sum(counts)
    return np.array([count * len(counts) / total for count in counts])


def _total(counts: list[int], grain: float) -> tuple[int, int, int]:
    """The mean and its interval. That is taken on the logarithm, as counts are skewed.

    Passes may agree because all missed the same branch, so it allows for three more `grain`s.
    """
    if len(counts) == 1 or not any(counts):
        return counts[0], counts[0], counts[0]
    mean, sizes = Fraction(sum(counts), len(counts)), _relative(counts)
    factor = Fraction(math.exp(math.hypot(_half_widths(sizes, sizes), 3 * grain / len(counts))))
    return max(1, round(mean)), math.floor(mean / factor), math.ceil(mean * factor)


def _half_widths(values: Floats, sizes: Floats) -> Floats:
    """Student's, of the mean along the first axis, and wider as the passes' `sizes` differ.

    Uneven passes hint at rarer and larger ones, which none of these has met.
    """
    from scipy.special import stdtrit  # slow to load

    widening = stdtrit(len(values) - 1, 0.975) * (1.1 + 2 * sizes.std(ddof=1))
    return widening * values.std(axis=0, ddof=1) / math.sqrt(len(values))
