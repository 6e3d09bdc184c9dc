"""The state of a depth-first search, in arrays, so that its kernel can stop and go on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, pack
from parsimon.testors.selection.covering.problem import Covering, Integers

UNOPENED = -1

_FRAME = np.dtype(
    [
        ("spent", np.int64),  # the price of the columns that the frames above have chosen
        ("unhit", np.int64),  # order[:unhit] are rows that they miss
        ("read", np.int64),  # how many of the parent's rows were read to list those
        ("whole", np.int64),  # whether those are all the rows that they miss
        ("need", np.int64),  # how many more pairs must be separated
        ("pivot", np.int64),  # a row that must be hit and holds every branch, or -1
        ("finishers", np.int64),  # this many branches, the first, each complete a set
        ("next", np.int64),  # the branch to take next, or UNOPENED
        ("end", np.int64),  # the number of branches
        ("column", np.int64),  # the branch being searched
    ]
)
_STATE = np.dtype(
    [
        ("slack", np.int64),  # how many pairs a set may miss
        ("limit", np.int64),  # the highest price still of interest
        ("depth", np.int64),
        ("work", np.int64),  # words of rows read so far: a clock that is the same on any machine
    ]
)
_FIRST_DEPTH = 8
_ROWS_SAMPLED = 64


class Stack(NamedTuple):
    state: NDArray[Any]
    """Shape (1,); one `_STATE`."""
    frames: NDArray[Any]
    """Shape (depths,); a `_FRAME` for each chosen column."""
    candidates: Words
    """Shape (depths, words); the columns that may still be chosen."""
    branches: Integers
    """Shape (depths, columns); the columns to try, in order."""
    gains: Integers
    """Shape (depths, 64 * words); the missed pairs that each column would separate."""
    order: NDArray[np.uint32]
    """Shape (rows,); each frame moves its unhit rows to the front of its parent's."""
    mask: Words
    """Shape (words,); scratch."""
    sample: Words
    """Scratch for the first unhit rows, if each is one word."""
    merits: NDArray[np.float64]
    """Shape (columns,); scratch."""
    trial: Integers
    """Shape (columns,); scratch for a set to compare with `rival`."""
    rival: Integers
    """Shape (columns,); a set that costs exactly the limit must come before these features."""


def new_stack(problem: Covering, slack: int) -> Stack:
    (rows, words), columns = problem.rows.shape, len(problem.prices)
    stack = Stack(
        state=np.array([(slack, 0, 0, 0)], _STATE),
        frames=np.zeros(_FIRST_DEPTH, _FRAME),
        candidates=np.zeros((_FIRST_DEPTH, words), np.uint64),
        branches=np.zeros((_FIRST_DEPTH, columns), np.int64),
        gains=np.zeros((_FIRST_DEPTH, 64 * words), np.int64),
        order=np.arange(rows, dtype=np.uint32),
        mask=np.zeros(words, np.uint64),
        sample=np.zeros(_ROWS_SAMPLED, np.uint64),
        merits=np.zeros(columns),
        trial=np.zeros(columns, np.int64),
        rival=np.zeros(columns, np.int64),
    )
    root = stack.frames[0]
    root["unhit"], root["whole"], root["next"] = rows, True, UNOPENED
    stack.candidates[0] = pack(np.ones(columns, np.bool_))
    return stack


def deepened(stack: Stack) -> Stack:
    """The same search, with room for twice the depth."""
    by_depth = ("frames", "candidates", "branches", "gains")
    return stack._replace(**{name: np.concatenate([getattr(stack, name)] * 2) for name in by_depth})
