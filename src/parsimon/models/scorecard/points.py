"""The scale of a scorecard: from totals of points to probabilities, and back."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.errors import InputError, check_number
from parsimon.models.decisions import Probabilities
from parsimon.wording import option

Totals = NDArray[Any]
"""Shape (rows, classes)."""

_NEWTON_STEPS = 60
_LEAST_GAIN = 2.0
"""In log loss: what another scale must save before it replaces the one that a card has."""


@dataclass(frozen=True)
class Scale:
    """At `total` points the odds are `odds` to 1, and `to_double` more points double them.

    Of more than two classes, only `to_double` counts.
    """

    total: float = 0
    odds: float = 1
    to_double: float = 20
    against: bool = False
    """Whether points and odds speak against the positive class, as a lender's do."""

    def __post_init__(self) -> None:
        check_number("The points of a scale", self.total, -1e6, 1e6)
        check_number("The odds of a scale", self.odds, 0, 1e300, above=True)
        check_number("The points that double the odds", self.to_double, 0, 1e12, above=True)

    @classmethod
    def of_lender(cls, given: Any) -> Self:
        """From "600:50:20", or from those three numbers."""
        try:
            total, odds, to_double = map(
                float, given.split(":") if isinstance(given, str) else given
            )
        except (TypeError, ValueError):
            raise InputError(
                f"{option('scale')} takes POINTS:ODDS:DOUBLE. 600:50:20 means 600 points at odds "
                f"of 50 to 1, and 20 more to double them; got {given!r}."
            ) from None
        check_number("The points that double the odds", to_double, 5, 10_000)
        return cls(total, odds, to_double, against=True)

    @property
    def a_logit(self) -> float:
        """The points for one unit of log odds."""
        return self.to_double / math.log(2)

    @property
    def even(self) -> float:
        """The total at which the odds are even."""
        return self.total - self.to_double * math.log2(self.odds)

    def share(self, lead: Any) -> Any:
        """The probability of a class against one other, when it leads by so many points."""
        return 1 / (1 + np.exp2(np.minimum(-lead / self.to_double, 1000)))

    def lead(self, share: float) -> float:
        return self.to_double * (math.log2(max(share, 1e-300)) - math.log2(max(1 - share, 1e-300)))


def probabilities_of(totals: Totals, to_double: float) -> Probabilities:
    odds = np.exp2((totals - totals.max(axis=1, keepdims=True)) / to_double)
    return odds / odds.sum(axis=1, keepdims=True)


def leads(totals: Totals, code: int) -> NDArray[Any]:
    """By how many points one class is ahead of the best of the others."""
    return totals[:, code] - np.delete(totals, code, axis=1).max(axis=1)


def balanced_base(
    totals: Totals, weights: NDArray[Any], sizes: NDArray[Any], to_double: float
) -> NDArray[np.float64]:
    """The points to add to each class, for its probabilities to sum to its size."""
    wanted = (sizes + 1e-6) * weights.sum() / (sizes + 1e-6).sum()
    base = to_double * np.log2(wanted) - weights @ totals / weights.sum()
    reach = np.ones(len(base))  # in log odds. It grows while a class keeps its direction
    step = np.zeros(len(base))
    for _ in range(_NEWTON_STEPS):
        shares = probabilities_of(totals + base, to_double)
        expected = weights @ shares
        hessian = np.diag(expected + 1e-3) - shares.T @ (shares * weights[:, None])
        newton = np.linalg.solve(hessian, wanted - expected)
        reach = np.where(newton * step < 0, reach / 2, np.where(step, 1.5 * reach, reach))
        step = newton.clip(-reach, reach)
        base += step * to_double / math.log(2)
        if np.abs(newton).max() < 1e-3:
            break
    return base


def refitted_to_double(
    totals: Totals, labels: NDArray[np.integer], weights: NDArray[Any], to_double: float
) -> float:
    """The points that double the odds on these rows, or `to_double` if that does as well."""
    from scipy.optimize import minimize_scalar

    # As in Platt's scaling, no row is quite sure of its class, so parted classes give no infinity.
    targets = np.eye(totals.shape[1])[labels] * weights[:, None] + weights[:, None] / weights.sum()

    def loss(log: float) -> float:
        base = balanced_base(totals, targets.sum(axis=1), targets.sum(axis=0), 2**log)
        return -float(np.vdot(targets, np.log(probabilities_of(totals + base, 2**log) + 1e-300)))

    spread = math.log2(1 + (totals - totals.mean(axis=1, keepdims=True)).std(axis=0).max())
    best = minimize_scalar(loss, bounds=(spread - 7, spread + 8), options={"xatol": 0.003})
    is_better = best.fun < loss(math.log2(to_double)) - _LEAST_GAIN
    return float(f"{2**best.x:.3g}") if is_better else to_double
