"""Which rows to search: all pairs with their counts, a sample of them, or the basic matrix."""

import math
from typing import NamedTuple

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
from parsimon.wording import counted, option, quoted

_MOST_WORDS = 20_000_000
_MOST_PAIRS = 500_000_000
_PAIRS_A_SECOND = 3_000_000  # a cautious rate, to leave most of a time limit to the search
_QUICK_WORDS = 4_000_000
_ABSORBING_SECONDS = 2.0
_SAMPLE_WEIGHT = 1_000


class Matrix(NamedTuple):
    """The rows that a search runs on."""

    separation: Separation
    is_basic: bool
    """Absorbed rows say which sets are testors, but not what share of pairs the others separate."""
    notices: tuple[str, ...]


def count_pairs(encoded: EncodedTable, terms: Terms, most: int | None, seed: int = 0) -> Separation:
    """Every pair, or a sample of `most` if distinct objects make more."""
    counts = difference_counts(encoded, max_pairs=most, seed=seed)
    return Separation(terms, counts.rows, counts.counts, sampled=not counts.exact)


def counted_matrix(encoded: EncodedTable, terms: Terms, deadline: Deadline) -> Matrix:
    """Every pair if memory and time allow, and otherwise a sample."""
    quick = _quick_pairs(encoded)
    most = min(_pairs_that_fit(encoded), max(quick, deadline.left * _PAIRS_A_SECOND))
    separation = count_pairs(encoded, terms, None if _pairs_of(encoded) <= most else quick)
    check_separable(encoded, separation)
    return Matrix(separation, False, _count_notices(encoded, separation))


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
    return Matrix(separation, True, basic.notices)


def with_counts(encoded: EncodedTable, matrix: Matrix) -> Separation:
    """Rows that give the share of any set, soon. A sample still knows exactly which are testors."""
    if not matrix.is_basic:
        return matrix.separation
    basic = matrix.separation
    pairs = count_pairs(encoded, basic.terms, _quick_pairs(encoded))
    if not pairs.sampled:
        return pairs
    rows = np.concatenate([basic.rows, pairs.rows])
    weights = np.concatenate([basic.pairs, _SAMPLE_WEIGHT * pairs.pairs])
    return Separation(basic.terms, rows, weights, sampled=True)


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


def _count_notices(encoded: EncodedTable, separation: Separation) -> tuple[str, ...]:
    pairs = count_row_pairs(encoded)
    if separation.sampled:
        return (
            f"Searched a sample of {separation.total:,} of the {pairs:,} pairs of objects, for "
            "want of time or memory. Shares are estimates, and nothing is proven.",
        )
    if alike := pairs - separation.total:
        return (
            f"Shares leave out {counted(alike, 'pair')} of objects that differ in class alone.",
        )
    return ()
