"""Notice compilation: to tell the user of it, and to leave it out of reported times."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numba import typeof
from numba.core import entrypoints, event

# Numba starts up on the first call of any kernel, before it takes the lock that the clock below
# watches. That is part of compiling, so it is done here, outside any timed stretch.
entrypoints.init_all()
typeof(np.empty(0))


class _FirstCompilation(event.Listener):
    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce: Callable[[], None] | None = announce

    def on_start(self, _event: event.Event) -> None:
        announce, self._announce = self._announce, None
        if announce:
            announce()

    def on_end(self, _event: event.Event) -> None:
        pass


@contextmanager
def on_first_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if the block compiles anything. Loading from the cache is silent."""
    with event.install_listener("numba:compile", _FirstCompilation(announce)):
        yield


class _CompilerClock(event.Listener):
    """Adds up the wall time in which some thread compiles a kernel or loads one from the cache."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._holders: list[float] = []

    def on_start(self, _event: event.Event | None) -> None:
        self._holders.append(time.perf_counter())

    def on_end(self, _event: event.Event | None) -> None:
        if self._holders:
            started = self._holders.pop()
            if not self._holders:
                self.seconds += time.perf_counter() - started


_compiler_clock = _CompilerClock()
event.register("numba:compiler_lock", _compiler_clock)


@contextmanager
def warming_up() -> Iterator[None]:
    """Count the block as compilation: it calls kernels on trivial input, to have them ready."""
    _compiler_clock.on_start(None)
    try:
        yield
    finally:
        _compiler_clock.on_end(None)


def working_time() -> float:
    """Seconds on a clock that stands still during compilation. Only differences have meaning."""
    return time.perf_counter() - _compiler_clock.seconds
