"""Compare every pair of objects of different classes, absorbing each row as it is made."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words
from parsimon.jit.kernel import kernel
from parsimon.jit.lanes import WIDTH
from parsimon.testors.absorption import KeptRows, absorb, find_subrow, kept_rows, promote, put_row
from parsimon.testors.objects import Objects, compare, numbered_pairs, take_row
from parsimon.testors.workers import Workers

NO_TWIN = np.iinfo(np.int64).max
_BLOCK = 256
_NEW_ROWS_IN_A_JOB = 1 << 14


class Findings:
    """What the pairs compared so far have shown."""

    def __init__(self, objects: Objects) -> None:
        self.rows = np.zeros((0, len(objects.planes)), np.uint64)
        self.twins = np.full(len(objects.labels), NO_TWIN)
        """For each object, the first one of another class that nothing separates from it."""
        self.twin_pairs = 0
        """How many pairs of the table's rows nothing separates."""
        self.notices: tuple[str, ...] = ()
        self._absorbed = 0

    def add(self, rows: Words) -> None:
        """Absorbing only after each doubling keeps both the time and the memory in proportion."""
        self.rows = np.concatenate([self.rows, rows])
        if len(self.rows) > 2 * self._absorbed:
            self.settle()

    def settle(self) -> None:
        if len(self.rows) > self._absorbed:
            self.rows = absorb(self.rows)
            self._absorbed = len(self.rows)


class _Swept(NamedTuple):
    rows: Words
    twinned: NDArray[np.int64]
    twins: NDArray[np.int64]
    twin_pairs: int
    compared: int
    left: range
    work: int


class _Buffers(NamedTuple):
    kept: KeptRows
    new: Words
    block: Words
    row: Words
    twins: NDArray[np.int64]


def sweep_pairs(objects: Objects, findings: Findings, workers: Workers) -> Iterator[float]:
    """Add every pair to `findings`, yielding the share that is done after each job."""
    _sweep_span(objects, findings.rows, range(1), 1)  # compile here, where Ctrl-C can reach
    shared, pairs = workers.share(objects), int(objects.pairs_before[-1])
    spans, running = [range(pairs)], set[Future[_Swept]]()
    done = work = 0
    while spans or running:
        slots, budget = workers.count_slots(), workers.budget(work, len(running))
        while spans and len(running) < slots:
            span = spans.pop()
            if work and not spans and slots > 1 and len(span) > _BLOCK:
                spans.append(span[len(span) // 2 :])
                span = span[: len(span) // 2]
            running.add(workers.executor.submit(_sweep_span, shared, findings.rows, span, budget))
        finished, running = wait(running, 0.2, FIRST_COMPLETED)
        for swept in map(Future.result, finished):
            findings.add(swept.rows)
            np.minimum.at(findings.twins, swept.twinned, swept.twins)
            findings.twin_pairs += swept.twin_pairs
            done, work = done + swept.compared, work + swept.work
            spans = sorted(filter(None, [*spans, swept.left]), key=len)
        yield done / pairs


def _sweep_span(objects: Objects, known: Words, span: range, budget: int) -> _Swept:
    """Work through the pairs numbered in `span` until `budget` is spent, and hand back the rest."""
    words, room = known.shape[1], min(len(span), _NEW_ROWS_IN_A_JOB) + _BLOCK
    buffers = _Buffers(
        kept=kept_rows(known, room),
        new=np.empty((room, words), np.uint64),
        block=np.empty((words, _BLOCK), np.uint64),
        row=np.empty(words, np.uint64),
        twins=np.full(len(objects.labels), NO_TWIN),
    )
    one = int(numbered_pairs(objects, np.array([span.start]))[0][0])
    stop, new, twin_pairs, work = _sweep(
        objects, buffers, len(known), one, span.start, span.stop, budget
    )
    twinned = np.flatnonzero(buffers.twins != NO_TWIN)
    twins, left = buffers.twins[twinned], range(stop, span.stop)
    return _Swept(buffers.new[:new], twinned, twins, twin_pairs, stop - span.start, left, work)


@kernel
def _sweep(
    objects: Objects, buffers: _Buffers, known: int, one: int, pair: int, stop: int, budget: int
) -> tuple[int, int, int, int]:
    """Return the next pair, the number of new rows and of unseparated pairs, and the work done."""
    kept, row = buffers.kept, buffers.row
    count, twin_pairs, work = known, 0, 0
    while pair < stop and work < budget and count - known + _BLOCK <= len(buffers.new):
        while pair >= objects.pairs_before[one + 1]:
            one += 1
        start = objects.rivals_start[one] + pair - objects.pairs_before[one]
        size = min(_BLOCK, len(objects.labels) - start, stop - pair)
        compare(objects, one, start, size, buffers.block)
        for offset in range(size):
            if not take_row(buffers.block, offset, row):
                twin_pairs += note_twins(objects, buffers.twins, one, start + offset)
                continue
            place = find_subrow(kept, count, row)
            if place == count:
                put_row(kept, count, row)
                take_row(buffers.block, offset, buffers.new[count - known])
                count += 1
            elif place >= WIDTH:
                promote(kept, place)
            work += 4 * len(row) + place // 4
        pair += size
    return pair, count - known, twin_pairs, work


@kernel(inline=True)
def note_twins(objects: Objects, twins: NDArray[np.int64], one: int, other: int) -> int:
    """Record two objects that nothing separates, and return the pairs of rows they stand for."""
    twins[one], twins[other] = min(twins[one], other), min(twins[other], one)
    return objects.copies[one] * objects.copies[other]
