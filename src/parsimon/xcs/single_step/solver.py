"""Run plain XCS on a problem until it makes no error."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Deadline, Progress, no_progress, working_time
from parsimon.errors import InputError, check_number
from parsimon.jit.random import new_generator
from parsimon.wording import option
from parsimon.xcs.conditions import Levels, new_features
from parsimon.xcs.learner import Learner, new_learner, no_rules, start_condensing
from parsimon.xcs.limits import Limits
from parsimon.xcs.listing import Classifier, classifiers, rule_count
from parsimon.xcs.pacing import Pacer
from parsimon.xcs.prediction import prediction_array
from parsimon.xcs.settings import Settings
from parsimon.xcs.single_step.problems import Problem, usual_settings
from parsimon.xcs.trials import explore

_ROUND = 1000
_INPUTS_CHECKED = 10_000


class Checkpoint(NamedTuple):
    trials: int
    accuracy: float
    """The share of 1,000 exploit trials that chose a best action."""
    rules: int
    """The number of macro-classifiers."""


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
    complete: bool = field(repr=False)
    """False if the time limit ended the run."""
    _solver: "Solver" = field(repr=False, compare=False)

    @property
    def population(self) -> list[Classifier]:
        """The rules, those with the most copies first."""
        return self._solver.classifiers()

    def predict(self, states: Any) -> NDArray[np.intp]:
        """The action with the highest predicted reward in each state."""
        return self._solver.best_actions(np.asarray(states))


class Solver:
    """The state of one run, which outlives Ctrl-C."""

    def __init__(
        self, problem: Problem, noise: float, seed: int | None, changes: dict[str, Any]
    ) -> None:
        check_number(option("noise"), noise, 0, 10)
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
        self._seconds, self._complete = 0.0, True

    @property
    def _trials(self) -> int:
        return int(self._learner.population.ledger["trials"])

    def run(self, limits: Limits, progress: Progress = no_progress) -> None:
        limits.check_single_step(self._problem.name)
        deadline = Deadline(limits.time_limit)
        trials = limits.trials or 200 * self._settings.population_size
        self._run_until(trials, limits.stop_when_solved, deadline, progress)
        start_condensing(self._learner)
        self._run_until(self._trials + limits.condense, False, deadline, progress)

    def _run_until(self, trials: int, stops: bool, deadline: Deadline, progress: Progress) -> None:
        pacer = Pacer()
        while self._trials < trials and not (stops and self._solved_at):
            if deadline.passed:
                self._complete = False
                return
            self._explore(
                min(_ROUND - self._trials % _ROUND, trials - self._trials), pacer, deadline
            )
            accuracy = self._check()
            progress(self._trials / trials, f"{self._trials:,} trials, {accuracy:.1%} right")

    def solution(self) -> Solution:
        found = (self._solved_at, self._trials, self._seconds, self._settings, self._curve)
        return Solution(self._problem.name, *found, self._complete, self)

    def best_actions(self, states: NDArray[Any]) -> NDArray[np.intp]:
        learner = self._learner
        return prediction_array(
            learner.population, learner.conditions, self._levels(states)
        ).argmax(1)

    def classifiers(self) -> list[Classifier]:
        return classifiers(self._learner, self._lowest, self._range)

    def _explore(self, count: int, pacer: Pacer, deadline: Deadline) -> None:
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
            for part in deadline.while_time_lasts(pacer.slices(count), at_least=1):
                explore(self._learner, levels[part], rewards[part])
        finally:
            self._seconds += working_time() - began

    def _check(self) -> float:
        """Run exploit trials, which learn nothing. Only a faultless start earns the full check."""
        accuracy = self._exploit(_ROUND)
        due = accuracy == 1 and self._solved_at is None and self._trials % _ROUND == 0
        if due and self._exploit(_INPUTS_CHECKED - _ROUND) == 1:
            self._solved_at = self._trials
        self._curve.append(Checkpoint(self._trials, accuracy, rule_count(self._learner)))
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
