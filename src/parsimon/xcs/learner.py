"""Everything that a trial reads and writes, and the plain data that outlives the trials."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, set_bit
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit
from parsimon.jit.random import Generator
from parsimon.xcs.conditions import (
    SPARE_SLOTS,
    Conditions,
    Features,
    new_conditions,
    store,
    wildcards,
)
from parsimon.xcs.operators.deletion import delete_one
from parsimon.xcs.operators.own import call_to_choose, compiled_address
from parsimon.xcs.population import (
    ONE_COPY,
    Niche,
    Population,
    Rules,
    add_copies,
    enlist,
    free_slot,
    new_population,
    new_rules,
)
from parsimon.xcs.votes import Record

if TYPE_CHECKING:  # so that a change to the settings compiles nothing anew
    from parsimon.xcs.settings import Settings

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
    """Shape (3, slots); room for the action set, for that of a child with another action, and for
    other lists of slots."""
    accuracies: NDArray[np.float64]
    """Shape (slots,); room for the accuracies of the action set."""
    newborn: Rules
    """Shape (2,); rules that are being made."""
    newborn_bits: Words
    """Shape (2, words); their conditions."""
    parents: Niche
    """Shape (2,); the slots that `breed` copied them from."""
    strays: NDArray[np.bool_]
    """Shape (2,); whether they do not match the input that they were bred on."""
    payoffs: NDArray[np.float64]
    """Shape (actions,); room for a prediction array."""


def no_rules(features: Features) -> Snapshot:
    return Snapshot(new_rules(0), wildcards(features, 0), 0)


def new_learner(
    features: Features, actions: int, settings: "Settings", generator: Generator, start: Snapshot
) -> Learner:
    # Deletion waits for the end of a trial, which may cover each action and breed two children.
    slots = max(settings.population_size, int(start.rules["numerosity"].sum())) + actions + 2
    slots = max(slots, len(start.rules))
    population = new_population(
        start.rules,
        slots=slots,
        actions=actions,
        uniform_deletion=settings.deletion == "uniform",
        deletion_experience=settings.deletion_experience,
        weak_fitness=settings.weak_fitness,
    )
    population.ledger["trials"], record = start.trials, settings.record()
    for name, function in settings.own_operators.items():
        record[f"own_{name}"] = compiled_address(name, function)
    return Learner(
        population,
        new_conditions(features, start.bits, slots),
        record,
        generator,
        matched=np.zeros_like(population.alive),
        members=np.zeros((3, slots + SPARE_SLOTS), np.int32),
        accuracies=np.zeros(slots),
        newborn=new_rules(2),
        newborn_bits=wildcards(features, 2),
        parents=np.zeros(2, np.int32),
        strays=np.zeros(2, np.bool_),
        payoffs=np.zeros(actions),
    )


def snapshot(learner: Learner) -> Snapshot:
    rules = learner.population.rules
    living = rules["numerosity"] > 0
    trials = int(learner.population.ledger["trials"])
    return Snapshot(rules[living], learner.conditions.bits[living], trials)


@kernel(inline=True)
def start_rule(rule: Record, action: int, trials: int) -> None:
    """Give a new rule the values that covering starts from."""
    rule.action, rule.time_stamp = action, trials
    rule.numerosity, rule.experience = 1, 0
    rule.prediction, rule.error = 0.0, 0.0
    rule.fitness, rule.niche_size = INITIAL_FITNESS, 1.0


@kernel
def admit(learner: Learner, child: int) -> int:
    """Move a newborn rule into a slot, and into the match set for the rest of the trial."""
    slot = free_slot(learner.population)
    learner.population.rules[slot] = learner.newborn[child]
    store(learner.conditions, slot, learner.newborn_bits[child])
    enlist(learner.population, slot)
    set_bit(learner.matched, slot)
    return slot


@kernel(inline=True)
def trim(learner: Learner) -> None:
    """Delete until the population is within its size."""
    population, settings, generator = learner.population, learner.settings, learner.generator
    while population.ledger.numerosity > settings.population_size:
        if settings.own_deletion:
            living, chosen, count = learner.members[2], learner.members[1, :1], 0
            for slot in each_bit(population.alive):
                living[count] = slot
                count += 1
            arguments = population.rules, living[:count], chosen, generator
            call_to_choose(settings.own_deletion, arguments)
            add_copies(population, np.int64(chosen[0]), -ONE_COPY)
        else:
            delete_one(population, generator)
