"""The learning side of an agent: steps go in, and predictions come out."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.agents.encoding import Encoding
from parsimon.agents.memory import Memory
from parsimon.agents.settings import AgentSettings
from parsimon.agents.spaces import Spaces
from parsimon.errors import InputError
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.xcs.learner import Learner, Snapshot, new_learner, no_rules, snapshot
from parsimon.xcs.multi_step.replay import Steps, replay
from parsimon.xcs.multi_step.steps import predict
from parsimon.xcs.prediction import prediction_array
from parsimon.xcs.stored import snapshot_from_dict, snapshot_to_dict

_BATCH = 64  # steps between calls of the kernel
_LARGEST_REWARD = 1e30


class ReplayLearner:
    """Has no rules until it has seen `random_steps` steps."""

    def __init__(self, spaces: Spaces, settings: AgentSettings, seed: int | None) -> None:
        self.spaces, self.settings = spaces, settings
        self.memory = Memory(len(spaces.features), settings.replay.memory_size)
        self.random = np.random.default_rng(seed)
        self.episodes, self._largest_reward = 0, 0.0
        self._records = settings.episodes.record(), settings.replay.record()
        self._payoffs = np.zeros(len(spaces.actions))
        self._encoding: Encoding | None = None
        self._learner: Learner | None = None

    def payoffs(self, numbers: list[float]) -> NDArray[np.float64]:
        """The prediction array of one observation, until the next call."""
        if self._learner and self._encoding:
            levels, power = (
                self._encoding.levels_of_one(numbers),
                self.settings.episodes.fitness_power,
            )
            predict(self._learner, levels, self._payoffs, power)
        return self._payoffs

    def payoffs_of_each(self, observations: NDArray[Any]) -> NDArray[np.float64]:
        assert self._learner and self._encoding
        levels, power = self._encoding.levels(observations), self.settings.episodes.fitness_power
        found = prediction_array(self._learner.population, self._learner.conditions, levels, power)
        return np.nan_to_num(found, neginf=0.0)

    def best_action(self, numbers: list[float]) -> int:
        return int(self.payoffs(numbers).argmax())

    def explore(self, numbers: list[float]) -> int:
        """A random action at the exploration rate, or else any one of the best."""
        chance, draw = self.random.random(2).tolist()
        if chance < self.settings.episodes.exploration_rate:
            return int(draw * len(self._payoffs))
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
        own = self.settings.replay
        if self._learner is None and self.memory.added >= own.random_steps:
            encoding = Encoding.fitted(self.spaces.features, self.memory.observations, own.bins)
            self._encoding = encoding
            self.restore(no_rules(encoding.features))
            self._replay(len(self.memory))
        elif self._learner and self.memory.seen % _BATCH == 0:
            self._replay(_BATCH)

    def population(self) -> Snapshot | None:
        return self._learner and snapshot(self._learner)

    def restore(self, population: Snapshot) -> None:
        assert self._encoding
        features, actions = self._encoding.features, len(self.spaces.actions)
        generator = np.zeros(1, np.uint64)
        self._learner = new_learner(features, actions, self.settings.rules, generator, population)

    def to_dict(self, rows: bool) -> JsonDict:
        population = self.population()
        return {
            "memory": self.memory.to_dict(rows),
            "random": self.random.bit_generator.state,
            "episodes": self.episodes,
            "largest_reward": self._largest_reward,
            "cuts": self._encoding and self._encoding.cuts,
            "population": population and snapshot_to_dict(population),
        }

    def restored(self, stored: JsonDict) -> Self:
        actions = len(self.spaces.actions)
        self.memory.restored(stored["memory"], actions)
        self.random.bit_generator.state = stored["random"]
        self.episodes = int(stored["episodes"])
        self._largest_reward = float(stored_array(stored, "largest_reward", (), 0))
        if stored["population"] is not None:
            cuts = [list(map(float, each)) for each in stored["cuts"]]
            require(all(each == sorted(set(each)) for each in cuts), "cuts")
            self._encoding = Encoding(self.spaces.features, cuts)
            self.restore(snapshot_from_dict(stored["population"], self._encoding.features, actions))
        return self

    def _replay(self, latest: int) -> None:
        assert self._learner and self._encoding
        learner, levels = self._learner, self._encoding.levels
        before, after, actions, rewards, terminated = self.memory.sample(
            latest, latest * self.settings.replay.replays, self.random
        )
        steps = Steps(
            levels(before),
            actions.astype(np.int64),
            rewards.astype(np.float64),
            levels(after),
            terminated != 0,
        )
        scale = self._largest_reward or 1.0
        learner.settings["error_threshold"] = self.settings.rules.error_threshold * scale
        learner.generator[0] = self.random.integers(1 << 63)
        replay(learner, steps, self._payoffs, *self._records)
