"""Run XCSF on a function."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from parsimon.deadline import Deadline, Progress, no_progress, working_time
from parsimon.errors import InputError, check_number
from parsimon.jit.random import new_generator
from parsimon.wording import counted, option
from parsimon.xcs.functions.approximation import Approximation, Box
from parsimon.xcs.functions.lines import Floats
from parsimon.xcs.functions.problems import Function
from parsimon.xcs.functions.settings import FunctionSettings, settings_with
from parsimon.xcs.limits import Limits
from parsimon.xcs.listing import rule_count
from parsimon.xcs.pacing import Pacer
from parsimon.xcs.settings import Settings

_ROUND = 2000
_POINTS_CHECKED, _POINTS_IN_CURVE = 10_000, 500
_TRIALS_A_RULE = 50


class FunctionCheckpoint(NamedTuple):
    trials: int
    mae: float
    """On 500 points, which are the same each time."""
    rules: int
    """The number of macro-classifiers."""


@dataclass(frozen=True)
class FunctionSolution:
    problem: str
    mae: float
    """The mean absolute error on 10,000 random points that were not learnt from."""
    solved_at: int | None
    """The trials after which the error in `curve` first fell under ε0."""
    trials: int
    seconds: float
    """The time of the trials, without compilation and checks."""
    settings: Settings = field(repr=False)
    function_settings: FunctionSettings = field(repr=False)
    curve: list[FunctionCheckpoint] = field(repr=False)
    complete: bool = field(repr=False)
    """False if the time limit ended the run."""
    function: Function = field(repr=False, compare=False)
    _approximation: Approximation = field(repr=False, compare=False)

    @property
    def population(self) -> list[Box]:
        """The rules, those with the most copies first."""
        return self._approximation.boxes()

    def predict(self, points: Any) -> Floats:
        """A value for each row. Beyond its bounds, an input counts as at the nearest."""
        points, inputs = np.asarray(points), len(self.function.bounds)
        if points.shape[1:] != (inputs,) or points.dtype.kind not in "biuf":
            raise InputError(f"points must be rows of {counted(inputs, 'number')}.")
        if np.isnan(points).any():
            raise InputError("points must have no missing values.")
        return self._approximation.predict(points.astype(np.float64))


class FunctionSolver:
    """The state of one run, which outlives Ctrl-C. An error can always fall, so all trials run."""

    def __init__(
        self, function: Function, noise: float, seed: int | None, changes: dict[str, Any]
    ) -> None:
        check_number(option("noise"), noise, 0, 10)
        self._settings = settings_with(changes, len(function.bounds))
        for_trials, for_checks, for_kernels = np.random.SeedSequence(seed).spawn(3)
        self._function, self._random = function, np.random.default_rng(for_trials)
        self._points, self._values = function.draw(
            np.random.default_rng(for_checks), _POINTS_CHECKED
        )
        self._approximation = Approximation(
            function, self._values, *self._settings, new_generator(for_kernels)
        )
        self._noise = noise * self._approximation.spread
        self._curve: list[FunctionCheckpoint] = []
        self._seconds, self._complete = 0.0, True

    @property
    def _trials(self) -> int:
        return int(self._approximation.learner.population.ledger["trials"])

    def run(self, limits: Limits, progress: Progress = no_progress) -> None:
        limits.check_single_step(self._function.name)
        deadline = Deadline(limits.time_limit)
        trials = limits.trials or _TRIALS_A_RULE * self._settings[0].population_size
        total, pacer = trials + limits.condense, Pacer()
        while self._trials < total and not (self._curve and deadline.passed):
            if self._trials == trials:
                self._approximation.start_condensing()
            left = (trials if self._trials < trials else total) - self._trials
            self._learn(min(_ROUND, left), pacer, deadline)
            error, rules = self._error(_POINTS_IN_CURVE), rule_count(self._approximation.learner)
            self._curve.append(FunctionCheckpoint(self._trials, error, rules))
            progress(self._trials / total, f"{self._trials:,} trials, error {error:.3g}")
        self._complete = self._trials == total

    def solution(self) -> FunctionSolution:
        threshold = self._settings[0].error_threshold * self._approximation.spread
        return FunctionSolution(
            self._function.name,
            self._error(_POINTS_CHECKED),
            next((point.trials for point in self._curve if point.mae < threshold), None),
            self._trials,
            self._seconds,
            *self._settings,
            self._curve,
            self._complete,
            self._function,
            self._approximation,
        )

    def _learn(self, count: int, pacer: Pacer, deadline: Deadline) -> None:
        began = working_time()
        try:
            points, values = self._function.draw(self._random, count)
            if self._noise:
                values += self._random.normal(0, self._noise, count)
            for part in deadline.while_time_lasts(pacer.slices(count), at_least=1):
                self._approximation.learn(points[part], values[part])
        finally:
            self._seconds += working_time() - began

    def _error(self, count: int) -> float:
        predicted = self._approximation.predict(self._points[:count])
        return float(np.mean(abs(predicted - self._values[:count])))
