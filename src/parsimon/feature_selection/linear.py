"""The default judge: logistic regression, or least squares for a number, with a ridge penalty.

Each fit also estimates, from its leverages, what it would say of each row had that row been left
out (Rad and Maleki, 2020, "A scalable estimate of the out-of-sample prediction error via
approximate leave-one-out cross-validation"). That lets a search compare sets by prediction.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from parsimon.evaluation.splitting import Groups, Rows
from parsimon.feature_selection.design import Design, Features, Matrix, Places
from parsimon.feature_selection.losses import Loss

RIDGE, _INTERCEPT_RIDGE = 1.0, 0.01
_MOST_STEPS, _MOST_HALVINGS = 60, 20
_SETTLED = 0.02
_MOST_LEVERAGE = 0.95
_MOST_HESSIAN_WORK = 1.5e8
_MOST_INVERTED = 100
_CHARGE = 0.6
"""The score test understates a gain, so `changes` charges only this much of a parameter's price."""


@dataclass(frozen=True, eq=False)
class Fit:
    features: Features
    columns: Places
    """Of the design."""
    weights: Matrix
    """Shape (outputs, 1 + columns); the intercept comes first."""
    loss: float = np.nan
    """Summed over the training rows, each as if it had been left out."""
    error: float = np.nan
    """The same for the squared error, or for the rows of a class that are wrong."""


class Changes(NamedTuple):
    """By how much the loss is expected to change, by the score and Wald tests."""

    added: Matrix
    """Shape (blocks,)."""
    dropped: Matrix
    """Shape (members,)."""
    swapped: Matrix
    """Shape (members, blocks)."""


class LinearModel:
    """Fits any set of features to the training rows of a design, and remembers each fit."""

    def __init__(self, design: Design, loss: Loss, groups: Groups = None) -> None:
        """`loss` and `groups` are those of the training rows."""
        self.design, self.loss = design, loss
        self.numbers = design.numbers.take(design.train, axis=1)  # each column contiguous
        self.squares = self.numbers**2
        self.fits: dict[Features, Fit] = {}
        self.work = 0.0
        """About how many multiplications the fits have taken."""
        self._groups = None if groups is None else np.unique(groups, return_inverse=True)[1]

    def fit(self, features: Features, near: Fit | None = None) -> Fit:
        """`near` is the fit of a similar set, to start from."""
        if features not in self.fits or np.isnan(self.fits[features].loss):
            fit = self.fit_quickly(features, near)
            inputs = self._inputs(fit.columns)
            left_out = self._left_out(inputs, fit.weights @ inputs)
            loss, error = self.loss.bounded(left_out).sum(), self.loss.errors(left_out).sum()
            self.fits[features] = replace(fit, loss=float(loss), error=float(error))
            self.work += inputs.size * len(fit.weights) * (len(inputs) + 50)
        return self.fits[features]

    def fit_quickly(self, features: Features, near: Fit | None = None) -> Fit:
        """As `fit`, for any number of features, but perhaps with no estimate of the loss."""
        if features not in self.fits:
            columns = self.design.columns(features)
            inputs, weights = self._inputs(columns), self._start(columns, near)
            curvature = self.loss.curvature(weights @ inputs)
            if len(columns) <= _MOST_INVERTED:
                inverses = self._inverses(inputs, curvature)
                weights = self._minimised(inputs, weights, lambda slope: _times(inverses, slope))
            else:
                diagonal = curvature @ (inputs**2).T + _ridge(inputs)
                weights = self._minimised(inputs, weights, lambda slope: slope / diagonal)
            self.fits[features] = Fit(features, columns, weights)
        return self.fits[features]

    def outputs(self, fit: Fit, rows: Rows) -> Matrix:
        """Shape (outputs, rows)."""
        every = fit.weights[:, 1:] @ self.design.numbers[fit.columns]
        return fit.weights[:, :1] + every.take(rows, axis=1)

    def changes(self, fit: Fit) -> Changes:
        """For adding a block, dropping a member, and both. Outputs are taken as independent."""
        inputs, numbers = self._inputs(fit.columns), self.numbers
        outputs = fit.weights @ inputs
        curvature = self._shared_if_large(inputs, self.loss.curvature(outputs))
        inverses, noise = self._inverses(inputs, curvature), _CHARGE * self.loss.noise(fit.loss)
        weighted = (curvature[:, None] * inputs).reshape(-1, inputs.shape[1])
        overlaps = (weighted @ numbers.T).reshape(len(curvature), len(inputs), -1)
        regressions = inverses @ overlaps
        variances = curvature @ self.squares.T - (overlaps * regressions).sum(axis=1)
        slopes = -self.loss.slopes(outputs) @ numbers.T

        def added(slopes: Matrix, variances: Matrix) -> Matrix:
            shrunk = np.maximum(variances, 0) + RIDGE
            change = (noise * (1 - RIDGE / shrunk) - slopes**2 / (2 * shrunk)).sum(axis=0)
            return np.add.reduceat(change, self.design.starts[:-1])

        dropped, swapped = [], []
        for member in fit.features:
            rest = self.design.columns(tuple(each for each in fit.features if each != member))
            gone = 1 + np.setdiff1d(
                np.arange(len(fit.columns)), fit.columns.searchsorted(rest), True
            )
            precision = np.asarray(np.linalg.inv(inverses[:, gone[:, None], gone]), np.float64)
            weights, through = fit.weights[:, gone], regressions[:, gone]
            pull = _times(precision, weights)
            freedom = (1 - RIDGE * inverses[:, gone, gone]).sum() * len(weights) / len(inverses)
            dropped.append((pull * weights).sum() / 2 - noise * freedom)
            swapped.append(
                dropped[-1]
                + added(
                    slopes + (pull[:, :, None] * through).sum(axis=1),
                    variances + (through * (precision @ through)).sum(axis=1),
                )
            )
        self.work += weighted.size * len(numbers)
        adding = added(slopes, variances)
        return Changes(adding, np.array(dropped), np.reshape(swapped, (-1, len(adding))))

    def _inputs(self, columns: Places) -> Matrix:
        inputs = np.empty((1 + len(columns), self.numbers.shape[1]))
        inputs[0] = 1
        self.numbers.take(columns, axis=0, out=inputs[1:], mode="clip")  # "raise" would buffer
        return inputs

    def _start(self, columns: Places, near: Fit | None) -> Matrix:
        weights = np.zeros((len(self.loss.targets), 1 + len(columns)))
        if near is None:
            weights[:, 0] = self.loss.constant()
            return weights
        _, here, there = np.intersect1d(columns, near.columns, True, return_indices=True)
        weights[:, 0], weights[:, 1 + here] = near.weights[:, 0], near.weights[:, 1 + there]
        return weights

    def _shared_if_large(self, inputs: Matrix, curvature: Matrix) -> Matrix:
        """Many classes on many columns make do with one Hessian between them."""
        large = inputs.size * len(inputs) * len(curvature) > _MOST_HESSIAN_WORK
        return curvature.mean(axis=0, keepdims=True) if large else curvature

    def _inverses(self, inputs: Matrix, curvature: Matrix) -> Matrix:
        """Shape (outputs or 1, inputs, inputs); the inverse of each output's own Hessian."""
        roots = np.sqrt(self._shared_if_large(inputs, curvature))
        hessians = np.array([(weighted := root * inputs) @ weighted.T for root in roots])
        return np.linalg.inv(hessians + np.diag(_ridge(inputs)))

    def _minimised(
        self, inputs: Matrix, weights: Matrix, precondition: Callable[[Matrix], Matrix]
    ) -> Matrix:
        """L-BFGS, with `precondition` as its first guess at the inverse Hessian."""
        ridge = _ridge(inputs)

        def objective(weights: Matrix) -> tuple[float, Matrix]:
            total, slopes = self.loss.total_and_slopes(weights @ inputs)
            pull = ridge * weights
            return total + np.vdot(pull, weights) / 2, slopes @ inputs.T + pull

        value, slope = objective(weights)
        history: list[tuple[Matrix, Matrix]] = []
        for _ in range(_MOST_STEPS):
            step = -_newton_step(slope, history, precondition)
            if -np.vdot(slope, step) < _SETTLED * self.loss.precision(value):
                break
            for _ in range(_MOST_HALVINGS):
                new_value, new_slope = objective(weights + step)
                if new_value <= value + 1e-4 * np.vdot(slope, step):
                    break
                step /= 3
            else:
                break
            history.append((step, new_slope - slope))
            weights, value, slope = weights + step, new_value, new_slope
        return weights

    def _left_out(self, inputs: Matrix, outputs: Matrix) -> Matrix:
        """The outputs after one Newton step that takes back each row, or each row's group."""
        curvature, slopes = self.loss.curvature(outputs), self.loss.slopes(outputs)
        inverses = self._inverses(inputs, curvature)
        reach = np.array([np.einsum("ij,ij->j", each @ inputs, inputs) for each in inverses])
        leverages, pulls = reach * self._shared_if_large(inputs, curvature), reach * slopes
        if (groups := self._groups) is not None:  # as if a group's rows were alike
            leverages, pulls = (
                np.array([np.bincount(groups, row) for row in each])[:, groups]
                for each in (leverages, pulls)
            )
        return outputs + self.loss.coupling * pulls / (1 - np.minimum(leverages, _MOST_LEVERAGE))


def _ridge(inputs: Matrix) -> Matrix:
    ridge = np.full(len(inputs), RIDGE)
    ridge[0] = _INTERCEPT_RIDGE
    return ridge


def _times(matrices: Matrix, vectors: Matrix) -> Matrix:
    return (matrices @ vectors[:, :, None])[:, :, 0]


def _newton_step(
    slope: Matrix, history: list[tuple[Matrix, Matrix]], precondition: Callable[[Matrix], Matrix]
) -> Matrix:
    """The two-loop recursion, over the last few steps and the changes of slope that they made."""
    pairs, shares = [(*pair, np.vdot(*pair)) for pair in history[-8:]], []
    for step, change, product in reversed(pairs):
        shares.append(np.vdot(step, slope) / product)
        slope = slope - shares[-1] * change
    direction = precondition(slope)
    for (step, change, product), share in zip(pairs, reversed(shares), strict=True):
        direction = direction + (share - np.vdot(change, direction) / product) * step
    return direction
