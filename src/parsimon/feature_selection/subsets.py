"""Logistic or linear regression on any set of features, and what a change to the set promises."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from parsimon.data.table import NumericColumn
from parsimon.evaluation.splitting import Rows
from parsimon.feature_selection.design import Design, Features, Places, scaled
from parsimon.learners.linear import Floats, LinearFit, LogLoss, SquaredLoss, fit_linear

RIDGE, _INTERCEPT_RIDGE = 1.0, 0.01
_LEAST_NOISE = 1e-4
"""As a share of the target's variance. An exact fit is not improved by more features."""
_TOLERANCE = 0.05
_PENALTY = 0.6
"""In nats, for each degree of freedom. Akaike's 1 stops early, and loses 0.13 of accuracy."""


@dataclass(frozen=True, eq=False)
class SubsetFit:
    features: Features
    columns: Places
    """Of the design."""
    coefficients: Floats
    """Shape (outputs, 1 + columns); the intercept comes first."""
    loss: float
    """In nats, with a penalty for the degrees of freedom."""


class SubsetModel:
    """Fits sets of features to some rows of a design, and remembers each fit."""

    def __init__(self, design: Design, rows: Rows, weights: Floats) -> None:
        """`weights` are those of all the design's rows, with a mean of 1."""
        self.design, self.rows = design, rows
        self.numbers = design.numbers.take(rows, axis=1)  # each column contiguous
        self.fits: dict[Features, SubsetFit] = {}
        self.loss = loss_on(design, rows, weights)

    def fit(self, features: Features, near: SubsetFit | None = None) -> SubsetFit:
        """`near` is the fit of a similar set, to start from."""
        if features not in self.fits:
            columns, found = self.design.columns(features), self.solved(features, near)
            shrunk = (found.ridge * found.covariances.diagonal(axis1=1, axis2=2)).sum()
            freedom, rows = self._independent * (found.ridge.size - shrunk), len(self.rows)
            loss = found.at.total
            if isinstance(self.loss, SquaredLoss):
                loss = rows * np.log(self.noise(found)) / 2
            self.fits[features] = SubsetFit(
                features, columns, found.coefficients, loss + _PENALTY * freedom
            )
        return self.fits[features]

    def solved(self, features: Features, near: SubsetFit | None = None) -> LinearFit:
        """The regression alone, which is quick for any number of features."""
        columns = self.design.columns(features)
        start = np.zeros((self.loss.outputs, 1 + len(columns)))
        start[:, 0] = self.loss.constant() if near is None else near.coefficients[:, 0]
        if near is not None:
            _, here, there = np.intersect1d(columns, near.columns, True, return_indices=True)
            start[:, 1 + here] = near.coefficients[:, 1 + there]
        tolerance = _TOLERANCE * (_LEAST_NOISE if isinstance(self.loss, SquaredLoss) else 1)
        return fit_linear(self.loss, *self._inputs(columns), start, tolerance=tolerance)

    def scores(self, features: Features, rows: Rows) -> Floats:
        """Shape (outputs, rows)."""
        found = self.fits.get(features) or self.solved(features)
        numbers = self.design.numbers[self.design.columns(features)].take(rows, axis=1)
        return found.coefficients[:, :1] + found.coefficients[:, 1:] @ numbers

    def linear(self, fit: SubsetFit) -> LinearFit:
        inputs, ridge = self._inputs(fit.columns)
        ridge = np.broadcast_to(ridge, fit.coefficients.shape)
        return LinearFit(self.loss, inputs, ridge, fit.coefficients)

    def noise(self, fit: LinearFit) -> float:
        """What a nat is in the loss."""
        is_squared = isinstance(self.loss, SquaredLoss)
        return 2 * fit.at.total / len(self.rows) + _LEAST_NOISE if is_squared else 1.0

    def changes(self, fit: SubsetFit) -> Floats:
        """The expected change of its loss, by score and Wald tests of each output on its own.

        The shape is (members + 1, blocks + 1): the member that goes, and the block that comes.
        The last of each is none.
        """
        linear, numbers = self.linear(fit), self.numbers
        curvature, covariances, noise = linear.at.curvature, linear.covariances, self.noise(linear)
        overlaps = np.array([(each * linear.inputs) @ numbers.T for each in curvature])
        regressions = covariances @ overlaps
        variances = curvature @ self._squares.T - (overlaps * regressions).sum(axis=1)
        pulls = linear.at.residuals @ numbers.T

        def added(pulls: Floats, variances: Floats) -> Floats:
            shrunk = np.maximum(variances, 0) + RIDGE
            change = (_PENALTY * (1 - RIDGE / shrunk) - pulls**2 / (2 * noise * shrunk)).sum(axis=0)
            return np.append(np.add.reduceat(change, self.design.starts[:-1]), 0)

        changes = []
        for member in fit.features:
            rest = self.design.columns(tuple(each for each in fit.features if each != member))
            gone = 1 + np.flatnonzero(~np.isin(fit.columns, rest, True))
            precision = np.linalg.inv(covariances[:, gone[:, None], gone])
            sizes, through = fit.coefficients[:, gone, None], regressions[:, gone]
            pull = precision @ sizes
            freedom = (1 - RIDGE * covariances[:, gone, gone]).sum()
            after = added(
                pulls + (pull * through).sum(axis=1),
                variances + (through * (precision @ through)).sum(axis=1),
            )
            changes.append((pull * sizes).sum() / (2 * noise) - _PENALTY * freedom + after)
        return self._independent * np.array([*changes, added(pulls, variances)])

    @cached_property
    def _squares(self) -> Floats:
        return self.numbers**2

    @property
    def _independent(self) -> float:
        """The share of the outputs that are free: those of several classes add up to nothing."""
        return max(1, self.loss.outputs - 1) / self.loss.outputs

    def _inputs(self, columns: Places) -> tuple[Floats, Floats]:
        """With a row of ones; and the ridge of each."""
        inputs = np.ones((1 + len(columns), len(self.rows)))
        self.numbers.take(columns, axis=0, out=inputs[1:], mode="clip")  # "raise" would buffer
        return inputs, np.r_[_INTERCEPT_RIDGE, np.full(len(columns), RIDGE)]


def loss_on(design: Design, rows: Rows, weights: Floats) -> LogLoss | SquaredLoss:
    """A number is scaled, so that results do not depend on its unit."""
    target = design.table.target
    if isinstance(target, NumericColumn):
        return SquaredLoss(scaled(target.values[None].copy())[0, rows], weights[rows])
    classes = design.table.classes
    return LogLoss(classes.codes[rows], len(classes.categories), weights[rows])
