"""Explore an environment, check the policy now and then, and keep the best that was seen.

With rules that cover many states, the policy of Q-learning does not settle, but comes and goes.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from parsimon.agents.episodes import Player, enough
from parsimon.agents.learning import ReplayLearner
from parsimon.deadline import Deadline, Progress
from parsimon.xcs.learner import Snapshot
from parsimon.xcs.limits import Limits

_USUAL_STEPS = 400_000

_STEPS_BETWEEN_CHECKS = 2000
_STAGES = ((2, 500), (6, 2000), (17, 6000), (75, 12_000))
"""The episodes and steps that each stage adds to a check, while the policy may be the best."""


class Check(NamedTuple):
    episodes: int
    trials: int
    """The explore episodes, and their steps, since the agent was made."""
    mean_return: float
    rules: int


class Training:
    """One call of `learn`. Checks are appended to `curve`."""

    def __init__(self, learner: ReplayLearner, env: Any, curve: list[Check]) -> None:
        self._learner, self._env, self._curve = learner, env, curve
        self._player = Player(env, learner.spaces, learner.settings.episodes.max_steps)
        self._goal = getattr(getattr(env, "spec", None), "reward_threshold", None)
        self._best: Snapshot | None = None
        self._best_return = -math.inf
        self.solved_at: int | None = None
        """The explore episodes after which the environment's `reward_threshold` was reached."""
        self.complete = False

    def run(self, limits: Limits, progress: Progress) -> None:
        learner, deadline = self._learner, Deadline(limits.time_limit)
        unbounded = limits.episodes or limits.time_limit
        steps = limits.trials or (math.inf if unbounded else _USUAL_STEPS)
        episodes = limits.episodes or math.inf
        first_step, first_episode = learner.memory.seen, learner.episodes
        try:
            self._check(deadline)
            while not (self.solved_at is not None and limits.stop_when_solved):
                share = max(
                    (learner.memory.seen - first_step) / steps,
                    (learner.episodes - first_episode) / episodes,
                )
                if share >= 1:
                    break
                if deadline.passed:
                    return
                share = max(
                    share, 1 - deadline.left / limits.time_limit if limits.time_limit else 0
                )
                progress(
                    share, f"{learner.episodes:,} episodes, best return {self._best_return:.3g}"
                )
                self._explore(first_step + steps, first_episode + episodes, deadline)
                self._check(deadline)
            self.complete = True
        finally:
            if self._best:
                learner.restore(self._best)

    def _explore(self, last_step: float, last_episode: float, deadline: Deadline) -> None:
        learner = self._learner
        seed: int | None = self._new_seed()
        due = min(learner.memory.seen + _STEPS_BETWEEN_CHECKS, last_step)
        while learner.memory.seen < due and learner.episodes < last_episode and not deadline.passed:
            self._run_episode(seed, last_step - learner.memory.seen)
            seed = None

    def _run_episode(self, seed: int | None, steps_left: float) -> None:
        learner, spaces, settings = self._learner, self._learner.spaces, self._learner.settings
        longest = min(settings.episodes.max_steps, settings.episodes.teleport_interval or math.inf)
        before = spaces.numbers(self._env.reset(seed=seed)[0])
        for steps in reversed(range(int(min(longest, steps_left)))):
            action = learner.explore(before)
            seen, reward, terminated, truncated, _ = self._env.step(spaces.first_action + action)
            after = spaces.numbers(seen)
            learner.observe(before, after, action, reward, terminated, truncated or not steps)
            if terminated or truncated:
                return
            before = after

    def _check(self, deadline: Deadline) -> None:
        learner, population = self._learner, self._learner.population()
        if population is None:
            return
        episodes = self._player.episodes(learner.best_action, self._new_seed())
        returns: list[float] = []
        for stage in _STAGES:
            for episode in enough(episodes, *stage):
                if deadline.passed:
                    return
                returns.append(episode.total)
            mean, error = float(np.mean(returns)), float(np.std(returns)) / math.sqrt(len(returns))
            may_solve = self._goal is not None and mean >= self._goal
            if mean <= self._best_return or (stage == _STAGES[-2] and not may_solve):
                break
        self._curve.append(
            Check(learner.episodes, learner.memory.seen, mean, len(population.rules))
        )
        if mean > self._best_return:
            self._best, self._best_return = population, mean
            if self.solved_at is None and self._goal is not None and mean - error >= self._goal:
                self.solved_at = learner.episodes

    def _new_seed(self) -> int:
        return int(self._learner.random.integers(1 << 31))
