"""Between a table's own words and XCS's bit sets, by way of the bin mapper."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parsimon.data.bin_mapper import BinMapper, Bins
from parsimon.data.table import MISSING, Column, NominalColumn, Table
from parsimon.errors import InputError
from parsimon.jit.bits import Words, pack, unpack
from parsimon.learners.row_index import new_row_index
from parsimon.learners.rule_list.refitting import Examples, new_examples
from parsimon.models.conditions import Condition, Mask, condition_on
from parsimon.wording import quoted
from parsimon.xcs.conditions import Levels, new_features
from parsimon.xcs.learner import Snapshot, no_rules

_MOST_INDEX_BITS = 2**34


class Encoding:
    """The levels of XCS are the mapper's bin codes, numbered in one row."""

    def __init__(self, mapper: BinMapper) -> None:
        self.mapper, self._starts = mapper, mapper.starts
        self.features = new_features(
            [each.size for each in mapper.bins],
            [each.ordered for each in mapper.bins],
            [each.has_missing for each in mapper.bins],
        )

    def levels(self, table: Table) -> Levels:
        """Shape (rows, features)."""
        return self.mapper.codes(table) + self._starts[:-1].astype(np.int32)

    def examples(self, table: Table) -> Examples:
        if self._starts[-1] * len(table) > _MOST_INDEX_BITS:
            widest = max(self.mapper.bins, key=lambda each: each.size)
            raise InputError(
                f"The table is too large: an index of its {len(table):,} rows by their categories "
                "and bins would pass 2 GB. Learn from fewer rows or bins, or leave out columns "
                f"such as {quoted(widest.column.name)}, which has {widest.size:,}."
            )
        index, target = new_row_index(self.features, self.levels(table)), table.classes
        return new_examples(index, target.codes, table.row_weights, len(target.categories))

    def decoded(self, bits: Words) -> Condition:
        """The tests of a condition, in column order."""
        accepted, starts = unpack(bits, self._starts[-1]), self._starts
        tested = np.flatnonzero(~np.logical_and.reduceat(accepted, starts[:-1]))
        return tuple(
            condition_on(self.mapper.bins[at], accepted[starts[at] : starts[at + 1]])
            for at in tested
        )

    def accepting(self, conditions: Iterable[Iterable[tuple[int, Mask]]]) -> Words:
        """From tests as a column and its accepted codes. Codes past a mask's end are rejected."""
        rejected: list[NDArray[np.bool_]] = []
        for condition in conditions:
            rejected.append(np.zeros(self._starts[-1], np.bool_))
            for column, codes in condition:
                own = rejected[-1][self._starts[column] : self._starts[column + 1]]
                own[: len(codes)] |= ~codes
                own[len(codes) :] = True
        return ~pack(np.array(rejected, np.bool_).reshape(-1, self._starts[-1]))

    def carried_over(self, population: Snapshot, older: BinMapper) -> Snapshot:
        """The nearest rules to some on `older` bins. New categories go as missing did."""
        if not len(population.rules):
            return no_rules(self.features)
        triples = zip(self.mapper.bins, older.bins, older.starts, strict=False)
        sources = [start + old.codes(_one_cell_a_bin(new)) for new, old, start in triples]
        accepted = unpack(population.bits, older.starts[-1])[:, np.concatenate(sources)]
        return population._replace(bits=~pack(~accepted))


def _one_cell_a_bin(bins: Bins) -> Column:
    """A column with a cell inside each bin, and last a missing one."""
    if isinstance(column := bins.column, NominalColumn):
        codes = np.arange(bins.size + 1, dtype=np.int32)
        return replace(column, codes=np.where(codes < len(column.categories), codes, MISSING))
    cuts = np.array(bins.cuts or [0.0])
    inner = [cuts[0], *(cuts[:-1] / 2 + cuts[1:] / 2), np.nextafter(cuts[-1], math.inf)]
    return replace(column, values=np.array([*inner[: bins.size], math.nan]))
