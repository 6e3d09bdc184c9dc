"""One step of multi-step XCS: choose an action, and learn from where it led.

No action set is kept from one step to the next, since a slot that deletion frees is soon reused.
`learn_step` forms the previous set from the previous input, and deletes only when it is done.
"""

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel
from parsimon.jit.random import below, uniform
from parsimon.xcs.conditions import Levels, gather, match
from parsimon.xcs.learner import Learner, trim
from parsimon.xcs.operators.fitness import step_size
from parsimon.xcs.operators.genetic import breed
from parsimon.xcs.population import Niche, Rules
from parsimon.xcs.trials import match_and_cover, place_children, reinforce, update
from parsimon.xcs.votes import Record

Payoffs = NDArray[np.float64]
"""Shape (actions,); room for a prediction array."""


@kernel
def predict(learner: Learner, levels: Levels, payoffs: Payoffs, fitness_power: int) -> float:
    """Fill in the prediction array, with 0 for an action without rules. Returns its best entry.

    The population stays as it is.
    """
    population, room, best = learner.population, learner.members[0], -np.inf
    match(population, learner.conditions, levels, learner.matched)
    for action in range(len(payoffs)):
        weighted = total = 0.0
        for slot in room[: gather(population, learner.matched, action, room)]:
            weight = population.rules[slot].fitness ** fitness_power
            weighted += population.rules[slot].prediction * weight
            total += weight
        payoffs[action] = weighted / total if total > 0.0 else 0.0
        best = max(best, payoffs[action])
    return best


@kernel
def choose(
    learner: Learner, levels: Levels, payoffs: Payoffs, fitness_power: int, exploration_rate: float
) -> int:
    """A random action at the given rate, or else any one of the best."""
    if uniform(learner.generator) < exploration_rate:
        return below(learner.generator, len(payoffs))
    best, chosen, tied = predict(learner, levels, payoffs, fitness_power), 0, 0
    for action in range(len(payoffs)):
        if payoffs[action] == best:
            tied += 1
            if below(learner.generator, tied) == 0:
                chosen = action
    return chosen


@kernel
def learn_step(
    learner: Learner, levels: Levels, action: int, payoff: float, gradient: bool, explores: bool
) -> None:
    """Move the rules for an input and action towards `payoff`. If it `explores`, the GA runs too.

    The payoff is the reward, plus γ times the best prediction for the next input unless the step
    ended the task. An episode that is only cut short has not ended it.
    """
    population, settings, room = learner.population, learner.settings, learner.members[0]
    population.ledger.trials += explores
    match_and_cover(learner, levels)
    count = gather(population, learner.matched, action, room)
    if gradient:
        _reinforce_by_gradient(population.rules, room[:count], payoff, settings)
    else:
        reinforce(population.rules, room[:count], payoff, settings)
    count = update(learner, room[:count])
    if explores and breed(learner, room[:count], levels, settings.mutation_rate):
        place_children(learner, count)
    trim(learner)


@kernel(inline=True)
def _reinforce_by_gradient(rules: Rules, niche: Niche, payoff: float, settings: Record) -> None:
    """After Butz, Goldberg and Lanzi: an overgeneral rule hardly moves, so its error shows."""
    rate, fitness = settings.learning_rate, 1e-300
    for slot in niche:
        fitness += rules[slot].fitness
    for slot in niche:
        rule = rules[slot]
        step = step_size(rule, rate) if settings.early_averaging else rate
        rule.error += step * (abs(payoff - rule.prediction) - rule.error)
        rule.prediction += rate * (payoff - rule.prediction) * rule.fitness / fitness
