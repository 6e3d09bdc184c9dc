"""A list of rules while it is still in bit sets."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words
from parsimon.learners.row_index import RowIndex, class_counts, rows_of_each
from parsimon.learners.rule_list.schema import tested_features


class Draft(NamedTuple):
    """The last rule has no test."""

    bits: Words
    labels: NDArray[np.int64]
    tests: NDArray[np.int64]
    """Shape (rules,); how many each has."""
    counts: NDArray[np.int64]
    """Shape (rules, classes); the rows that each decides."""

    @classmethod
    def of(cls, bits: Words, labels: NDArray[np.int64], index: RowIndex) -> Self:
        rows = rows_of_each(index, bits)
        rows[1:] &= ~np.bitwise_or.accumulate(rows)[:-1]
        return cls(bits, labels, count_tests(bits, index), class_counts(index, rows))

    def counted_on(self, index: RowIndex) -> Self:
        return self.of(self.bits, self.labels, index)

    def without(self, place: int, index: RowIndex) -> Self:
        return self.of(np.delete(self.bits, place, axis=0), np.delete(self.labels, place), index)

    def merged(self, index: RowIndex) -> Self:
        """Without the rules that stand just before the default, and have its class."""
        draft = self
        while len(draft.labels) > 1 and draft.labels[-2] == draft.labels[-1]:
            draft = draft.without(-2, index)
        return draft


def count_tests(conditions: Words, index: RowIndex) -> NDArray[np.int64]:
    return tested_features(conditions, index.features).sum(axis=-1)
