"""`XCSAgent`: multi-step XCS for any environment that has Gymnasium's interface."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Progress, no_progress
from parsimon.errors import InputError, check_number
from parsimon.learners.policies import MOST_RULES, Policy, distilled
from parsimon.models.json_data import JsonDict
from parsimon.storage.atomic import PathLike
from parsimon.wording import counted
from parsimon.xcs.agents.learning import AgentCheck, ReplayLearner
from parsimon.xcs.agents.run import AgentRun
from parsimon.xcs.agents.settings import AgentSettings
from parsimon.xcs.runs import Callback, RunLimits


class XCSAgent:
    """Learns by multi-step XCS what to do in an environment that has discrete actions.

    Args:
        env: Gives the spaces, which your own loop needs. `learn` takes them from its own.
        observation_names, action_names: For the rules. Gymnasium's classic tasks have their own.
        random_state: A whole number fixes a run, unless a time limit ends it.
        settings: Fields of `AgentSettings`, such as `population_size`,
            `selection`, `discount` and `exploration_rate`.
    """

    def __init__(
        self,
        env: Any = None,
        *,
        observation_names: Sequence[str] | None = None,
        action_names: Sequence[str] | None = None,
        random_state: int | None = None,
        **settings: Any,
    ) -> None:
        if random_state is not None:
            check_number("random_state", random_state, 0, whole=True)
        AgentSettings().changed(**settings)
        self._arguments = settings, random_state, observation_names, action_names
        self._started: ReplayLearner | None = None
        if env is not None:
            self._meet(env)

    def __repr__(self) -> str:
        if self._started is None:
            return "XCSAgent()"
        return (
            f"<XCSAgent after {counted(self.episodes_, 'episode')}, {counted(self.steps_, 'step')}>"
        )

    @property
    def curve_(self) -> list[AgentCheck]:
        """A point for each time that `learn` tried the policy."""
        return self._started.curve if self._started else []

    @property
    def solved_at_(self) -> int | None:
        """The explore episodes after which the last `learn` reached the `reward_threshold`."""
        return self._started.solved_at if self._started else None

    @property
    def complete_(self) -> bool:
        """False if a time limit or Ctrl-C ended the last `learn`."""
        return not self._started or self._started.complete

    @property
    def steps_(self) -> int:
        """Those that it has learnt from."""
        return self._learner.memory.seen

    @property
    def episodes_(self) -> int:
        return self._learner.episodes

    @property
    def settings_(self) -> dict[str, Any]:
        """Every setting, given or derived from the spaces."""
        return self._learner.settings.to_dict()

    def learn(
        self,
        env: Any,
        episodes: int | None = None,
        *,
        steps: int | None = None,
        time_limit: float | None = None,
        stop_when_solved: bool = True,
        every: int | None = None,
        callback: Callback | None = None,
        progress: Progress = no_progress,
    ) -> Self:
        """Explore until a limit, by default 400,000 steps, or until the task is solved.

        It goes on from what the agent knows, and ends with the best policy that it checked. So
        does Ctrl-C, which is then raised again. `every` and `callback` are those of `solve`.
        """
        for name, count in (("steps", steps), ("episodes", episodes)):
            if count is not None:
                check_number(name, count, 1, whole=True)
        run = AgentRun(self._meet(env), env)
        ends = steps and run.trials + steps, episodes and run.episodes + episodes
        run.go(RunLimits(*ends, time_limit, stop_when_solved, every=every), callback, progress)
        _warn(run.notices)
        return self

    def act(self, observation: Any) -> int:
        """The best known action. The agent stays as it is."""
        spaces = self._learner.spaces
        return spaces.first_action + self._learner.best_action(spaces.numbers(observation))

    def explore(self, observation: Any) -> int:
        """An action to learn from: a random one at the exploration rate, or else the best."""
        spaces = self._learner.spaces
        return spaces.first_action + self._learner.explore(spaces.numbers(observation))

    def observe(
        self,
        observation: Any,
        action: int,
        reward: float,
        next_observation: Any,
        terminated: bool,
        truncated: bool = False,
    ) -> None:
        """Learn from one step. The last four arguments are those that `env.step` returned."""
        spaces = self._learner.spaces
        before, after = spaces.numbers(observation), spaces.numbers(next_observation)
        code = spaces.action_code(action)
        self._learner.observe(before, after, code, reward, terminated, truncated)

    def payoffs(self, observation: Any) -> NDArray[np.float64]:
        """The prediction array: a figure for each action, of which `act` takes the highest."""
        return self._learner.payoffs(self._learner.spaces.numbers(observation)).copy()

    def evaluate(self, env: Any, episodes: int = 100, seed: int | None = 0) -> float:
        """The mean return of `act` over new episodes, each played to its end."""
        check_number("episodes", episodes, 1, whole=True)
        earnings = self._learner.player(env).earnings(self._learner.best_action, seed, episodes)
        _warn(earnings.notices)
        return earnings.mean_return

    def policy(
        self, env: Any = None, *, max_rules: int = MOST_RULES, episodes: int = 100, seed: int = 0
    ) -> Policy:
        """A short list of rules that imitates the agent, and what it earns in `env`.

        Numbered states get one rule for each action, whatever `max_rules` is.
        """
        check_number("episodes", episodes, 1, whole=True)
        if self._learner.population() is None:
            needed = counted(self._learner.settings.random_steps, "step")
            raise InputError(f"The agent has no rules yet. It starts to learn after {needed}.")
        if env is None and not len(self._learner.memory):
            raise InputError("The agent was saved without its steps, so give it the environment.")
        player = None if env is None else self._learner.player(env)
        return distilled(self._learner, player, max_rules, episodes, seed)

    def save(self, path: PathLike, *, rows: bool = False) -> None:
        """Write its rules as JSON, for `load_model`. It can go on learning from new steps.

        With `rows`, the file also holds the remembered steps, so that it goes on as it would have.
        """
        self._learner.save(path, rows)

    def __reduce__(self) -> Any:
        """Like a file, a pickle holds no steps."""
        if self._started is None:
            return super().__reduce__()
        return self._from_dict, (self._started.to_dict(False),)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        if own := self._started:
            twin._started = ReplayLearner(own.spaces, own.settings, None).restored(
                own.to_dict(True)
            )
        return twin

    @classmethod
    def _from_dict(cls, stored: JsonDict) -> Self:
        agent = cls()
        agent._started = ReplayLearner.from_dict(stored)
        return agent

    @property
    def _learner(self) -> ReplayLearner:
        if self._started is None:
            raise InputError("The agent knows no environment. Use XCSAgent(env), or learn(env).")
        return self._started

    def _meet(self, env: Any) -> ReplayLearner:
        self._started = self._started or ReplayLearner.of(env, *self._arguments)
        return self._started


def _warn(notices: list[str]) -> None:
    for notice in notices:
        warnings.warn(notice, stacklevel=3)
