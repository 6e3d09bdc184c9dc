"""XCSF on a function.

Inside, each input runs from -1 to 1 and is cut into equal bins for the conditions, and the
function's values have the mean 0 and the range 1.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.errors import InputError
from parsimon.models.json_data import JsonDict
from parsimon.storage.documents import array_of_text, text_of_array
from parsimon.wording import counted
from parsimon.xcs.conditions import Levels, new_features
from parsimon.xcs.functions.boxes import find_edges
from parsimon.xcs.functions.lines import Floats, new_lines
from parsimon.xcs.functions.problems import Function
from parsimon.xcs.functions.settings import FunctionSettings, function_settings
from parsimon.xcs.functions.trials import Approximator, learn, predict
from parsimon.xcs.listing import COPIED_FIELDS, census
from parsimon.xcs.population import Niche
from parsimon.xcs.runs import FIRST_SAMPLE, XCSRun

_POINTS_IN_CURVE = 500
_TRIALS_A_RULE = 50
_BINS = {1: 1023, 2: 127}
_FEWEST_BINS = 63
"""With the level for a missing value, an input fills whole words."""


class FunctionCheck(NamedTuple):
    trials: int
    mae: float
    """On 500 points, which are the same each time."""
    rules: int
    system_error: float
    """The same, as a share of the range of the function."""
    numerosity: int
    generality: float


class Box(NamedTuple):
    """One rule. Within `bounds`, it predicts `intercept` plus each slope times its input."""

    bounds: tuple[tuple[float, float], ...]
    intercept: float
    slopes: tuple[float, ...]
    error: float
    fitness: float
    numerosity: int
    experience: int
    niche_size: float
    time_stamp: int


class FunctionRun(XCSRun):
    """It is solved once the system error is under ε0. That can always fall, so all trials run."""

    _point, _proof, every = FunctionCheck, np.inf, 2000
    settings: FunctionSettings

    def __init__(
        self, function: Function, noise: float, seed: int | None, changes: dict[str, Any]
    ) -> None:
        inputs = len(function.bounds)
        settings = function_settings(inputs, changes)
        super().__init__(function.name, settings, seed, _TRIALS_A_RULE * settings.population_size)
        self.function, self._noise, self._bins = function, noise, _BINS.get(inputs, _FEWEST_BINS)
        self._points, self._values = function.draw(np.random.default_rng(0), FIRST_SAMPLE)
        self._scale = float(self._values.mean()), float(np.ptp(self._values)) or 1.0
        self._layout = [function.bounds.tolist(), settings.update]
        self._start(new_features([self._bins] * inputs, True, False), 1, self._values, float(noise))
        self._add_lines()

    @property
    def mae(self) -> float:
        """The mean absolute error on 10,000 random points that were not learnt from."""
        return self._error(FIRST_SAMPLE)

    @property
    def population(self) -> list[Box]:
        """The rules, those with the most copies first."""
        (slots, edges), (centre, spread) = self._living(), self._scale
        low, high = self.function.bounds.T
        middle, half = (low + high) / 2, (high - low) / 2
        weights, rules = spread * self._lines.weights[slots], self.learner.population.rules[slots]
        slopes = weights[:, 1:] / half
        intercepts = centre + weights[:, 0] - slopes @ middle
        bounds = middle[:, None] + half[:, None] * edges
        return [
            Box(
                tuple(map(tuple, bounds[at].tolist())),
                float(intercepts[at]),
                tuple(slopes[at].tolist()),
                float(spread * rules["error"][at]),
                *rules[COPIED_FIELDS][at].item(),
            )
            for at in np.argsort(-rules["numerosity"], kind="stable")
        ]

    def predict(self, points: Any) -> Floats:
        """A value for each row. Beyond its bounds, an input counts as at the nearest.

        Where no rule matches, the line of the nearest box predicts.
        """
        points, inputs = np.asarray(points), len(self.function.bounds)
        if points.shape[1:] != (inputs,) or points.dtype.kind not in "biuf":
            raise InputError(f"points must be rows of {counted(inputs, 'number')}.")
        if np.isnan(points).any():
            raise InputError("points must have no missing values.")
        (levels, design), predicted = self._encoded(points), np.empty(len(points))
        predict(self._state, levels, design, predicted)
        if len(unmatched := np.flatnonzero(np.isnan(predicted))):
            predicted[unmatched] = self._by_nearest(design[unmatched, 1:])
        return self._scale[0] + self._scale[1] * predicted

    def _add_lines(self) -> None:
        settings, size = self.settings, 1 + len(self.function.bounds)
        nlms_rate = settings.nlms_rate if settings.update == "nlms" else 0.0
        self._lines = new_lines(len(self.learner.population.rules), size, nlms_rate)
        radius = float(settings.cover_radius)
        self._state = Approximator(self.learner, self._lines, radius, np.zeros(size))

    def _learn(self, trials: int, last_episode: int) -> None:
        learn(self._state, *self._next_trials(self._draw, trials))

    def _draw(self, random: np.random.Generator, count: int) -> tuple[NDArray[Any], ...]:
        points, values = self.function.draw(random, count)
        noise = random.normal(0, self._noise, count) if self._noise else 0
        return *self._encoded(points), (values - self._scale[0]) / self._scale[1] + noise

    def _start_condensing(self) -> None:
        """Gaps are now left open: a neighbour predicts there better than a random new box."""
        super()._start_condensing()
        self._state = self._state._replace(cover_radius=0.0)

    def _check(self) -> None:
        mae = self._error(_POINTS_IN_CURVE)
        error = mae / self._scale[1]
        point = FunctionCheck(self.trials, mae, system_error=error, **census(self.learner))
        self._record(point, error < self.settings.error_threshold)

    def _error(self, count: int) -> float:
        return float(np.mean(abs(self.predict(self._points[:count]) - self._values[:count])))

    def _status(self) -> str:
        return f"{self.trials:,} trials, error {self.curve[-1].mae:.3g}"

    def _encoded(self, points: Floats) -> tuple[Levels, Floats]:
        """Each point's levels, and its z."""
        design = np.ones((len(points), 1 + points.shape[1]))
        design[:, 1:] = scaled = self.function.scaled(points)
        bins = np.minimum(((scaled + 1) * (self._bins / 2)).astype(np.int32, "C"), self._bins - 1)
        return bins + self.learner.conditions.features["first"].astype(np.int32), design

    def _living(self) -> tuple[Niche, Floats]:
        """The slots in use, and their boxes in the shape (rules, inputs, 2)."""
        slots = np.flatnonzero(self.learner.population.rules["numerosity"]).astype(np.int32)
        edges = np.empty((len(slots), len(self.function.bounds), 2))
        find_edges(self.learner.conditions, slots, edges)
        return slots, edges

    def _by_nearest(self, scaled: Floats) -> Floats:
        slots, edges = self._living()
        predicted = np.zeros(len(scaled))
        for row, point in enumerate(scaled if len(slots) else ()):
            inside = np.clip(point, edges[..., 0], edges[..., 1])
            nearest = ((inside - point) ** 2).sum(axis=1).argmin()
            predicted[row] = self._lines.weights[slots[nearest]] @ [1, *point]
        return predicted

    def _learnt(self) -> JsonDict:
        lines = [text_of_array(each[self._living()[0]]) for each in self._lines[:2]]
        return super()._learnt() | {"lines": lines}

    def _restore(self, learnt: JsonDict, same_seed: bool) -> None:
        super()._restore(learnt, same_seed)
        self._add_lines()
        slots = self._living()[0]
        for each, text in zip(self._lines[:2], learnt["lines"], strict=True):
            each[slots] = array_of_text(text, np.float64).reshape(len(slots), *each.shape[1:])
