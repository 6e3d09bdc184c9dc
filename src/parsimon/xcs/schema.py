"""How the columns of a table become levels, and levels become the user's own words again."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from parsimon.tables.table import MISSING, Column, NominalColumn, Table
from parsimon.xcs.conditions import Features, Levels, new_features
from parsimon.xcs.thresholds import thresholds


@dataclass(frozen=True)
class Scale:
    """The levels of one column: its `categories`, or else the bins between its `cuts`."""

    name: str
    has_gaps: bool
    categories: tuple[str, ...] | None = None
    cuts: tuple[float, ...] = ()

    @property
    def size(self) -> int:
        return len(self.cuts) + 1 if self.categories is None else max(1, len(self.categories))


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

    def levels(self, table: Table) -> Levels:
        """Shape (rows, features), for a table with the kinds and codes of the training table."""
        columns = {column.name: column for column in table.features}
        levels = np.empty((len(table), len(self.scales)), np.int32)
        for position, (scale, feature) in enumerate(zip(self.scales, self.features, strict=True)):
            column = columns[scale.name]
            if isinstance(column, NominalColumn):
                codes = column.codes
            else:
                codes = np.searchsorted(scale.cuts, column.values)
            levels[:, position] = np.where(column.known, feature["first"] + codes, feature["missing"])
        return levels


def schema_of(columns: tuple[Column, ...], labels: NDArray[np.int32], bins: int) -> Schema:
    return Schema(tuple(_scale_of(column, labels, bins) for column in columns))


def _scale_of(column: Column, labels: NDArray[np.int32], bins: int) -> Scale:
    known = column.known
    if isinstance(column, NominalColumn):
        return Scale(column.name, not known.all(), categories=column.categories)
    return Scale(column.name, not known.all(), cuts=thresholds(column.values[known], labels[known], bins))
