"""When a search must stop."""

import math

from parsimon.deadline import working_time


class Budget:
    """Seconds, which leave out compilation, and work, which is the same on every run."""

    def __init__(self, seconds: float | None = None, work: float = math.inf) -> None:
        self._deadline = working_time() + (math.inf if seconds is None else seconds)
        self.work = work

    @property
    def seconds(self) -> float:
        """The time left, which may be negative."""
        return self._deadline - working_time()

    @property
    def exhausted(self) -> bool:
        return self.work <= 0 or self.seconds <= 0
