"""Notice compilation: to tell the user of it, and to leave it out of reported times."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numba import typeof
from numba.core import entrypoints, event

from parsimon.deadline import clock

# Numba starts up on the first call of any kernel, before it takes the lock that the listener
# below watches. That is part of compiling, so it is done here, outside any timed stretch.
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


class _ClockStopper(event.Listener):
    """Pauses the clock while some thread compiles a kernel or loads one from the cache."""

    def on_start(self, _event: event.Event) -> None:
        clock.pause()

    def on_end(self, _event: event.Event) -> None:
        clock.resume()


event.register("numba:compiler_lock", _ClockStopper())
