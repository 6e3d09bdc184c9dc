"""Least squares on many sets of rows at once, from sums that add up over rows.

The *moments* of a set of rows are the weighted sums of the products of (1, variables, target),
as a lower triangle packed by rows, and then the sums of the rows' savings and of their counts.
"""

import math

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel
from parsimon.xcs.conditions import Levels

Floats = NDArray[np.float64]

SQUARES, SAVING, COUNT = -3, -2, -1
"""The last three moments."""


@kernel(inline=True)
def start_of(row: int) -> int:
    """Where a row of the packed triangle starts."""
    return row * (row + 1) // 2


def row_moments(design: Floats, targets: Floats, weights: Floats, extras: Floats) -> Floats:
    """Shape (rows, moments); those of each row alone. `extras` holds its saving and its count."""
    size = design.shape[1] + 1
    moments = np.empty((len(design), size * (size + 1) // 2 + 2))
    _multiply(np.column_stack([design, targets]), weights, moments)
    moments[:, SAVING:] = extras
    return moments


@kernel
def _multiply(values: Floats, weights: Floats, moments: Floats) -> None:
    for row in range(len(values)):
        own = values[row]
        for first in range(len(own)):
            products, factor = moments[row, start_of(first) :], weights[row] * own[first]
            for second in range(first + 1):
                products[second] = factor * own[second]


@kernel(inline=True)
def add_to(total: Floats, moments: Floats) -> None:
    for at in range(len(total)):
        total[at] += moments[at]


@kernel
def add_by_level(
    moments: Floats, levels: Levels, accepted: NDArray[np.bool_], totals: Floats
) -> None:
    """Add to each level's `totals` its rows that pass a condition's tests of the other features."""
    for row in range(len(levels)):
        failures = failed = 0
        for level in levels[row]:
            failures += not accepted[level]
            failed += level * (not accepted[level])
        if failures == 1:
            add_to(totals[failed], moments[row])
        elif failures == 0:
            for level in levels[row]:
                add_to(totals[level], moments[row])


@kernel
def eliminate(moments: Floats, ridge: Floats, penalty: float) -> None:
    """Fit a ridge regression to each column of `moments`, in place, by Gaussian elimination.

    `moments[SQUARES]` becomes the penalised sum of squared errors, plus `penalty` times the log
    determinant of the posterior's precision over the prior's: what the coefficients cost to learn.
    The diagonal becomes the pivots.
    """
    size, squares = len(ridge), moments[len(moments) + SQUARES]
    for column in range(size):
        pivots = moments[start_of(column) + column]
        for case in range(len(pivots)):
            pivots[case] = max(pivots[case], 0.0) + ridge[column]
            squares[case] += penalty * math.log(pivots[case] / ridge[column])
        for first in range(size, column, -1):
            factors = moments[start_of(first) + column]
            for case in range(len(pivots)):
                share = factors[case] / pivots[case]
                moments[start_of(first) + first, case] -= share * factors[case]
                factors[case] = share
            for second in range(column + 1, first):
                changed, other = (
                    moments[start_of(first) + second],
                    moments[start_of(second) + column],
                )
                for case in range(len(pivots)):
                    changed[case] -= factors[case] * other[case]
