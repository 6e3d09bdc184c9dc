"""The two origins of the rows to hit: the pairs of a table, and a family of sets."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from parsimon.jit.bits import Words
from parsimon.jit.loops import each_bit
from parsimon.tables.encoded import EncodedTable
from parsimon.testors.matrix.absorption import absorb, weights_of
from parsimon.testors.matrix.basic_matrix import BasicMatrix, basic_matrix
from parsimon.testors.matrix.grouping import missed_pairs
from parsimon.testors.matrix.objects import distinct_objects
from parsimon.testors.options import SearchOptions
from parsimon.wording import counted, listed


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

    def matrix(self, options: SearchOptions) -> BasicMatrix:
        matrix = basic_matrix(
            self.table,
            max_size=options.max_size if options.margin == 1 else None,
            n_jobs=options.n_jobs,
            client=options.client,
            time_limit=options.time_limit,
            progress=options.progress,
        )
        if not matrix.complete or weights_of(matrix.rows[:1])[0] >= options.margin:
            return matrix
        one, other = self._pair_behind(matrix.rows[0])
        notice = (
            f"No set has a margin of {options.margin}: rows {one} and {other} differ only in "
            f"{listed([self.names[column] for column in each_bit(matrix.rows[0])])}."
        )
        return replace(matrix, notices=(*matrix.notices, notice))

    def _pair_behind(self, row: Words) -> list[int]:
        """The numbers of two rows of the table whose difference row is this basic row."""
        objects, object_of_row = distinct_objects(self.table)
        pair = next(each.pairs[0] for each in missed_pairs(objects, ~row) if len(each.pairs))
        return sorted(self.table.row_numbers[np.argmax(object_of_row == one)] for one in pair)


@dataclass(frozen=True)
class FamilySource:
    rows: Words
    names: Sequence[Hashable]
    notices: tuple[str, ...] = ()
    part_of_search = True

    def matrix(self, options: SearchOptions) -> BasicMatrix:
        rows = absorb(self.rows)
        smallest = [str(self.names[column]) for column in each_bit(rows[0])]
        if len(smallest) >= options.margin:
            return BasicMatrix(rows, len(self.names))
        notice = (
            f"No set has a margin of {options.margin}: one set of the family has only "
            f"{counted(len(smallest), 'item')}, {listed(smallest)}."
        )
        return BasicMatrix(rows, len(self.names), notices=(notice,))
