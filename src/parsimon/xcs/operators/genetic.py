"""The niche GA: when it runs, how it makes two children, and where they go."""

from parsimon.jit.kernel import kernel
from parsimon.jit.masks import copy_mask, count_bits, lies_within
from parsimon.jit.random import below, uniform
from parsimon.xcs.conditions import Levels
from parsimon.xcs.learner import Learner, admit
from parsimon.xcs.operators.selection import (
    select_by_roulette,
    select_by_tournament,
    tournament_size,
)
from parsimon.xcs.operators.subsumption import may_subsume
from parsimon.xcs.operators.variation import cross, mutate
from parsimon.xcs.population import NO_SLOT, ONE_COPY, Niche, Population, add_copies

_FITNESS_INHERITED = 0.1


@kernel(inline=True)
def _is_due(population: Population, niche: Niche, interval: int) -> bool:
    """Whether the niche's micro-classifiers last bred more than θ_GA trials ago, on average."""
    overdue, deadline = 0, population.ledger.trials - interval
    for slot in niche:
        rule = population.rules[slot]
        overdue += rule.numerosity * (deadline - rule.last_bred)
    return overdue > 0


@kernel
def breed(learner: Learner, niche: Niche, levels: Levels, mutation_rate: float) -> bool:
    """If the GA is due, write two children into `learner.newborn`. Returns whether it was.

    They have their parents' action. A caller with a mutation of its own passes a rate of 0.
    """
    if not _is_due(learner.population, niche, learner.settings.ga_interval):
        return False
    rules, settings, generator = learner.population.rules, learner.settings, learner.generator
    features, bits = learner.conditions.features, learner.newborn_bits
    for slot in niche:
        rules[slot].last_bred = learner.population.ledger.trials
    for child in range(2):
        learner.parents[child] = parent = _select(learner, niche)
        copy_mask(learner.conditions.bits[parent], bits[child])
        learner.newborn[child] = rules[parent]
        rule = learner.newborn[child]
        rule.fitness *= _FITNESS_INHERITED / rule.numerosity
        rule.numerosity, rule.experience = 1, 0
    if uniform(generator) < settings.crossover_rate:
        cross(bits[0], bits[1], features, generator)
        first, second = learner.newborn[0], learner.newborn[1]
        first.prediction = second.prediction = (first.prediction + second.prediction) / 2
        first.error = second.error = (first.error + second.error) / 2
        first.fitness = second.fitness = (first.fitness + second.fitness) / 2
    for child in range(2):
        mutate(bits[child], features, levels, mutation_rate, generator)
    return True


@kernel(inline=True)
def _select(learner: Learner, niche: Niche) -> int:
    rules, settings = learner.population.rules, learner.settings
    if settings.roulette:
        return select_by_roulette(rules, niche, learner.generator)
    size = settings.tournament_size or tournament_size(rules, niche, settings.tournament_share)
    return select_by_tournament(rules, niche, size, learner.generator)


@kernel(inline=True)
def mutate_action(learner: Learner, child: int) -> bool:
    """With probability μ, give a child one of the other actions. Returns whether it did."""
    rule, actions = learner.newborn[child], len(learner.population.advocates)
    if actions == 1 or uniform(learner.generator) >= learner.settings.mutation_rate:
        return False
    rule.action = (rule.action + 1 + below(learner.generator, actions - 1)) % actions
    return True


@kernel
def insert(learner: Learner, child: int, room: Niche, count: int, subsuming_error: float) -> int:
    """Add a newborn rule: as a copy of a rule that subsumes or equals it, or else as itself.

    The child matches the input, so any such rule is in its action set, the first `count` slots of
    `room`. A subsumer must have an error under `subsuming_error`. Returns the set's new size.
    """
    condition, settings = learner.newborn_bits[child], learner.settings
    host, widest = NO_SLOT, -1
    for slot in room[:count]:
        other = learner.conditions.bits[slot]
        if lies_within(condition, other) and count_bits(other) > widest:
            subsumes = may_subsume(learner.population.rules[slot], settings, subsuming_error)
            if (settings.ga_subsumption and subsumes) or lies_within(other, condition):
                host, widest = slot, count_bits(other)
    if host >= 0:
        add_copies(learner.population, host, ONE_COPY)
        return count
    room[count] = admit(learner, child)
    return count + 1
