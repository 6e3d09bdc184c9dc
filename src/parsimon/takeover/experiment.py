"""The single-niche, multiple-niche and generality problems: many seeded runs, and their mean."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from parsimon.errors import InputError, check_choice, check_number
from parsimon.takeover import breeding, mean_field
from parsimon.takeover.contest import DEFAULT_GOAL, Contest
from parsimon.xcs.experiments import check_jobs, mean_with_band

Series = NDArray[np.float64]

DECIMALS = 9
"""Of written shares. It hides the noise of rounding, as in 0.010000000000000004."""

_CHECKPOINTS = 101


class Simulation(NamedTuple):
    """The outcome of an experiment. The arrays hold one value for each of `offspring`."""

    offspring: Series
    mean: Series
    """The share of the best rules, over all runs, extinct ones included."""
    low: Series
    """With `high`, a 95% confidence band for `mean`."""
    high: Series
    model: Series
    """The share that the mean field predicts."""
    lost: Series
    """The share of runs that have lost a best rule."""
    kept: Series
    """The mean number of niches that still have their best rule."""
    runs: int

    @property
    def largest_gap(self) -> float:
        """How far the mean strays from the model."""
        return float(np.abs(self.mean - self.model).max())

    def rows(self) -> list[dict[str, float]]:
        """One row of plain numbers for each of `offspring`, as for a CSV file or a data frame."""
        table = np.transpose(np.broadcast_arrays(*self)).round(DECIMALS)
        return [dict(zip(self._fields, row, strict=True)) for row in table.tolist()]


@dataclass(frozen=True)
class Experiment:
    contest: Contest
    runs: int = 50
    offspring: int | None = None
    deletion: str = "uniform"
    seed: int = 0

    def __post_init__(self) -> None:
        check_number("n", self.contest.n, 2, 10**7)
        check_number("niches", self.contest.niches, 1, 10_000)
        self.contest.check_copies()
        if self.contest.selection == "tournament" and self.contest.s % 1:
            raise InputError(f"s must be a whole number to be simulated; got {self.contest.s!r}.")
        check_number("runs", self.runs, 2, 100_000, whole=True)
        if self.offspring is not None:
            check_number("offspring", self.offspring, 2, 10**10, whole=True)
        check_choice("deletion", self.deletion, ("uniform", "vote"))
        check_number("seed", self.seed, 0, whole=True)

    def traces(self, n_jobs: int | None = None) -> Iterator[breeding.Trace]:
        """Each run in order. A run's seed depends on its number alone, not on where it runs."""
        check_jobs(n_jobs)
        checkpoints = self._checkpoints()
        return Parallel(n_jobs=n_jobs or -1, prefer="threads", return_as="generator")(
            delayed(breeding.run)(self.contest, self.deletion, checkpoints, seed)
            for seed in np.random.SeedSequence(self.seed).spawn(self.runs)
        )

    def summary(self, traces: Iterable[breeding.Trace], *, per_niche: bool = False) -> Simulation:
        """Sum up two or more runs. `per_niche` gives shares of one niche, and its own offspring."""
        runs = np.array(list(traces))
        contest = replace(self.contest, p0=self.contest.copies / self.contest.n)
        offspring = 2 * self._checkpoints().astype(np.float64)
        model = mean_field.share_over_time(contest, offspring)
        if per_niche:
            offspring /= contest.niches
            model /= model + contest.niches * (1 - model)
        shares = runs[:, breeding.NICHE_SHARE if per_niche else breeding.SHARE]
        (mean, low, high), kept = mean_with_band(shares).clip(0, 1), runs[:, breeding.KEPT]
        return Simulation(
            offspring=offspring,
            mean=mean,
            low=low,
            high=high,
            model=model,
            lost=(kept < contest.niches).mean(axis=0),
            kept=kept.mean(axis=0),
            runs=len(runs),
        )

    def _checkpoints(self) -> NDArray[np.int64]:
        events = math.ceil((self.offspring or _time_to_settle(self.contest)) / 2)
        return np.unique(np.linspace(0, events, _CHECKPOINTS).round().astype(np.int64))


def simulate(
    selection: str | None = None,
    *,
    runs: int = Experiment.runs,
    offspring: int | None = None,
    deletion: str = Experiment.deletion,
    seed: int = Experiment.seed,
    n_jobs: int | None = None,
    **settings: Any,
) -> Simulation:
    """Run a contest `runs` times on the operators of `XCSClassifier`.

    `settings` are numbers for n, p0, rho, s, rho_m, niches and corrected, as in the models.
    `offspring` is the length of a run; by default, a little over the model's takeover time.
    `deletion` is "uniform" or "vote". `n_jobs` (by default every core) never changes the result.
    """
    contest = Contest.from_arguments(selection, **settings)
    experiment = Experiment(contest, runs, offspring, deletion, seed)
    return experiment.summary(experiment.traces(n_jobs))


def _time_to_settle(contest: Contest) -> int:
    """A round number of offspring that shows the whole curve, within 200 population sizes."""
    time = mean_field.takeover_time(contest, max(DEFAULT_GOAL, contest.start))
    turnovers = 1.25 * time / contest.n if math.isfinite(time) else 30
    return contest.n * min(max(math.ceil(turnovers), 5), 200)
