"""The one clock, which stands still while kernels compile, and the one deadline on it."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

Progress = Callable[[float, str], None]
"""Takes the share of the work that is done, and a few words on its state."""

Item = TypeVar("Item")


def no_progress(share: float, state: str) -> None:
    """The `Progress` that shows nothing."""


class _Clock:
    """Wall time, less that in which any thread has paused it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pauses, self._paused_at, self._lost = 0, 0.0, 0.0

    def now(self) -> float:
        """Seconds. Only differences have meaning."""
        with self._lock:
            return (self._paused_at if self._pauses else time.perf_counter()) - self._lost

    def pause(self) -> None:
        with self._lock:
            self._paused_at = self._paused_at if self._pauses else time.perf_counter()
            self._pauses += 1

    def resume(self) -> None:
        with self._lock:
            if self._pauses == 1:
                self._lost += time.perf_counter() - self._paused_at
            self._pauses = max(0, self._pauses - 1)


clock = _Clock()
working_time = clock.now


@contextmanager
def warming_up() -> Iterator[None]:
    """Count the block as compilation: it calls kernels on trivial input, to have them ready."""
    clock.pause()
    try:
        yield
    finally:
        clock.resume()


class Deadline:
    """A moment `seconds` from now, or never. Sent to another process, it keeps the time left."""

    def __init__(self, seconds: float | None = None) -> None:
        self._moment = working_time() + (math.inf if seconds is None else seconds)

    def __reduce__(self) -> tuple[Any, ...]:
        return Deadline, (self.left,)

    @property
    def left(self) -> float:
        """Seconds, which are negative once the moment has passed."""
        return self._moment - working_time()

    def as_limit(self, at_least: float = 1e-9) -> float | None:
        """The time left, as the keyword `time_limit` takes it."""
        return max(self.left, at_least) if self._moment < math.inf else None

    @property
    def passed(self) -> bool:
        return self.left <= 0

    def share(self, share: float) -> "Deadline":
        """An earlier deadline, after this share of the time left."""
        return Deadline(share * self.left)

    def while_time_lasts(self, items: Iterable[Item], at_least: int = 0) -> Iterator[Item]:
        """The first `at_least` of `items`, and then more until the moment has passed."""
        for count, item in enumerate(items):
            if count >= at_least and self.passed:
                return
            yield item


NEVER = Deadline()
