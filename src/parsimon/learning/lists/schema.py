"""How the columns of a table become levels, and levels become the user's own words again."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, pack, unpack
from parsimon.models.conditions import Interval, Membership
from parsimon.tables.table import Column, NominalColumn, Table
from parsimon.tables.thresholds import thresholds
from parsimon.xcs.conditions import Features, Levels, level_count, new_features


@dataclass(frozen=True)
class Scale:
    """The levels of one column: its `categories`, or else the bins between its `cuts`."""

    name: str
    has_gaps: bool
    categories: tuple[str, ...] | None = None
    cuts: tuple[float, ...] = ()

    @property
    def size(self) -> int:
        """The number of levels, less the one for a missing value."""
        return len(self.cuts) + 1 if self.categories is None else max(1, len(self.categories))

    def codes(self, column: Column) -> NDArray[np.integer]:
        if isinstance(column, NominalColumn):
            return np.where(column.known, column.codes, self.size)
        return np.where(column.known, np.searchsorted(self.cuts, column.values), self.size)

    def codes_in(self, older: "Scale") -> NDArray[np.integer]:
        """For each level, the one that it falls in on an `older` scale of the same column."""
        if self.categories is None:
            edges = np.array([-math.inf, *self.cuts, math.inf])
            inner = edges[:-1] / 2 + edges[1:] / 2 if self.cuts else [0.0]
            return np.append(np.searchsorted(older.cuts, inner), older.size)
        return np.append(np.minimum(np.arange(self.size), older.size), older.size)

    def describe(self, accepted: NDArray[np.bool_]) -> Interval | Membership:
        known, missing = accepted[:-1], bool(accepted[-1])
        if self.categories is not None:
            inside, outside = compress(self.categories, known), compress(self.categories, ~known)
            return Membership(self.name, tuple(inside), tuple(outside), missing)
        if not known.any():
            return Interval(self.name, math.inf, -math.inf, missing)
        edges, bins = (-math.inf, *self.cuts, math.inf), np.flatnonzero(known)
        return Interval(self.name, edges[bins[0]], edges[bins[-1] + 1], missing)


@dataclass(frozen=True)
class Schema:
    scales: tuple[Scale, ...]

    @cached_property
    def features(self) -> Features:
        return new_features(
            [scale.size for scale in self.scales],
            [scale.categories is None for scale in self.scales],
            [scale.has_gaps for scale in self.scales],
        )

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(scale.name for scale in self.scales)

    def levels(self, table: Table) -> Levels:
        """Shape (rows, features), for a table with this schema's columns, kinds and codes."""
        levels = np.empty((len(table), len(self.scales)), np.int32)
        for position, (scale, column) in enumerate(zip(self.scales, table.features, strict=True)):
            levels[:, position] = self.features["first"][position] + scale.codes(column)
        return levels

    def describe(self, condition: Words) -> tuple[Interval | Membership, ...]:
        """The tests of a condition, in column order."""
        accepted = unpack(condition, level_count(self.features))
        starts, stops = self.features["first"], self.features["missing"] + 1
        tested = np.flatnonzero(~np.logical_and.reduceat(accepted, starts))
        return tuple(self.scales[at].describe(accepted[starts[at] : stops[at]]) for at in tested)

    def translated(self, conditions: Words, older: "Schema") -> Words:
        """The nearest conditions on this schema to `conditions` on an `older` one."""
        triples = zip(self.scales, older.scales, older.features["first"], strict=True)
        sources = np.concatenate([first + new.codes_in(old) for new, old, first in triples])
        return ~pack(~unpack(conditions, level_count(older.features))[:, sources])


def schema_of(table: Table, labels: NDArray[np.int32], bins: int) -> Schema:
    return Schema(tuple(_scale_of(column, labels, bins) for column in table.features))


def _scale_of(column: Column, labels: NDArray[np.int32], bins: int) -> Scale:
    known = column.known
    if isinstance(column, NominalColumn):
        return Scale(column.name, not known.all(), categories=column.categories)
    cuts = thresholds(column.values[known], labels[known], bins)
    return Scale(column.name, not known.all(), cuts=cuts)
