"""The range within which formulas read each numeric column."""

from collections.abc import Iterator, Mapping

import numpy as np

from parsimon.data.table import NumericColumn, Table
from parsimon.learners.regression.encoding import Standard
from parsimon.models.formulas import Numbers, Range
from parsimon.wording import counted, quoted

_TAIL = 0.02
_FAR = 3.0
"""How far beyond the values between the tails a stray one lies, in widths of their range."""


def ranges_of(table: Table) -> dict[str, Range]:
    assert isinstance(table.target, NumericColumn)
    return {
        column.name: _range_of(column.values[column.known], table.target.values[column.known])
        for column in table.features
        if isinstance(column, NumericColumn)
    }


def range_notices(table: Table, ranges: Mapping[str, Range]) -> Iterator[str]:
    for column in table.features:
        if isinstance(column, NumericColumn):
            low, high, _ = ranges[column.name]
            if count := np.count_nonzero((column.values < low) | (column.values > high)):
                yield (
                    f"Column {quoted(column.name)} has {counted(int(count), 'value')} far from the "
                    f"others, so formulas keep it from {column.show(low)} to {column.show(high)}."
                )


def _range_of(values: Numbers, targets: Numbers) -> Range:
    """That of all the values, but for strays that the target does not follow, such as 9999.

    One of those would flatten every line through it.
    """
    if not len(values):
        return Range(0.0, 0.0, 0.0)
    whole = Range(*np.quantile(values, [0, 1, 0.5], method="lower").tolist())
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL], method="nearest").tolist()
    near = values[(low - _FAR * (high - low) <= values) & (values <= high + _FAR * (high - low))]
    if low == high or len(near) == len(values):
        return whole
    narrow = Range(float(near.min()), float(near.max()), whole.fill)
    return max(whole, narrow, key=lambda each: _correlation(each.read(values), targets))


def _correlation(first: Numbers, second: Numbers) -> float:
    """Its size."""
    return abs(float(np.mean(Standard.of(first)(first) * Standard.of(second)(second))))
