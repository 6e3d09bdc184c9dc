"""The one linear solver: logistic regression or least squares, with a ridge penalty.

Inputs have the shape (columns, rows), and hold a row of ones if an intercept is wanted. Scores
have the shape (outputs, rows). A number has one output. Two classes have one too, the log odds of
the second, and more classes have one each.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import NEVER, Deadline

Floats = NDArray[np.float64]

_MOST_STEPS, _MOST_CUTS = 200, 30
_MEMORY = 10
"""After so many steps they are forgotten, and the Hessian is computed again."""
_MOST_HESSIAN_CELLS = 250_000
"""Beyond this, the diagonal alone guides the steps."""


class Loss(Protocol):
    @property
    def outputs(self) -> int: ...

    def at(self, scores: Floats) -> "LossAt": ...


class LossAt(NamedTuple):
    """A loss at some scores. The arrays have their shape, and include the rows' weights."""

    total: float
    residuals: Floats
    """How fast the loss falls as each score rises."""
    curvature: Floats
    """Its second derivative in each score."""


class LogLoss:
    """`labels` are codes below `classes`."""

    def __init__(self, labels: NDArray[Any], classes: int, weights: Floats | None = None) -> None:
        self.labels, self.classes = labels, classes
        self.weights = np.ones(len(labels)) if weights is None else weights
        self.scored = np.arange(classes == 2, classes)
        """The class of each output."""
        self.outputs = len(self.scored)
        self.targets = (labels == self.scored[:, None]) * self.weights
        """Shape (outputs, rows); a row's weight, under its class."""

    @property
    def sizes(self) -> Floats:
        """The weight of each class."""
        return np.bincount(self.labels, self.weights, self.classes).astype(float)

    def constant(self) -> Floats:
        """Shape (outputs,); about the best scores without any input."""
        logs = np.log(self.sizes + 1e-3)
        return logs[self.scored] - (logs[0] if self.classes == 2 else logs.mean())

    def at(self, scores: Floats) -> LossAt:
        shares, normalisers = _softmax(scores)
        expected = shares * self.weights
        total = normalisers @ self.weights - np.vdot(scores, self.targets)
        return LossAt(float(total), self.targets - expected, expected * (1 - shares))


class SquaredLoss:
    """Half the weighted sum of squared errors."""

    outputs = 1

    def __init__(self, numbers: Floats, weights: Floats | None = None) -> None:
        self.numbers = numbers
        self.weights = np.ones(len(numbers)) if weights is None else weights

    def constant(self) -> Floats:
        return np.array([np.average(self.numbers, weights=self.weights)])

    def at(self, scores: Floats) -> LossAt:
        errors = self.numbers - scores
        residuals = errors * self.weights
        return LossAt(float(np.vdot(errors, residuals)) / 2, residuals, self.weights[None])


def class_probabilities(scores: Floats) -> Floats:
    """Shape (rows, classes)."""
    shares, _ = _softmax(scores)
    return (np.concatenate([1 - shares, shares]) if len(shares) == 1 else shares).T


def _softmax(scores: Floats) -> tuple[Floats, Floats]:
    """Each output's probability, and the logarithm of each row's sum of powers."""
    if len(scores) == 1:  # the first class has the score 0
        lesser = np.exp(-np.abs(scores))
        sums = 1 + lesser[0]
        return np.maximum(lesser, scores > 0) / sums, np.log(sums) + np.maximum(scores[0], 0)
    tops = scores.max(axis=0)
    powers = np.exp(scores - tops)
    sums = powers.sum(axis=0)
    return powers / sums, np.log(sums) + tops


def hessian(inputs: Floats, curvature: Floats) -> Floats:
    """Shape (columns, columns); that of one output's loss, from its row of `curvature`."""
    weighted = inputs * np.sqrt(curvature)
    return weighted @ weighted.T


@dataclass(frozen=True, eq=False)
class LinearFit:
    """A regression at one value of its coefficients."""

    loss: Loss
    inputs: Floats
    ridge: Floats
    """Shape (outputs, columns); the precision of each prior. Infinity holds a coefficient at 0."""
    coefficients: Floats
    """Shape (outputs, columns)."""

    @cached_property
    def scores(self) -> Floats:
        return self.coefficients @ self.inputs

    @cached_property
    def at(self) -> LossAt:
        return self.loss.at(self.scores)

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        return np.isfinite(self.ridge)

    @cached_property
    def objective(self) -> float:
        """The loss, with the ridge penalty."""
        return self.at.total + float(np.vdot(self._pull, self.coefficients)) / 2

    @cached_property
    def descent(self) -> Floats:
        """Minus the gradient of the objective."""
        return (self.at.residuals @ self.inputs.T - self._pull) * self.free

    @cached_property
    def covariances(self) -> Floats:
        """Shape (outputs, columns, columns); the inverse of each output's own Hessian."""
        inverses = np.zeros((*self.ridge.shape, len(self.inputs)))
        for output, free in enumerate(self.free):
            own = hessian(
                self.inputs if free.all() else self.inputs[free], self.at.curvature[output]
            )
            own += np.diag(self.ridge[output, free])
            inverses[output][np.ix_(free, free)] = np.linalg.inv(own)
        return inverses

    @cached_property
    def _pull(self) -> Floats:
        return np.where(self.free, self.ridge, 0) * self.coefficients

    def moved(self, step: Floats) -> "LinearFit":
        return LinearFit(self.loss, self.inputs, self.ridge, self.coefficients + step)


def fit_linear(
    loss: Loss,
    inputs: Floats,
    ridge: Any,
    start: Floats | None = None,
    *,
    tolerance: float = 1e-3,
    deadline: Deadline = NEVER,
) -> LinearFit:
    """Lower the objective until a step promises less than `tolerance`.

    The method is L-BFGS, starting from each output's own Hessian. So with one output its first
    step is Newton's, which solves least squares exactly.

    Args:
        ridge: Above 0, and broadcast to (outputs, columns). Infinity holds a coefficient at 0.
        start: Shape (outputs, columns); the coefficients of a similar fit.
    """
    ridge = np.broadcast_to(np.asarray(ridge, float), (loss.outputs, len(inputs)))
    fit = LinearFit(loss, inputs, ridge, np.isfinite(ridge) * (0.0 if start is None else start))
    history: list[tuple[Floats, Floats]] = []
    for count in deadline.while_time_lasts(range(_MOST_STEPS)):
        if count % _MEMORY == 0:
            precondition, history = _preconditioner(fit), []
        step = _two_loops(fit.descent, history, precondition)
        if np.vdot(step, fit.descent) < 2 * tolerance:
            break
        for _ in range(_MOST_CUTS):
            moved = fit.moved(step)
            if moved.objective <= fit.objective - 1e-4 * np.vdot(step, fit.descent):
                break
            step = step / 3
        else:
            break
        if np.vdot(step, change := fit.descent - moved.descent) > 0:
            history.append((step, change))
        fit = moved
    return fit


def _preconditioner(fit: LinearFit) -> Callable[[Floats], Floats]:
    if (fit.free.sum(axis=1) ** 2).sum() > _MOST_HESSIAN_CELLS:
        diagonal = fit.at.curvature @ (fit.inputs**2).T + fit.ridge
        return lambda descent: descent / diagonal
    return lambda descent: (fit.covariances @ descent[:, :, None])[:, :, 0]


def _two_loops(
    descent: Floats, history: list[tuple[Floats, Floats]], precondition: Callable[[Floats], Floats]
) -> Floats:
    """The quasi-Newton step, from past steps and the changes of the gradient that they made."""
    pairs, shares = [(*pair, np.vdot(*pair)) for pair in history], []
    for step, change, product in reversed(pairs):
        shares.append(np.vdot(step, descent) / product)
        descent = descent - shares[-1] * change
    direction = precondition(descent)
    for (step, change, product), share in zip(pairs, reversed(shares), strict=True):
        direction = direction + (share - np.vdot(change, direction) / product) * step
    return direction
