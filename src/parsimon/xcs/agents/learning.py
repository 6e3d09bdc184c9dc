"""The learning side of an agent: steps go in, and predictions come out."""

from itertools import starmap
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.errors import InputError
from parsimon.models.files import AGENT, FORMAT
from parsimon.models.json_data import JsonDict, json_data, require, stored_array
from parsimon.storage.atomic import PathLike
from parsimon.storage.documents import save_document
from parsimon.xcs.agents.encoding import Observer
from parsimon.xcs.agents.episodes import Player
from parsimon.xcs.agents.memory import ReplayMemory
from parsimon.xcs.agents.replay import Transitions, replay
from parsimon.xcs.agents.settings import AgentSettings, agent_settings
from parsimon.xcs.agents.spaces import Spaces
from parsimon.xcs.learner import Learner, Snapshot, new_learner, no_rules, snapshot
from parsimon.xcs.multi_step.steps import predict
from parsimon.xcs.prediction import prediction_array
from parsimon.xcs.stored import snapshot_from_dict, snapshot_to_dict

_BATCH = 64  # steps between calls of the kernel
_LARGEST_REWARD = 1e30


class AgentCheck(NamedTuple):
    episodes: int
    trials: int
    """The explore episodes, and their steps, since the agent was made."""
    mean_return: float
    rules: int
    numerosity: int | None = None
    generality: float | None = None


class ReplayLearner:
    """Has no rules until it has seen `random_steps` steps."""

    def __init__(self, spaces: Spaces, settings: AgentSettings, seed: int | None) -> None:
        self.spaces, self.settings = spaces, settings
        self.memory = ReplayMemory(len(spaces.features), settings.memory_size)
        self.random = np.random.default_rng(seed)
        self.episodes, self._largest_reward = 0, 0.0
        self.curve: list[AgentCheck] = []
        self.solved_at: int | None = None
        self.complete, self._record = True, settings.own_record()
        self._observer: Observer | None = None
        self.learner: Learner | None = None

    @classmethod
    def of(cls, env: Any, changes: dict[str, Any], seed: int | None, *names: Any) -> Self:
        """`names` are those of the observations and of the actions."""
        spaces = Spaces.of(env, *names)
        return cls(spaces, agent_settings(spaces, env, changes), seed)

    def player(self, env: Any) -> Player:
        self.spaces.check_fits(env)
        return Player(env, self.spaces, self.settings.max_steps)

    def payoffs(self, numbers: list[float]) -> NDArray[np.float64]:
        """The prediction array of one observation, until the next call."""
        if not (self.learner and self._observer):
            return np.zeros(len(self.spaces.actions))
        predict(self.learner, self._observer.levels_of_one(numbers), self.settings.fitness_power)
        return self.learner.payoffs

    def payoffs_of_each(self, observations: NDArray[Any]) -> NDArray[np.float64]:
        assert self.learner and self._observer
        levels, power = self._observer.levels(observations), self.settings.fitness_power
        found = prediction_array(self.learner.population, self.learner.conditions, levels, power)
        return np.nan_to_num(found, neginf=0.0)

    def best_action(self, numbers: list[float]) -> int:
        return int(self.payoffs(numbers).argmax())

    def explore(self, numbers: list[float]) -> int:
        """A random action at the exploration rate, or else any one of the best."""
        chance, draw = self.random.random(2).tolist()
        if chance < self.settings.exploration_rate:
            return int(draw * len(self.spaces.actions))
        payoffs = self.payoffs(numbers).tolist()
        top = max(payoffs)
        best = [action for action, payoff in enumerate(payoffs) if payoff == top]
        return best[int(draw * len(best))]

    def observe(
        self,
        before: list[float],
        after: list[float],
        action: int,
        reward: float,
        terminated: bool,
        truncated: bool,
    ) -> None:
        if not abs(reward) <= _LARGEST_REWARD:
            raise InputError(f"A reward must be a finite number, within ±1e30; got {reward!r}.")
        self.memory.add(before, after, action, reward, terminated)
        self.episodes += bool(terminated or truncated)
        self._largest_reward = max(self._largest_reward, abs(float(reward)))
        own = self.settings
        if self.learner is None and self.memory.added >= own.random_steps:
            observer = Observer.fitted(self.spaces.features, self.memory.observations, own.bins)
            self._observer = observer
            self.restore(no_rules(observer.features))
            self._replay(len(self.memory))
        elif self.learner and self.memory.seen % _BATCH == 0:
            self._replay(_BATCH)

    def population(self) -> Snapshot | None:
        return self.learner and snapshot(self.learner)

    def restore(self, population: Snapshot) -> None:
        assert self._observer
        features, actions = self._observer.features, len(self.spaces.actions)
        generator = np.zeros(1, np.uint64)
        self.learner = new_learner(features, actions, self.settings, generator, population)

    def save(self, path: PathLike, rows: bool = False) -> None:
        save_document(path, FORMAT, {AGENT: self.to_dict(rows)}, complete=self.complete)

    def to_dict(self, rows: bool, population: Snapshot | None = None) -> JsonDict:
        """With its own `population` by default. It holds no code, and so no own operator."""
        population, own = population or self.population(), self.settings.own_operators
        stored = {
            "spaces": self.spaces.to_dict(),
            "settings": {name: e for name, e in vars(self.settings).items() if name not in own},
            "curve": self.curve,
            "solved_at": self.solved_at,
            "complete": self.complete,
            "memory": self.memory.to_dict(rows),
            "random": self.random.bit_generator.state,
            "episodes": self.episodes,
            "largest_reward": self._largest_reward,
            "cuts": self._observer and self._observer.cuts,
            "population": population and snapshot_to_dict(population),
        }
        return json_data(stored)

    @classmethod
    def from_dict(cls, stored: JsonDict) -> Self:
        spaces = Spaces.from_dict(stored["spaces"])
        return cls(spaces, agent_settings(spaces, None, stored["settings"]), None).restored(stored)

    def restored(self, stored: JsonDict) -> Self:
        actions = len(self.spaces.actions)
        self.memory.restored(stored["memory"], actions)
        self.random.bit_generator.state = stored["random"]
        self.episodes, self.curve[:] = int(stored["episodes"]), starmap(AgentCheck, stored["curve"])
        self.solved_at, self.complete = stored["solved_at"], bool(stored["complete"])
        self._largest_reward = float(stored_array(stored, "largest_reward", (), 0))
        if stored["population"] is not None:
            cuts = [list(map(float, each)) for each in stored["cuts"]]
            require(all(each == sorted(set(each)) for each in cuts), "cuts")
            self._observer = Observer(self.spaces.features, cuts)
            self.restore(snapshot_from_dict(stored["population"], self._observer.features, actions))
        return self

    def _replay(self, latest: int) -> None:
        assert self.learner and self._observer
        learner, levels = self.learner, self._observer.levels
        before, after, actions, rewards, terminated = self.memory.sample(
            latest, latest * self.settings.replays, self.random
        )
        steps = Transitions(
            levels(before),
            actions.astype(np.int64),
            rewards.astype(np.float64),
            levels(after),
            terminated != 0,
        )
        scale = self._largest_reward or 1.0
        learner.settings["error_threshold"] = self.settings.error_threshold * scale
        learner.generator[0] = self.random.integers(1 << 63)
        replay(learner, steps, self._record)
