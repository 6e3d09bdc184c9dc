"""Takeover in whole runs of XCS, on a problem whose optimal rules are known.

Each optimal rule is the best of its niche: the action sets of the inputs that it matches. All other
rules there stand for the models' one rival, and the models get the n and ρ that were measured.
"""

from typing import Any, NamedTuple

import numpy as np

from parsimon.errors import InputError
from parsimon.takeover import chain, mean_field
from parsimon.takeover.contest import Contest
from parsimon.takeover.experiment import DECIMALS, Series
from parsimon.xcs.experiments import mean_with_band
from parsimon.xcs.operators.fitness import to_accuracies
from parsimon.xcs.prediction import matching_sums
from parsimon.xcs.runs import RunLimits, XCSRun
from parsimon.xcs.settings import Settings
from parsimon.xcs.single_step.problems import ANY
from parsimon.xcs.single_step.run import SingleStepRun

HALF = 0.5
"""The share that counts as takeover. Mutation keeps a real niche from ever being filled."""

_INPUTS_A_NICHE = 4
_TRIALS_A_RULE = 40
_TURNOVERS, _POINTS = 8, 101


class Lineage(NamedTuple):
    """A best rule, from the check that first saw it until it died out or the run ended."""

    offspring: Series
    """Those of its niche."""
    share: Series
    niche_size: Series
    rho: Series
    """The mean accuracy of the other micro-classifiers divided by its own, at most 1."""
    lost: bool


class Observation(NamedTuple):
    """The arrays are those of a `Simulation`, over the best rules that lasted."""

    contest: Contest
    lasted: int
    lost: float
    """The share of the best rules that died out before they had half of their niche."""
    model_lost: float
    time: float | None
    """The offspring until the mean share was a half."""
    model_time: float
    offspring: Series
    mean: Series
    low: Series
    high: Series
    model: Series

    def rows(self) -> list[dict[str, Any]]:
        names, table = self._fields[-5:], np.transpose(self[-5:]).round(DECIMALS).tolist()
        scheme = {"selection": self.contest.selection}
        return [scheme | dict(zip(names, row, strict=True)) for row in table]


def lineages(run: XCSRun, trials: int | None) -> list[Lineage]:
    """Carry out a new run, and look into each niche after about every second trial in it."""
    if not isinstance(run, SingleStepRun) or (optimal := run.task.optimal) is None:
        raise InputError(
            f"The best rules of {run.problem} are not known. Name a multiplexer, or parity or "
            "count-ones on up to 12 bits."
        )
    random, records, clock = np.random.default_rng(0), [], []
    conditions = optimal.repeat(_INPUTS_A_NICHE, axis=0)

    def look(run: SingleStepRun) -> None:
        states = np.where(conditions == ANY, random.integers(2, size=conditions.shape), conditions)
        records.append(_niches(run, states))
        clock.append(int(run.learner.population.ledger["offspring"]))

    trials = trials or _TRIALS_A_RULE * run.settings.population_size
    run.go(RunLimits(trials, stop_when_solved=False, every=4 * len(optimal)), look)
    visited = (0.5 ** (optimal != ANY).sum(axis=1) / 2).repeat(2)  # the share of all trials
    found = []
    for record, share_of_trials in zip(np.transpose(records, (2, 1, 0)), visited, strict=True):
        edges = np.flatnonzero(np.diff(record[0] > 0, prepend=False, append=False))
        for birth, end in edges.reshape(-1, 2):
            offspring = share_of_trials * (np.array(clock[birth:end]) - clock[birth])
            share, size, rho = record[:, birth:end]
            found.append(Lineage(offspring, share, size, rho, end < len(clock)))
    return found


def _niches(run: SingleStepRun, states: Any) -> Series:
    """Shape (3, optimal rules): each one's share, the size of its niche, and ρ."""
    population, slots = run.learner.population, run.optimal_slots()
    copies, accuracies = population.rules["numerosity"], population.rules["error"].copy()
    to_accuracies(accuracies, run.learner.settings)
    values = np.column_stack([copies, copies * accuracies])
    sums = matching_sums(population, run.learner.conditions, run.levels(states), values)
    sizes, weights = sums.reshape(2, len(slots), _INPUTS_A_NICHE, -1).mean(axis=2)
    own = copies[slots] * (slots >= 0)
    rho = (weights / accuracies[slots] - own) / np.maximum(sizes - own, 1e-9)
    return np.reshape([own / np.maximum(sizes, 1), sizes, rho.clip(0, 1)], (3, -1))


def observation(found: list[Lineage], settings: Settings) -> Observation | None:
    """None if no best rule lasted for `_TURNOVERS` times the size of its niche."""
    young = [np.array(e[2:4])[:, np.maximum.accumulate(e.share) < HALF] for e in found]
    if not any(each.size for each in young):
        return None
    size, rho = np.median(np.hstack(young), axis=1).tolist()
    n = max(round(size), 4)
    s = settings.tournament_size or max(1, round(settings.tournament_share * n))
    contest = Contest(str(settings.selection), n, 1 / n, rho, s)
    times = np.linspace(0, _TURNOVERS * n, _POINTS)
    lasting = [each for each in found if each.offspring[-1] >= times[-1]]
    if not lasting:
        return None
    shares = np.array([np.interp(times, each.offspring, each.share) for each in lasting])
    mean, low, high = mean_with_band(shares).clip(0, 1)
    won = sum(each.share.max() >= HALF for each in found)
    lost = sum(each.lost and each.share.max() < HALF for each in found)
    return Observation(
        contest,
        len(lasting),
        float(lost / max(lost + won, 1)),
        chain.risk_of_loss(contest, HALF),
        float(times[np.argmax(mean >= HALF)]) if mean.max() >= HALF else None,
        mean_field.takeover_time(contest, HALF),
        *(times, mean, low, high, mean_field.share_over_time(contest, times)),
    )
