"""Learn from steps that were taken outside any kernel, as in a Gymnasium environment."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel
from parsimon.jit.random import below, uniform
from parsimon.xcs.conditions import Levels, accept_only, drop_if_idle, drop_test, gather
from parsimon.xcs.learner import Learner, admit, start_rule, trim
from parsimon.xcs.multi_step.steps import learn_step, predict
from parsimon.xcs.votes import Record


class Transitions(NamedTuple):
    """Each array has a row for each step."""

    before: Levels
    actions: NDArray[np.int64]
    rewards: NDArray[np.float64]
    after: Levels
    terminated: NDArray[np.bool_]
    """Whether the step ended the task. One that only ended the episode's time did not."""


@kernel
def replay(learner: Learner, steps: Transitions, settings: Record) -> None:
    """Learn from each step in turn. `settings` holds the own fields of `AgentSettings`."""
    population, payoffs, power = learner.population, learner.payoffs, settings.fitness_power
    for step in range(len(steps.actions)):
        before, action, payoff = steps.before[step], steps.actions[step], steps.rewards[step]
        if not steps.terminated[step]:
            payoff += settings.discount * predict(learner, steps.after[step], power)
        best = predict(learner, before, power)
        payoff -= settings.action_gap * (best - payoffs[action])
        if gather(population, learner.matched, action, learner.members[0]) < settings.cover_depth:
            _cover_every_action(learner, before, settings.cover_spread)
        learn_step(learner, before, action, payoff, settings.gradient != 0, np.bool_(True))


@kernel
def _cover_every_action(learner: Learner, levels: Levels, spread: float) -> None:
    """One small box round the input, for all actions, so that their predictions err alike."""
    features, generator = learner.conditions.features, learner.generator
    condition = learner.newborn_bits[0]
    for column in range(len(features)):
        feature, level = features[column], levels[column]
        drop_test(condition, feature)
        if level != feature.missing and uniform(generator) >= learner.settings.wildcard_rate:
            reach = 1 + int(spread * (feature.missing - feature.first)) * feature.ordered
            low, high = level - below(generator, reach), level + below(generator, reach)
            accept_only(condition, feature, max(low, feature.first), min(high, feature.missing - 1))
            drop_if_idle(condition, feature)
    for action in range(len(learner.payoffs)):
        start_rule(learner.newborn[0], action, learner.population.ledger.trials)
        learner.newborn[0].prediction = learner.payoffs[action]
        admit(learner, np.int64(0))
    trim(learner)
