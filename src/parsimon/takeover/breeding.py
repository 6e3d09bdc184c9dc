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
from parsimon.xcs.population import (
    ONE_COPY,
    Niche,
    Population,
    Rules,
    add_copies,
    copies_in,
    enlist,
    new_population,
    new_rules,
)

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
    parents: Niche


def run(
    contest: Contest, deletion: str, checkpoints: NDArray[np.int64], seed: np.random.SeedSequence
) -> Trace:
    """The state of one run at each of `checkpoints`, which count GA events and rise from 0."""
    population = new_population(_starting_rules(contest), uniform_deletion=deletion == "uniform")
    arena, generator = _arena_of(contest), new_generator(seed)
    trace = np.empty((3, len(checkpoints)))
    events = int(checkpoints[-1])
    for start in range(0, events, _EVENTS_PER_CALL):
        stop = min(start + _EVENTS_PER_CALL, events)
        _advance(population, arena, generator, start, stop, checkpoints, trace)
    return trace


def losses(contest: Contest, safe_copies: int, runs: int, events: int) -> tuple[int, int]:
    """The runs that lost a best rule before these had `safe_copies` together, and all runs.

    No run begins once `runs` have ended, and none goes on past so many `events` in all.
    """
    start = _starting_rules(contest)
    population, arena = new_population(start, uniform_deletion=True), _arena_of(contest)
    return _count_losses(population, start, arena, new_generator(0), safe_copies, runs, events)


def _arena_of(contest: Contest) -> _Arena:
    size = int(contest.s) if contest.selection == "tournament" else 0
    rooms = np.empty(2, np.int32), np.empty(2), np.empty(2, np.int32)
    return _Arena(int(contest.niches), float(contest.rho), float(contest.rho_m), size, *rooms)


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


@kernel
def _count_losses(
    population: Population,
    start: Rules,
    arena: _Arena,
    generator: Generator,
    safe_copies: int,
    runs: int,
    events: int,
) -> tuple[int, int]:
    rules, lost, ended = population.rules, 0, 0
    for _ in range(events):
        dies = _breed(population, arena, generator)
        if dies or population.ledger.numerosity - rules[arena.niches].numerosity >= safe_copies:
            lost, ended = lost + dies, ended + 1
            if ended == runs:
                break
            for slot in range(len(start)):
                add_copies(population, slot, -rules[slot].numerosity)
                rules[slot] = start[slot]
                enlist(population, slot)
    return lost, ended


@kernel
def _breed(population: Population, arena: _Arena, generator: Generator) -> bool:
    """One GA event: visit a niche, copy two parents, and delete two micro-classifiers.

    Returns whether a best rule died out.
    """
    rules, size, dies = population.rules, arena.tournament_size, False
    niche = arena.members[: _match(rules, arena, generator)]
    if len(niche) == 0:
        return dies
    count_visit(population, niche, LEARNING_RATE)
    update_fitness(population, niche, arena.accuracies, LEARNING_RATE)
    if size:
        select_by_tournament(rules, niche, copies_in(rules, niche), size, arena.parents, generator)
    else:
        select_by_roulette(rules, niche, arena.parents, generator)
    for parent in arena.parents:
        add_copies(population, np.int64(parent), ONE_COPY)
    for _ in range(2):
        slot = delete_one(population, generator)
        dies |= slot < arena.niches and rules[slot].numerosity == 0
    return dies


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
