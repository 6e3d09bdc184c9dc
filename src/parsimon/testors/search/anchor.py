"""The link between a node's own short masks and the matrix's own columns."""

from typing import NamedTuple

import numpy as np

from parsimon.jit.bits import ONE, ZERO, Words, popcount
from parsimon.jit.gather import deposit_bits, extract_bits
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.testors.problem import CANDIDATES, CHOSEN


class Anchor(NamedTuple):
    """A node below which masks are shorter: bit i is its i-th candidate."""

    chosen: Words
    candidates: Words


@kernel(inline=True)
def narrowed(anchor: Anchor, row: Words) -> np.uint64:
    packed, filled = ZERO, 0
    for word in short_range(len(row)):
        packed |= extract_bits(row[word], anchor.candidates[word]) << np.uint64(filled & 63)
        filled += popcount(anchor.candidates[word])
    return packed


@kernel(inline=True)
def widen(anchor: Anchor, added: np.uint64, candidates: np.uint64, pair: Words) -> None:
    """Write a task, or a bundle, in the matrix's own columns."""
    filled = 0
    for word in short_range(len(anchor.chosen)):
        places, shift = anchor.candidates[word], np.uint64(filled & 63)
        pair[CHOSEN, word] = anchor.chosen[word] | deposit_bits(added >> shift, places)
        pair[CANDIDATES, word] = deposit_bits(candidates >> shift, places)
        filled += popcount(places)


@kernel(inline=True)
def widen_branches(
    anchor: Anchor, added: np.uint64, candidates: np.uint64, branch: np.uint64, tasks: Words
) -> int:
    """Write each branch of a node as a task, the last branch first. Returns how many."""
    count = popcount(branch)
    for place in short_range(count):
        column = branch & (ZERO - branch)
        branch ^= column
        candidates ^= column
        widen(anchor, added | column, candidates, tasks[count - 1 - place])
    return count


@kernel(inline=True)
def narrow_long(anchor: Anchor, row: Words, packed: Words) -> bool:
    """`narrowed` for any number of candidates. The two words after them may be overwritten.

    Returns whether the row has a candidate.
    """
    filled, held, packed[0] = 0, ZERO, ZERO
    for word in short_range(len(row)):
        bits, shift = extract_bits(row[word], anchor.candidates[word]), np.uint64(filled & 63)
        packed[filled >> 6] |= bits << shift
        packed[(filled >> 6) + 1] = bits >> ONE >> (np.uint64(63) - shift)
        filled, held = filled + popcount(anchor.candidates[word]), held | bits
    return held != ZERO


@kernel(inline=True)
def widen_long(anchor: Anchor, packed: Words, pair: Words) -> None:
    """`widen` for any number of candidates. Each of `packed` has two spare words."""
    filled = 0
    for word in short_range(len(anchor.chosen)):
        places = anchor.candidates[word]
        added = deposit_bits(_word_at(packed[CHOSEN], filled), places)
        pair[CHOSEN, word] = anchor.chosen[word] | added
        pair[CANDIDATES, word] = deposit_bits(_word_at(packed[CANDIDATES], filled), places)
        filled += popcount(places)


@kernel(inline=True)
def _word_at(packed: Words, place: int) -> np.uint64:
    shift = np.uint64(place & 63)
    return packed[place >> 6] >> shift | packed[(place >> 6) + 1] << ONE << (np.uint64(63) - shift)
