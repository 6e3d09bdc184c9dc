"""Explore an environment, check the policy now and then, and keep the best that was seen.

With rules that cover many states, the policy of Q-learning does not settle, but comes and goes.
"""

import math
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from parsimon.deadline import Deadline, Progress, no_progress
from parsimon.errors import InputError
from parsimon.models.json_data import JsonDict
from parsimon.wording import option
from parsimon.xcs.agents.episodes import enough
from parsimon.xcs.agents.learning import AgentCheck, ReplayLearner
from parsimon.xcs.learner import Snapshot
from parsimon.xcs.listing import census, classifiers
from parsimon.xcs.runs import Callback, RunLimits, XCSRun
from parsimon.xcs.settings import MAX_TRIALS, setting_option

_USUAL_STEPS = 400_000
_STAGES = ((2, 500), (6, 2000), (17, 6000), (75, 12_000))
"""The episodes and steps that each stage adds to a check, while the policy may be the best."""


class AgentRun(XCSRun):
    """It is solved after the explore episodes that reached the environment's `reward_threshold`."""

    _point, every = AgentCheck, 2000

    def __init__(
        self, agent: ReplayLearner, env: Any, name: str = "", seed: int | None = 0
    ) -> None:
        super().__init__(name, agent.settings, seed, agent.memory.seen + _USUAL_STEPS)
        self.agent, self.curve, self.player = agent, agent.curve, agent.player(env)
        self.goal = getattr(getattr(env, "spec", None), "reward_threshold", None)
        self._layout = [repr(agent.spaces), agent.settings.memory_size]
        self._checked = (self.trials, len(self.curve), None)
        self._best: Snapshot | None = None
        self._best_return, self._best_was_cut, self._reseeds = -math.inf, False, True

    @property
    def trials(self) -> int:
        return self.agent.memory.seen

    @property
    def episodes(self) -> int:
        return self.agent.episodes

    @property
    def population(self) -> list[Any]:
        """A condition lists the bins that it accepts."""
        return classifiers(self.agent.learner, 0, 1) if self.agent.learner else []

    @property
    def notices(self) -> list[str]:
        cut = (
            f"While learning, episodes were cut short after {self.player.max_steps:,} steps. If "
            f"the task takes longer, raise {setting_option('max_steps')}."
        )
        return [cut] * self._best_was_cut

    def go(
        self, limits: RunLimits, callback: Callback | None = None, progress: Progress = no_progress
    ) -> None:
        if limits.condense:
            raise InputError(f"{option('condense')} does not apply to an environment.")
        if limits.time_limit:
            limits = replace(limits, trials=limits.trials or MAX_TRIALS)
        try:
            self._deadline = Deadline(limits.time_limit)
            self._check()  # what the agent knows already is the policy to beat
            super().go(limits, callback, progress)
        finally:
            self.agent.solved_at, self.agent.complete = self.solved_at, self.complete
            if self._best:
                self.agent.restore(self._best)

    def _learn(self, trials: int, last_episode: int) -> None:
        """One episode, which only a limit cuts short."""
        agent, env, spaces = self.agent, self.player.env, self.agent.spaces
        longest = min(agent.settings.max_steps, agent.settings.teleport_interval or MAX_TRIALS)
        before = spaces.numbers(env.reset(seed=self._new_seed() if self._reseeds else None)[0])
        self._reseeds = False
        for left in reversed(range(min(longest, self._last_trial - self.trials))):
            action = agent.explore(before)
            seen, reward, terminated, truncated, _ = env.step(spaces.first_action + action)
            after, truncated = spaces.numbers(seen), truncated or not left or self._deadline.passed
            agent.observe(before, after, action, reward, terminated, truncated)
            if terminated or truncated:
                return
            before = after

    def _check(self) -> None:
        if self.agent.learner is None:
            return
        episodes, cut = self.player.episodes(self.agent.best_action, self._new_seed()), False
        returns: list[float] = []
        self._reseeds = True
        for stage in _STAGES:
            for episode in enough(episodes, *stage):
                if self._deadline.passed:
                    return
                returns.append(episode.total)
                cut |= episode.cut
            mean, error = float(np.mean(returns)), float(np.std(returns)) / math.sqrt(len(returns))
            may_solve = self.goal is not None and mean >= self.goal
            if mean <= self._best_return or (stage == _STAGES[-2] and not may_solve):
                break
        is_best = mean > self._best_return
        point = AgentCheck(self.episodes, self.trials, mean, **census(self.agent.learner))
        self._record(point, self.goal is not None and mean - error >= self.goal and is_best)
        if is_best:
            self._best, self._best_return, self._best_was_cut = self.agent.population(), mean, cut

    def _new_seed(self) -> int:
        return int(self.agent.random.integers(1 << 31))

    def _status(self) -> str:
        return f"{self.episodes:,} episodes, best return {self._best_return:.3g}"

    def _learnt(self) -> JsonDict:
        return self.agent.to_dict(True, self._best)

    def _restore(self, learnt: JsonDict, same_seed: bool) -> None:
        self.agent.restored(learnt)
        if not same_seed:
            self.agent.random = np.random.default_rng(self.seed)


def registered_run(name: str, seed: int | None, changes: dict[str, Any]) -> AgentRun:
    """A new agent in one of Gymnasium's registered environments."""
    try:
        import gymnasium
    except ImportError as error:
        raise InputError("Environments need an extra: pip install 'parsimon[gym]'.") from error
    try:
        with warnings.catch_warnings(action="ignore"):  # the error repeats them
            env = gymnasium.make(name)
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(f"Cannot make the environment {name!r}: {error}") from error
    return AgentRun(ReplayLearner.of(env, changes, seed), env, f"gym:{name}", seed)
