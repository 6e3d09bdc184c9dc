"""LLVM's vectors of integers as types of Numba, and a way to write instructions on them.

Each operation compiles to the widest instructions that the machine has (AVX2, AVX-512, NEON) and
to plain ones elsewhere. `&`, `|`, `^`, `~`, `+`, `-`, `<<` and `>>` work lane by lane. A comparison
gives all ones in the lanes where it holds, and zero in the others.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

I32, I64 = ir.IntType(32), ir.IntType(64)


def has_feature(name: str) -> bool:
    """Whether the processor that kernels are compiled for has what LLVM calls `name`."""
    _triple, _processor, features = cpu_target.target_context.codegen().magic_tuple()
    return f"+{name}" in features.split(",")


class Vector(types.Type):
    def __init__(self, width: int, bits: int) -> None:
        self.width, self.bits = width, bits
        super().__init__(name=f"Vector{width}x{bits}")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(ir.IntType(self.bits), self.width)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, kind.llvm)


def instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of `build(builder, *arguments)`. An array arrives as its data pointer."""

    def decorate(build: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            arguments = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(parameters, values, strict=True)
            ]
            return build(builder, *arguments) or context.get_dummy_value()

        typed = result(*parameters), generate
        typers = {
            0: lambda _context: typed,
            1: lambda _context, a: typed,
            2: lambda _context, a, b: typed,
            3: lambda _context, a, b, c: typed,
            4: lambda _context, a, b, c, d: typed,
        }
        typer = typers[len(parameters)]
        typer.__name__, typer.__doc__ = build.__name__, build.__doc__
        return intrinsic(typer)

    return decorate


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call one of LLVM's own intrinsics."""
    kind = ir.FunctionType(result, [each.type for each in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments)


def shuffle(builder: Any, vector: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(I32, len(picks))(picks))


def broadcast(builder: Any, kind: Any, value: Any) -> Any:
    return shuffle(builder, builder.insert_element(kind(None), value, I32(0)), [0] * kind.count)


def address(builder: Any, kind: Any, data: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(data, [index]), kind.as_pointer())


def compare(builder: Any, relation: str, left: Any, right: Any) -> Any:
    return builder.sext(builder.icmp_signed(relation, left, right), left.type)


def signs(builder: Any, vector: Any) -> Any:
    """A bit for each lane that is negative, as those are in which a comparison holds."""
    flags = builder.icmp_signed("<", vector, vector.type(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(vector.type.count)), I64)


def table_entry(builder: Any, name: str, entries: list[list[int]], index: Any) -> Any:
    """One of a constant table of vectors of 32-bit integers."""
    if name not in builder.module.globals:
        kind = ir.VectorType(I32, len(entries[0]))
        table = ir.ArrayType(kind, len(entries))([kind(each) for each in entries])
        cgutils.global_constant(builder.module, name, table)
    return builder.load(builder.gep(builder.module.globals[name], [I64(0), index]))


def _define_operator(name: str, operands: int, *operators: Any) -> None:
    def infer(first: Any, second: Any) -> Any:
        return first if isinstance(first, Vector) and first == second else None

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return getattr(builder, name)(*values)

    typer = (lambda a: infer(a, a)) if operands == 1 else (lambda a, b: infer(a, b))
    for each in operators:
        type_callable(each)(lambda _context: typer)
        lower_builtin(each, *[Vector] * operands)(generate)


_define_operator("and_", 2, operator.and_, operator.iand)
_define_operator("or_", 2, operator.or_, operator.ior)
_define_operator("xor", 2, operator.xor, operator.ixor)
_define_operator("add", 2, operator.add, operator.iadd)
_define_operator("sub", 2, operator.sub, operator.isub)
_define_operator("shl", 2, operator.lshift)
_define_operator("lshr", 2, operator.rshift)
_define_operator("not_", 1, operator.invert)
