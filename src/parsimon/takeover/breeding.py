"""One run of an experiment, on the fitness update, selection and deletion of the XCS engine.

Slot i holds the best rule of niche i, and the slot after the last niche holds the rival. The rules
have no conditions, and there is no covering, crossover or mutation.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel
from parsimon.jit.random import Generator, below, new_generator, uniform
from parsimon.takeover.contest import LEARNING_RATE, Contest
from parsimon.xcs.operators.deletion import delete_one
from parsimon.xcs.operators.fitness import count_visit, update_fitness
from parsimon.xcs.operators.selection import select_by_roulette, select_by_tournament
from parsimon.xcs.population import Niche, Population, Rules, add_copies, new_population, new_rules

Trace = NDArray[np.float64]
"""Shape (3, checkpoints), with the rows named below."""

SHARE = 0
"""The best rules' share of the population (Q)."""
NICHE_SHARE = 1
"""A best rule's share of its own niche (q), as a mean over the niches."""
KEPT = 2
"""The number of niches that still have their best rule."""

_SETTLED_EXPERIENCE = 1000  # the models begin after learning has converged
_EVENTS_PER_CALL = 200_000  # so that Ctrl-C is noticed


class _Arena(NamedTuple):
    niches: int
    rho: float
    rho_m: float
    tournament_size: int
    """0 for roulette."""
    members: Niche
    """Shape (2,); room for the rules that match."""
    accuracies: NDArray[np.float64]
    """Shape (2,); room for their κ."""


def run(
    contest: Contest, deletion: str, checkpoints: NDArray[np.int64], seed: np.random.SeedSequence
) -> Trace:
    """The state of one run at each of `checkpoints`, which count GA events and rise from 0."""
    population = new_population(_starting_rules(contest), uniform_deletion=deletion == "uniform")
    arena = _Arena(
        int(contest.niches),
        float(contest.rho),
        float(contest.rho_m),
        int(contest.s) if contest.selection == "tournament" else 0,
        np.empty(2, np.int32),
        np.empty(2),
    )
    generator = new_generator(seed)
    trace = np.empty((3, len(checkpoints)))
    events = int(checkpoints[-1])
    for start in range(0, events, _EVENTS_PER_CALL):
        stop = min(start + _EVENTS_PER_CALL, events)
        _advance(population, arena, generator, start, stop, checkpoints, trace)
    return trace


def _starting_rules(contest: Contest) -> Rules:
    rules = new_rules(contest.niches + 1)
    best, rival = contest.copies, contest.n - contest.niches * contest.copies
    relative_accuracy = best / (best + contest.rho * rival)
    rules["numerosity"][:-1], rules["numerosity"][-1] = best, rival
    rules["fitness"][:-1], rules["fitness"][-1] = relative_accuracy, 1 - relative_accuracy
    rules["niche_size"] = best + rival
    rules["experience"] = _SETTLED_EXPERIENCE
    return rules


@kernel
def _advance(
    population: Population,
    arena: _Arena,
    generator: Generator,
    event: int,
    stop: int,
    checkpoints: NDArray[np.int64],
    trace: Trace,
) -> None:
    """Run from `event` to `stop`, and fill the columns of `trace` that fall between them."""
    column = 0
    while checkpoints[column] < event:
        column += 1
    while True:
        if event == checkpoints[column]:
            _record(population, arena.niches, trace, column)
            column += 1
        if event == stop:
            return
        _breed(population, arena, generator)
        event += 1


@kernel(inline=True)
def _breed(population: Population, arena: _Arena, generator: Generator) -> None:
    """One GA event: visit a niche, copy two parents, and delete two micro-classifiers."""
    niche = arena.members[: _match(population.rules, arena, generator)]
    if len(niche) == 0:
        return
    count_visit(population, niche, LEARNING_RATE)
    update_fitness(population, niche, arena.accuracies, LEARNING_RATE)
    mother = _select(population.rules, niche, arena.tournament_size, generator)
    father = _select(population.rules, niche, arena.tournament_size, generator)
    for parent in (mother, father):
        add_copies(population, parent, 1)
    for _ in range(2):
        delete_one(population, generator)


@kernel(inline=True)
def _match(rules: Rules, arena: _Arena, generator: Generator) -> int:
    """Draw a niche, list its living rules in `arena`, and return how many there are."""
    best, rival = below(generator, arena.niches), arena.niches
    count = 0
    if rules[best].numerosity > 0:
        arena.members[count], arena.accuracies[count] = best, 1.0
        count += 1
    if rules[rival].numerosity > 0 and uniform(generator) < arena.rho_m:
        arena.members[count], arena.accuracies[count] = rival, arena.rho
        count += 1
    return count


@kernel(inline=True)
def _select(rules: Rules, niche: Niche, tournament_size: int, generator: Generator) -> int:
    if tournament_size:
        return select_by_tournament(rules, niche, tournament_size, generator)
    return select_by_roulette(rules, niche, generator)


@kernel(inline=True)
def _record(population: Population, niches: int, trace: Trace, column: int) -> None:
    rival = population.rules[niches].numerosity
    niche_shares, kept = 0.0, 0
    for slot in range(niches):
        copies = population.rules[slot].numerosity
        if copies > 0:
            niche_shares += copies / (copies + rival)
            kept += 1
    size = population.ledger.numerosity
    trace[SHARE, column] = (size - rival) / size
    trace[NICHE_SHARE, column] = niche_shares / niches
    trace[KEPT, column] = kept
