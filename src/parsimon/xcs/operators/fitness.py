"""The updates that the rules of a niche share: their size estimate and their fitness."""

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel
from parsimon.xcs.population import Niche, Population, copies_in
from parsimon.xcs.votes import Record, post_vote


@kernel(inline=True)
def step_size(rule: Record, learning_rate: float) -> float:
    """The step of a visit that is not counted yet: a plain average, until β is the larger."""
    return max(1.0 / (rule.experience + 1), learning_rate)


@kernel(inline=True)
def to_accuracies(errors: NDArray[np.float64], settings: Record) -> None:
    """Turn each ε into κ: 1 under ε0, and α·(ε/ε0)^−ν from there on."""
    threshold, falloff = settings.error_threshold, settings.accuracy_falloff
    power = settings.accuracy_power
    for member in range(len(errors)):
        ratio, accuracy = threshold / errors[member], falloff
        for digit in range(5):  # of ν, which is under 32; a fixed count lets this vectorise
            accuracy *= ratio if power >> digit & 1 else 1.0
            ratio *= ratio
        errors[member] = 1.0 if errors[member] < threshold else accuracy


@kernel(inline=True)
def count_visit(population: Population, niche: Niche, learning_rate: float) -> None:
    """Raise each rule's experience and update its estimate of the niche's size.

    `update_fitness` must follow, since it posts the deletion votes that this changes.
    """
    size = copies_in(population.rules, niche)
    for slot in niche:
        rule = population.rules[slot]
        rule.niche_size += step_size(rule, learning_rate) * (size - rule.niche_size)
        rule.experience += 1


@kernel(inline=True)
def update_fitness(
    population: Population, niche: Niche, accuracies: NDArray[np.float64], learning_rate: float
) -> None:
    """Move each F towards the rule's relative accuracy κ·n / Σ κ·n.

    `accuracies[i]` is the κ of the rule in slot `niche[i]`.
    """
    rules, ledger = population.rules, population.ledger
    total = 0.0
    for member in range(len(niche)):
        total += accuracies[member] * rules[niche[member]].numerosity
    scale = 1.0 / total if total > 1e-300 else 0.0
    gained = 0.0
    for member in range(len(niche)):
        rule = rules[niche[member]]
        change = learning_rate * (accuracies[member] * rule.numerosity * scale - rule.fitness)
        rule.fitness += change
        gained += change
        post_vote(population.votes, ledger, rule, niche[member])
    ledger.fitness += gained
