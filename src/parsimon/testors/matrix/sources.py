"""The two origins of the rows to hit: the pairs of a table, and a family of sets."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from parsimon.data.encoded import EncodedTable
from parsimon.jit.bits import Words
from parsimon.jit.loops import each_bit
from parsimon.testors.matrix.absorption import absorb, weights_of
from parsimon.testors.matrix.basic_matrix import BasicMatrix, basic_matrix
from parsimon.testors.matrix.objects import count_row_pairs, distinct_objects
from parsimon.testors.matrix.refinement.partitions import make_splitters
from parsimon.testors.matrix.refinement.twins import pair_within
from parsimon.testors.options import SearchOptions
from parsimon.testors.running.checkpoint import Checkpoint
from parsimon.wording import counted, listed

_PAIRS_OF_A_TALL_TABLE_IN_VERSION_1 = 500_000_000


@dataclass(frozen=True)
class TableSource:
    table: EncodedTable
    part_of_search = False

    @property
    def names(self) -> tuple[str, ...]:
        return self.table.names

    @property
    def notices(self) -> tuple[str, ...]:
        return self.table.notices

    def matrix(
        self, options: SearchOptions, checkpoint: Checkpoint | None = None, may_skip: bool = False
    ) -> BasicMatrix:
        # A set has a margin of m if it is a testor after the loss of any m - 1 of its features.
        max_size = options.max_size and max(1, options.max_size - options.margin + 1)
        is_plain = options.margin == 1 and options.method == "auto"
        limit = options.limit if is_plain else None
        if checkpoint and checkpoint.has_search and not checkpoint.has_matrix:
            if self._had_inexact_matrix(checkpoint, options):
                checkpoint.forget()
            else:  # version 1 knows its table only by the whole basic matrix
                max_size = limit = checkpoint = None
        matrix = basic_matrix(
            self.table,
            max_size=max_size,
            limit=limit,
            may_skip=may_skip and is_plain,
            n_jobs=options.n_jobs,
            client=options.client,
            time_limit=options.time_limit,
            progress=options.progress,
            checkpoint=checkpoint,
        )
        if not matrix.is_built or weights_of(matrix.rows[:1])[0] >= options.margin:
            return matrix
        return replace(matrix, notices=(*matrix.notices, self._no_margin(matrix.rows[0], options)))

    def _had_inexact_matrix(self, checkpoint: Checkpoint, options: SearchOptions) -> bool:
        """Whether version 1 may have searched a matrix that cannot be built again.

        It did so only where the search was over in a moment, which is then simply run again.
        """
        tall = count_row_pairs(self.table) > _PAIRS_OF_A_TALL_TABLE_IN_VERSION_1
        return tall and options.max_size is not None and checkpoint.is_finished

    def _no_margin(self, row: Words, options: SearchOptions) -> str:
        objects, object_of_row = distinct_objects(self.table)
        pair, row = pair_within(objects, make_splitters(self.table, objects), row)
        one, other = sorted(self.table.row_numbers[np.argmax(object_of_row == one)] for one in pair)
        return (
            f"No set has a margin of {options.margin}: rows {one} and {other} differ only in "
            f"{listed([self.names[column] for column in each_bit(row)])}."
        )


@dataclass(frozen=True)
class FamilySource:
    rows: Words
    names: Sequence[Hashable]
    notices: tuple[str, ...] = ()
    part_of_search = True

    def matrix(
        self, options: SearchOptions, checkpoint: Checkpoint | None = None, may_skip: bool = False
    ) -> BasicMatrix:
        rows = absorb(self.rows)
        smallest = [str(self.names[column]) for column in each_bit(rows[0])]
        if len(smallest) >= options.margin:
            return BasicMatrix(rows, len(self.names))
        notice = (
            f"No set has a margin of {options.margin}: one set of the family has only "
            f"{counted(len(smallest), 'item')}, {listed(smallest)}."
        )
        return BasicMatrix(rows, len(self.names), notices=(notice,))
