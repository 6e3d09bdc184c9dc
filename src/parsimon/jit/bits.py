"""Bit counts as single instructions, and bit sets held in arrays of 64-bit words."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel

Words = NDArray[np.uint64]

# Numba makes `uint64 - 1` signed, so mask arithmetic uses these.
ZERO = np.uint64(0)
ONE = np.uint64(1)
ALL = ~ZERO


@intrinsic
def popcount(_context: Any, word: Any) -> Any:
    """The number of ones in an integer."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return context.cast(builder, builder.ctpop(args[0]), word, types.int64)

    return types.int64(word), generate


@intrinsic
def trailing_zeros(_context: Any, word: Any) -> Any:
    """The position of the lowest one in an integer; its width if there is none."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        zero_is_undefined = context.get_constant(types.boolean, False)
        return context.cast(builder, builder.cttz(args[0], zero_is_undefined), word, types.int64)

    return types.int64(word), generate


@kernel(inline=True)
def bit(position: int) -> np.uint64:
    """The word that holds only `position`, taken modulo 64."""
    return ONE << np.uint64(position & 63)


@kernel(inline=True)
def has_bit(words: Words, position: int) -> bool:
    return (words[position >> 6] & bit(position)) != ZERO


@kernel(inline=True)
def set_bit(words: Words, position: int) -> None:
    words[position >> 6] |= bit(position)


@kernel(inline=True)
def clear_bit(words: Words, position: int) -> None:
    words[position >> 6] &= ~bit(position)


def words_for(bits: int) -> int:
    """How many words hold `bits` bits; at least one."""
    return max(1, -(-bits // 64))


def mask_of(position: int, words: int) -> Words:
    """The bit set that holds only `position`."""
    mask = np.zeros(words, np.uint64)
    mask[position >> 6] = 1 << (position & 63)
    return mask


def pack(flags: NDArray[np.bool_]) -> Words:
    """Pack the last axis of `flags` into words, lowest bit first."""
    packed = np.zeros((*flags.shape[:-1], 8 * words_for(flags.shape[-1])), np.uint8)
    packed[..., : -(-flags.shape[-1] // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack(words: Words, bits: int) -> NDArray[np.bool_]:
    """The inverse of `pack`."""
    octets = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=bits, bitorder="little").view(np.bool_)
