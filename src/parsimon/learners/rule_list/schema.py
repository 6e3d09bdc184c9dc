"""How the columns of a table become levels, and levels become the user's own words again."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.binning import candidate_cuts
from parsimon.data.table import Column, NominalColumn, Table
from parsimon.errors import InputError
from parsimon.jit.bits import Words, pack, unpack
from parsimon.learners.pooling import category_pools
from parsimon.models.conditions import AnyTest, Condition, interval_of_bins, membership
from parsimon.wording import quoted
from parsimon.xcs.conditions import Features, Levels, level_count, new_features

_MOST_INDEX_BITS = 2**34


@dataclass(frozen=True)
class Scale:
    """The levels of one column: `pools` of its categories, or else the bins between its `cuts`."""

    has_gaps: bool
    pools: tuple[int, ...] | None = None
    """The level of each category."""
    cuts: tuple[float, ...] = ()

    @property
    def size(self) -> int:
        """The number of levels, less the one for a missing value."""
        return 1 + (len(self.cuts) if self.pools is None else max(self.pools, default=0))

    def codes(self, column: Any) -> NDArray[np.integer]:
        if self.pools is not None:
            return np.array([*self.pools, self.size])[column.codes]
        return np.where(column.known, np.searchsorted(self.cuts, column.values), self.size)

    def codes_in(self, older: "Scale") -> NDArray[np.integer]:
        """For each level, the one that it falls in on an `older` scale of the same column."""
        levels = np.full(self.size + 1, older.size)
        if self.pools is None or older.pools is None:
            edges = np.array([-math.inf, *self.cuts, math.inf])
            inner = edges[:-1] / 2 + edges[1:] / 2 if self.cuts else [0.0]
            levels[:-1] = np.searchsorted(older.cuts, inner)
        else:  # new categories come last, and count as missing did
            levels[list(self.pools[: len(older.pools)])] = older.pools
        return levels

    def describe(self, accepted: NDArray[np.bool_], column: Column) -> AnyTest:
        if isinstance(column, NominalColumn):
            inside = compress(column.categories, accepted[list(self.pools or ())])
            return membership(column, inside, bool(accepted[-1]))
        return interval_of_bins(column, self.cuts, accepted)


@dataclass(frozen=True)
class Schema:
    scales: tuple[Scale, ...]

    @cached_property
    def features(self) -> Features:
        return new_features(
            [scale.size for scale in self.scales],
            [scale.pools is None for scale in self.scales],
            [scale.has_gaps for scale in self.scales],
        )

    def levels(self, table: Table) -> Levels:
        """Shape (rows, features), for a table with this schema's columns, kinds and codes."""
        levels = np.empty((len(table), len(self.scales)), np.int32)
        for position, (scale, column) in enumerate(zip(self.scales, table.features, strict=True)):
            levels[:, position] = scale.codes(column)
        levels += self.features["first"].astype(np.int32)
        return levels

    def describe(self, condition: Words, table: Table) -> Condition:
        """The tests of a condition, in column order."""
        accepted = unpack(condition, level_count(self.features))
        starts, stops = self.features["first"], self.features["missing"] + 1
        return tuple(
            self.scales[at].describe(accepted[starts[at] : stops[at]], table.features[at])
            for at in np.flatnonzero(tested_features(condition, self.features))
        )

    def translated(self, conditions: Words, older: "Schema") -> Words:
        """The nearest conditions on this schema to `conditions` on an `older` one."""
        triples = zip(self.scales, older.scales, older.features["first"], strict=True)
        sources = np.concatenate([first + new.codes_in(old) for new, old, first in triples])
        return ~pack(~unpack(conditions, level_count(older.features))[:, sources])


def tested_features(conditions: Words, features: Features) -> NDArray[np.bool_]:
    """Whether a condition, or each of several, tests each feature."""
    accepted = unpack(conditions, level_count(features))
    return ~np.logical_and.reduceat(accepted, features["first"], axis=-1)


def schema_of(table: Table, bins: int) -> Schema:
    labels = table.classes.codes
    schema = Schema(tuple(_scale_of(column, labels, bins) for column in table.features))
    if level_count(schema.features) * len(table) > _MOST_INDEX_BITS:
        sizes = [scale.size for scale in schema.scales]
        raise InputError(
            f"The table is too large: an index of its {len(table):,} rows by their categories and "
            "bins would pass 2 GB. Learn from fewer rows or bins, or leave out columns such as "
            f"{quoted(table.names[np.argmax(sizes)])}, which has {max(sizes):,}."
        )
    return schema


def _scale_of(column: Column, labels: NDArray[np.int32], bins: int) -> Scale:
    known = column.known
    if isinstance(column, NominalColumn):
        return Scale(not known.all(), pools=tuple(category_pools(column, labels).tolist()))
    return Scale(
        not known.all(),
        cuts=candidate_cuts(column.values, bins, labels, np.ones(len(known)), np.empty(0)),
    )
