"""A table as the search sees it: levels for tests, and standardised numbers for formulas."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import NumericColumn, Table
from parsimon.jit.bits import pack
from parsimon.learners.rule_list.schema import Scale, Schema
from parsimon.models.conditions import Condition
from parsimon.models.formulas import Numbers, Range, Variable, feature_of, values_of
from parsimon.xcs.conditions import Levels

Accepted = NDArray[np.bool_]
"""Shape (levels,) for one condition, or (conditions, levels)."""


class Standard(NamedTuple):
    """What makes some numbers have the mean 0 and the standard deviation 1."""

    centre: float
    spread: float

    @classmethod
    def of(cls, values: Numbers) -> "Standard":
        peak = float(abs(values).max()) or 1.0  # squares of the values themselves may overflow
        return cls(peak * float(np.mean(values / peak)), peak * float(np.std(values / peak)) or 1.0)

    def __call__(self, values: Numbers) -> Numbers:
        return (values - self.centre) / self.spread


@dataclass(frozen=True)
class Encoding:
    tested: tuple[str, ...]
    """The features that rules may test."""
    schema: Schema
    """Their levels."""
    variables: Mapping[Variable, Standard]
    ranges: Mapping[str, Range]
    target: Standard
    pooling: Numbers
    """Shape (1 + variables, columns of the design). Of many variables, the lesser share one."""

    def sample(self, table: Table, real: int | None = None) -> "Sample":
        """All the rows are real, or the first `real` of them."""
        assert isinstance(table.target, NumericColumn)
        columns = {column.name: column for column in table.features}
        design = np.ones((len(table), 1 + len(self.variables)))
        for at, (variable, standard) in enumerate(self.variables.items(), 1):
            design[:, at] = standard(
                values_of(variable, columns[feature_of(variable)], self.ranges)
            )
        design = design @ self.pooling
        levels = self.schema.levels(table.select(self.tested))
        targets = self.target(table.target.values)
        return Sample(self, table, levels, design, targets, np.ones(len(table)), real or len(table))

    def unpooled(self) -> "Encoding":
        return replace(self, pooling=np.eye(len(self.pooling)))


@dataclass(frozen=True, eq=False)
class Sample:
    """Encoded rows. After the real ones may come some that are made up."""

    encoding: Encoding
    table: Table
    levels: Levels
    design: Numbers
    """Shape (rows, 1 + variables); the first column is 1."""
    targets: Numbers
    weights: Numbers
    """1, but less for an outlier."""
    real: int

    def __len__(self) -> int:
        return len(self.targets)

    @cached_property
    def spans(self) -> list[slice]:
        """The levels of each feature, the last of which is for a missing value."""
        features = self.encoding.schema.features
        return [slice(first, last + 1) for first, last in features[["first", "missing"]].tolist()]

    @property
    def scales(self) -> tuple[Scale, ...]:
        return self.encoding.schema.scales

    def everything(self) -> Accepted:
        return np.ones(self.spans[-1].stop, np.bool_)

    def tested(self, conditions: Accepted) -> NDArray[np.bool_]:
        """The last axis becomes the features: whether each is tested."""
        return ~np.logical_and.reduceat(conditions, [span.start for span in self.spans], axis=-1)

    def matches(self, conditions: Accepted) -> NDArray[np.bool_]:
        """Shape (conditions, rows)."""
        matched = np.ones((len(conditions), len(self)), np.bool_)
        for rule, feature in np.argwhere(self.tested(conditions)).tolist():
            matched[rule] &= conditions[rule][self.levels[:, feature]]
        return matched

    def describe(self, condition: Accepted) -> Condition:
        return self.encoding.schema.describe(
            pack(condition), self.table.select(self.encoding.tested)
        )
