"""The steps of multi-step XCS: choose an action, and learn from where it led.

No action set is kept from one step to the next, since a slot that deletion frees is soon reused.
`learn_step` forms the previous set from the previous input, and deletes only when it is done.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel
from parsimon.jit.random import below, uniform
from parsimon.xcs.conditions import Levels, gather, match
from parsimon.xcs.learner import Learner, trim
from parsimon.xcs.operators.fitness import step_size
from parsimon.xcs.operators.genetic import breed
from parsimon.xcs.population import Niche, Rules
from parsimon.xcs.trials import (
    best_action,
    fill_payoffs,
    match_and_cover,
    place_children,
    reinforce,
    update,
)
from parsimon.xcs.votes import Record

POSITION = np.dtype([(name, np.int64) for name in ("episodes", "steps", "step", "cell")])
"""The episodes of both kinds that have ended, the steps of all and of this one, and its cell."""


class World(NamedTuple):
    levels: Levels
    """Shape (cells, features); what is sensed in each empty cell."""
    moves: NDArray[np.int32]
    """Shape (cells, actions); the cell that each move leads to, or -1 for food, which pays 1."""
    settings: Record
    """The own fields of `EpisodeSettings`."""
    position: Record
    """One `POSITION`."""


@kernel
def walk(learner: Learner, world: World, steps: int, last_episode: int) -> None:
    """Explore and exploit episodes in turn, for so many `steps` or up to so many of each."""
    settings, levels, at = world.settings, world.levels, world.position
    power, interval = settings.fitness_power, settings.teleport_interval
    for _ in range(steps):
        if at.episodes >= 2 * last_episode:
            return
        explores = at.episodes % 2 == 0
        if at.step == 0 or (explores and interval > 0 and at.step % interval == 0):
            at.cell = below(learner.generator, len(levels))
        action = choose(
            learner, levels[at.cell], power, learner.settings.exploration_rate * explores
        )
        reached, payoff = np.int64(world.moves[at.cell, action]), 1.0
        if reached >= 0:
            payoff = settings.discount * predict(learner, levels[reached], power)
        learn_step(learner, levels[at.cell], action, payoff, settings.gradient != 0, explores)
        at.steps, at.step, at.cell = at.steps + 1, at.step + 1, max(reached, 0)
        # An exploit episode that outlasts the cells is circling, and would drown out all the rest.
        if (
            reached < 0
            or at.step >= settings.max_steps
            or (not explores and at.step >= len(levels))
        ):
            at.episodes, at.step = at.episodes + 1, 0


@kernel
def predict(learner: Learner, levels: Levels, fitness_power: int) -> float:
    """Fill in `learner.payoffs` for an input, and return its best entry. No rule changes."""
    match(learner.population, learner.conditions, levels, learner.matched)
    return fill_payoffs(learner, fitness_power)


@kernel(inline=True)
def choose(learner: Learner, levels: Levels, fitness_power: int, exploration_rate: float) -> int:
    """A random action at the given rate, or else any one of the best."""
    if uniform(learner.generator) < exploration_rate:
        return below(learner.generator, len(learner.payoffs))
    match(learner.population, learner.conditions, levels, learner.matched)
    return best_action(learner, fitness_power)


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
