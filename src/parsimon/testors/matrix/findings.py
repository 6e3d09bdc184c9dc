"""What the pairs compared so far have shown, whichever way they were chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words
from parsimon.jit.kernel import kernel
from parsimon.testors.matrix.absorption import RowBlocks, absorbed_index
from parsimon.testors.matrix.objects import Objects

NO_TWIN = np.iinfo(np.int64).max
_LONG_WAIT = 6
"""With 1, the matrix of digits takes half as long again."""


class Job(NamedTuple):
    """A call for a worker to make, and what to do with its result."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    accept: Callable[[Any], None]


class Findings:
    """The difference rows. `pulse` is called now and then in long work, and may raise."""

    def __init__(self, words: int, pulse: Callable[[], None] | None = None) -> None:
        self._pulse, self._wait = pulse, 1
        self.index: RowBlocks = absorbed_index(np.zeros((0, words), np.uint64))
        self._pending: list[Words] = []

    @property
    def rows(self) -> Words:
        """All that are known, absorbed or not."""
        return np.concatenate([self.index.rows, *self._pending])

    def add(self, rows: Words) -> None:
        if len(rows):
            self._pending.append(rows.copy())

    def tidy(self) -> None:
        """Absorbing only after each doubling keeps both the time and the memory in proportion.

        Where it last dropped few rows, it waits longer.
        """
        if sum(map(len, self._pending)) > self._wait * len(self.index.rows):
            self._absorb()

    def basic_rows(self) -> Words:
        if self._pending:
            self._absorb()
        return self.index.basic_rows

    def _absorb(self) -> None:
        rows = self.rows
        self.index, self._pending = absorbed_index(rows, self._pulse), []
        self._wait = _LONG_WAIT if len(self.index.rows) > max(10_000, 0.75 * len(rows)) else 1


@dataclass(frozen=True, eq=False)
class Twins:
    """The objects of different classes that nothing separates."""

    objects: NDArray[np.int64]
    """Those that have a twin, ascending."""
    firsts: NDArray[np.int64]
    """The first twin of each."""
    pairs: int
    """How many pairs of the table's rows they make."""

    def __add__(self, other: "Twins") -> "Twins":
        if not (self.pairs and other.pairs):
            return self if self.pairs else other
        firsts = np.full(max(self.objects[-1], other.objects[-1]) + 1, NO_TWIN)
        firsts[self.objects] = self.firsts
        np.minimum.at(firsts, other.objects, other.firsts)
        return twins_of(firsts, self.pairs + other.pairs)


NO_TWINS = Twins(np.empty(0, np.int64), np.empty(0, np.int64), 0)


def twins_of(firsts: NDArray[np.int64], pairs: int) -> Twins:
    """From the first twin of every object, or `NO_TWIN`."""
    objects = np.flatnonzero(firsts != NO_TWIN)
    return Twins(objects, firsts[objects], pairs)


@kernel(inline=True)
def note_twins(objects: Objects, firsts: NDArray[np.int64], one: int, other: int) -> int:
    """Record two objects that nothing separates, and return the pairs of rows they stand for."""
    firsts[one], firsts[other] = min(firsts[one], other), min(firsts[other], one)
    return objects.copies[one] * objects.copies[other]
