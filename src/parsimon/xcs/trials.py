"""Plain XCS: trials that try one action and learn from its reward alone."""

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ZERO
from parsimon.jit.kernel import kernel
from parsimon.jit.random import below
from parsimon.xcs.conditions import Levels, gather, match
from parsimon.xcs.fitness import accuracy, count_visit, step_size, update_fitness
from parsimon.xcs.genetic import breed, breeding_is_due, insert, mutate_action
from parsimon.xcs.learner import Learner, admit, start_rule, trim
from parsimon.xcs.population import Niche
from parsimon.xcs.subsumption import subsume_in_niche
from parsimon.xcs.variation import cover


@kernel
def explore(learner: Learner, inputs: Levels, rewards: NDArray[np.float64]) -> None:
    """Run one explore trial on each input.

    `rewards` has shape (inputs, actions), on a scale from 0 to 1. A trial reads one of its row.
    """
    population, settings = learner.population, learner.settings
    room, spare = learner.members[0], learner.members[1]
    for trial in range(len(inputs)):
        levels = inputs[trial]
        population.ledger.trials += 1
        match(population, learner.conditions, levels, learner.matched)
        _cover_absent_actions(learner, levels)
        action = below(learner.generator, len(population.advocates))
        count = gather(population, learner.matched, action, room)
        _reinforce(learner, room[:count], rewards[trial, action])
        if settings.action_set_subsumption:
            count = subsume_in_niche(learner, room[:count])
        if breeding_is_due(population, room[:count], settings.ga_interval):
            breed(learner, room[:count], levels)
            for child in range(2):
                if mutate_action(learner, child):
                    kin = gather(population, learner.matched, learner.newborn[child].action, spare)
                    insert(learner, child, spare, kin, settings.error_threshold)
                else:
                    count = insert(learner, child, room, count, settings.error_threshold)
        trim(learner)


@kernel(inline=True)
def _cover_absent_actions(learner: Learner, levels: Levels) -> None:
    population, features = learner.population, learner.conditions.features
    for action in range(len(population.advocates)):
        advocates = ZERO
        for word in range(population.ledger.used_words):
            advocates |= learner.matched[word] & population.advocates[action, word]
        if not advocates:
            rate = learner.settings.wildcard_rate
            cover(learner.newborn_bits[0], features, levels, rate, learner.generator)
            start_rule(learner.newborn[0], action, population.ledger.trials)
            admit(learner, np.int64(0))


@kernel(inline=True)
def _reinforce(learner: Learner, niche: Niche, reward: float) -> None:
    """Update the action set: ε, then p, then F.

    With p first, every rule would look faultless after its first reward, and luck would breed.
    """
    population, settings = learner.population, learner.settings
    rate = settings.learning_rate
    count_visit(population, niche, rate)
    for member in range(len(niche)):
        rule = population.rules[niche[member]]
        step = step_size(rule, rate) if settings.early_averaging else rate
        rule.error += step * (abs(reward - rule.prediction) - rule.error)
        rule.prediction += step * (reward - rule.prediction)
        learner.accuracies[member] = accuracy(rule.error, settings)
    update_fitness(population, niche, learner.accuracies, rate)
