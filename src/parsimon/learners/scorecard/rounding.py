"""From coefficients to whole points, and from linear inputs to round steps in the user's units."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.learners.linear import Floats
from parsimon.learners.scorecard.catalogue import Catalogue, Shape
from parsimon.learners.scorecard.inputs import ColumnInputs
from parsimon.learners.scorecard.search import CardDraft
from parsimon.learners.scorecard.settings import CardSettings
from parsimon.learners.stepwise import BARRED, stepwise
from parsimon.models.scorecard.points import Scale
from parsimon.models.scorecard.terms import Steps

Points = NDArray[np.int64]

_MOST_STEPS = 200
_SQUARED_POINTS_LOST = 3.0
"""A longer step is easier to count, and is taken if it errs by at most this beyond the best."""
_POINT_PENALTY = 0.1
"""For the largest item of a bedside score: smaller points are taken if they fit about as well."""


class Rounded(NamedTuple):
    points: dict[Shape, Points]
    """Each has the shape (outputs,)."""
    steps: dict[Shape, Steps]
    scale: Scale


def rounded(draft: CardDraft, catalogue: Catalogue, settings: CardSettings) -> Rounded:
    """No points change their sign, so a trend stays. A required column keeps at least one."""
    shapes, fit = draft
    scale, steps = settings.scale, {}
    least, units = np.zeros(len(shapes)), np.full(len(shapes), scale.a_logit)
    for at, shape in enumerate(shapes[1:], 1):
        column = catalogue.column(shape[0])
        least[at] = len(shape) == 1 and column.column.name in settings.required
        if catalogue.is_linear[shape[0]]:
            wanted = scale.a_logit * fit.coefficients[:, at]
            span = catalogue.traits[["low", "high"]][shape[0]].tolist()
            steps[shape], size = _steps(column, span, wanted, least[at])
            units[at] *= size
    sizes = np.maximum(np.abs(fit.coefficients * units).round(), least * fit.free)
    points = np.copysign(sizes, fit.coefficients).astype(np.int64)
    if settings.style == "bedside" and len(shapes) > 1:
        without_start = np.linalg.inv(fit.covariances[0, 1:, 1:]).astype(float)
        problem = _SmallPoints(
            fit.coefficients[0, 1:], without_start, least[1:], settings.max_points
        )
        points[0, 1:], to_double = problem.solved()
        scale = replace(scale, to_double=float(f"{to_double:.3g}"))
    return Rounded(dict(zip(shapes[1:], points.T[1:], strict=True)), steps, scale)


@dataclass(frozen=True)
class _SmallPoints:
    """The problem of small whole points, each set of them with the scale that suits it best."""

    coefficients: Floats
    curvature: Floats
    least: Floats
    most: int

    def solved(self) -> tuple[Floats, float]:
        """The points, and how many double the odds. A search starts from each of many scales."""
        shares = np.abs(self.coefficients) / (np.abs(self.coefficients).max() + 1e-300)
        starts = np.outer(np.arange(1, self.most + 0.5, 0.25), shares).round()
        starts = np.unique(starts.clip(self.least, self.most), axis=0) * self._signs
        ends = (deque(stepwise(self, start), maxlen=1)[0] for start in starts)
        points = min(ends, key=self.objective)
        return points, math.log(2) / max(self._worth(points), 1e-3)

    def objective(self, state: Floats) -> float:
        errors = self._worth(state) * state - self.coefficients
        sizes = state * self._signs
        is_barred = (sizes < self.least).any() or not 0 < sizes.max() <= self.most
        penalty = BARRED if is_barred else _POINT_PENALTY * sizes.max()
        return float(errors @ self.curvature @ errors / 2 + penalty)

    def moves(self, state: Floats) -> Iterator[Floats]:
        return (state + sign * step for step in np.eye(len(state)) for sign in (1, -1))

    @property
    def _signs(self) -> Floats:
        return np.where(self.coefficients < 0, -1.0, 1.0)

    def _worth(self, points: Floats) -> float:
        """The log odds of one point."""
        pulled = self.curvature @ points
        return float(pulled @ self.coefficients / (pulled @ points + 1e-300))


def _steps(
    column: ColumnInputs, span: tuple[float, float], wanted: Floats, least: float
) -> tuple[Steps, float]:
    """The longest round step that loses little by counting whole points, and its size as an input.

    The range shrinks to whole steps, so that it cannot come to overlap another.
    """
    inputs, shares = column.linear(*span), column.weights / column.weights.sum()
    numbers, options = column.column.values, []
    empty, is_real = column.bins.column, ~np.isin(numbers, column.bins.specials)
    for step in _round_steps(span[1] - span[0]):
        first, last = (Decimal(repr(end)) / step for end in span)
        low, high = float(math.ceil(first) * step), float(math.floor(last) * step)
        if math.floor(last) - math.ceil(first) < 2:  # one step would be a test in disguise
            continue
        steps = Steps(empty.name, float(step), low, high, column.fill, empty)  # type: ignore[arg-type]
        counts = steps.count(numbers) * is_real
        centred = counts - shares @ counts
        variance, covariance = shares @ centred**2, shares @ (centred * inputs)
        if covariance > 0:
            size = covariance / variance
            points = np.maximum(np.abs(wanted * size).round(), least * (wanted != 0))
            gains = 2 * np.abs(wanted) * points * covariance - points**2 * variance
            is_thin = column.weights @ (counts > 0) < column.least
            error = (wanted**2 * (shares @ inputs**2) - gains).max() + BARRED * is_thin
            options.append((error, steps, size))
    lowest = min(error for error, _, _ in options)
    return next(each[1:] for each in options if each[0] <= lowest + _SQUARED_POINTS_LOST)


def _round_steps(width: float) -> list[Decimal]:
    """Those of 1, 2 or 5 times a power of ten that suit a range, the longest first."""
    top = math.floor(math.log10(width))
    steps = (Decimal(digit).scaleb(top - down) for down in range(4) for digit in (5, 2, 1))
    return [step for step in steps if width / _MOST_STEPS <= step <= width]
