"""When a search must stop."""

import math
from dataclasses import dataclass

from parsimon.deadline import NEVER, Deadline


@dataclass
class Budget:
    deadline: Deadline = NEVER
    work: float = math.inf
    """Unlike time, it is the same on every run."""

    @property
    def exhausted(self) -> bool:
        return self.work <= 0 or self.deadline.passed
