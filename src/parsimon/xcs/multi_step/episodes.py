"""Whole episodes in a maze, inside one kernel."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel
from parsimon.jit.random import below
from parsimon.xcs.conditions import Levels
from parsimon.xcs.learner import Learner
from parsimon.xcs.multi_step.steps import Payoffs, choose, learn_step, predict
from parsimon.xcs.votes import Record

TOTALS = np.dtype([("episodes", np.int64), ("steps", np.int64)])
"""The explore episodes so far, and the steps of both kinds of episode."""


class World(NamedTuple):
    levels: Levels
    """Shape (cells, features); what is sensed in each empty cell."""
    moves: NDArray[np.int32]
    """Shape (cells, actions); the cell that each move leads to, or -1 for food, which pays 1."""
    payoffs: Payoffs
    settings: Record
    """Of `EpisodeSettings`."""
    totals: Record
    """One `TOTALS`."""


@kernel
def run_episodes(learner: Learner, world: World, count: int, last_step: int) -> None:
    """Run `count` explore episodes, each followed by an exploit episode, or up to `last_step`."""
    for episode in range(2 * count):
        if world.totals.steps < last_step:
            explores = episode % 2 == 0
            world.totals.episodes += explores
            _run_episode(learner, world, explores, last_step)


@kernel(inline=True)
def _run_episode(learner: Learner, world: World, explores: bool, last_step: int) -> None:
    settings, levels, payoffs = world.settings, world.levels, world.payoffs
    power, interval = settings.fitness_power, settings.teleport_interval * explores
    cell = below(learner.generator, len(levels))
    # An exploit episode that outlasts the cells is circling, and would drown out all other lessons.
    longest = settings.max_steps if explores else min(settings.max_steps, len(levels))
    for step in range(1, 1 + min(longest, last_step - world.totals.steps)):
        world.totals.steps += 1
        action = choose(learner, levels[cell], payoffs, power, settings.exploration_rate * explores)
        reached, payoff = np.int64(world.moves[cell, action]), 1.0
        if reached >= 0:
            payoff = settings.discount * predict(learner, levels[reached], payoffs, power)
        learn_step(learner, levels[cell], action, payoff, settings.gradient != 0, explores)
        if reached < 0:
            return
        teleports = interval > 0 and step % interval == 0
        cell = below(learner.generator, len(levels)) if teleports else reached
