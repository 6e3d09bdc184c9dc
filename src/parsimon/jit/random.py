"""A seeded generator that kernels carry with them: SplitMix64, whose state is one word."""

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel

Generator = NDArray[np.uint64]
"""Shape (1,). Every draw changes it in place."""

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)


def new_generator(seed: int | np.random.SeedSequence | None) -> Generator:
    """Neighbouring seeds give unrelated streams. `None` takes a seed from the system."""
    sequence = seed if isinstance(seed, np.random.SeedSequence) else np.random.SeedSequence(seed)
    return sequence.generate_state(1, np.uint64).astype(np.uint64)


@kernel(inline=True)
def random_word(generator: Generator) -> np.uint64:
    """64 random bits."""
    word = generator[0] + _STEP
    generator[0] = word
    word = (word ^ (word >> np.uint64(30))) * _FIRST_MIX
    word = (word ^ (word >> np.uint64(27))) * _SECOND_MIX
    return word ^ (word >> np.uint64(31))


@kernel(inline=True)
def uniform(generator: Generator) -> float:
    """A number from 0 up to, but not including, 1."""
    return float(np.int64(random_word(generator) >> np.uint64(11))) * 2.0**-53


@kernel(inline=True)
def below(generator: Generator, count: int) -> int:
    """A whole number from 0 to `count` - 1."""
    return int(uniform(generator) * count)
