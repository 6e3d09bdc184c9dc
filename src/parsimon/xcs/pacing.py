"""Cut long work into calls short enough for Ctrl-C and time limits to act between them."""

from collections.abc import Iterator

from parsimon.deadline import working_time

_SECONDS_A_CALL = 0.05


class Pacer:
    def __init__(self) -> None:
        self.size = 16
        """The steps that the next call should take."""

    def note(self, steps: int, seconds: float) -> None:
        """Learn from how long a call took."""
        self.size = max(1, min(8 * self.size, int(steps / max(seconds, 1e-9) * _SECONDS_A_CALL)))

    def slices(self, count: int) -> Iterator[slice]:
        """Consecutive parts of `count` steps, sized by how long the caller took over the last."""
        start = 0
        while start < count:
            stop, began = min(start + self.size, count), working_time()
            yield slice(start, stop)
            self.note(stop - start, working_time() - began)
            start = stop
