"""The one decorator for compiled functions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit

from parsimon.jit import compiling  # noqa: F401 (it stops the clock while a kernel compiles)
from parsimon.jit.cache import KernelCache


def kernel(
    function: Callable[..., Any] | None = None, *, inline: bool = False, allocates: bool = False
) -> Any:
    """Compile `function` on first use, release the GIL in it, and cache it on disk.

    Python allocates and kernels fill, so reference counting is off: it would cost two atomic
    operations for each array of each call. A kernel that makes arrays, or returns a view of one,
    asks for it with `allocates`. `inline` copies a small function into each kernel that calls
    it. If it is private too, Python must not call it: its entrance is not compiled, to save time.
    """
    if function is None:
        return partial(kernel, inline=inline, allocates=allocates)
    options = {
        "nogil": True,
        "error_model": "numpy",
        "forceinline": inline,
        "no_cfunc_wrapper": True,
        "no_cpython_wrapper": inline and function.__name__.startswith("_"),
        "_nrt": allocates,
    }
    dispatcher = njit(**options)(function)
    dispatcher._cache = KernelCache(function)
    return dispatcher
