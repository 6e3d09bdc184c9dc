"""An XCSF population, seen in the function's own units.

Inside, each input runs from -1 to 1 and is cut into equal bins for the conditions, and the
function's values have the mean 0 and the range 1.
"""

from typing import NamedTuple

import numpy as np

from parsimon.jit.random import Generator
from parsimon.xcs.conditions import Levels, new_features
from parsimon.xcs.functions import trials
from parsimon.xcs.functions.boxes import find_edges
from parsimon.xcs.functions.lines import Floats, new_lines
from parsimon.xcs.functions.problems import Function
from parsimon.xcs.functions.settings import FunctionSettings
from parsimon.xcs.learner import new_learner, no_rules, start_condensing
from parsimon.xcs.population import Niche
from parsimon.xcs.settings import Settings

_BINS = {1: 1023, 2: 127}
_FEWEST_BINS = 63
"""With the level for a missing value, an input fills whole words."""


class Box(NamedTuple):
    """One rule. Within `bounds`, it predicts `intercept` plus each slope times its input."""

    bounds: tuple[tuple[float, float], ...]
    intercept: float
    slopes: tuple[float, ...]
    error: float
    fitness: float
    numerosity: int
    experience: int


class Approximation:
    def __init__(
        self,
        function: Function,
        values: Floats,
        settings: Settings,
        own: FunctionSettings,
        generator: Generator,
    ) -> None:
        """`values` are some of the function's, which set the scale."""
        inputs = len(function.bounds)
        self._function, self._bins = function, _BINS.get(inputs, _FEWEST_BINS)
        self._centre, self.spread = float(values.mean()), float(np.ptp(values)) or 1.0
        features = new_features([self._bins] * inputs, True, False)
        self._first_levels = features["first"].astype(np.int32)
        self.learner = new_learner(features, 1, settings, generator, no_rules(features))
        nlms_rate = own.nlms_rate if own.update == "nlms" else 0.0
        lines = new_lines(len(self.learner.population.rules), 1 + inputs, nlms_rate)
        radius, flat = float(own.cover_radius), np.zeros(1 + inputs)
        self._state = trials.Approximator(self.learner, lines, radius, flat)

    def learn(self, points: Floats, values: Floats) -> None:
        trials.learn(self._state, *self._encoded(points), (values - self._centre) / self.spread)

    def start_condensing(self) -> None:
        """Gaps are now left open: a neighbour predicts there better than a random new box."""
        start_condensing(self.learner)
        self._state = self._state._replace(cover_radius=0.0)

    def predict(self, points: Floats) -> Floats:
        """Where no rule matches, the line of the nearest box predicts."""
        levels, design = self._encoded(points)
        predicted = np.empty(len(points))
        trials.predict(self._state, levels, design, predicted)
        if len(unmatched := np.flatnonzero(np.isnan(predicted))):
            predicted[unmatched] = self._by_nearest(design[unmatched, 1:])
        return self._centre + self.spread * predicted

    def boxes(self) -> list[Box]:
        slots, edges = self._living()
        low, high = self._function.bounds.T
        middle, half = (low + high) / 2, (high - low) / 2
        weights = self.spread * self._state.lines.weights[slots]
        slopes = weights[:, 1:] / half
        intercepts = self._centre + weights[:, 0] - slopes @ middle
        bounds = middle[:, None] + half[:, None] * edges
        rules = self.learner.population.rules[slots]
        return [
            Box(
                tuple(map(tuple, bounds[at].tolist())),
                float(intercepts[at]),
                tuple(slopes[at].tolist()),
                float(self.spread * rules["error"][at]),
                *rules[["fitness", "numerosity", "experience"]][at].item(),
            )
            for at in np.argsort(-rules["numerosity"], kind="stable")
        ]

    def _encoded(self, points: Floats) -> tuple[Levels, Floats]:
        """Each point's levels, and its z."""
        design = np.ones((len(points), 1 + points.shape[1]))
        design[:, 1:] = scaled = self._function.scaled(points)
        bins = np.minimum(((scaled + 1) * (self._bins / 2)).astype(np.int32, "C"), self._bins - 1)
        return bins + self._first_levels, design

    def _living(self) -> tuple[Niche, Floats]:
        """The slots in use, and their boxes in the shape (rules, inputs, 2)."""
        slots = np.flatnonzero(self.learner.population.rules["numerosity"]).astype(np.int32)
        edges = np.empty((len(slots), len(self._first_levels), 2))
        find_edges(self.learner.conditions, slots, edges)
        return slots, edges

    def _by_nearest(self, scaled: Floats) -> Floats:
        slots, edges = self._living()
        predicted = np.zeros(len(scaled))
        for row, point in enumerate(scaled if len(slots) else ()):
            inside = np.clip(point, edges[..., 0], edges[..., 1])
            nearest = ((inside - point) ** 2).sum(axis=1).argmin()
            predicted[row] = self._state.lines.weights[slots[nearest]] @ [1, *point]
        return predicted
