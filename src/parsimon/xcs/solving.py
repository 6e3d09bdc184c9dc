"""Run plain XCS on a problem until it makes no error."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Progress, working_time
from parsimon.errors import InputError, check_number
from parsimon.jit.bits import unpack
from parsimon.jit.random import new_generator
from parsimon.xcs.conditions import Features, Levels, level_count, new_features
from parsimon.xcs.learner import Learner, new_learner, no_rules, snapshot
from parsimon.xcs.pacing import Pacer
from parsimon.xcs.prediction import prediction_array
from parsimon.xcs.settings import MAX_TRIALS, Settings
from parsimon.xcs.single_step.problems import Problem, named_problem, own_problem, usual_settings
from parsimon.xcs.trials import explore

_ROUND = 1000
_INPUTS_CHECKED = 10_000


class Checkpoint(NamedTuple):
    trials: int
    accuracy: float
    """The share of 1,000 exploit trials that chose a best action."""
    rules: int
    """The number of macro-classifiers."""


class Classifier(NamedTuple):
    """One rule of the population. Its prediction and error are in the units of the reward."""

    condition: str
    """A character for each feature: its value, or # for any. Several values are in braces."""
    action: int
    prediction: float
    error: float
    fitness: float
    numerosity: int
    experience: int


@dataclass(frozen=True)
class Solution:
    problem: str
    solved_at: int | None
    """The first multiple of 1,000 explore trials with no error on 10,000 random inputs."""
    trials: int
    seconds: float
    """The time of the explore trials, without compilation and checks."""
    settings: Settings = field(repr=False)
    curve: list[Checkpoint] = field(repr=False)
    _solver: "Solver" = field(repr=False, compare=False)

    @property
    def population(self) -> list[Classifier]:
        """The rules, those with the most copies first."""
        return self._solver.classifiers()

    def predict(self, states: Any) -> NDArray[np.intp]:
        """The action with the highest predicted reward in each state."""
        return self._solver.best_actions(np.asarray(states))


def solve(
    problem: Any,
    rewards: Any = None,
    *,
    trials: int | None = None,
    noise: float = 0.0,
    seed: int | None = None,
    stop_when_solved: bool = True,
    **settings: Any,
) -> Solution:
    """Learn by trial and reward which action is best in each state.

    Args:
        problem: "multiplexer:20", "parity:6" or "count-ones:7". Or your own states, as whole
            numbers from 0: an array of shape (states, features) to draw from, or a function
            `(numpy_generator, count)` that makes one.
        rewards: For your own states, an array of shape (states, actions), or a function of an
            array of states that makes one. A trial sees the reward of one action only.
        trials: The most explore trials. By default 200 times the population size.
        noise: The standard deviation of normal noise on each reward, as a share of their range.
        seed: Fixes the result.
        settings: Fields of `parsimon.xcs.settings.Settings`, such as `population_size`,
            `selection` and `tournament_size`.
    """
    if not isinstance(problem, str):
        problem = own_problem(problem, rewards)
    elif rewards is None:
        problem = named_problem(problem)
    else:
        raise InputError(f"{problem} has its own rewards. Pass rewards only with your own states.")
    solver = Solver(problem, noise, seed, settings)
    solver.run(trials, stop_when_solved, None)
    return solver.solution()


class Solver:
    """The state of one run, which outlives Ctrl-C."""

    def __init__(
        self, problem: Problem, noise: float, seed: int | None, changes: dict[str, Any]
    ) -> None:
        check_number("noise", noise, 0, 10)
        if seed is not None:
            check_number("seed", seed, 0, whole=True)
        for_trials, for_checks, for_kernels = np.random.SeedSequence(seed).spawn(3)
        self._random, self._checking = map(np.random.default_rng, (for_trials, for_checks))
        states, rewards = problem.draw(self._checking, _INPUTS_CHECKED)
        self._problem, self._noise = problem, noise
        self._lowest, self._range = float(rewards.min()), float(np.ptp(rewards)) or 1.0
        self._sizes, self._actions = states.max(axis=0).astype(np.int32) + 1, rewards.shape[1]
        self._settings = (problem.settings or usual_settings(len(self._sizes))).changed(**changes)
        features = new_features(self._sizes.tolist(), False, False)
        self._first_levels = features["first"].astype(np.int32)
        self._learner: Learner = new_learner(
            features, self._actions, self._settings, new_generator(for_kernels), no_rules(features)
        )
        self._curve: list[Checkpoint] = []
        self._solved_at: int | None = None
        self._seconds = 0.0

    @property
    def _trials(self) -> int:
        return int(self._learner.population.ledger["trials"])

    def run(self, trials: int | None, stop_when_solved: bool, progress: Progress | None) -> None:
        trials = 200 * self._settings.population_size if trials is None else trials
        check_number("trials", trials, 1, MAX_TRIALS, whole=True)
        pacer = Pacer()
        while self._trials < trials and not (stop_when_solved and self._solved_at):
            self._explore(min(_ROUND, trials - self._trials), pacer)
            accuracy = self._check()
            if progress:
                progress(self._trials / trials, f"{self._trials:,} trials, {accuracy:.1%} right")

    def solution(self) -> Solution:
        found = (self._solved_at, self._trials, self._seconds, self._settings, self._curve)
        return Solution(self._problem.name, *found, self)

    def best_actions(self, states: NDArray[Any]) -> NDArray[np.intp]:
        learner = self._learner
        return prediction_array(
            learner.population, learner.conditions, self._levels(states)
        ).argmax(1)

    def classifiers(self) -> list[Classifier]:
        rules, bits, _ = snapshot(self._learner)
        features = self._learner.conditions.features
        return [
            Classifier(
                _ternary(unpack(bits[at], level_count(features)), features),
                int(rules["action"][at]),
                float(self._lowest + self._range * rules["prediction"][at]),
                float(self._range * rules["error"][at]),
                *rules[["fitness", "numerosity", "experience"]][at].item(),
            )
            for at in np.argsort(-rules["numerosity"], kind="stable")
        ]

    def _explore(self, count: int, pacer: Pacer) -> None:
        began = working_time()
        try:
            states, rewards = self._problem.draw(self._random, count)
            if rewards.shape != (count, self._actions):
                raise InputError(
                    f"Expected {count:,} states and {self._actions} actions, but the rewards have "
                    f"the shape {rewards.shape}."
                )
            levels = self._levels(states)
            rewards = np.ascontiguousarray((rewards - self._lowest) / self._range)
            if self._noise:
                rewards += self._random.normal(0, self._noise, (count, 1))
            for part in pacer.slices(count):
                explore(self._learner, levels[part], rewards[part])
        finally:
            self._seconds += working_time() - began

    def _check(self) -> float:
        """Run exploit trials, which learn nothing. Only a faultless start earns the full check."""
        accuracy = self._exploit(_ROUND)
        due = accuracy == 1 and self._solved_at is None and self._trials % _ROUND == 0
        if due and self._exploit(_INPUTS_CHECKED - _ROUND) == 1:
            self._solved_at = self._trials
        rules = int(np.bitwise_count(self._learner.population.alive).sum())
        self._curve.append(Checkpoint(self._trials, accuracy, rules))
        return accuracy

    def _exploit(self, count: int) -> float:
        states, rewards = self._problem.draw(self._checking, count)
        earned = np.take_along_axis(rewards, self.best_actions(states)[:, None], axis=1)
        return float(np.mean((earned >= rewards).all(axis=1)))

    def _levels(self, states: NDArray[Any]) -> Levels:
        """A value that the first states did not show counts as missing."""
        if (
            states.ndim != 2
            or states.shape[1] != len(self._sizes)
            or states.dtype.kind not in "biuf"
        ):
            raise InputError(f"states must be rows of {len(self._sizes)} whole numbers.")
        levels = np.array(states, np.int32, order="C")
        # As unsigned numbers, the negative ones are too large as well.
        np.minimum(levels.view(np.uint32), self._sizes.view(np.uint32), out=levels.view(np.uint32))
        levels += self._first_levels
        return levels


def _ternary(accepted: NDArray[np.bool_], features: Features) -> str:
    symbols = []
    for first, missing in features[["first", "missing"]].tolist():
        values = ",".join(map(str, np.flatnonzero(accepted[first:missing])))
        symbols.append(
            "#" if accepted[missing] else values if len(values) == 1 else f"{{{values}}}"
        )
    return "".join(symbols)
