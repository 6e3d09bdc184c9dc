"""The latest steps that an agent took, which it learns from again and again."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from parsimon.models.json_data import JsonDict, require
from parsimon.storage.documents import array_of_text, text_of_array


class ReplayMemory:
    """A ring, in which a new step takes the place of the oldest."""

    def __init__(self, features: int, size: int) -> None:
        self._features, self.seen = features, 0
        self.added = 0
        """Of the steps `seen`, those since it was last stored without them."""
        self._ring = np.zeros((size, 2 * features + 3), np.float32)

    def __len__(self) -> int:
        return min(self.added, len(self._ring))

    @property
    def observations(self) -> NDArray[np.float32]:
        """Shape (steps, features); what was seen before each step."""
        return self._ring[: len(self), : self._features]

    def add(
        self, before: list[float], after: list[float], action: int, reward: float, terminated: bool
    ) -> None:
        self._ring[self.added % len(self._ring)] = [*before, *after, action, reward, terminated]
        self.seen += 1
        self.added += 1

    def sample(
        self, latest: int, others: int, random: np.random.Generator
    ) -> tuple[NDArray[np.float32], ...]:
        """The arguments of `add` as arrays, for random steps and then for the latest ones."""
        newest = np.arange(self.added - min(latest, len(self)), self.added) % len(self._ring)
        steps = self._ring[np.append(random.integers(len(self), size=others), newest)]
        before, after, rest = np.hsplit(steps, [self._features, 2 * self._features])
        return before, after, *rest.T

    def to_dict(self, rows: bool) -> JsonDict:
        steps = text_of_array(self._ring[: len(self) * rows])
        return {"seen": self.seen, "added": self.added * rows, "steps": steps}

    def restored(self, stored: JsonDict, actions: int) -> Self:
        self.seen = int(stored["seen"])
        self.added = int(stored.get("added", self.seen))
        steps = array_of_text(stored["steps"], np.float32).reshape(-1, self._ring.shape[1])
        require(len(steps) == len(self), "steps")
        require(np.isin(steps[:, -3], range(actions)).all(), "actions")
        require(np.isfinite(steps[:, -2]).all(), "rewards")
        self._ring[: len(steps)] = steps
        return self
