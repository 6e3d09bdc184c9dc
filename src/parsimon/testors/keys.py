"""Minimal keys: the typical testors when every distinct row is a class of its own."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.encoded import EncodedTable, MissingRule
from parsimon.data.table import MISSING
from parsimon.errors import InputError
from parsimon.testors.matrix.basic_matrix import NO_ROWS_DIFFER, BasicMatrix
from parsimon.testors.matrix.repeats import first_equal_rows
from parsimon.testors.matrix.sources import TableSource
from parsimon.testors.options import SearchOptions
from parsimon.testors.result import MinimalSets
from parsimon.testors.running.checkpoint import Checkpoint
from parsimon.wording import counted

_REPEATS_IN_A_NOTICE = 5


def minimal_keys(
    table: Any, *, ignore: Iterable[str] = (), missing: MissingRule = "value", **search: Any
) -> MinimalSets:
    """All the sets of columns that identify a row with no column to spare.

    Every column is used, and cells agree only if they are equal. Rows that are equal throughout
    cannot be told apart: a notice reports them, and those pairs are left out.

    Args:
        table: A path, a data frame, an array, or a table from `read_table`, whose class is a
            column like any other.
        ignore: Columns to set aside.
        missing: A missing cell is a "value", "differs" from all as in SQL's UNIQUE, or separates
            nothing ("ignore").
        search: The keywords of `typical_testors` from `max_size` to `progress`.
    """
    from parsimon.io.reading import encode_exactly

    options = SearchOptions(**search)
    return MinimalSets(KeySource(encode_exactly(table, ignore=ignore, missing=missing)), options)


class KeySource:
    """Equal rows share a class, so that however many there are, they make no pairs."""

    part_of_search = False

    def __init__(self, table: EncodedTable) -> None:
        self._table, self.names, self.notices = table, table.names, table.notices

    @cached_property
    def _firsts(self) -> NDArray[np.int64]:
        cells = np.array([feature.codes for feature in self._table.features], np.int32)
        firsts = first_equal_rows(cells)
        if self._table.missing == "differs":
            return np.where((cells == MISSING).any(axis=0), np.arange(len(firsts)), firsts)
        return firsts

    def matrix(self, options: SearchOptions, checkpoint: Checkpoint | None = None) -> BasicMatrix:
        firsts, numbers = self._firsts, self._table.row_numbers
        if not firsts.any():
            raise InputError(NO_ROWS_DIFFER)
        table = replace(self._table, labels=firsts.astype(np.int32))
        matrix = TableSource(table).matrix(options, checkpoint)
        repeats = np.flatnonzero(firsts != np.arange(len(firsts)))
        if not len(repeats):
            return matrix
        copies = np.bincount(firsts)
        pairs = int(copies @ (copies - 1)) // 2
        shown = [
            f"row {numbers[row]} repeats row {numbers[firsts[row]]}"
            for row in repeats[:_REPEATS_IN_A_NOTICE]
        ]
        if len(repeats) > len(shown):
            shown.append(f"and {len(repeats) - len(shown):,} more")
        notice = (
            f"The table has {counted(len(repeats), 'repeated row')}: {'; '.join(shown)}. No key "
            f"tells equal rows apart, so the search leaves out {counted(pairs, 'pair')}."
        )
        rows = sorted({*matrix.unseparated_rows, *numbers[copies[firsts] > 1].tolist()})
        return replace(
            matrix,
            unseparated_pairs=matrix.unseparated_pairs + pairs,
            unseparated_rows=tuple(rows),
            notices=(notice, *matrix.notices),
        )
