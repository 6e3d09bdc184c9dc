"""The range within which formulas read each numeric column."""

from collections.abc import Iterator, Mapping

import numpy as np

from parsimon.data.bin_mapper import special_values
from parsimon.data.table import NumericColumn, Table
from parsimon.learners.regression.sample import Standard
from parsimon.models.regression.formulas import Numbers, Range
from parsimon.wording import counted, quoted

_TAIL = 0.02
_FAR = 3.0
"""How far beyond the values between the tails a stray one lies, in widths of their range."""


def ranges_of(table: Table) -> dict[str, Range]:
    assert isinstance(table.target, NumericColumn)
    return {
        column.name: _range_of(column, table.target.values)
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


def _range_of(column: NumericColumn, targets: Numbers) -> Range:
    """That of all the values, but for codes, and for strays that the target does not follow.

    One of those would flatten every line through it.
    """
    real = column.known & ~np.isin(column.values, special_values(column))
    values, targets = column.values[real], targets[real]
    whole = Range.of(values)
    if not len(values):
        return whole
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL], method="nearest").tolist()
    near = values[(low - _FAR * (high - low) <= values) & (values <= high + _FAR * (high - low))]
    if low == high or len(near) == len(values):
        return whole
    narrow = Range.of(near)
    return max(whole, narrow, key=lambda each: _correlation(each.read(values), targets))


def _correlation(first: Numbers, second: Numbers) -> float:
    """Its size."""
    return abs(float(np.mean(Standard.of(first)(first) * Standard.of(second)(second))))
