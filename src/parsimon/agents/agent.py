"""`XCSAgent`: the public face of this package."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.agents.episodes import Player
from parsimon.agents.learning import ReplayLearner
from parsimon.agents.policies import Policy, distilled
from parsimon.agents.settings import AgentSettings, split_changes
from parsimon.agents.spaces import Spaces
from parsimon.agents.training import Check, Training
from parsimon.deadline import Progress, no_progress
from parsimon.errors import InputError, check_number
from parsimon.models.files import AGENT, FORMAT
from parsimon.models.json_data import JsonDict, json_data
from parsimon.storage.atomic import PathLike
from parsimon.storage.documents import save_document
from parsimon.wording import counted, option
from parsimon.xcs.limits import Limits


class XCSAgent:
    """Learns by multi-step XCS what to do in an environment that has discrete actions.

    Args:
        env: Gives the spaces, which your own loop needs. `learn` takes them from its own.
        observation_names, action_names: For the rules. Gymnasium's classic tasks have their own.
        random_state: A whole number fixes a run, unless a time limit ends it.
        settings: Fields of `Settings`, `EpisodeSettings` and `ReplaySettings`, such as
            `population_size`, `selection`, `discount` and `exploration_rate`.

    Attributes:
        curve_: A `Check` for each time that `learn` tried the policy.
        solved_at_: The explore episodes after which the last `learn` reached the environment's
            `reward_threshold`; None if it did not.
        complete_: False if a time limit or Ctrl-C ended the last `learn`.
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
            check_number(option("random_state"), random_state, 0, whole=True)
        split_changes(settings)
        self._names, self._seed, self._changes = (
            (observation_names, action_names),
            random_state,
            settings,
        )
        self._started: ReplayLearner | None = None
        self.curve_: list[Check] = []
        self.solved_at_: int | None = None
        self.complete_ = True
        if env is not None:
            self._meet(env)

    def __repr__(self) -> str:
        if self._started is None:
            return "XCSAgent()"
        return (
            f"<XCSAgent after {counted(self.episodes_, 'episode')}, {counted(self.steps_, 'step')}>"
        )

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
        return self._learner.settings.as_dict()

    def learn(
        self,
        env: Any,
        episodes: int | None = None,
        *,
        steps: int | None = None,
        time_limit: float | None = None,
        stop_when_solved: bool = True,
        progress: Progress = no_progress,
    ) -> Self:
        """Explore until a limit, by default 400,000 steps, or until the task is solved.

        It goes on from what the agent knows, and ends with the best policy that it checked. So
        does Ctrl-C, which is then raised again.
        """
        if steps is not None:
            check_number(option("steps", flag="--trials"), steps, 1, whole=True)
        limits = Limits(steps, episodes, time_limit, stop_when_solved)
        training = Training(self._meet(env), env, self.curve_)
        try:
            training.run(limits, progress)
        finally:
            self.solved_at_, self.complete_ = training.solved_at, training.complete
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
        """The mean return of `act` over new episodes."""
        check_number("episodes", episodes, 1, whole=True)
        return self._player(env).mean_return(self._learner.best_action, episodes, seed)

    def policy(
        self, env: Any = None, *, max_rules: int = 8, episodes: int = 100, seed: int = 0
    ) -> Policy:
        """A short list of rules that imitates the agent, and what it earns in `env`.

        Numbered states get one rule for each action, whatever `max_rules` is.
        """
        check_number("episodes", episodes, 1, whole=True)
        if self._learner.population() is None:
            needed = counted(self._learner.settings.replay.random_steps, "step")
            raise InputError(f"The agent has no rules yet. It starts to learn after {needed}.")
        if env is None and not len(self._learner.memory):
            raise InputError("The agent was saved without its steps, so give it the environment.")
        player = None if env is None else self._player(env)
        return distilled(self._learner, player, max_rules, episodes, seed)

    def save(self, path: PathLike, *, rows: bool = False) -> None:
        """Write its rules as JSON, for `load_model`. It can go on learning from new steps.

        With `rows`, the file also holds the remembered steps, so that it goes on as it would have.
        """
        save_document(path, FORMAT, {AGENT: self._to_dict(rows)}, complete=self.complete_)

    def __reduce__(self) -> Any:
        """Like a file, a pickle holds no steps."""
        return (self._from_dict, (self._to_dict(False),)) if self._started else super().__reduce__()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self._from_dict(self._to_dict(True)) if self._started else copy(self)

    def _to_dict(self, rows: bool) -> JsonDict:
        learner = self._learner
        stored = {
            "spaces": learner.spaces.to_dict(),
            "settings": self.settings_,
            "curve": self.curve_,
            "solved_at": self.solved_at_,
            "complete": self.complete_,
            **learner.to_dict(rows),
        }
        return json_data(stored)

    @classmethod
    def _from_dict(cls, stored: JsonDict) -> Self:
        agent, spaces = cls(), Spaces.from_dict(stored["spaces"])
        settings = AgentSettings.of(spaces, stored["settings"])
        agent._started = ReplayLearner(spaces, settings, None).restored(stored)
        agent.curve_ = [Check(*each) for each in stored["curve"]]
        agent.solved_at_, agent.complete_ = stored["solved_at"], bool(stored["complete"])
        return agent

    @property
    def _learner(self) -> ReplayLearner:
        if self._started is None:
            raise InputError("The agent knows no environment. Use XCSAgent(env), or learn(env).")
        return self._started

    def _meet(self, env: Any) -> ReplayLearner:
        if self._started is None:
            spaces = Spaces.of(env, *self._names)
            self._started = ReplayLearner(
                spaces, AgentSettings.of(spaces, self._changes), self._seed
            )
        self._started.spaces.check_fits(env)
        return self._started

    def _player(self, env: Any) -> Player:
        self._learner.spaces.check_fits(env)
        return Player(env, self._learner.spaces, self._learner.settings.episodes.max_steps)
