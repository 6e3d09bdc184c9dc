"""Ridge logistic regression in which each coefficient joins one term to one class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Deadline

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_NEWTON_STEPS = 25
_HALVINGS = 20
_LONGEST_STEP = 5.0


class Outcomes(NamedTuple):
    """What is to be predicted of each row."""

    labels: Indices
    weights: Floats
    classes: int

    @property
    def scored(self) -> Indices:
        """The classes that get points. Of two, the first stays at zero."""
        return np.arange(self.classes == 2, self.classes)

    @property
    def sizes(self) -> Floats:
        return np.bincount(self.labels, self.weights, self.classes).astype(float)


class Inputs(NamedTuple):
    """What some coefficients multiply, and the class to whose score each adds."""

    values: Floats
    """Shape (coefficients, rows)."""
    classes: Indices

    def take(self, places: list[int]) -> "Inputs":
        return Inputs(self.values[places], self.classes[places])


@dataclass(frozen=True, eq=False)
class Fit:
    """The regression at one value of its coefficients, of which the intercepts come first."""

    outcomes: Outcomes
    inputs: Inputs
    coefficients: Floats
    ridge: Floats
    """The precision of each coefficient's normal prior."""

    @cached_property
    def probabilities(self) -> Floats:
        """Shape (classes, rows)."""
        by_class = np.zeros((self.outcomes.classes, len(self.coefficients)))
        by_class[self.inputs.classes, np.arange(len(self.coefficients))] = self.coefficients
        scores = by_class @ self.inputs.values
        scores -= scores.max(axis=0)
        np.exp(scores, out=scores)
        return np.divide(scores, scores.sum(axis=0), out=scores)

    @cached_property
    def loss(self) -> float:
        """The log loss of all rows, with the ridge penalty."""
        labels, weights, _ = self.outcomes
        right = self.probabilities[labels, np.arange(len(labels))]
        return float(self.ridge @ self.coefficients**2 / 2 - weights @ np.log(right + 1e-300))

    @cached_property
    def residuals(self) -> Floats:
        """Shape (classes, rows); how fast the loss falls as a row's score for a class rises."""
        labels, weights, _ = self.outcomes
        residuals = self.probabilities * -weights
        residuals[labels, np.arange(len(labels))] += weights
        return residuals

    @cached_property
    def variances(self) -> Floats:
        """Shape (classes, rows); the second derivative that goes with `residuals`."""
        return self.probabilities * (1 - self.probabilities) * self.outcomes.weights

    @cached_property
    def covariance(self) -> Floats:
        """The inverse of the loss's Hessian."""
        hessian: Floats = self.curvature(self.inputs, self.inputs) + np.diag(self.ridge)
        return np.linalg.inv(hessian).astype(np.float64, copy=False)

    @cached_property
    def descent(self) -> Floats:
        """Minus the gradient of the loss."""
        return self.slopes(self.inputs) - self.ridge * self.coefficients

    def slopes(self, inputs: Inputs) -> Floats:
        """How fast the log loss falls as a coefficient of each input rises."""
        return (inputs.values @ self.residuals.T)[np.arange(len(inputs.classes)), inputs.classes]

    def curvature(self, left: Inputs, right: Inputs) -> Floats:
        """The block of the log loss's Hessian for the coefficients of two sets of inputs."""
        if self.outcomes.classes == 2:
            return (left.values * self.variances[1]) @ right.values.T
        one = self._weighted(left)
        other = one if right is left else self._weighted(right)
        block, roots = -(one @ other.T), np.sqrt(self.outcomes.weights)
        for label in np.unique(right.classes):
            [rows], [columns] = (
                (left.classes == label).nonzero(),
                (right.classes == label).nonzero(),
            )
            block[rows[:, None], columns] += one[rows] @ (right.values[columns] * roots).T
        return block

    def _weighted(self, inputs: Inputs) -> Floats:
        weighted = (self.probabilities * np.sqrt(self.outcomes.weights))[inputs.classes]
        return np.multiply(weighted, inputs.values, out=weighted)

    def take(self, places: list[int]) -> "Fit":
        kept = self.inputs.take(places), self.coefficients[places], self.ridge[places]
        return Fit(self.outcomes, *kept)

    def extension(self, inputs: Inputs, ridge: Floats) -> "Extension":
        cross = self.curvature(self.inputs, inputs)
        overlap = self.covariance @ cross
        hessian = self.curvature(inputs, inputs) - cross.T @ overlap + np.diag(ridge)
        slopes = self.slopes(inputs) - self.descent @ overlap
        return Extension(self, inputs, ridge, overlap, slopes, hessian)

    def optimised(self, tolerance: float, deadline: Deadline) -> Self:
        """By Newton's method, until a step promises to lower the loss by less than `tolerance`."""
        fit = self
        for _ in deadline.while_time_lasts(range(_NEWTON_STEPS)):
            step = fit.covariance @ fit.descent
            if step @ fit.descent < 2 * tolerance:
                break
            fit = fit.moved(step)
        return fit

    def moved(self, step: Floats) -> Self:
        """After `step`, halved until it lowers the loss."""
        for halvings in range(_HALVINGS):
            fit = replace(self, coefficients=self.coefficients + step / 2**halvings)
            if fit.loss < self.loss:
                return fit
        return self


class Extension(NamedTuple):
    """The loss as a quadratic in the coefficients of further inputs, with the old ones refitted."""

    fit: Fit
    inputs: Inputs
    ridge: Floats
    overlap: Floats
    """Shape (old, new); how far the old coefficients fall as a new one rises."""
    slopes: Floats
    hessian: Floats

    def taking(self, chosen: list[int]) -> Fit:
        """The fit with these inputs too, after one Newton step."""
        fit, added = self.fit, self.inputs.take(chosen)
        wider = Fit(
            fit.outcomes,
            Inputs._make(map(np.concatenate, zip(fit.inputs, added, strict=True))),
            np.append(fit.coefficients, np.zeros(len(chosen))),
            np.append(fit.ridge, self.ridge[chosen]),
        )
        new = np.linalg.solve(self.hessian[np.ix_(chosen, chosen)], self.slopes[chosen])
        old = fit.covariance @ fit.descent - self.overlap[:, chosen] @ new
        return wider.moved(np.append(old, new))


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The loss near its least, for telling what it costs to fix coefficients without a refit."""

    centre: Floats
    covariance: Floats

    @cached_property
    def rises(self) -> list[float]:
        """For each coefficient alone, how much the loss rises if it becomes 0."""
        return (self.centre**2 / (2 * np.maximum(self.covariance.diagonal(), 1e-100))).tolist()

    def rise(self, places: list[int]) -> float:
        own = self.centre[places]
        return float(own @ np.linalg.solve(self.covariance[places][:, places], own)) / 2

    def fixed(self, places: Sequence[int], value: float) -> "Quadratic":
        """With these coefficients held at `value`, and the others making up for it."""
        centre, covariance = self.centre, self.covariance
        for at in places:
            along = covariance[at] / covariance[at, at]
            centre = centre + along * (value - centre[at])
            covariance = covariance - np.outer(along, covariance[at])
        return Quadratic(centre, covariance)


def newton_gains(slopes: Floats, curvatures: Floats) -> Floats:
    """The fall of the loss by a step in one coefficient.

    The step is limited, since the curvature is nearly 0 where a class is rare.
    """
    return slopes**2 / (2 * np.maximum(curvatures, np.abs(slopes) / _LONGEST_STEP + 1e-9))


def intercepts_only(outcomes: Outcomes) -> Fit:
    scored, logs = outcomes.scored, np.log(outcomes.sizes + 1e-3)
    logs -= logs[0] if outcomes.classes == 2 else logs.mean()
    inputs = Inputs(np.ones((len(scored), len(outcomes.labels))), scored)
    return Fit(outcomes, inputs, logs[scored], np.full(len(scored), 1e-3))
