"""Eight 64-bit words as one value, for kernels.

`Lanes` is an LLVM vector, so each operation compiles to the widest instructions that the machine
has (AVX2, AVX-512, NEON) and to plain ones elsewhere. `&`, `|`, `^`, `~`, `+` and `-` work lane by
lane. A comparison gives all ones in the lanes where it holds, and zero in the others.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from parsimon.jit.processor import has_feature

WIDTH = 8

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_I64, WIDTH)
_HALF = ir.VectorType(_I32, WIDTH)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


Lanes = Any
"""For annotations: lanes exist only inside kernels."""

_LANES = _LanesType()
_WORDS = types.Array(types.uint64, 1, "C")


def _instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of `build(builder, *arguments)`. An array arrives as its data pointer."""

    def decorate(build: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            arguments = [
                context.make_array(kind)(context, builder, value).data if kind == _WORDS else value
                for kind, value in zip(parameters, values, strict=True)
            ]
            return build(builder, *arguments)

        typed = result(*parameters), generate
        typers = {
            1: lambda _context, a: typed,
            2: lambda _context, a, b: typed,
            3: lambda _context, a, b, c: typed,
            4: lambda _context, a, b, c, d: typed,
        }
        typer = typers[len(parameters)]
        typer.__name__, typer.__doc__ = build.__name__, build.__doc__
        return intrinsic(typer)

    return decorate


def _call(builder: Any, name: str, result: Any, vector: Any) -> Any:
    kind = ir.FunctionType(result, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}i64")
    return builder.call(function, [vector])


def _shuffle(builder: Any, vector: Any, picks: list[int]) -> Any:
    order = ir.Constant(ir.VectorType(_I32, len(picks)), picks)
    return builder.shuffle_vector(vector, vector, order)


def _spread(builder: Any, word: Any) -> Any:
    return _shuffle(builder, builder.insert_element(_VECTOR(None), word, _I32(0)), [0] * WIDTH)


def _address(builder: Any, words: Any, index: Any, kind: Any = _VECTOR) -> Any:
    return builder.bitcast(builder.gep(words, [index]), kind.as_pointer())


@_instruction(_LANES, types.uint64)
def spread(builder: Any, word: Any) -> Any:
    """`word` in every lane."""
    return _spread(builder, word)


@_instruction(_LANES, _WORDS, types.int64)
def spread_from(builder: Any, words: Any, index: Any) -> Any:
    """`words[index]` in every lane."""
    return _spread(builder, builder.load(builder.gep(words, [index])))


@_instruction(_LANES, _WORDS, types.int64)
def load(builder: Any, words: Any, index: Any) -> Any:
    """The eight words from `index` on. The array must reach that far."""
    return builder.load(_address(builder, words, index), align=8)


def _packing_table(module: Any) -> Any:
    """For each choice among four lanes, the order of 32-bit halves that puts the chosen first."""
    name = "parsimon_packing_table"
    if name not in module.globals:
        chosen = [[lane for lane in range(4) if flags >> lane & 1] for flags in range(16)]
        padded = [(lanes + [0] * 4)[:4] for lanes in chosen]
        orders = [_HALF([2 * lane + half for lane in four for half in (0, 1)]) for four in padded]
        cgutils.global_constant(module, name, ir.ArrayType(_HALF, 16)(orders))
    return module.globals[name]


@_instruction(types.int64, _WORDS, types.int64, _LANES, types.int64)
def store_chosen(builder: Any, words: Any, index: Any, lanes: Any, chosen: Any) -> Any:
    """Pack the lanes whose bit is set in `chosen` from `index` on, and return where they end.

    All eight words from `index` on may be overwritten.
    """
    if not has_feature("avx2"):
        for lane in range(WIDTH):
            builder.store(builder.extract_element(lanes, _I32(lane)), builder.gep(words, [index]))
            index = builder.add(index, builder.and_(builder.lshr(chosen, _I64(lane)), _I64(1)))
        return index
    kind = ir.FunctionType(_HALF, [_HALF, _HALF])
    permute = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx2.permd")
    for first in (0, 4):
        flags = builder.and_(builder.lshr(chosen, _I64(first)), _I64(15))
        order = builder.load(builder.gep(_packing_table(builder.module), [_I64(0), flags]))
        halves = builder.bitcast(_shuffle(builder, lanes, list(range(first, first + 4))), _HALF)
        packed = builder.call(permute, [halves, order])
        builder.store(packed, _address(builder, words, index, _HALF), align=8)
        index = builder.add(index, builder.ctpop(flags))
    return index


@_instruction(_LANES, _LANES)
def is_zero(builder: Any, lanes: Any) -> Any:
    return builder.sext(builder.icmp_signed("==", lanes, _VECTOR(None)), _VECTOR)


@_instruction(_LANES, _LANES, _LANES)
def is_less(builder: Any, left: Any, right: Any) -> Any:
    """Compares as signed numbers."""
    return builder.sext(builder.icmp_signed("<", left, right), _VECTOR)


@_instruction(_LANES, types.int64)
def first_lanes(builder: Any, count: Any) -> Any:
    """True in the first `count` lanes."""
    places = _VECTOR(list(range(WIDTH)))
    return builder.sext(builder.icmp_signed("<", places, _spread(builder, count)), _VECTOR)


@_instruction(_LANES, _LANES, _LANES, _LANES)
def where(builder: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    return builder.select(builder.icmp_signed("<", condition, _VECTOR(None)), chosen, otherwise)


@_instruction(types.int64, _LANES)
def true_lanes(builder: Any, condition: Any) -> Any:
    """A bit for each lane in which `condition` holds."""
    flags = builder.icmp_signed("<", condition, _VECTOR(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), _I64)


@_instruction(_LANES, _LANES)
def popcounts(builder: Any, lanes: Any) -> Any:
    return _call(builder, "ctpop", _VECTOR, lanes)


@_instruction(types.uint64, _LANES)
def union(builder: Any, lanes: Any) -> Any:
    """The OR of all lanes."""
    return _call(builder, "vector.reduce.or", _I64, lanes)


@_instruction(types.int64, _LANES)
def total(builder: Any, lanes: Any) -> Any:
    return _call(builder, "vector.reduce.add", _I64, lanes)


def _define_operator(instruction: str, operands: int, *operators: Any) -> None:
    def infer(*kinds: Any) -> Any:
        return _LANES if all(kind == _LANES for kind in kinds) else None

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values)

    typer = (lambda a: infer(a)) if operands == 1 else (lambda a, b: infer(a, b))
    for each in operators:
        type_callable(each)(lambda _context: typer)
        lower_builtin(each, *[_LanesType] * operands)(generate)


_define_operator("and_", 2, operator.and_, operator.iand)
_define_operator("or_", 2, operator.or_, operator.ior)
_define_operator("xor", 2, operator.xor, operator.ixor)
_define_operator("add", 2, operator.add, operator.iadd)
_define_operator("sub", 2, operator.sub, operator.isub)
_define_operator("not_", 1, operator.invert)
