"""Cells as places in one run of bytes, so that a whole table is handled by a few array steps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.io.spelling.arrays import Flags, ListedTexts, Texts

_MANY_BYTES = 200_000
_MANY_CELLS = 1_000


class Spans:
    """An array of cells, of any shape. Each is `data[start:end]`, in UTF-8."""

    __slots__ = ("data", "ends", "starts")

    def __init__(self, data: bytes, starts: NDArray[np.int32], ends: NDArray[np.int32]) -> None:
        """`data` goes on for a byte past the last cell, so even an empty one has a first byte."""
        self.data, self.starts, self.ends = data, starts, ends

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: Any) -> "Spans":
        return Spans(self.data, self.starts[chosen], self.ends[chosen])

    @property
    def octets(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.data, np.uint8)

    @property
    def sizes(self) -> NDArray[np.int32]:
        return self.ends - self.starts

    def ravel(self) -> "Spans":
        return Spans(self.data, self.starts.ravel(), self.ends.ravel())

    def tolist(self) -> list[str]:
        """The cells of a single row or column."""
        places = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [self.data[start:end].decode() for start, end in places]

    def texts(self) -> Texts:
        """As `tolist`, but in Arrow where the table is large enough to repay its loading."""
        if len(self.data) < _MANY_BYTES or len(self) < _MANY_CELLS:
            return ListedTexts(self.tolist())
        from parsimon.io.spelling.arrow_arrays import ArrowTexts

        return ArrowTexts.within(self.data, self.starts, self.ends)

    def equal(self, others: "Spans") -> Flags:
        """Cell by cell. `others` lie in the same data, and are broadcast to this shape."""
        sizes, octets = self.sizes, self.octets
        same = sizes == others.sizes
        same &= (octets.take(self.starts) == octets.take(others.starts)) | (sizes == 0)
        if (doubtful := same & (sizes > 1)).any():
            starts = np.broadcast_to(others.starts, same.shape)[doubtful]
            theirs = Spans(self.data, starts, starts + sizes[doubtful]).tolist()
            same[doubtful] = list(map(str.__eq__, self[doubtful].tolist(), theirs))
        return same
