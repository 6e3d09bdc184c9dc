"""What a population says about inputs. Nothing here changes it."""

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words
from parsimon.jit.kernel import kernel
from parsimon.xcs.conditions import SPARE_SLOTS, Conditions, Levels, gather, match
from parsimon.xcs.population import Niche, Population

_INPUTS_A_CALL = 20_000


def matching_sums(
    population: Population, conditions: Conditions, inputs: Levels, values: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Add up `values`, of shape (slots, 2), over each input's matching rules of each action.

    The result has shape (2, inputs, actions).
    """
    sums = np.zeros((len(inputs), len(population.advocates), 2))
    matched, room = (
        np.zeros_like(population.alive),
        np.zeros(len(population.rules) + SPARE_SLOTS, np.int32),
    )
    for start in range(0, len(inputs), _INPUTS_A_CALL):
        part = slice(start, start + _INPUTS_A_CALL)
        _add_up(population, conditions, inputs[part], values, sums[part], matched, room)
    return np.moveaxis(sums, -1, 0)


def prediction_array(
    population: Population, conditions: Conditions, inputs: Levels, fitness_power: int = 1
) -> NDArray[np.float64]:
    """Shape (inputs, actions): Σ p·F / Σ F over the matching rules; -inf where there are none."""
    weights = population.rules["fitness"] ** fitness_power
    values = np.column_stack([population.rules["prediction"] * weights, weights])
    weighted, fitness = matching_sums(population, conditions, inputs, values)
    return np.divide(weighted, fitness, out=np.full_like(fitness, -np.inf), where=fitness > 0)


@kernel
def _add_up(
    population: Population,
    conditions: Conditions,
    inputs: Levels,
    values: NDArray[np.float64],
    sums: NDArray[np.float64],
    matched: Words,
    room: Niche,
) -> None:
    for row in range(len(inputs)):
        match(population, conditions, inputs[row], matched)
        for action in range(len(population.advocates)):
            first = second = 0.0
            for slot in room[: gather(population, matched, action, room)]:
                first += values[slot, 0]
                second += values[slot, 1]
            sums[row, action, 0], sums[row, action, 1] = first, second
