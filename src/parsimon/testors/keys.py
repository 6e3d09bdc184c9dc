"""Minimal keys: the typical testors when every distinct row is a class of its own."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.encoded import EncodedTable, MissingRule
from parsimon.data.table import MISSING
from parsimon.errors import InputError, check_number
from parsimon.jit.bits import words_for
from parsimon.testors.matrix.basic_matrix import NO_ROWS_DIFFER, BasicMatrix
from parsimon.testors.matrix.differences import pairs_to_spare
from parsimon.testors.matrix.objects import feature_codes, plain_codes
from parsimon.testors.matrix.repeats import first_equal_rows
from parsimon.testors.matrix.sources import TableSource
from parsimon.testors.options import SearchOptions
from parsimon.testors.result import MinimalSets
from parsimon.testors.running.checkpoint import Checkpoint
from parsimon.testors.search.direct import make_direct_table
from parsimon.wording import counted, option

_REPEATS_IN_A_NOTICE = 5


def minimal_keys(
    table: Any,
    *,
    ignore: Iterable[str] = (),
    missing: MissingRule = "value",
    separate: float = 1.0,
    **search: Any,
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
        separate: The share that a key must tell apart, of the pairs of rows that differ at all.
        search: The keywords of `typical_testors` from `max_size` to `progress`.
    """
    from parsimon.io.reading import encode_exactly  # slow to load

    options = SearchOptions(**search)
    encoded = encode_exactly(table, ignore=ignore, missing=missing)
    return MinimalSets(KeySource(encoded, separate), options)


class KeySource:
    """Equal rows share a class, so that however many there are, they make no pairs."""

    part_of_search = False

    def __init__(self, table: EncodedTable, separate: float = 1.0) -> None:
        check_number(option("separate"), separate, 0, 1, above=True)
        self._table, self.names, self.notices = table, table.names, table.notices
        self._separate = separate

    @cached_property
    def _cells(self) -> NDArray[np.int32]:
        return feature_codes(self._table)

    def matrix(
        self, options: SearchOptions, checkpoint: Checkpoint | None = None, may_skip: bool = False
    ) -> BasicMatrix:
        firsts, numbers = first_equal_rows(self._cells), self._table.row_numbers
        if not firsts.any():
            raise InputError(NO_ROWS_DIFFER)
        copies = np.bincount(firsts)
        pairs = int(copies @ (copies - 1)) // 2
        if self._separate < 1:
            matrix = self._approximate(options, pairs)
        else:
            table = replace(self._table, labels=firsts.astype(np.int32))
            matrix = TableSource(table).matrix(options, checkpoint, may_skip)
        if not pairs:
            return matrix
        repeats = np.flatnonzero(firsts != np.arange(len(firsts)))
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

    def _approximate(self, options: SearchOptions, equal_pairs: int) -> BasicMatrix:
        cells, (width, count) = self._cells, self._cells.shape
        clashes = {
            option("margin"): options.margin > 1,
            option("method"): options.method != "auto",
            option("checkpoint"): options.checkpoint is not None,
            option("missing", "ignore"): self._table.missing == "ignore" and MISSING in cells,
        }
        if clash := next(filter(clashes.get, clashes), None):
            raise InputError(f"{option('separate')} does not go with {clash}.")
        slack = equal_pairs + pairs_to_spare(math.comb(count, 2) - equal_pairs, self._separate)
        table = make_direct_table(plain_codes(cells), np.arange(count), slack, options.max_size)
        return BasicMatrix(np.zeros((0, words_for(width)), np.uint64), width, direct=table)
