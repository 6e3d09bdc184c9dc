"""Which rows to search: all pairs with their counts, a sample of them, or the basic matrix."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from parsimon.data.encoded import EncodedTable
from parsimon.deadline import Deadline, Progress
from parsimon.errors import InputError
from parsimon.jit.bits import words_for
from parsimon.testors.matrix.basic_matrix import basic_matrix
from parsimon.testors.matrix.differences import difference_counts
from parsimon.testors.matrix.objects import count_row_pairs, distinct_objects
from parsimon.testors.selection.separation import Separation
from parsimon.testors.selection.terms import Terms
from parsimon.wording import option, quoted

_MOST_WORDS = 20_000_000
_MOST_PAIRS = 500_000_000
_PAIRS_A_SECOND = 3_000_000  # a cautious rate, to leave most of a time limit to the search
_QUICK_WORDS = 4_000_000
_ABSORBING_SECONDS = 2.0
_SAMPLE_WEIGHT = 1_000


@dataclass(frozen=True, eq=False)
class Matrix:
    """The rows that a search runs on."""

    separation: Separation
    notices: tuple[str, ...]
    pairs: int
    """How many pairs are to be told apart."""
    unseparated: int | None
    """How many of them no feature separates; None if only a sample was compared."""
    absorbed_from: EncodedTable | None = None
    """The table, if these are its basic rows. They say which sets are testors, but not what share
    of the pairs the others separate."""

    @cached_property
    def counted(self) -> Separation:
        """Rows that give the share of any set, soon. A sample still knows which are testors."""
        if self.absorbed_from is None:
            return self.separation
        basic = self.separation
        pairs = count_pairs(self.absorbed_from, basic.terms, _quick_pairs(self.absorbed_from))
        if not pairs.sampled:
            return pairs
        rows = np.concatenate([basic.rows, pairs.rows])
        weights = np.concatenate([basic.pairs, _SAMPLE_WEIGHT * pairs.pairs])
        return Separation(basic.terms, rows, weights, sampled=True)


def count_pairs(encoded: EncodedTable, terms: Terms, most: int | None, seed: int = 0) -> Separation:
    """Every pair, or a sample of `most` if distinct objects make more."""
    counts = difference_counts(encoded, max_pairs=most, seed=seed)
    alike = count_row_pairs(encoded) - int(counts.counts.sum()) if counts.exact else 0
    return Separation(terms, counts.rows, counts.counts, not counts.exact, alike)


def counted_matrix(encoded: EncodedTable, terms: Terms, deadline: Deadline) -> Matrix:
    """Every pair if memory and time allow, and otherwise a sample."""
    quick = _quick_pairs(encoded)
    most = min(_pairs_that_fit(encoded), max(quick, deadline.left * _PAIRS_A_SECOND))
    separation = count_pairs(encoded, terms, None if _pairs_of(encoded) <= most else quick)
    check_separable(encoded, separation)
    pairs, notices = count_row_pairs(encoded), encoded.notices
    if separation.sampled:
        notice = (
            f"Searched a sample of {separation.total:,} of the {pairs:,} pairs of objects, for "
            "want of time or memory. Shares are estimates, even 100%, and nothing is proven."
        )
        return Matrix(separation, (*notices, notice), pairs, None)
    return Matrix(separation, notices + separation.notices, pairs, separation.unseparated)


def exact_matrix(
    encoded: EncodedTable,
    terms: Terms,
    deadline: Deadline,
    n_jobs: int | None,
    progress: Progress | None,
) -> Matrix:
    """The basic matrix, unless so few rows absorb others that it is quicker to keep them all."""
    fits = _pairs_of(encoded) <= _MOST_WORDS // words_for(len(terms.names))
    seconds = min(deadline.left / 4, _ABSORBING_SECONDS) if fits else deadline.left / 2
    basic = basic_matrix(
        encoded,
        n_jobs=n_jobs,
        time_limit=max(seconds, 1e-9) if math.isfinite(seconds) else None,
        progress=progress,
    )
    if not basic.complete:
        return counted_matrix(encoded, terms, deadline)
    separation = Separation(terms, basic.rows, np.ones(len(basic.rows), np.int64))
    notices, pairs = (*encoded.notices, *basic.notices), count_row_pairs(encoded)
    return Matrix(separation, notices, pairs, basic.unseparated_pairs, encoded)


def check_separable(encoded: EncodedTable, separation: Separation) -> None:
    if not separation.total:
        raise InputError(
            f"Objects of different {quoted(encoded.target)} are alike in every feature in use, so "
            f"there is nothing to select. Check the class column ({option('target')})."
        )


def _pairs_of(encoded: EncodedTable) -> int:
    return int(distinct_objects(encoded)[0].pairs_before[-1])


def _quick_pairs(encoded: EncodedTable) -> int:
    return _QUICK_WORDS // words_for(len(encoded.features))


def _pairs_that_fit(encoded: EncodedTable) -> int:
    columns = len(encoded.features)
    few_distinct_rows = columns < _MOST_WORDS.bit_length()
    return _MOST_PAIRS if few_distinct_rows else _MOST_WORDS // words_for(columns)
