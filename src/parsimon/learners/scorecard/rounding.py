"""From coefficients to whole points, and from ramps to round steps in the user's units."""

import math
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from parsimon.learners.scorecard.candidates import Candidates, Shape
from parsimon.learners.scorecard.logistic import Floats, Quadratic
from parsimon.learners.scorecard.ramps import Ramp
from parsimon.learners.scorecard.search import Draft
from parsimon.models.points import Scale
from parsimon.models.terms import Steps, Term

POINTS_A_LOGIT = Scale().a_logit
_MOST_STEPS = 200
_SQUARED_POINTS_LOST = 3.0
"""A longer step is easier to count, and is taken if it errs by at most this beyond the best."""


class _Unit(NamedTuple):
    """An input is about `size` times the count of its term, plus `offset`."""

    steps: Steps | None = None
    size: float = 1.0
    offset: float = 0.0


def rounded_terms(draft: Draft, candidates: Candidates) -> tuple[list[Term], Floats]:
    """The terms in the order of their columns, with points for every class, and about the base.

    The coarsest coefficient is rounded first, and those after it make up for the error.
    """
    fit, first = draft.fit, len(draft.fit.outcomes.scored)
    places: dict[Shape, list[int]] = {}
    for at, (shape, _) in enumerate(draft.entries, first):
        places.setdefault(shape, []).append(at)
    units = {
        shape: _unit(
            shape,
            candidates,
            fit.inputs.values[own[0]],
            fit.coefficients[own],
            fit.outcomes.weights,
        )
        for shape, own in places.items()
    }
    of_entry = [_Unit()] * first + [units[shape] for shape, _ in draft.entries]
    scales = POINTS_A_LOGIT * np.array([unit.size for unit in of_entry])
    quadratic = Quadratic(fit.coefficients * scales, fit.covariance * np.outer(scales, scales))
    for at in first + np.argsort(scales[first:], kind="stable"):
        quadratic = quadratic.fixed([at], round(quadratic.centre[at]))
    points, classes = quadratic.centre.round(), fit.inputs.classes
    offsets = [1.0] * first + [unit.offset / unit.size for unit in of_entry[first:]]
    terms = []
    for shape in sorted(places, key=_reading_order):
        by_class = np.bincount(classes[places[shape]], points[places[shape]], fit.outcomes.classes)
        if by_class.any():
            tests = () if isinstance(shape, Ramp) else candidates.rules.describe(shape)
            terms.append(Term(tests, tuple(map(int, by_class)), units[shape].steps))
    return terms, np.bincount(classes, points * offsets, fit.outcomes.classes).astype(float)


def _reading_order(shape: Shape) -> tuple[Any, ...]:
    if isinstance(shape, Ramp):
        return False, shape.column, 0, shape.low, shape.high
    return len(shape) > 1, shape[0].column, 1, shape


def _unit(
    shape: Shape, candidates: Candidates, inputs: Floats, coefficients: Floats, weights: Floats
) -> _Unit:
    """Of a ramp, the longest round step that loses little by counting whole points a step."""
    if not isinstance(shape, Ramp):
        return _Unit()
    column, shares = candidates.ramps.column(shape), weights / weights.sum()
    known, empty = column.known, column.take(np.arange(0))
    mean = np.average(column.values[known].clip(shape.low, shape.high), weights=weights[known])
    wanted, spread = POINTS_A_LOGIT * coefficients, shares @ inputs**2
    options = []
    for step in _round_steps(shape.high - shape.low):
        low, high, missing = (_multiple(each, step) for each in (shape.low, shape.high, mean))
        if low < high:
            steps = Steps(column.name, float(step), low, high, min(max(missing, low), high), empty)
            counts = steps.count(column.values)
            centred = counts - shares @ counts
            variance, covariance = shares @ centred**2, shares @ (centred * inputs)
            if covariance > 0:
                size = covariance / variance
                points = np.round(wanted * size)
                errors = (
                    wanted**2 * spread - 2 * wanted * points * covariance + points**2 * variance
                )
                options.append((errors.max(), _Unit(steps, size, -size * (shares @ counts))))
    least = min(error for error, _ in options)
    return next(unit for error, unit in options if error <= least + _SQUARED_POINTS_LOST)


def _round_steps(width: float) -> list[Decimal]:
    """Those of 1, 2 or 5 times a power of ten that suit a range, the longest first."""
    top = math.floor(math.log10(width))
    steps = (Decimal(digit).scaleb(top - down) for down in range(4) for digit in (5, 2, 1))
    return [step for step in steps if width / _MOST_STEPS <= step <= width]


def _multiple(value: float, step: Decimal) -> float:
    return float(round(value / float(step)) * step)
