"""The basic matrix of a tall table, from few of its pairs.

Search on the rows known so far, check each set found against the table, and add the rows of the
pairs that it misses. When every set passes, the known rows have exactly the table's typical
testors, and so they are exactly its basic matrix.
"""

from collections.abc import Generator, Iterator

import numpy as np

from parsimon.jit.bits import ALL, Words, mask_of
from parsimon.jit.loops import each_bit
from parsimon.testors.matrix.differences import sampled_pairs
from parsimon.testors.matrix.grouping import missed_pairs
from parsimon.testors.matrix.objects import Objects, difference_rows
from parsimon.testors.matrix.pair_sweep import NO_TWIN, Findings
from parsimon.testors.problem import BUNDLES, make_found, make_problem, whole_task
from parsimon.testors.search.walk import walk

_SAMPLED_PAIRS = 20_000
_FAILURES_BEFORE_A_NEW_SEARCH = 4
_WORK_BETWEEN_RETURNS = 50_000_000

# Prices, in pairs of the plain sweep.
_PRICE_OF_GROUPING_AN_OBJECT = 6
_PRICE_OF_A_COMPARISON = 10
_PRICE_OF_A_SET = 2_000

Prices = Generator[int, None, bool]


def lazy_sweep(objects: Objects, findings: Findings, max_size: int | None) -> Iterator[int]:
    """Fill `findings`, yielding the price of each step, so that the caller can give up.

    With `max_size`, the rows are only enough for the typical testors up to that size.
    """
    for ones, others in sampled_pairs(objects, _SAMPLED_PAIRS, seed=0):
        rows = difference_rows(objects, ones, others)
        findings.add(rows[rows.any(axis=1)])
    passed: set[bytes] = set()
    while not (yield from _check_all(objects, findings, max_size, passed)):
        pass
    twins, twin_pairs = np.full(len(objects.labels), NO_TWIN), 0
    for missed in missed_pairs(objects, np.full(len(objects.planes), ALL), twins):
        twin_pairs += missed.twin_pairs
        yield _PRICE_OF_A_COMPARISON * missed.comparisons
    findings.twins, findings.twin_pairs = twins, twin_pairs


def _check_all(
    objects: Objects, findings: Findings, max_size: int | None, passed: set[bytes]
) -> Prices:
    """Whether every typical testor of the known rows passes."""
    failures = 0
    for features in _typical_testors(findings.basic_rows(), max_size):
        yield _PRICE_OF_A_SET
        if features is None or features.tobytes() in passed:
            continue
        known_to_fail = failures and not (findings.basic_rows() & features).any(axis=1).all()
        if not known_to_fail and (yield from _check(objects, findings, features)):
            passed.add(features.tobytes())
        elif (failures := failures + 1) == _FAILURES_BEFORE_A_NEW_SEARCH:
            break
    return not failures


def _check(objects: Objects, findings: Findings, features: Words) -> Prices:
    yield _PRICE_OF_GROUPING_AN_OBJECT * len(objects.labels)
    for missed in missed_pairs(objects, features):
        yield _PRICE_OF_A_COMPARISON * missed.comparisons
        if len(missed.pairs):
            findings.add(difference_rows(objects, *missed.pairs.T.copy()))
            return False
    return True


def _typical_testors(rows: Words, max_size: int | None) -> Iterator[Words | None]:
    """Each as a mask, with a None now and then to show life."""
    if not len(rows):
        yield np.zeros(rows.shape[1], np.uint64)
        return
    problem = make_problem(rows, max_size)
    tasks = whole_task(problem)
    while len(tasks):
        found = make_found(problem, room=64)
        tasks, _ = walk(problem, tasks, found, _WORK_BETWEEN_RETURNS)
        yield None
        for prefix, finishers in found.bundles[: found.totals[BUNDLES]]:
            for column in each_bit(finishers):
                yield prefix | mask_of(column, len(prefix))
