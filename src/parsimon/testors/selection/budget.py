"""When a search must stop."""

import math
from collections.abc import Callable

from parsimon.jit.compiling import working_time


class Budget:
    """Seconds, which leave out compilation, and work, which is the same on every run."""

    def __init__(
        self,
        seconds: float | None = None,
        work: float = math.inf,
        heartbeat: Callable[[], None] | None = None,
    ) -> None:
        self._deadline = working_time() + (math.inf if seconds is None else seconds)
        self._heartbeat = heartbeat
        self.work = work

    def spend(self, work: int) -> None:
        self.work -= work
        if self._heartbeat:
            self._heartbeat()

    @property
    def seconds(self) -> float:
        return self._deadline - working_time()

    @property
    def exhausted(self) -> bool:
        return self.work <= 0 or self.seconds <= 0
