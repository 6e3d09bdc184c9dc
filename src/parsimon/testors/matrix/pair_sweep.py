"""Compare every pair of objects of different classes, absorbing each row as it is made."""

from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, trailing_zeros
from parsimon.jit.kernel import kernel
from parsimon.jit.lanes import WIDTH, is_zero, load, spread, true_lanes
from parsimon.jit.masks import copy_mask, count_bits, lies_within
from parsimon.testors.matrix.absorption import RowBlocks, find_subrow, new_scratch
from parsimon.testors.matrix.findings import (
    NO_TWIN,
    NO_TWINS,
    Findings,
    Job,
    Twins,
    note_twins,
    twins_of,
)
from parsimon.testors.matrix.objects import Objects, compare, numbered_pairs, take_row
from parsimon.testors.running.workers import Workers

_BLOCK = 256
_WORK_OF_A_WORD = 4
_WORK_OF_A_NEW_ROW = 100
_RECENT = 2 * WIDTH
_NEW_ROWS_IN_A_JOB = 1 << 14


class _Swept(NamedTuple):
    rows: Words
    twins: Twins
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


class PairSweep:
    """The open spans of pairs, and how they are dealt out as jobs."""

    words = "comparing objects"

    def __init__(self, objects: Objects, findings: Findings, workers: Workers) -> None:
        self._objects, self._findings, self._share = objects, findings, workers.share
        self._index: tuple[RowBlocks, Any] | None = None
        self.pairs = int(objects.pairs_before[-1])
        self._idle, self._busy = [range(self.pairs)] if self.pairs else [], set[range]()
        self.twins, self.work = NO_TWINS, 0

    def resume(self, spans: list[range]) -> None:
        self._idle = spans

    @property
    def spans(self) -> list[range]:
        return [*self._busy, *self._idle]

    @property
    def done(self) -> bool:
        return not (self._idle or self._busy)

    @property
    def _pairs_done(self) -> int:
        return self.pairs - sum(map(len, self.spans))

    @property
    def share_done(self) -> float:
        return self._pairs_done / max(1, self.pairs)

    @property
    def whole_price(self) -> float:
        """The work of all the pairs, at the rate so far; before any, at the best rate."""
        least = _WORK_OF_A_WORD * len(self._objects.planes)
        return self.pairs * max(least, self.work / max(1, self._pairs_done))

    @cached_property
    def _shared_objects(self) -> Any:
        return self._share(self._objects)

    def _shared_index(self) -> Any:
        if self._index is None or self._index[0] is not self._findings.index:
            self._index = self._findings.index, self._share(self._findings.index)
        return self._index[1]

    def next_job(self, budget: int, free: int) -> Job | None:
        """`free` is the number of jobs that could start now."""
        if not self._idle:
            return None
        span = self._idle.pop()
        if self.work and not self._idle and free > 1 and len(span) > _BLOCK:
            self._idle.append(span[len(span) // 2 :])
            span = span[: len(span) // 2]
        self._busy.add(span)
        arguments = self._shared_objects, self._shared_index(), span, budget
        return Job(_sweep_span, arguments, partial(self._accept, span))

    def _accept(self, span: range, swept: _Swept) -> None:
        self._findings.add(swept.rows)
        self._busy.remove(span)
        self._idle = sorted(filter(None, [*self._idle, swept.left]), key=len)
        self.twins += swept.twins
        self.work += swept.work


def _sweep_span(objects: Objects, known: RowBlocks, span: range, budget: int) -> _Swept:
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
    twins = twins_of(buffers.twins, twin_pairs)
    return _Swept(buffers.new[:new], twins, range(stop, span.stop), work)


@kernel
def _sweep(
    objects: Objects,
    known: RowBlocks,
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
                place, spent = find_subrow(known, count, row, count_bits(row), buffers.scratch)
                if place == count:
                    copy_mask(row, buffers.new[new])
                    new, work = new + 1, work + _WORK_OF_A_NEW_ROW + spent
                _remember(buffers, remembered, row if place == count else known.rows[place])
                remembered, work = remembered + 1, work + spent
        pair, work = pair + size, work + _WORK_OF_A_WORD * size * len(row)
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
