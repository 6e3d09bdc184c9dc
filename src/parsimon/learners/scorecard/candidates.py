"""What a round of the search may add: rules, ramps, and the model's terms for further classes."""

from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np

from parsimon.learners.scorecard.growth import Branch, Conjunction, Grower
from parsimon.learners.scorecard.levels import Levels
from parsimon.learners.scorecard.logistic import Fit, Inputs, Outcomes
from parsimon.learners.scorecard.ramps import Ramp, Ramps

Shape = Ramp | Conjunction
"""A term without its points."""
Entry = tuple[Shape, int]
"""A term, and one class that it gives points to."""

_STEMS = 6
_SHARED = 30
_FREE_COLUMNS = 60
_COLUMN_PENALTY = 0.7


class Candidates:
    def __init__(self, levels: Levels, outcomes: Outcomes, max_tests: int, columns: int) -> None:
        """`columns` counts those screened out too: the best of many gains more by chance."""
        column_penalty = _COLUMN_PENALTY * max(0.0, np.log(columns / _FREE_COLUMNS))
        self._levels = levels
        self.luck = float(np.log(columns * len(outcomes.scored))) - column_penalty
        """About what the best of all columns and classes gains by chance, and does not pay for."""
        self.rules = Grower(levels, max_tests, column_penalty)
        self.ramps = Ramps(levels, outcomes.weights, column_penalty)
        self._last_grown: dict[Branch, int] = {}
        self._round = 0

    def penalty(self, shape: Shape) -> float:
        return self._source(shape).penalty(shape)

    def inputs(self, entries: list[Entry]) -> Inputs:
        shapes = {shape: self._source(shape).values(shape) for shape in dict(entries)}
        values = np.array([shapes[shape] for shape, _ in entries], float)
        return Inputs(values, np.array([label for _, label in entries], np.intp))

    def promising(
        self, fit: Fit, entries: list[Entry], ridge: float, tried: Collection[Entry]
    ) -> list[Entry]:
        """Those not yet `tried`, for a model that holds `entries`."""
        scored, stems = fit.outcomes.scored, self._stems(entries)
        sums = self._levels.sums(np.concatenate([fit.residuals[scored], fit.variances[scored]]))
        sums = sums.reshape(2, len(scored), -1)
        found: list[Entry] = [
            *self.rules.promising(fit, sums, ridge, stems, set(entries)),
            *stems,
            *self.ramps.promising(fit, sums, ridge),
            *_shared(fit, entries, ridge, tried),
        ]
        return [entry for entry in dict.fromkeys(found) if entry not in tried]

    def _source(self, shape: Shape) -> Any:
        return self.ramps if isinstance(shape, Ramp) else self.rules

    def _stems(self, entries: list[Entry]) -> list[Branch]:
        """The model's rules, whole or less one test, take turns to be grown again."""
        rules = [(shape, label) for shape, label in entries if not isinstance(shape, Ramp)]
        shorter = [
            (rule[:at] + rule[at + 1 :], label)
            for rule, label in rules
            for at in range(len(rule))
            if len(rule) > 1
        ]
        stems = sorted(rules + shorter, key=lambda stem: self._last_grown.get(stem, 0))[:_STEMS]
        self._round += 1
        self._last_grown |= dict.fromkeys(stems, self._round)
        return stems


def _shared(fit: Fit, entries: list[Entry], ridge: float, tried: Collection[Entry]) -> list[Entry]:
    """The model's own terms, for the classes that would gain most by them."""
    classes = fit.outcomes.classes
    if classes == 2:
        return []
    places = {shape: at for at, (shape, _) in enumerate(entries, classes)}
    shapes, values = list(places), fit.inputs.values[list(places.values())]
    centring = (values @ fit.variances.T) ** 2 / (fit.variances.sum(axis=1) + 1e-9)
    variances = np.abs(values**2 @ fit.variances.T - centring)
    gains = (values @ fit.residuals.T) ** 2 / (variances + ridge)
    best = np.argsort(-gains, axis=None, kind="stable").tolist()
    ranked = ((shapes[at // classes], at % classes) for at in best)
    return list(islice((entry for entry in ranked if entry not in tried), _SHARED))
