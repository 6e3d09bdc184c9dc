"""Cut long work into calls short enough for Ctrl-C and time limits to act between them."""

from collections.abc import Iterator

from parsimon.deadline import working_time

_SECONDS_A_CALL = 0.05


class Pacer:
    def __init__(self) -> None:
        self._size = 16

    def slices(self, count: int) -> Iterator[slice]:
        """Consecutive parts of `count` steps, sized by how long the caller took over the last."""
        start = 0
        while start < count:
            stop, began = min(start + self._size, count), working_time()
            yield slice(start, stop)
            rate = (stop - start) / max(working_time() - began, 1e-9)
            self._size = max(1, min(8 * self._size, int(rate * _SECONDS_A_CALL)))
            start = stop
