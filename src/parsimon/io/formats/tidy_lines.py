"""Part lines into cells with array steps, which is ten times faster than `csv`.

It takes tidy lines: quotes stand only right round whole cells, and each row is on one line.
"""

import numpy as np
from numpy.typing import NDArray

from parsimon.data.texts import SPACES
from parsimon.io.layout.grid import Block, spans_of
from parsimon.io.layout.spans import Spans

_LINE_END, _QUOTE, _SPACE = b'\n" '
_MOST_PADDING = 50


class UntidyError(Exception):
    """The lines need a parser that goes through them in order."""


def split_lines(lines: str, delimiter: str) -> Block:
    """`delimiter` is one ASCII character."""
    data = (lines if lines.endswith("\n") else lines + "\n").encode(errors="backslashreplace")
    octets = np.frombuffer(data, np.uint8)
    parting = (octets == ord(delimiter)) | (octets == _LINE_END)
    if '"' in lines:
        octets, parting = _unquoted(octets, parting)
        data = octets.tobytes()
    ends = parting.nonzero()[0]
    row_ends = (octets.take(ends) == _LINE_END).nonzero()[0]
    lengths = (row_ends - np.concatenate([[-1], row_ends[:-1]])).astype(np.int32)
    cells = Spans(data, np.zeros(len(ends), np.int32), ends.astype(np.int32))
    cells.starts[1:] = cells.ends[:-1] + 1
    spaces = {space for space in SPACES if space in lines} - {delimiter, "\n"}
    if spaces and (spaces != {" "} or not _trim(cells)):
        cells = spans_of(cells.tolist())
    return Block(cells, lengths)


def _unquoted(
    octets: NDArray[np.uint8], parting: NDArray[np.bool_]
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Without the quotes, but for one of each doubled pair. No delimiter within them parts."""
    quotes = octets == _QUOTE
    inside = np.logical_xor.accumulate(quotes)
    if (inside & (octets == _LINE_END)).any():
        raise UntidyError
    places = quotes.nonzero()[0]
    opening, closing = places[::2], places[1::2]
    border = parting | quotes
    if not (border[opening - 1].all() and border[closing + 1].all()):
        raise UntidyError
    kept = ~quotes
    kept[closing[quotes[closing + 1]]] = True
    return octets[kept], (parting & ~inside)[kept]


def _trim(cells: Spans) -> bool:
    """Take the spaces off both ends, a byte at a time. False if there are too many for that."""
    octets, starts, ends = cells.octets, cells.starts, cells.ends
    for edge, inward, step in ((starts, 0, 1), (ends, -1, -1)):
        padded = (octets.take(edge + inward) == _SPACE).nonzero()[0]
        for _ in range(_MOST_PADDING):
            padded = padded[starts[padded] < ends[padded]]
            edge[padded] += step
            if not len(padded := padded[octets.take(edge[padded] + inward) == _SPACE]):
                break
        else:
            return False
    return True
