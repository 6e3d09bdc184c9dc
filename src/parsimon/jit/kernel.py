"""The one decorator for compiled functions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from parsimon.jit.compiler.dispatchers import Kernel


def kernel(
    function: Callable[..., Any] | None = None, *, inline: bool = False, allocates: bool = False
) -> Any:
    """Compile `function` on first use, release the GIL in it, and cache it on disk.

    Python allocates and kernels fill, so reference counting is off: it would cost two atomic
    operations for each array of each call. A kernel that makes arrays, or returns a view of one,
    asks for it with `allocates`. `inline` copies a small function into each kernel that calls it.
    A closure may capture integers only.
    """
    if function is None:
        return partial(kernel, inline=inline, allocates=allocates)
    for cell in function.__closure__ or ():  # code is linked and cached under this name
        function.__qualname__ += f"_{cell.cell_contents:d}"
    options = {
        "nopython": True,
        "nogil": True,
        "error_model": "numpy",
        "forceinline": inline,
        "no_cfunc_wrapper": True,
        "_nrt": allocates,
    }
    return Kernel(function, options)
