"""As many 32-bit half words as the processor can permute at once. See `vectors` for the operators.

A permutation is a look-up in a small table for every lane, in one instruction.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from parsimon.jit import vectors
from parsimon.jit.vectors import I32, I64, has_feature, instruction

INDEX_BITS = 4 if has_feature("avx512f") else 3
WIDTH = 1 << INDEX_BITS

Halves = NDArray[np.uint32]
Lanes = Any
"""For annotations: lanes exist only inside kernels."""

_LANES = vectors.Vector(WIDTH, 32)
_VECTOR = _LANES.llvm
_NUMBERS = _VECTOR(list(range(WIDTH)))
_HALVES = types.Array(types.uint32, 1, "C")


def empty_halves(length: int) -> Halves:
    """An array that starts where a cache line does, so that no vector of it lies in two."""
    halves = np.empty(length + 16, np.uint32)
    return halves[-halves.ctypes.data % 64 // 4 :][:length]


@instruction(_LANES, types.int64)
def spread(builder: Any, number: Any) -> Any:
    """The low half of `number` in every lane."""
    return vectors.broadcast(builder, _VECTOR, builder.trunc(number, I32))


@instruction(_LANES, _HALVES, types.int64)
def spread_from(builder: Any, halves: Any, index: Any) -> Any:
    """`halves[index]` in every lane."""
    return vectors.broadcast(builder, _VECTOR, builder.load(builder.gep(halves, [index])))


@instruction(_LANES)
def lane_numbers(_builder: Any) -> Any:
    return _NUMBERS


@instruction(_LANES, _HALVES, types.int64)
def load(builder: Any, halves: Any, index: Any) -> Any:
    """The lanes from `index` on. The array must reach that far."""
    return builder.load(vectors.address(builder, _VECTOR, halves, index), align=4)


@instruction(types.void, _HALVES, types.int64, _LANES)
def store(builder: Any, halves: Any, index: Any, lanes: Any) -> None:
    builder.store(lanes, vectors.address(builder, _VECTOR, halves, index), align=4)


@instruction(_LANES, _HALVES, types.int64, _LANES)
def look_up(builder: Any, halves: Any, index: Any, picks: Any) -> Any:
    """In each lane, `halves[index + pick % WIDTH]`."""
    if has_feature("avx2"):
        table = builder.load(vectors.address(builder, _VECTOR, halves, index), align=4)
        name = "x86.avx512.permvar.si.512" if WIDTH == 16 else "x86.avx2.permd"
        return vectors.call(builder, name, _VECTOR, table, picks)
    picks, table = builder.and_(picks, _VECTOR(WIDTH - 1)), builder.gep(halves, [index])
    found = _VECTOR(None)
    for lane in map(I32, range(WIDTH)):
        entry = builder.load(builder.gep(table, [builder.extract_element(picks, lane)]))
        found = builder.insert_element(found, entry, lane)
    return found


@instruction(_LANES, types.int64)
def chosen_first(builder: Any, chosen: Any) -> Any:
    """The picks with which `look_up` packs the lanes whose bit is set in `chosen`."""
    if WIDTH == 16:
        flags = builder.trunc(chosen, ir.IntType(WIDTH))
        flags = builder.bitcast(flags, ir.VectorType(ir.IntType(1), WIDTH))
        name = "x86.avx512.mask.compress.v16i32"
        return vectors.call(builder, name, _VECTOR, _NUMBERS, _NUMBERS, flags)
    orders = np.argsort(~np.arange(256)[:, None] >> np.arange(WIDTH) & 1, kind="stable")
    return vectors.table_entry(builder, "parsimon_packing_halves", orders.tolist(), chosen)


@instruction(_LANES, _LANES, _LANES)
def is_equal(builder: Any, left: Any, right: Any) -> Any:
    return vectors.compare(builder, "==", left, right)


@instruction(_LANES, _LANES)
def is_zero(builder: Any, lanes: Any) -> Any:
    return vectors.compare(builder, "==", lanes, _VECTOR(None))


@instruction(_LANES, _LANES, _LANES)
def is_less(builder: Any, left: Any, right: Any) -> Any:
    """Compares as signed numbers."""
    return vectors.compare(builder, "<", left, right)


@instruction(_LANES, _LANES, _LANES)
def least(builder: Any, left: Any, right: Any) -> Any:
    """Compares as unsigned numbers."""
    return builder.select(builder.icmp_unsigned("<", left, right), left, right)


@instruction(types.int64, _LANES)
def true_lanes(builder: Any, condition: Any) -> Any:
    """A bit for each lane in which `condition` holds."""
    return vectors.signs(builder, condition)


@instruction(_LANES, _LANES)
def popcounts(builder: Any, lanes: Any) -> Any:
    return vectors.call(builder, f"ctpop.v{WIDTH}i32", _VECTOR, lanes)


@instruction(types.int64, _LANES)
def total(builder: Any, lanes: Any) -> Any:
    """The sum of the lanes, which must fit in one."""
    return builder.zext(vectors.call(builder, f"vector.reduce.add.v{WIDTH}i32", I32, lanes), I64)
