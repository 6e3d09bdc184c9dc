"""Find the pairs of objects that nothing separates, or only a few given features."""

from typing import NamedTuple

import numpy as np

from parsimon.jit.bits import Words, pack, unpack
from parsimon.testors.matrix.findings import NO_TWIN, Twins, twins_of
from parsimon.testors.matrix.objects import Objects
from parsimon.testors.matrix.refinement.comparer import Comparer, StoppedError
from parsimon.testors.matrix.refinement.partitions import Partition, Splitters
from parsimon.testors.matrix.refinement.sample import (
    LAST_PAIR,
    TWIN_PAIRS,
)
from parsimon.testors.running.workers import Allowance


class Twinned(NamedTuple):
    rows: Words
    work: int
    twins: Twins | None
    """None if it had to stop."""
    refined_by: Words
    """It has compared all the pairs of its share that these features do not separate."""


def find_twins(
    table: tuple[Objects, Splitters], rows: Words, share: int, shares: int, allowance: Allowance
) -> Twinned:
    """Compare the objects that are nearest to each other, which also makes a good first sample.

    `shares`, a power of two, is the number of jobs that do this together.
    """
    objects, splitters = table
    comparer, columns = Comparer(*table, rows, allowance), np.argsort(-splitters.ranks).tolist()
    every = pack(np.ones(len(columns), np.bool_))
    twins, node = np.full(len(objects.labels), NO_TWIN), (np.zeros_like(every), every)
    try:
        partition, deepest = _share_of(comparer, columns, share, shares)
        first = deepest
        for piece, done in comparer.pieces(partition, columns[first:]):
            comparer.scan(piece, node, twins=twins)
            deepest = max(deepest, first + done)
    except StoppedError:
        return Twinned(comparer.new_rows, comparer.work, None, every)
    found = twins_of(twins, int(comparer.sample.state[TWIN_PAIRS]))
    refined_by = pack(splitters.ranks >= len(columns) - deepest)
    return Twinned(comparer.new_rows, comparer.work, found, refined_by)


def _share_of(
    comparer: Comparer, columns: list[int], share: int, shares: int
) -> tuple[Partition, int]:
    """One of the `shares` of a partition with enough blocks, and how many columns made that."""
    partition, done = comparer.whole, 0
    while shares > 1 and 0 < len(partition.blocks) < 4 * shares and done < len(columns):
        partition, done = comparer.refine(partition, [columns[done]]), done + 1
    while shares > 1 and len(partition.blocks) > 1:
        partition, share, shares = partition.halves()[share % 2], share // 2, shares // 2
    return partition._replace(blocks=partition.blocks[:0]) if share else partition, done


def pair_within(objects: Objects, splitters: Splitters, row: Words) -> tuple[list[int], Words]:
    """Two objects that differ, but only in features of the known `row`; and their own row."""
    comparer = Comparer(objects, splitters, row[None][:0], Allowance())
    order = np.argsort(-splitters.ranks)
    columns = order[~unpack(row, len(order))[order]].tolist()
    for piece, _ in comparer.pieces(comparer.whole, columns):
        comparer.scan(piece, (~row, row), to_fail=True)
        if len(comparer.new_rows):
            return comparer.sample.state[LAST_PAIR:].tolist(), comparer.new_rows[-1]
    raise AssertionError("the row is not one of this table")
