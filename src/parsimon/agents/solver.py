"""An agent on one of Gymnasium's registered environments, as `solve` runs it."""

import warnings
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import Any

from parsimon.agents.agent import XCSAgent
from parsimon.agents.episodes import enough
from parsimon.agents.policies import Policy
from parsimon.deadline import Progress, no_progress, working_time
from parsimon.errors import InputError
from parsimon.wording import option
from parsimon.xcs.limits import Limits

_FEWEST_EPISODES, _MOST_EPISODES, _STEPS_TESTED = 100, 1000, 40_000


@dataclass(frozen=True)
class GymSolution:
    problem: str
    agent: XCSAgent
    seconds: float
    """Of learning and its checks."""
    mean_return: float
    tested: int
    """The new episodes that this is the mean of. Short ones are cheap, and vary more."""
    goal: float | None
    policy: Policy | None
    """None if the run ended before the agent had rules."""

    @property
    def complete(self) -> bool:
        return self.agent.complete_


class GymSolver:
    """The state of one run, which outlives Ctrl-C."""

    def __init__(self, name: str, seed: int, changes: dict[str, Any]) -> None:
        self._name, self._env = name, _environment(name)
        self._agent, self._seconds = XCSAgent(self._env, random_state=seed, **changes), 0.0

    def run(self, limits: Limits, progress: Progress = no_progress) -> None:
        if limits.condense:
            raise InputError(f"{option('condense')} does not apply to an environment.")
        began = working_time()
        try:
            self._agent.learn(
                self._env,
                limits.episodes,
                steps=limits.trials,
                time_limit=limits.time_limit,
                stop_when_solved=limits.stop_when_solved,
                progress=progress,
            )
        finally:
            self._seconds = working_time() - began

    def solution(self) -> GymSolution:
        agent, env = self._agent, self._env
        player = agent._player(env)
        episodes = player.episodes(agent._learner.best_action, seed=0)
        played = islice(enough(episodes, _FEWEST_EPISODES, _STEPS_TESTED), _MOST_EPISODES)
        returns = [each.total for each in played]
        policy = agent.policy(env, episodes=len(returns)) if agent.curve_ else None
        figures = self._seconds, fmean(returns), len(returns), env.spec.reward_threshold
        return GymSolution(f"gym:{self._name}", agent, *figures, policy)


def _environment(name: str) -> Any:
    try:
        import gymnasium
    except ImportError as error:
        raise InputError("Environments need an extra: pip install 'parsimon[gym]'.") from error
    try:
        with warnings.catch_warnings(action="ignore"):  # the error repeats them
            return gymnasium.make(name)
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(f"Cannot make the environment {name!r}: {error}") from error
