"""The niche GA: when it runs, how it makes two children, and which rules subsume which."""

import numpy as np

from parsimon.jit.kernel import kernel
from parsimon.jit.masks import copy_mask, count_bits, lies_within
from parsimon.jit.random import below, uniform
from parsimon.xcs.conditions import Levels, accepts, gather, signature
from parsimon.xcs.learner import Learner, admit
from parsimon.xcs.operators.own import call_to_choose, call_to_vary
from parsimon.xcs.operators.selection import select_by_roulette, select_by_tournament
from parsimon.xcs.operators.variation import cross, cross_at_points, mutate, mutate_freely
from parsimon.xcs.population import NO_SLOT, ONE_COPY, Niche, Population, add_copies
from parsimon.xcs.votes import Record

_FITNESS_INHERITED = 0.1


@kernel(inline=True)
def _is_due(population: Population, niche: Niche, interval: int) -> bool:
    """Whether the niche's micro-classifiers last bred more than θ_GA trials ago, on average."""
    overdue, deadline = 0, population.ledger.trials - interval
    for slot in niche:
        rule = population.rules[slot]
        overdue += rule.numerosity * (deadline - rule.time_stamp)
    return overdue > 0


@kernel
def breed(learner: Learner, niche: Niche, levels: Levels, mutation_rate: float) -> bool:
    """If the GA is due, write two children into `learner.newborn`. Returns whether it was.

    They have their parents' action. A caller that mutates them itself passes a rate of 0.
    """
    if not _is_due(learner.population, niche, learner.settings.ga_interval):
        return False
    rules, settings, generator = learner.population.rules, learner.settings, learner.generator
    features, bits = learner.conditions.features, learner.newborn_bits
    ledger, parents, copies = learner.population.ledger, learner.parents, 0
    ledger.offspring += 2
    for slot in niche:
        rules[slot].time_stamp = ledger.trials
        copies += rules[slot].numerosity
    if settings.own_selection:
        call_to_choose(settings.own_selection, (rules, niche, parents, generator))
    elif settings.roulette:
        select_by_roulette(rules, niche, parents, generator)
    else:
        size = settings.tournament_size or max(1, int(settings.tournament_share * copies + 0.5))
        select_by_tournament(rules, niche, copies, size, parents, generator)
    for child in range(2):
        copy_mask(learner.conditions.bits[parents[child]], bits[child])
        learner.newborn[child] = rules[parents[child]]
        rule = learner.newborn[child]
        rule.fitness *= _FITNESS_INHERITED / rule.numerosity
        rule.numerosity, rule.experience = 1, 0
    if uniform(generator) < settings.crossover_rate:
        if settings.own_crossover:
            call_to_vary(settings.own_crossover, (bits, features, levels, 0.0, generator))
        elif settings.crossover_points:
            cross_at_points(bits[0], bits[1], features, settings.crossover_points, generator)
        else:
            cross(bits[0], bits[1], features, generator)
        first, second = learner.newborn[0], learner.newborn[1]
        first.prediction = second.prediction = (first.prediction + second.prediction) / 2
        first.error = second.error = (first.error + second.error) / 2
        first.fitness = second.fitness = (first.fitness + second.fitness) / 2
    if settings.own_mutation and mutation_rate:
        call_to_vary(settings.own_mutation, (bits, features, levels, mutation_rate, generator))
    may_stray = settings.own_crossover | settings.own_mutation | settings.free_mutation
    for child in range(2):
        if settings.free_mutation:
            mutate_freely(bits[child], features, mutation_rate, generator)
        elif not settings.own_mutation:
            mutate(bits[child], features, levels, mutation_rate, generator)
        learner.strays[child] = may_stray != 0 and not accepts(bits[child], levels)
    return True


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

    Unless the child strays, any such rule is in its action set, the first `count` slots of `room`.
    A subsumer must have an error under `subsuming_error`. Returns the set's new size.
    """
    condition, settings, kin = learner.newborn_bits[child], learner.settings, room[:count]
    if learner.strays[child]:
        population, spare = learner.population, learner.members[2]
        kin = spare[: gather(population, population.alive, learner.newborn[child].action, spare)]
    host, widest, accepted = NO_SLOT, -1, ~signature(condition)
    for slot in kin:
        if learner.conditions.signatures[slot] & accepted:
            continue
        other = learner.conditions.bits[slot]
        if lies_within(condition, other) and count_bits(other) > widest:
            subsumes = _may_subsume(learner.population.rules[slot], settings, subsuming_error)
            if (settings.ga_subsumption and subsumes) or lies_within(other, condition):
                host, widest = slot, count_bits(other)
    if host >= 0:
        add_copies(learner.population, host, ONE_COPY)
        return count
    room[count] = admit(learner, child)
    return count + 1


@kernel
def subsume_in_niche(learner: Learner, niche: Niche) -> int:
    """Action-set subsumption. Moves the survivors to the front of `niche`, and counts them."""
    population, bits, settings = learner.population, learner.conditions.bits, learner.settings
    subsumer, widest = NO_SLOT, -1
    for slot in niche:
        able = _may_subsume(population.rules[slot], settings, settings.error_threshold)
        if able and count_bits(bits[slot]) > widest:
            subsumer, widest = slot, count_bits(bits[slot])
    if subsumer < 0:
        return len(niche)
    survivors, signatures = 0, learner.conditions.signatures
    for slot in niche:
        may_lie_within = slot != subsumer and not signatures[subsumer] & ~signatures[slot]
        if may_lie_within and lies_within(bits[slot], bits[subsumer]):
            copies = population.rules[slot].numerosity
            add_copies(population, np.int64(slot), -copies)
            add_copies(population, subsumer, copies)
        else:
            niche[survivors] = slot
            survivors += 1
    return survivors


@kernel(inline=True)
def _may_subsume(rule: Record, settings: Record, error_limit: float) -> bool:
    return rule.error < error_limit and rule.experience > settings.subsumption_experience
