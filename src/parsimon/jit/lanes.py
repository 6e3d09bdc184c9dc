"""Eight 64-bit words as one value, for kernels. See `vectors` for the operators."""

from typing import Any

from llvmlite import ir
from numba import types

from parsimon.jit import vectors
from parsimon.jit.vectors import I32, I64, has_feature, instruction

WIDTH = 8

Lanes = Any
"""For annotations: lanes exist only inside kernels."""

_LANES = vectors.Vector(WIDTH, 64)
_VECTOR, _HALF = _LANES.llvm, ir.VectorType(I32, WIDTH)
_FLAGS = ir.VectorType(ir.IntType(1), WIDTH)
_WORDS = types.Array(types.uint64, 1, "C")


@instruction(_LANES, types.uint64)
def spread(builder: Any, word: Any) -> Any:
    """`word` in every lane."""
    return vectors.broadcast(builder, _VECTOR, word)


@instruction(_LANES, _WORDS, types.int64)
def spread_from(builder: Any, words: Any, index: Any) -> Any:
    """`words[index]` in every lane."""
    return vectors.broadcast(builder, _VECTOR, builder.load(builder.gep(words, [index])))


@instruction(_LANES, _WORDS, types.int64)
def load(builder: Any, words: Any, index: Any) -> Any:
    """The eight words from `index` on. The array must reach that far."""
    return builder.load(vectors.address(builder, _VECTOR, words, index), align=8)


def _packing_orders() -> list[list[int]]:
    """For each choice among four lanes, the order of 32-bit halves that puts the chosen first."""
    orders = [sorted(range(4), key=lambda lane: ~flags >> lane & 1) for flags in range(16)]
    return [[2 * lane + half for lane in order for half in (0, 1)] for order in orders]


@instruction(types.int64, _WORDS, types.int64, _LANES, types.int64)
def store_chosen(builder: Any, words: Any, index: Any, lanes: Any, chosen: Any) -> Any:
    """Pack the lanes whose bit is set in `chosen` from `index` on, and return where they end.

    All eight words from `index` on may be overwritten.
    """
    if has_feature("avx512f"):
        flags = builder.bitcast(builder.trunc(chosen, ir.IntType(WIDTH)), _FLAGS)
        packed = vectors.call(
            builder, "x86.avx512.mask.compress.v8i64", _VECTOR, lanes, lanes, flags
        )
        builder.store(packed, vectors.address(builder, _VECTOR, words, index), align=8)
        return builder.add(index, builder.ctpop(builder.and_(chosen, I64(255))))
    if not has_feature("avx2"):
        for lane in range(WIDTH):
            builder.store(builder.extract_element(lanes, I32(lane)), builder.gep(words, [index]))
            index = builder.add(index, builder.and_(builder.lshr(chosen, I64(lane)), I64(1)))
        return index
    for first in (0, 4):
        flags = builder.and_(builder.lshr(chosen, I64(first)), I64(15))
        order = vectors.table_entry(builder, "parsimon_packing_words", _packing_orders(), flags)
        four = vectors.shuffle(builder, lanes, list(range(first, first + 4)))
        packed = vectors.call(builder, "x86.avx2.permd", _HALF, builder.bitcast(four, _HALF), order)
        builder.store(packed, vectors.address(builder, _HALF, words, index), align=8)
        index = builder.add(index, builder.ctpop(flags))
    return index


@instruction(_LANES, _LANES)
def is_zero(builder: Any, lanes: Any) -> Any:
    return vectors.compare(builder, "==", lanes, _VECTOR(None))


@instruction(_LANES, types.int64)
def first_lanes(builder: Any, count: Any) -> Any:
    """True in the first `count` lanes."""
    places = _VECTOR(list(range(WIDTH)))
    return vectors.compare(builder, "<", places, vectors.broadcast(builder, _VECTOR, count))


@instruction(types.int64, _LANES)
def true_lanes(builder: Any, condition: Any) -> Any:
    """A bit for each lane in which `condition` holds."""
    return vectors.signs(builder, condition)


@instruction(types.uint64, _LANES)
def union(builder: Any, lanes: Any) -> Any:
    """The OR of all lanes."""
    return vectors.call(builder, f"vector.reduce.or.v{WIDTH}i64", I64, lanes)
