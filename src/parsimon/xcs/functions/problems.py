"""The functions that XCSF learns: two benchmarks, and a user's own."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from parsimon.errors import InputError, suggestion
from parsimon.wording import quoted
from parsimon.xcs.functions.lines import Floats

MAX_INPUTS = 50


class Function(NamedTuple):
    name: str
    compute: Callable[[Floats], Any]
    """From an array of shape (points, inputs) to a value for each point."""
    bounds: Floats
    """Shape (inputs, 2); the least and the greatest value of each input."""

    def scaled(self, points: Floats) -> Floats:
        """Each input from -1 to 1. Beyond its bounds, it counts as at the nearest."""
        low, high = self.bounds.T
        return 2 * (np.clip(points, low, high) - low) / (high - low) - 1

    def draw(self, random: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        """Uniform points, and the value at each."""
        low, high = self.bounds.T
        points = low + (high - low) * random.random((count, len(low)))
        values = np.asarray(self.compute(points.copy()))
        if values.shape not in ((count,), (count, 1)) or values.dtype.kind not in "biuf":
            raise InputError(
                f"The function must take an array of shape {points.shape}, with a point in each "
                f"row, and return {count:,} numbers; it returned the shape {values.shape} of "
                f"{values.dtype}."
            )
        values = values.astype(np.float64).ravel()
        if not (finite := np.isfinite(values)).all():
            at = finite.argmin()
            raise InputError(
                f"The function is {values[at]} at {points[at].tolist()}. Give bounds within "
                "which it is finite."
            )
        return points, values


def _crossed_ridge(points: Floats) -> Floats:
    u, v = points.T**2
    return np.maximum(np.maximum(np.exp(-10 * u), np.exp(-50 * v)), 1.25 * np.exp(-5 * (u + v)))


def _sine(points: Floats) -> Floats:
    return np.sin(2 * np.pi * (points[:, 0] + points[:, 1]))


_NAMED = {
    "function:crossed-ridge": (_crossed_ridge, (-1.0, 1.0)),
    "function:sine": (_sine, (0.0, 1.0)),
}


def function_of(problem: Any, rewards: Any, bounds: Any) -> Function:
    """The arguments are those of `solve`."""
    if rewards is not None:
        raise InputError("Pass bounds with a function to approximate, or rewards with states.")
    return _named_function(problem) if bounds is None else _own_function(problem, bounds)


def _named_function(name: str) -> Function:
    if name not in _NAMED:
        raise InputError(
            f"There is no problem {quoted(name)}. The functions are {' and '.join(_NAMED)}."
            f"{suggestion(name, _NAMED)}"
        )
    compute, bounds = _NAMED[name]
    return Function(name, compute, np.array([bounds, bounds]))


def _own_function(compute: Callable[[Floats], Any], bounds: Any) -> Function:
    """`bounds` has a pair (least, greatest) for each input."""
    if not callable(compute):
        raise InputError(f"With bounds, the problem must be a Python function; got {compute!r}.")
    try:
        pairs = np.array(bounds, np.float64, ndmin=2)
    except (TypeError, ValueError):
        pairs = np.empty(0)
    if pairs.shape[1:] != (2,) or not (np.isfinite(pairs).all() and (np.diff(pairs) > 0).all()):
        raise InputError(
            "bounds must hold a pair of finite numbers for each input, the least first, such as "
            f"[(0, 1), (-5, 5)]; got {bounds!r}."
        )
    if not 1 <= len(pairs) <= MAX_INPUTS:
        raise InputError(f"A function may have 1 to {MAX_INPUTS} inputs; got {len(pairs):,}.")
    return Function(f"function:{getattr(compute, '__name__', 'own')}", compute, pairs)
