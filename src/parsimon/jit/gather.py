"""Squeeze the bits of a word that lie under a mask together, and spread them out again."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from parsimon.jit.bits import ONE, ZERO
from parsimon.jit.vectors import has_feature


def _extract_by_loop(word: np.uint64, mask: np.uint64) -> np.uint64:
    packed, place = ZERO, ONE
    while mask:
        if word & mask & ~(mask - ONE):
            packed |= place
        mask &= mask - ONE
        place <<= ONE
    return packed


def _deposit_by_loop(packed: np.uint64, mask: np.uint64) -> np.uint64:
    word = ZERO
    while packed and mask:
        if packed & ONE:
            word |= mask & ~(mask - ONE)
        mask &= mask - ONE
        packed >>= ONE
    return word


def _instruction_or_loop(instruction: str, loop: Callable[..., np.uint64]) -> Any:
    """One BMI2 instruction on the processors that have it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not has_feature("bmi2"):
            return context.compile_internal(builder, loop, signature, args)
        kind = ir.FunctionType(args[0].type, [args[0].type] * 2)
        name = f"llvm.x86.bmi.{instruction}.64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    def typer(_context: Any, _word: Any, _mask: Any) -> Any:
        return types.uint64(types.uint64, types.uint64), generate

    return intrinsic(typer)


extract_bits = _instruction_or_loop("pext", _extract_by_loop)
deposit_bits = _instruction_or_loop("pdep", _deposit_by_loop)
