"""Compare every pair of objects of different classes, absorbing each row as it is made."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, trailing_zeros
from parsimon.jit.kernel import kernel
from parsimon.jit.lanes import WIDTH, is_zero, load, spread, true_lanes
from parsimon.jit.masks import copy_mask, lies_within
from parsimon.testors.matrix.absorption import (
    RowIndex,
    absorbed_index,
    find_subrow,
    new_scratch,
    search_work,
)
from parsimon.testors.matrix.objects import Objects, compare, numbered_pairs, take_row
from parsimon.testors.running.workers import Workers

NO_TWIN = np.iinfo(np.int64).max
_BLOCK = 256
_RECENT = 2 * WIDTH
_NEW_ROWS_IN_A_JOB = 1 << 14


class Findings:
    """What the pairs compared so far have shown."""

    def __init__(self, objects: Objects, pulse: Callable[[], None] | None = None) -> None:
        self._pulse = pulse
        self.index = absorbed_index(np.zeros((0, len(objects.planes)), np.uint64))
        self._pending: list[Words] = []
        self.twins = np.full(len(objects.labels), NO_TWIN)
        """For each object, the first one of another class that nothing separates from it."""
        self.twin_pairs = 0
        """How many pairs of the table's rows nothing separates."""
        self.notices: tuple[str, ...] = ()

    def add(self, rows: Words) -> None:
        """Absorbing only after each doubling keeps both the time and the memory in proportion."""
        if len(rows):
            self._pending.append(rows.copy())
            if sum(map(len, self._pending)) > len(self.index.rows):
                self.basic_rows()

    def basic_rows(self) -> Words:
        if self._pending:
            self.index = absorbed_index(
                np.concatenate([self.index.rows, *self._pending]), self._pulse
            )
            self._pending = []
        return self.index.rows


class _Swept(NamedTuple):
    rows: Words
    twinned: NDArray[np.int64]
    twins: NDArray[np.int64]
    twin_pairs: int
    compared: int
    left: range
    work: int


class _Buffers(NamedTuple):
    recent: Words
    """Shape (16, words): the rows that last absorbed one or were new. Most pairs end here."""
    heads: Words
    """The first word of each recent row."""
    new: Words
    block: Words
    row: Words
    scratch: Words
    twins: NDArray[np.int64]


def sweep_pairs(objects: Objects, findings: Findings, workers: Workers) -> Iterator[float]:
    """Add every pair to `findings`, yielding the share that is done after each job."""
    _sweep_span(objects, findings.index, range(1), 1)  # compile here, where Ctrl-C can reach
    shared, pairs = workers.share(objects), int(objects.pairs_before[-1])
    spans, running = [range(pairs)], set[Future[_Swept]]()
    index, shared_index = findings.index, workers.share(findings.index)
    done = work = 0
    while spans or running:
        slots, budget = workers.count_slots(), workers.budget(work, len(running))
        if index is not findings.index:
            index, shared_index = findings.index, workers.share(findings.index)
        while spans and len(running) < slots:
            span = spans.pop()
            if work and not spans and slots > 1 and len(span) > _BLOCK:
                spans.append(span[len(span) // 2 :])
                span = span[: len(span) // 2]
            running.add(workers.executor.submit(_sweep_span, shared, shared_index, span, budget))
        finished, running = wait(running, 0.2, FIRST_COMPLETED)
        for swept in map(Future.result, finished):
            findings.add(swept.rows)
            np.minimum.at(findings.twins, swept.twinned, swept.twins)
            findings.twin_pairs += swept.twin_pairs
            done, work = done + swept.compared, work + swept.work
            spans = sorted(filter(None, [*spans, swept.left]), key=len)
        yield done / pairs


def _sweep_span(objects: Objects, known: RowIndex, span: range, budget: int) -> _Swept:
    """Work through the pairs numbered in `span` until `budget` is spent, and hand back the rest."""
    words, room = len(objects.planes), min(len(span), _NEW_ROWS_IN_A_JOB) + _BLOCK
    buffers = _Buffers(
        recent=np.empty((_RECENT, words), np.uint64),
        heads=np.empty(_RECENT, np.uint64),
        new=np.empty((room, words), np.uint64),
        block=np.empty((words, _BLOCK), np.uint64),
        row=np.empty(words, np.uint64),
        scratch=new_scratch(words),
        twins=np.full(len(objects.labels), NO_TWIN),
    )
    one = int(numbered_pairs(objects, np.array([span.start]))[0][0])
    stop, new, twin_pairs, work = _sweep(
        objects, known, buffers, one, span.start, span.stop, budget
    )
    twinned = np.flatnonzero(buffers.twins != NO_TWIN)
    twins, left = buffers.twins[twinned], range(stop, span.stop)
    return _Swept(buffers.new[:new], twinned, twins, twin_pairs, stop - span.start, left, work)


@kernel
def _sweep(
    objects: Objects,
    known: RowIndex,
    buffers: _Buffers,
    one: int,
    pair: int,
    stop: int,
    budget: int,
) -> tuple[int, int, int, int]:
    """Return the next pair, the number of new rows and of unseparated pairs, and the work done."""
    row, count = buffers.row, len(known.rows)
    new = remembered = twin_pairs = work = 0
    while pair < stop and work < budget and new + _BLOCK <= len(buffers.new):
        while pair >= objects.pairs_before[one + 1]:
            one += 1
        start = objects.rivals_start[one] + pair - objects.pairs_before[one]
        size = min(_BLOCK, len(objects.labels) - start, stop - pair)
        compare(objects, one, start, size, buffers.block)
        for offset in range(size):
            if not take_row(buffers.block, offset, row):
                twin_pairs += note_twins(objects, buffers.twins, one, start + offset)
            elif not _holds_a_recent_row(buffers, remembered, row):
                place = find_subrow(known, count, row, buffers.scratch)
                if place == count:
                    copy_mask(row, buffers.new[new])
                    new += 1
                _remember(buffers, remembered, row if place == count else known.rows[place])
                remembered, work = remembered + 1, work + search_work(known, place)
        pair, work = pair + size, work + 4 * size * len(row)
    return pair, new, twin_pairs, work


@kernel(inline=True)
def _holds_a_recent_row(buffers: _Buffers, remembered: int, row: Words) -> bool:
    outside = spread(~row[0])
    likely = true_lanes(is_zero(load(buffers.heads, 0) & outside))
    likely |= true_lanes(is_zero(load(buffers.heads, WIDTH) & outside)) << WIDTH
    likely &= (1 << min(remembered, _RECENT)) - 1
    while likely and len(row) > 1 and not lies_within(buffers.recent[trailing_zeros(likely)], row):
        likely &= likely - 1
    return likely != 0


@kernel(inline=True)
def _remember(buffers: _Buffers, remembered: int, row: Words) -> None:
    copy_mask(row, buffers.recent[remembered % _RECENT])
    buffers.heads[remembered % _RECENT] = row[0]


@kernel(inline=True)
def note_twins(objects: Objects, twins: NDArray[np.int64], one: int, other: int) -> int:
    """Record two objects that nothing separates, and return the pairs of rows they stand for."""
    twins[one], twins[other] = min(twins[one], other), min(twins[other], one)
    return objects.copies[one] * objects.copies[other]
