"""A kernel has two forms: machine code for Python to call, and LLVM code for other kernels.

Left to itself, Numba gives each function an entrance from Python, optimises it with all that it
calls, and makes machine code of it. A function five calls deep goes through that six times. Here
it happens once, as part of the kernel that Python calls, which halves the first run.

This file builds on Numba's private classes, which is why pyproject.toml caps its version.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from llvmlite import binding as llvm
from numba import typeof, types
from numba.core import config, event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult, compile_result
from numba.core.compiler_lock import global_compiler_lock
from numba.core.imputils import lower_constant
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.extending import models, register_model

from parsimon.deadline import clock
from parsimon.jit.compiler.cache import KernelCache


@contextmanager
def compiling_regardless() -> Iterator[None]:
    """Set aside NUMBA_DISABLE_JIT, which is for debugging: kernels cannot run as plain Python."""
    with global_compiler_lock:
        disabled, config.DISABLE_JIT = config.DISABLE_JIT, 0
        try:
            yield
        finally:
            config.DISABLE_JIT = disabled


class Kernel(CPUDispatcher):
    """A kernel as Python calls it."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, {}, options)
        self._cache = _MachineCodeCache(function)

    @cached_property
    def _callee(self) -> "_Callee":
        return _Callee(self.py_func, self.targetoptions)

    @property
    def _numba_type_(self) -> Any:
        return _KernelType(self if self.is_compiling else self._callee)  # it may call itself

    def compile(self, sig: Any) -> Any:
        with compiling_regardless():
            return super().compile(sig)

    def __reduce__(self) -> str:
        """Another process finds the kernel by its name."""
        return self.__qualname__


class _KernelType(types.Dispatcher):
    """Numba would write a callee's address into each caller, which could then not be cached."""


register_model(_KernelType)(models.OpaqueModel)
lower_constant(_KernelType)(lambda target, *_: target.get_dummy_value())


class _Callee(CPUDispatcher):
    """A kernel as other kernels call it."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, {}, options | {"no_cpython_wrapper": True}, _CalleeCompiler)
        self._cache = _BitcodeCache(function)

    def add_overload(self, result: CompileResult) -> None:
        self.overloads[tuple(result.signature.args)] = result


class _CalleeLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _CalleeCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _library: None, *others: Any) -> None:
        super().__init__(typing, target, _CalleeLibrary(target.codegen(), "callee"), *others)
        self.state.flags.no_compile = True

    def compile_extra(self, function: Callable[..., Any]) -> CompileResult:
        result = super().compile_extra(function)
        result.library._ensure_finalized()
        # Numba knows a function by its entry point. The descriptor stands in for that.
        result.target_context.insert_user_function(result.fndesc, result.fndesc, [result.library])
        return result._replace(entry_point=result.fndesc)


class _MachineCodeCache(KernelCache):
    suffix = "kernel"

    def load_overload(self, sig: Any, target: Any) -> CompileResult | None:
        result = super().load_overload(sig, target)
        if result is None:
            from parsimon.jit.compiler.ahead import before_compiling

            before_compiling(self.function.__module__)
        return result or super().load_overload(sig, target)

    def reduce(self, result: CompileResult) -> tuple[Any, ...]:
        return result._reduce()

    def rebuild(self, target: Any, *reduced: Any) -> CompileResult:
        # Numba's own cache first readies the whole compiler, which nearly doubles a warm start.
        # Machine code needs at most the routines that count references.
        _name, _kind, (machine_code, _bitcode) = reduced[0]
        if b"NRT_" in machine_code:
            rtsys.initialize(target)
        return CompileResult._rebuild(target, *reduced)


class _BitcodeCache(KernelCache):
    """It saves a third of the time for a kernel that shares its callees with an earlier one."""

    suffix = "callee"

    def reduce(self, result: CompileResult) -> tuple[Any, ...]:
        result.fndesc.typemap = result.fndesc.calltypes = None  # large, and needed no more
        return result.library._final_module.as_bitcode(), result.fndesc, result.signature

    def rebuild(self, target: Any, *reduced: Any) -> CompileResult:
        bitcode, descriptor, signature = reduced
        library = _CalleeLibrary(target.codegen(), "callee")
        library._final_module, library._finalized = llvm.parse_bitcode(bitcode), True
        return compile_result(
            typing_context=target.typing_context,
            target_context=target,
            entry_point=descriptor,
            fndesc=descriptor,
            library=library,
            signature=signature,
        )


class _ClockStopper(event.Listener):
    """Pauses the clock while some thread compiles a kernel or loads one from the cache."""

    def on_start(self, _event: event.Event) -> None:
        clock.pause()

    def on_end(self, _event: event.Event) -> None:
        clock.resume()


event.register("numba:compiler_lock", _ClockStopper())
typeof(np.empty(0))  # Numba imports more at its first array, and before it takes that lock
