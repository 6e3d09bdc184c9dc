"""Everything that a trial reads and writes, and the plain data that outlives the trials."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, set_bit
from parsimon.jit.kernel import kernel
from parsimon.jit.random import Generator
from parsimon.xcs.conditions import Conditions, Features, new_conditions, store, wildcards
from parsimon.xcs.operators.deletion import delete_one
from parsimon.xcs.population import (
    Niche,
    Population,
    Rules,
    enlist,
    free_slot,
    new_population,
    new_rules,
)
from parsimon.xcs.settings import Settings
from parsimon.xcs.votes import Record

INITIAL_FITNESS = 0.01


class Snapshot(NamedTuple):
    """The living rules of a learner."""

    rules: Rules
    bits: Words
    """Shape (rules, words); their conditions."""
    trials: int
    """The explore trials so far, which is the clock of the GA."""


class Learner(NamedTuple):
    population: Population
    conditions: Conditions
    settings: Record
    generator: Generator
    matched: Words
    """The match set of the current trial."""
    members: Niche
    """Shape (2, slots); room for the action set, and for that of a child with another action."""
    accuracies: NDArray[np.float64]
    """Shape (slots,); room for the accuracies of the action set."""
    newborn: Rules
    """Shape (2,); rules that are being made."""
    newborn_bits: Words
    """Shape (2, words); their conditions."""
    parents: Niche
    """Shape (2,); the slots that `breed` copied them from."""


def no_rules(features: Features) -> Snapshot:
    return Snapshot(new_rules(0), wildcards(features, 0), 0)


def new_learner(
    features: Features, actions: int, settings: Settings, generator: Generator, start: Snapshot
) -> Learner:
    # Deletion waits for the end of a trial, which may cover each action and breed two children.
    slots = max(settings.population_size, int(start.rules["numerosity"].sum())) + actions + 2
    population = new_population(
        start.rules,
        slots=slots,
        actions=actions,
        uniform_deletion=settings.deletion == "uniform",
        deletion_experience=settings.deletion_experience,
        weak_fitness=settings.weak_fitness,
    )
    population.ledger["trials"] = start.trials
    return Learner(
        population,
        new_conditions(features, start.bits, slots),
        settings.record(),
        generator,
        matched=np.zeros_like(population.alive),
        members=np.zeros((2, slots), np.int32),
        accuracies=np.zeros(slots),
        newborn=new_rules(2),
        newborn_bits=wildcards(features, 2),
        parents=np.zeros(2, np.int32),
    )


def start_condensing(learner: Learner) -> None:
    """From now on children are plain copies, so the fittest rules crowd out the rest."""
    learner.settings["crossover_rate"] = learner.settings["mutation_rate"] = 0.0


def snapshot(learner: Learner) -> Snapshot:
    rules = learner.population.rules
    living = rules["numerosity"] > 0
    trials = int(learner.population.ledger["trials"])
    return Snapshot(rules[living], learner.conditions.bits[living], trials)


@kernel(inline=True)
def start_rule(rule: Record, action: int, trials: int) -> None:
    """Give a new rule the values that covering starts from."""
    rule.action, rule.last_bred = action, trials
    rule.numerosity, rule.experience = 1, 0
    rule.prediction, rule.error = 0.0, 0.0
    rule.fitness, rule.niche_size = INITIAL_FITNESS, 1.0


@kernel
def admit(learner: Learner, child: int) -> int:
    """Move a newborn rule, which matches the input, into a slot and into the match set."""
    slot = free_slot(learner.population)
    learner.population.rules[slot] = learner.newborn[child]
    store(learner.conditions, slot, learner.newborn_bits[child])
    enlist(learner.population, slot)
    set_bit(learner.matched, slot)
    return slot


@kernel(inline=True)
def trim(learner: Learner) -> None:
    """Delete until the population is within its size."""
    while learner.population.ledger.numerosity > learner.settings.population_size:
        delete_one(learner.population, learner.generator)
