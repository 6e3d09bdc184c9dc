"""Plain XCS on a problem, until it makes no error."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.errors import InputError
from parsimon.jit.bits import pack
from parsimon.xcs.conditions import Levels, new_features
from parsimon.xcs.listing import census, rejected_levels
from parsimon.xcs.prediction import prediction_array
from parsimon.xcs.runs import FIRST_SAMPLE, XCSRun
from parsimon.xcs.single_step.problems import ANY, Problem, usual_settings
from parsimon.xcs.trials import explore

_EXPLOITS, _EXPLOITS_TO_SOLVE = 1000, 10_000
_TRIALS_A_RULE = 200


class SingleStepCheck(NamedTuple):
    trials: int
    accuracy: float
    """The share of exploit trials that chose a best action."""
    rules: int
    system_error: float
    """Their mean gap between prediction and reward, as a share of the range of the rewards."""
    numerosity: int
    generality: float
    optimal: float | None
    """The share of the optimal population that is present, where that is known."""


class SingleStepRun(XCSRun):
    """It is solved at the first check with no error on 10,000 random inputs."""

    _point = SingleStepCheck

    def __init__(
        self, problem: Problem, noise: float, seed: int | None, changes: dict[str, Any]
    ) -> None:
        states, rewards = problem.whole or problem.draw(np.random.default_rng(0), FIRST_SAMPLE)
        settings = (problem.settings or usual_settings(states.shape[1])).changed(**changes)
        super().__init__(problem.name, settings, seed, _TRIALS_A_RULE * settings.population_size)
        self.task, self.every, self._noise = problem, problem.every, noise
        self._scale = float(rewards.min()), float(np.ptp(rewards)) or 1.0
        self._sizes, self._actions = states.max(axis=0).astype(np.uint32) + 1, rewards.shape[1]
        features = new_features(self._sizes.tolist(), False, False)
        self._start(features, self._actions, states, rewards, float(noise))
        self._optimal: dict[bytes, int] = {}
        if (optimal := problem.optimal) is not None:
            rejected = np.stack([optimal == 1, optimal == 0, optimal != ANY], axis=-1)
            bits = ~pack(rejected.reshape(len(optimal), -1))
            self._optimal = {each.tobytes(): at for at, each in enumerate(bits)}
            self._optimal_rejected = np.unique(rejected.sum(axis=(1, 2)))

    def predict(self, states: Any) -> NDArray[np.intp]:
        """The action with the highest predicted reward in each state."""
        return self._payoffs(np.asarray(states)).argmax(axis=1)

    def optimal_slots(self) -> NDArray[np.intp]:
        """Shape (optimal conditions, actions); the slot of each optimal rule, or -1."""
        rules, bits = self.learner.population.rules, self.learner.conditions.bits
        alike = (rejected_levels(self.learner) == self._optimal_rejected[:, None]).any(axis=0)
        slots = np.flatnonzero(alike & (rules["numerosity"] > 0))
        conditions = bits[slots].view(f"V{8 * bits.shape[1]}").ravel().tolist()
        found = np.full((len(self._optimal) + 1, self._actions), -1)
        found[[self._optimal.get(each, -1) for each in conditions], rules["action"][slots]] = slots
        return found[:-1]

    def levels(self, states: NDArray[Any]) -> Levels:
        """A value that the first states did not show counts as missing."""
        if states.shape[1:] != self._sizes.shape or states.dtype.kind not in "biuf":
            raise InputError(f"states must be rows of {len(self._sizes)} whole numbers.")
        levels = np.array(states, np.int32, order="C")
        # As unsigned numbers, the negative ones are too large as well.
        np.minimum(levels.view(np.uint32), self._sizes, out=levels.view(np.uint32))
        levels += self.learner.conditions.features["first"].astype(np.int32)
        return levels

    def _learn(self, trials: int, last_episode: int) -> None:
        explore(self.learner, *self._next_trials(self._draw, trials))

    def _draw(self, random: np.random.Generator, count: int) -> tuple[NDArray[Any], ...]:
        states, rewards = self._scaled_draw(random, count)
        if self._noise:
            rewards += random.normal(0, self._noise, (count, 1))
        return self.levels(states), np.ascontiguousarray(rewards)

    def _scaled_draw(self, random: np.random.Generator, count: int) -> tuple[NDArray[Any], ...]:
        states, rewards = self.task.draw(random, count)
        if rewards.shape != (count, self._actions):
            raise InputError(
                f"Expected {count:,} states and {self._actions} actions, but the rewards have "
                f"the shape {rewards.shape}."
            )
        return states, (rewards - self._scale[0]) / self._scale[1]

    def _check(self) -> None:
        """Only a faultless start earns the full check."""
        random = np.random.default_rng([self.seed, 2, self.trials])
        accuracy, error = self._exploit(random, _EXPLOITS)
        if accuracy == 1 and self.solved_at is None:
            accuracy, error = self._exploit(random, _EXPLOITS_TO_SOLVE)
        optimal = float(np.mean(self.optimal_slots() >= 0)) if self._optimal else None
        figures: dict[str, Any] = census(self.learner) | {"system_error": error, "optimal": optimal}
        self._record(SingleStepCheck(self.trials, accuracy, **figures), accuracy == 1)

    def _exploit(self, random: np.random.Generator, count: int) -> tuple[float, float]:
        states, rewards = self._scaled_draw(random, count)
        payoffs = self._payoffs(states)
        chosen = np.arange(count), payoffs.argmax(axis=1)
        earned, predicted = rewards[chosen], np.where(payoffs[chosen] > -np.inf, payoffs[chosen], 0)
        right = earned >= rewards[chosen[0], rewards.argmax(axis=1)]
        return float(right.mean()), float(abs(predicted - earned).mean())

    def _payoffs(self, states: NDArray[Any]) -> NDArray[np.float64]:
        population, conditions = self.learner.population, self.learner.conditions
        return prediction_array(population, conditions, self.levels(states))

    def _status(self) -> str:
        return f"{self.trials:,} trials, {self.curve[-1].accuracy:.1%} right"
