"""Find the rows of a table that repeat an earlier one, by hashing."""

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FREE = -1


def first_equal_rows(cells: NDArray[np.int32]) -> NDArray[np.int64]:
    """For each row, the first that has the same `cells`, which have the shape (columns, rows)."""
    rows = cells.shape[1]
    firsts, slots = np.empty(rows, np.int64), np.full(2 << rows.bit_length(), _FREE, np.int32)
    _find_firsts(cells, np.zeros(rows, np.uint64), slots, firsts)
    return firsts


@kernel
def _find_firsts(
    cells: NDArray[np.int32], hashes: Words, slots: NDArray[np.int32], firsts: NDArray[np.int64]
) -> None:
    for column in short_range(len(cells)):
        for row in range(len(hashes)):
            hashes[row] = mix(hashes[row], np.uint64(cells[column, row]))
    for row in short_range(len(hashes)):
        slot = np.int64(hashes[row]) & (len(slots) - 1)
        while slots[slot] != _FREE and not (
            hashes[slots[slot]] == hashes[row] and _equal(cells, slots[slot], row)
        ):
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] == _FREE:
            slots[slot] = row
        firsts[row] = slots[slot]


@kernel(inline=True)
def _equal(cells: NDArray[np.int32], one: int, other: int) -> bool:
    column = 0
    while column < len(cells) and cells[column, one] == cells[column, other]:
        column += 1
    return column == len(cells)


@kernel(inline=True)
def mix(hashed: np.uint64, word: np.uint64) -> np.uint64:
    """Fold `word` into a hash, so that every bit of it reaches every bit of the result."""
    hashed = (hashed ^ word) * _MIXER
    hashed = (hashed ^ (hashed >> np.uint64(32))) * _MIXER
    return hashed ^ (hashed >> np.uint64(32))
