"""Drop the rows that hold another row: whatever hits the smaller one hits them too."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ALL, Words, trailing_zeros
from parsimon.jit.kernel import kernel
from parsimon.jit.lanes import WIDTH, is_zero, load, spread, true_lanes

_WORK_BETWEEN_RETURNS = 200_000_000


class KeptRows(NamedTuple):
    rows: Words
    """Shape (capacity, words)."""
    heads: Words
    """The first word of each row, side by side, so that eight rows are tried at once."""


def kept_rows(rows: Words, room: int) -> KeptRows:
    """A copy of `rows` with `room` for more."""
    padded = np.full((len(rows) + room + WIDTH, rows.shape[1]), ALL)
    padded[: len(rows)] = rows
    return KeptRows(padded, padded[:, 0].copy())


def weights_of(rows: Words) -> NDArray[np.int64]:
    """The number of ones in each row."""
    return np.bitwise_count(rows).sum(axis=1, dtype=np.int64)


def absorb(rows: Words) -> Words:
    """The basic rows among `rows`, each once, lightest first and in an order of their own."""
    rows = rows[np.lexsort(rows.T)] if rows.shape[1] > 1 else np.sort(rows, axis=0)
    fresh = np.ones(len(rows), np.bool_)
    fresh[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    rows = rows[fresh]
    weights = weights_of(rows)
    order = np.argsort(weights, kind="stable")
    rows, weights = rows[order], weights[order]
    kept = kept_rows(rows[:0], len(rows))
    done = count = lighter = 0
    while done < len(rows):
        done, count, lighter = _keep_basic(rows, weights, kept, done, count, lighter)
    return kept.rows[:count].copy()


@kernel
def _keep_basic(
    rows: Words, weights: NDArray[np.int64], kept: KeptRows, done: int, count: int, lighter: int
) -> tuple[int, int, int]:
    """Go on through distinct rows sorted by weight. Only a lighter row can absorb one."""
    work = 0
    while done < len(rows) and work < _WORK_BETWEEN_RETURNS:
        if done and weights[done] != weights[done - 1]:
            lighter = count
        place = find_subrow(kept, lighter, rows[done])
        if place == lighter:
            put_row(kept, count, rows[done])
            count += 1
        work += place + WIDTH
        done += 1
    return done, count, lighter


@kernel(inline=True)
def find_subrow(kept: KeptRows, count: int, row: Words) -> int:
    """The first of the first `count` kept rows that lies within `row`; `count` if none does."""
    outside = spread(~row[0])
    for start in range(0, count, WIDTH):
        likely = true_lanes(is_zero(load(kept.heads, start) & outside))
        while likely:
            place = start + trailing_zeros(likely)
            if place >= count:
                return count
            if _tail_within(kept.rows[place], row):
                return place
            likely &= likely - 1
    return count


@kernel(inline=True)
def _tail_within(smaller: Words, row: Words) -> bool:
    word = 1
    while word < len(row) and not smaller[word] & ~row[word]:
        word += 1
    return word == len(row)


@kernel(inline=True)
def put_row(kept: KeptRows, place: int, row: Words) -> None:
    kept.heads[place] = row[0]
    for word in range(len(row)):
        kept.rows[place, word] = row[word]


@kernel(inline=True)
def promote(kept: KeptRows, place: int) -> None:
    """Move a row that has just absorbed another halfway to the front."""
    front = place // 2
    kept.heads[place], kept.heads[front] = kept.heads[front], kept.heads[place]
    rows = kept.rows
    for word in range(rows.shape[1]):
        rows[place, word], rows[front, word] = rows[front, word], rows[place, word]
