"""What the linear judge minimises: the log loss of classes, or the squared error of a number."""

from abc import ABC, abstractmethod
from copy import copy

import numpy as np

from parsimon.evaluation.splitting import Rows, Targets
from parsimon.feature_selection.design import Matrix

_LEAST_PROBABILITY = 1e-3
_NARROW_LEAD = 0.05
"""A row whose class wins or loses by about so much probability is partly right."""
_COUPLING = 0.7
"""Two rival classes each count the leverage of the one difference between them."""


class Loss(ABC):
    """The loss of some rows. Outputs, like `targets`, have the shape (outputs, rows)."""

    coupling = 1.0
    """How much of each output's own leverage counts."""

    def __init__(self, targets: Matrix, row_weights: Matrix) -> None:
        self.targets, self.row_weights = targets, row_weights

    def take(self, rows: Rows) -> "Loss":
        taken = copy(self)
        taken.targets, taken.row_weights = self.targets[:, rows], self.row_weights[rows]
        return taken

    def slopes(self, outputs: Matrix) -> Matrix:
        return self.total_and_slopes(outputs)[1]

    @abstractmethod
    def constant(self) -> Matrix:
        """Shape (outputs,); about the best outputs without any feature."""

    @abstractmethod
    def total_and_slopes(self, outputs: Matrix) -> tuple[float, Matrix]: ...

    @abstractmethod
    def curvature(self, outputs: Matrix) -> Matrix: ...

    @abstractmethod
    def bounded(self, outputs: Matrix) -> Matrix:
        """Shape (rows,); each row's loss, of which no single one can swamp the rest."""

    @abstractmethod
    def errors(self, outputs: Matrix) -> Matrix:
        """Shape (rows,); the squared error of a number, or about 1 for a wrong class."""

    @abstractmethod
    def predictions(self, outputs: Matrix) -> Matrix:
        """Probabilities of shape (rows, classes), or numbers of shape (rows,)."""

    def noise(self, total: float) -> float:
        """The loss that one needless parameter adds on new rows, to a fit with this `total`."""
        return 1.0

    def precision(self, total: float) -> float:
        """A difference in the total that does not matter."""
        return max(1.0, total / 300)


class LogLoss(Loss):
    """Two classes have one output, the log odds of the second. More have one output each."""

    def __init__(self, labels: Targets, classes: int, *, balanced: bool = False) -> None:
        sizes = np.bincount(labels)
        row_weights = 1 / sizes[labels] if balanced else np.ones(len(labels))
        outputs = np.arange(classes == 2, classes)[:, None]
        super().__init__((labels == outputs).astype(float), row_weights / row_weights.mean())
        self.coupling = 1.0 if classes == 2 else _COUPLING

    def constant(self) -> Matrix:
        shares = (self.targets @ self.row_weights + 0.1) / (self.row_weights.sum() + 0.2)
        return np.log(shares / (1 - shares)) if len(shares) == 1 else np.log(shares * len(shares))

    def total_and_slopes(self, outputs: Matrix) -> tuple[float, Matrix]:
        shares, losses = self._shares_and_losses(outputs)
        return float(losses @ self.row_weights), (shares - self.targets) * self.row_weights

    def curvature(self, outputs: Matrix) -> Matrix:
        shares, _ = _softmax(outputs)
        return shares * (1 - shares) * self.row_weights

    def bounded(self, outputs: Matrix) -> Matrix:
        _, losses = self._shares_and_losses(outputs)
        return np.minimum(losses, -np.log(_LEAST_PROBABILITY)) * self.row_weights

    def errors(self, outputs: Matrix) -> Matrix:
        shares, _ = _softmax(outputs)
        if len(shares) == 1:
            leads = (2 * shares[0] - 1) * (2 * self.targets[0] - 1)
        else:
            leads = (shares * self.targets).sum(axis=0) - (shares * (1 - self.targets)).max(axis=0)
        return self.row_weights / (1 + np.exp(leads / _NARROW_LEAD))

    def predictions(self, outputs: Matrix) -> Matrix:
        shares, _ = _softmax(outputs)
        return (np.concatenate([1 - shares, shares]) if len(shares) == 1 else shares).T

    def _shares_and_losses(self, outputs: Matrix) -> tuple[Matrix, Matrix]:
        shares, totals = _softmax(outputs)
        top = np.maximum(outputs[0], 0) if len(outputs) == 1 else outputs.max(axis=0)
        return shares, np.log(totals) + top - np.einsum("ij,ij->j", outputs, self.targets)


def _softmax(outputs: Matrix) -> tuple[Matrix, Matrix]:
    """The shares, and each row's sum of powers, among which that of the highest output is 1."""
    if len(outputs) == 1:  # the first class has the output 0
        lesser = np.exp(-np.abs(outputs))
        totals = 1 + lesser[0]
        return np.maximum(lesser, outputs > 0) / totals, totals
    powers = np.exp(outputs - outputs.max(axis=0))
    totals = powers.sum(axis=0)
    return powers / totals, totals


class SquaredLoss(Loss):
    """The target is scaled, so that results do not depend on its unit."""

    def __init__(self, numbers: Targets) -> None:
        unit = np.abs(numbers).max() or 1.0
        self._centre, self._spread = unit * (numbers / unit).mean(), unit * (numbers / unit).std()
        scaled = (numbers - self._centre) / (self._spread or 1.0)
        super().__init__(scaled[None], np.ones(len(numbers)))

    def constant(self) -> Matrix:
        return self.targets.mean(axis=1)

    def total_and_slopes(self, outputs: Matrix) -> tuple[float, Matrix]:
        residuals = outputs - self.targets
        return float(np.vdot(residuals, residuals)) / 2, residuals

    def curvature(self, outputs: Matrix) -> Matrix:
        return np.ones_like(outputs)

    def bounded(self, outputs: Matrix) -> Matrix:
        return self.errors(outputs) / 2

    def errors(self, outputs: Matrix) -> Matrix:
        return np.minimum(np.abs(outputs - self.targets)[0], 2 * np.ptp(self.targets) + 2) ** 2

    def predictions(self, outputs: Matrix) -> Matrix:
        return outputs[0] * self._spread + self._centre

    def noise(self, total: float) -> float:
        return max(2 * total / len(self.row_weights), 1e-4)

    def precision(self, total: float) -> float:
        return 1e-4 * total + 1e-9
