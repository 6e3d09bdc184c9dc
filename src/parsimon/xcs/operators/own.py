"""A user's own operator: compiled inside an adapter, which kernels call by its address.

So the trial loop is compiled once, and stays in the cache, whatever operator it is given. The
adapter shows the operator plain arrays, and checks what comes back, since kernels check nothing.
It seeds Numba's `np.random` from the run's generator, so that a seed fixes the run.
"""

from collections.abc import Callable
from functools import cache
from inspect import isfunction
from typing import Any

import numpy as np
from numba import from_dtype, njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from parsimon.errors import InputError
from parsimon.jit.bits import Words, clear_bit, has_bit, set_bit
from parsimon.jit.compiler.dispatchers import compiling_regardless
from parsimon.jit.kernel import kernel
from parsimon.jit.random import Generator, below
from parsimon.xcs.conditions import FEATURE, Features, Levels, drop_if_idle, drop_test
from parsimon.xcs.population import RULE, Niche, Rules

Accepted = NDArray[np.bool_]
"""Shape (features, values); whether a condition accepts each value of each feature."""

_ACCEPTED, _RULES, _INTEGERS = types.boolean[:, ::1], from_dtype(RULE)[::1], types.int32[:]
_WORDS = types.uint64[::1]

_VARY = (types.uint64[:, ::1], from_dtype(FEATURE)[::1], _INTEGERS, types.float64, _WORDS)
"""The two children's conditions, the features, the input, μ and the generator."""

_CHOOSE = (_RULES, _INTEGERS, _INTEGERS, _WORDS)
"""All rules, the slots to choose among, room for those that are chosen, and the generator."""


def _caller(kinds: tuple[Any, ...]) -> Any:
    """`call(address, arguments)`, for a function that Numba compiled for arguments of `kinds`."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        convention = context.call_conv
        pointer = convention.get_function_type(types.none, kinds).as_pointer()
        function, arguments = builder.inttoptr(values[0], pointer), values[1]
        status, _ = convention.call_function(
            builder, function, types.none, kinds, cgutils.unpack_tuple(builder, arguments)
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    def typer(_context: Any, _address: Any, _arguments: Any) -> Any:
        return types.none(types.int64, types.Tuple(kinds)), generate

    return intrinsic(typer)


call_to_vary, call_to_choose = _caller(_VARY), _caller(_CHOOSE)


@cache
def compiled_address(operator: str, function: Callable[..., Any]) -> int:
    """The address of `function` as the `operator` of that name."""
    usage, kinds, adapter = _OPERATORS[operator]
    source, chooses = getattr(function, "py_func", function), usage == "rules"
    wanted = f"It must be a function {operator}({usage}) that " + (
        "returns the index of a rule." if chooses else "works in place, and returns nothing."
    )
    if not isfunction(source) or source.__code__.co_argcount != len(kinds):
        name = getattr(source, "__name__", source)
        raise InputError(f"{name} cannot be the {operator}. {wanted}")
    with compiling_regardless():
        try:
            own = njit(kinds, boundscheck=True)(source)
        except Exception as error:  # an unknown field of a rule is a bare KeyError
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"Numba cannot compile {source.__name__}. {wanted}\n{cause}") from None
        returned = own.nopython_signatures[0].return_type
        if not isinstance(returned, types.Integer if chooses else types.NoneType):
            raise InputError(f"{source.__name__} returns {returned}. {wanted}")
        [result] = njit(_CHOOSE if chooses else _VARY)(adapter(own)).overloads.values()
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name)


def _choosing(choose: Any) -> Any:
    def adapted(rules: Rules, slots: Niche, chosen: Niche, generator: Generator) -> None:
        _seed(generator)
        for at in range(len(chosen)):
            index = choose(_copies(rules, slots))
            if not 0 <= index < len(slots):
                raise InputError("Your operator returned a number that is no index of `rules`.")
            chosen[at] = slots[index]

    return adapted


def _crossing(cross: Any) -> Any:
    def adapted(
        bits: Words, features: Features, _: Levels, __: float, generator: Generator
    ) -> None:
        _seed(generator)
        first, second = _unpacked(bits[0], features), _unpacked(bits[1], features)
        cross(first, second)
        _pack(first, bits[0], features)
        _pack(second, bits[1], features)

    return adapted


def _mutating(mutate: Any) -> Any:
    def adapted(
        bits: Words, features: Features, levels: Levels, rate: float, generator: Generator
    ) -> None:
        _seed(generator)
        for child in range(2):
            condition, state = _unpacked(bits[child], features), np.empty(len(levels), np.int64)
            for column in range(len(levels)):
                state[column] = min(levels[column] - features[column].first, condition.shape[1] - 1)
            mutate(condition, state, rate)
            _pack(condition, bits[child], features)

    return adapted


_OPERATORS = {
    "selection": ("rules", (_RULES,), _choosing),
    "deletion": ("rules", (_RULES,), _choosing),
    "crossover": ("first, second", (_ACCEPTED, _ACCEPTED), _crossing),
    "mutation": ("condition, state, rate", (_ACCEPTED, types.int64[::1], types.float64), _mutating),
}


@kernel
def _seed(generator: Generator) -> None:
    np.random.seed(below(generator, 2**32))


@kernel(allocates=True)
def _copies(rules: Rules, slots: Niche) -> Rules:
    copies = np.empty(len(slots), rules.dtype)
    for at in range(len(slots)):
        copies[at] = rules[slots[at]]
    return copies


@kernel(allocates=True)
def _unpacked(condition: Words, features: Features) -> Accepted:
    """A feature with fewer values than others is padded, so that a # is a row of True."""
    width = 0
    for feature in features:
        width = max(width, feature.missing - feature.first + feature.has_missing)
    accepted = np.empty((len(features), width), np.bool_)
    for column in range(len(features)):
        first, missing = features[column].first, features[column].missing
        for value in range(width):
            accepted[column, value] = has_bit(condition, min(first + value, missing))
    return accepted


@kernel
def _pack(accepted: Accepted, condition: Words, features: Features) -> None:
    """An ordered feature accepts one interval, so any holes in it are filled."""
    for column in range(len(features)):
        feature, last = features[column], -1
        drop_test(condition, feature)
        clear_bit(condition, feature.missing)
        for level in range(feature.first, feature.missing + feature.has_missing):
            if not accepted[column, level - feature.first]:
                clear_bit(condition, level)
                continue
            fills = feature.ordered and last >= 0 and level < feature.missing
            for filled in range(last if fills else level, level + 1):
                set_bit(condition, filled)
            last = level
        if last < 0:
            raise InputError("Your operator left a condition that accepts no value of a feature.")
        drop_if_idle(condition, feature)
