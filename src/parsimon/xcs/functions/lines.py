"""Each rule's linear prediction w·z, where z is 1 and then the input, and how it is learnt."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel

Floats = NDArray[np.float64]

INITIAL_VARIANCE = 1000.0


class Lines(NamedTuple):
    weights: Floats
    """Shape (slots, size); w."""
    variances: Floats
    """Shape (slots, size, size); V, which only RLS reads."""
    gain: Floats
    """Shape (size,); room for V·z."""
    nlms_rate: float
    """η, or 0 for RLS."""


def new_lines(slots: int, size: int, nlms_rate: float) -> Lines:
    variances = np.zeros((slots, *(0 if nlms_rate else size,) * 2))
    return Lines(np.zeros((slots, size)), variances, np.zeros(size), float(nlms_rate))


@kernel(inline=True)
def start_line(lines: Lines, slot: int, weights: Floats) -> None:
    variances = lines.variances[slot]
    for row in range(len(weights)):
        lines.weights[slot, row] = weights[row]
    for row in range(len(variances)):
        for column in range(len(variances)):
            variances[row, column] = INITIAL_VARIANCE * (row == column)


@kernel(inline=True)
def dot(first: Floats, second: Floats, size: int) -> float:
    total = 0.0
    for at in range(size):
        total += first[at] * second[at]
    return total


@kernel(inline=True)
def update_line(lines: Lines, slot: int, point: Floats, error: float, size: int) -> None:
    """Learn from the `error` at z = `point`. A constant `size` lets the loops be unrolled."""
    weights, variances, gain = lines.weights[slot], lines.variances[slot], lines.gain
    if lines.nlms_rate:
        step = lines.nlms_rate * error / dot(point, point, size)
        for row in range(size):
            weights[row] += step * point[row]
        return
    for row in range(size):
        gain[row] = dot(variances[row], point, size)
    scale = 1.0 / (1.0 + dot(gain, point, size))
    for row in range(size):
        weights[row] += gain[row] * scale * error
        for column in range(size):
            variances[row, column] -= gain[row] * gain[column] * scale  # stays symmetric
