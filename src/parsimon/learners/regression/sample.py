"""A table as the search sees it: bin codes for conditions, and standard scores for formulas."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.bin_mapper import BinMapper, Bins, Codes
from parsimon.data.table import NumericColumn, Table
from parsimon.models.conditions import Condition, condition_on
from parsimon.models.regression.formulas import Numbers, Range, Variable, feature_of, values_of

Accepted = NDArray[np.bool_]
"""The codes that a condition accepts, of all features in a row. Several conditions are stacked."""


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
class RegressionCoder:
    mapper: BinMapper
    """Of the features that conditions may use."""
    variables: Mapping[Variable, Standard]
    ranges: Mapping[str, Range]
    target: Standard

    def sample(self, table: Table, real: int | None = None) -> "RegressionRows":
        """All the rows are real, or the first `real` of them."""
        assert isinstance(table.target, NumericColumn)
        columns = {column.name: column for column in table.features}
        design = np.ones((len(table), 1 + len(self.variables)))
        for at, (variable, standard) in enumerate(self.variables.items(), 1):
            design[:, at] = standard(
                values_of(variable, columns[feature_of(variable)], self.ranges)
            )
        codes = self.mapper.codes(table) + self.mapper.starts[:-1].astype(np.int32)
        targets, trust = self.target(table.target.values), np.ones(len(table))
        return RegressionRows(self, table, codes, design, targets, trust, real or len(table))


@dataclass(frozen=True, eq=False)
class RegressionRows:
    """Encoded rows. After the real ones may come some that are synthetic."""

    coder: RegressionCoder
    table: Table
    codes: Codes
    """Shape (rows, features), numbered in a row."""
    design: Numbers
    """Shape (rows, 1 + variables); the first column is 1."""
    targets: Numbers
    trust: Numbers
    """1, but less for an outlier."""
    real: int

    def __len__(self) -> int:
        return len(self.targets)

    @cached_property
    def weights(self) -> Numbers:
        return self.trust * self.table.row_weights

    @cached_property
    def spans(self) -> list[slice]:
        """The codes of each feature, the last of which is for a missing value."""
        return [slice(*each) for each in pairwise(self.coder.mapper.starts.tolist())]

    @property
    def bins(self) -> tuple[Bins, ...]:
        return self.coder.mapper.bins

    def everything(self) -> Accepted:
        return np.ones(self.spans[-1].stop, np.bool_)

    def tested(self, conditions: Accepted) -> NDArray[np.bool_]:
        """The last axis becomes the features: whether each is tested."""
        return ~np.logical_and.reduceat(conditions, self.coder.mapper.starts[:-1], axis=-1)

    def matches(self, conditions: Accepted) -> NDArray[np.bool_]:
        """Shape (conditions, rows)."""
        matched = np.ones((len(conditions), len(self)), np.bool_)
        for rule, feature in np.argwhere(self.tested(conditions)).tolist():
            matched[rule] &= conditions[rule][self.codes[:, feature]]
        return matched

    def describe(self, condition: Accepted) -> Condition:
        tested = np.flatnonzero(self.tested(condition))
        return tuple(condition_on(self.bins[at], condition[self.spans[at]]) for at in tested)
