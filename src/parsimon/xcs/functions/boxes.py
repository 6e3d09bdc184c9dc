"""Covering and mutation for conditions that are an interval in every input.

A line fits a curved function only nearby, so these make and keep small boxes, where the
operators of `operators.variation` add and drop whole tests.
"""

from parsimon.jit.bits import Words
from parsimon.jit.kernel import kernel
from parsimon.jit.random import Generator, below, uniform
from parsimon.xcs.conditions import (
    Conditions,
    Features,
    Levels,
    accept_only,
    count_levels,
    next_level,
)
from parsimon.xcs.functions.lines import Floats
from parsimon.xcs.population import Niche

_STEP = 0.5
"""The most that mutation moves a bound, as a share of the interval's width."""


@kernel
def cover_box(
    condition: Words, features: Features, levels: Levels, radius: float, generator: Generator
) -> None:
    """Each bound lies up to `radius` from the input, as a share of the input's range."""
    for column in range(len(features)):
        feature, level = features[column], levels[column]
        reach = 1 + int(radius * (feature.missing - feature.first))
        low = max(level - below(generator, reach), feature.first)
        high = min(level + below(generator, reach), feature.missing - 1)
        accept_only(condition, feature, low, high)


@kernel
def mutate_box(
    condition: Words,
    features: Features,
    levels: Levels,
    rate: float,
    free: bool,
    generator: Generator,
) -> None:
    """Move each bound with probability μ. Only a `free` box may leave the input."""
    for column in range(len(features)):
        moves_low, moves_high = uniform(generator) < rate, uniform(generator) < rate
        if moves_low or moves_high:
            feature, level = features[column], levels[column]
            low = next_level(condition, feature.first, feature.missing, True)
            width = count_levels(condition, feature.first, feature.missing)
            high = low + width - 1 + moves_high * _step(width, generator)
            low += moves_low * _step(width, generator)
            low = min(max(low, feature.first), feature.missing - 1 if free else level)
            high = max(min(high, feature.missing - 1), low if free else level)
            accept_only(condition, feature, low, high)


@kernel(inline=True)
def _step(width: int, generator: Generator) -> int:
    size = 1 + below(generator, 1 + int(_STEP * width))
    return size if uniform(generator) < 0.5 else -size


@kernel
def find_edges(conditions: Conditions, slots: Niche, edges: Floats) -> None:
    """Fill `edges`, of shape (slots, inputs, 2), with each box's bounds on a scale from -1 to 1."""
    for at, slot in enumerate(slots):
        for column, feature in enumerate(conditions.features):
            condition, step = conditions.bits[slot], 2 / (feature.missing - feature.first)
            low = next_level(condition, feature.first, feature.missing, True) - feature.first
            high = low + count_levels(condition, feature.first, feature.missing)
            edges[at, column, 0], edges[at, column, 1] = low * step - 1, high * step - 1
