"""The three steps that every kind of trial is made of: decide, update and breed.

A trial finds its action set, corrects each rule's prediction and error in its own way, and calls
`update`. If `breed` then makes children, the trial places them. It ends with `trim`, the only
step that deletes. `explore` is the plainest such trial.
"""

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ZERO
from parsimon.jit.kernel import kernel
from parsimon.jit.random import below, uniform
from parsimon.xcs.conditions import Levels, gather, match
from parsimon.xcs.learner import Learner, admit, start_rule, trim
from parsimon.xcs.operators.fitness import count_visit, step_size, to_accuracies, update_fitness
from parsimon.xcs.operators.genetic import breed, insert, mutate_action, subsume_in_niche
from parsimon.xcs.operators.variation import cover
from parsimon.xcs.population import Niche, Rules
from parsimon.xcs.votes import Record


@kernel
def explore(learner: Learner, inputs: Levels, rewards: NDArray[np.float64]) -> None:
    """Try an action on each input, and learn from its reward alone.

    `rewards` has shape (inputs, actions), on a scale from 0 to 1. A trial reads one of its row.
    """
    population, settings, room = learner.population, learner.settings, learner.members[0]
    for trial in range(len(inputs)):
        levels = inputs[trial]
        population.ledger.trials += 1
        match_and_cover(learner, levels)
        if settings.exploration_rate == 1 or uniform(learner.generator) < settings.exploration_rate:
            action = below(learner.generator, len(population.advocates))
        else:
            action = best_action(learner, np.int64(1))
        count = gather(population, learner.matched, action, room)
        reinforce(population.rules, room[:count], rewards[trial, action], settings)
        count = update(learner, room[:count])
        if breed(learner, room[:count], levels, settings.mutation_rate):
            place_children(learner, count)
        trim(learner)


@kernel(inline=True)
def decide(learner: Learner, levels: Levels, action: int) -> int:
    """Begin a trial whose action is known. Lists its set in `members[0]`, and counts it."""
    learner.population.ledger.trials += 1
    match(learner.population, learner.conditions, levels, learner.matched)
    return gather(learner.population, learner.matched, action, learner.members[0])


@kernel(inline=True)
def match_and_cover(learner: Learner, levels: Levels) -> None:
    """Form the match set, with a random new rule for each action that it lacks."""
    population, features = learner.population, learner.conditions.features
    match(population, learner.conditions, levels, learner.matched)
    for action in range(len(population.advocates)):
        advocates = ZERO
        for word in range(population.ledger.used_words):
            advocates |= learner.matched[word] & population.advocates[action, word]
        if not advocates:
            rate = learner.settings.wildcard_rate
            cover(learner.newborn_bits[0], features, levels, rate, learner.generator)
            start_rule(learner.newborn[0], action, population.ledger.trials)
            admit(learner, np.int64(0))


@kernel
def fill_payoffs(learner: Learner, fitness_power: int) -> float:
    """The match set's prediction array, with 0 for an action without rules. Returns its best."""
    population, room, best = learner.population, learner.members[0], -np.inf
    for action in range(len(learner.payoffs)):
        weighted = total = 0.0
        for slot in room[: gather(population, learner.matched, action, room)]:
            weight = population.rules[slot].fitness ** fitness_power
            weighted += population.rules[slot].prediction * weight
            total += weight
        learner.payoffs[action] = weighted / total if total > 0.0 else 0.0
        best = max(best, learner.payoffs[action])
    return best


@kernel(inline=True)
def best_action(learner: Learner, fitness_power: int) -> int:
    """Any one of those for which the match set predicts the most."""
    best, chosen, tied = fill_payoffs(learner, fitness_power), 0, 0
    for action in range(len(learner.payoffs)):
        if learner.payoffs[action] == best:
            tied += 1
            if below(learner.generator, tied) == 0:
                chosen = action
    return chosen


@kernel(inline=True)
def reinforce(rules: Rules, niche: Niche, payoff: float, settings: Record) -> None:
    """Move each rule's ε, and then its p, towards a payoff.

    With p first, every rule would look faultless after its first reward, and luck would breed.
    """
    rate = settings.learning_rate
    for slot in niche:
        rule = rules[slot]
        step = step_size(rule, rate) if settings.early_averaging else rate
        rule.error += step * (abs(payoff - rule.prediction) - rule.error)
        rule.prediction += step * (payoff - rule.prediction)


@kernel(inline=True)
def update(learner: Learner, niche: Niche) -> int:
    """Count the visit, and share out fitness by the rules' errors, which must be up to date.

    Returns how many rules survive action-set subsumption, at the front of `niche`.
    """
    population, settings = learner.population, learner.settings
    count_visit(population, niche, settings.learning_rate)
    for member in range(len(niche)):
        learner.accuracies[member] = population.rules[niche[member]].error
    to_accuracies(learner.accuracies[: len(niche)], settings)
    update_fitness(population, niche, learner.accuracies, settings.learning_rate)
    return subsume_in_niche(learner, niche) if settings.action_set_subsumption else len(niche)


@kernel(inline=True)
def place_children(learner: Learner, count: int) -> None:
    """Mutate each child's action and insert it. `count` is the size of its parents' set."""
    room, spare = learner.members[0], learner.members[1]
    for child in range(2):
        if mutate_action(learner, child):
            kin = gather(learner.population, learner.matched, learner.newborn[child].action, spare)
            insert(learner, child, spare, kin, learner.settings.error_threshold)
        else:
            count = insert(learner, child, room, count, learner.settings.error_threshold)
