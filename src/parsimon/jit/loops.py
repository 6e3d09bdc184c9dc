"""Two ways to loop in a kernel: over a few numbers, and over the ones of a bit set."""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model, type_callable

from parsimon.jit.bits import Words

_I64 = ir.IntType(64)


def short_range(start: int, stop: int | None = None, step: int = 1) -> range:
    """`range`, upwards and from zero or more, as a loop that is compiled as it is written.

    LLVM unrolls and vectorises every loop that it can count. Over one to four words, the set-up and
    the leftover loops cost more than the work does, and they multiply the time to compile.
    """
    return range(start) if stop is None else range(start, stop, step)


class _ShortRange(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("ShortRange", types.int64)


@register_model(_ShortRange)
class _ShortRangeModel(models.StructModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        members = [
            ("counter", types.EphemeralPointer(types.int64)),
            ("stop", types.int64),
            ("step", types.int64),
        ]
        super().__init__(manager, numba_type, members)


@type_callable(short_range)
def _type_short_range(_context: Any) -> Any:
    return lambda start, stop=None, step=None: _ShortRange()


@lower_builtin(short_range, types.VarArg(types.Integer))
def _start_loop(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    given = [
        context.cast(builder, value, kind, types.int64)
        for value, kind in zip(values, signature.args, strict=True)
    ]
    zero, one = _I64(0), _I64(1)
    start, stop, step = [zero, *given, one] if len(given) == 1 else [*given, one][:3]
    loop = context.make_helper(builder, signature.return_type)
    loop.counter, loop.stop, loop.step = cgutils.alloca_once_value(builder, start), stop, step
    return loop._getvalue()


@lower_builtin("iternext", _ShortRange)
@iternext_impl(RefType.UNTRACKED)
def _next_turn(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    loop = context.make_helper(builder, signature.args[0], values[0])
    counter = builder.load(loop.counter)
    builder.assume(builder.icmp_signed(">=", counter, counter.type(0)))  # no index wraps round
    result.set_valid(builder.icmp_signed("<", counter, loop.stop))
    result.yield_(counter)
    # Empty assembly hides the counter from the optimiser, which then cannot count the turns.
    hide = ir.FunctionType(counter.type, [counter.type])
    following = builder.asm(hide, "", "=r,0", [builder.add(counter, loop.step)], False)
    builder.store(following, loop.counter)


def each_bit(mask: Words) -> Iterator[int]:
    """The positions of the ones in `mask`, lowest first. Each word is read when it is reached."""
    for index, word in enumerate(mask.tolist()):
        while word:
            yield 64 * index + (word & -word).bit_length() - 1
            word &= word - 1


class _EachBit(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("EachBit", types.int64)


@register_model(_EachBit)
class _EachBitModel(models.StructModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        members = [
            ("words", types.CPointer(types.uint64)),
            ("length", types.int64),
            ("read", types.EphemeralPointer(types.int64)),
            ("ones", types.EphemeralPointer(types.uint64)),
        ]
        super().__init__(manager, numba_type, members)


@type_callable(each_bit)
def _type_each_bit(_context: Any) -> Any:
    return lambda mask: _EachBit() if mask == types.uint64[::1] else None


@lower_builtin(each_bit, types.Array)
def _start_bits(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    mask = context.make_array(signature.args[0])(context, builder, values[0])
    loop = context.make_helper(builder, signature.return_type)
    loop.words, loop.length = mask.data, mask.nitems
    loop.read = cgutils.alloca_once_value(builder, _I64(0))
    loop.ones = cgutils.alloca_once_value(builder, _I64(0))
    return loop._getvalue()


@lower_builtin("iternext", _EachBit)
@iternext_impl(RefType.UNTRACKED)
def _next_bit(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    loop = context.make_helper(builder, signature.args[0], values[0])
    check, refill, done = (builder.append_basic_block() for _ in range(3))
    builder.branch(check)

    builder.position_at_end(check)
    ones, read = builder.load(loop.ones), builder.load(loop.read)
    spent = builder.icmp_unsigned("==", ones, _I64(0))
    builder.cbranch(builder.and_(spent, builder.icmp_signed("<", read, loop.length)), refill, done)

    builder.position_at_end(refill)
    builder.store(builder.load(builder.gep(loop.words, [read])), loop.ones)
    builder.store(builder.add(read, _I64(1)), loop.read)
    builder.branch(check)

    builder.position_at_end(done)
    start = builder.shl(builder.sub(read, _I64(1)), _I64(6))
    position = builder.add(start, builder.cttz(ones, cgutils.false_bit))
    result.set_valid(builder.not_(spent))
    result.yield_(builder.and_(position, _I64(2**63 - 1)))  # no index wraps round
    builder.store(builder.and_(ones, builder.sub(ones, _I64(1))), loop.ones)
