"""Trials on labelled rows, where the reward of every action is known."""

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel
from parsimon.jit.random import uniform
from parsimon.xcs.conditions import Levels, gather, match
from parsimon.xcs.evidence import estimate, find_rows, weigh
from parsimon.xcs.fitness import accuracy, count_visit, update_fitness
from parsimon.xcs.genetic import breed, breeding_is_due, insert
from parsimon.xcs.guidance import Guide, grow, polish
from parsimon.xcs.learner import Learner, start_rule, trim


@kernel
def study(
    learner: Learner, guide: Guide, inputs: Levels, labels: NDArray[np.int32], guidance: float, tries: int
) -> None:
    population, settings, room = learner.population, learner.settings, learner.members[0]
    for trial in range(len(inputs)):
        levels, label = inputs[trial], np.int64(labels[trial])
        population.ledger.trials += 1
        match(population, learner.conditions, levels, learner.matched)
        count = gather(population, learner.matched, label, room)
        if count == 0 or uniform(learner.generator) < guidance:
            condition = learner.newborn_bits[0]
            grow(guide, condition, levels, label, tries, learner.generator)
            polish(guide, condition, levels, label, guide.evidence.everyone, 0.0, 0.0)
            start_rule(learner.newborn[0], label, population.ledger.trials)
            count = insert(learner, 0, room, count, _measure(learner, guide, 0))
        count_visit(population, room[:count], settings.learning_rate)
        for member in range(count):
            learner.accuracies[member] = accuracy(population.rules[room[member]].error, settings)
        update_fitness(population, room[:count], learner.accuracies, settings.learning_rate)
        if breeding_is_due(population, room[:count], settings.ga_interval):
            breed(learner, room[:count], levels)
            for child in range(2):
                count = insert(learner, child, room, count, _measure(learner, guide, child))
        trim(learner)


@kernel
def _measure(learner: Learner, guide: Guide, child: int) -> float:
    rule, evidence = learner.newborn[child], guide.evidence
    find_rows(evidence, guide.features, learner.newborn_bits[child], evidence.everyone, guide.rows)
    right, total = weigh(evidence, guide.rows, rule.action)
    rule.prediction = estimate(right, total, guide.caution)
    rule.error = 1.0 - rule.prediction
    return rule.error + 1e-12
