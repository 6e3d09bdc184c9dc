"""How each feature is compared: by equality, in bins, within a tolerance, or by a function."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from parsimon.data.batches import batches, count_distinct
from parsimon.data.binning import MANY_VALUES, fit_cuts, quantile_cuts_of_each
from parsimon.data.columns import feature_names as feature_names
from parsimon.data.table import Column, NominalColumn, NumericColumn, Table
from parsimon.errors import InputError, check_number
from parsimon.wording import option, quoted

DEFAULT_BINS = 5

EVERY_COLUMN = None
"""As a key of `bins` or `tolerance`: the value for the numeric columns that no key names."""


class Criterion(NamedTuple):
    """Equality, unless one of the first three is given."""

    cuts: list[float] | None = None
    tolerance: float | None = None
    differ: Callable[[Any, Any], bool] | None = None
    by_default: bool = False


EQUALITY = Criterion()


class Criteria:
    """The user's choices, checked against a table. One made by name beats one made for all."""

    def __init__(
        self, table: Table, strict: bool, bins: Any, tolerance: Any, functions: Any, binning: Any
    ) -> None:
        self._fit = partial(fit_cuts, method=binning, targets=table.classes.codes)
        self._strict, self._binning = strict, binning
        self._bins, self._bins_of = _split(bins, table, option("bins"))
        self._tolerance, self._tolerance_of = _split(tolerance, table, option("tolerance"))
        for_all, self._function_of = _split(functions, table, "criteria")
        if for_all is not None or not all(map(callable, self._function_of.values())):
            raise InputError("criteria must map names to functions of two values.")
        if self._bins is not None:
            check_number("bins", self._bins, 2, whole=True)
        if self._tolerance is not None:
            check_number("tolerance", self._tolerance, 0)
        if self._bins is not None and self._tolerance is not None:
            raise InputError(
                f"{option('bins')} and {option('tolerance')} cannot both hold for every column. "
                "Give one of them by name."
            )
        self.names: set[str] = set()
        for name in (*self._bins_of, *self._tolerance_of, *self._function_of):
            if name in self.names:
                raise InputError(f"Column {quoted(name)} is given two criteria. Choose one.")
            self.names.add(name)

    def of_each(self, columns: Sequence[Column]) -> list[Criterion]:
        criteria = [self._chosen(column) for column in columns]
        undecided = {
            at: column
            for at, column in enumerate(columns)
            if criteria[at] is None and isinstance(column, NumericColumn)
        }
        bins = int(self._bins or DEFAULT_BINS)
        for positions, values in batches(undecided):
            ordered = np.sort(values, axis=1)
            many = np.flatnonzero(count_distinct(ordered) > MANY_VALUES)
            if self._binning == "quantile":
                cuts = quantile_cuts_of_each(ordered[many], bins)
            else:
                cuts = [list(self._fit(each, bins)) for each in values[many]]
            for row, each in zip(many.tolist(), cuts, strict=True):
                criteria[positions[row]] = Criterion(each, by_default=self._bins is None)
        return [criterion or EQUALITY for criterion in criteria]

    def _chosen(self, column: Column) -> Criterion | None:
        """None for numbers that are to be binned if they are many."""
        name = column.name
        if name in self._function_of:
            return Criterion(differ=self._function_of[name])
        if isinstance(column, NominalColumn):
            if name in self.names:
                raise InputError(
                    f"Column {quoted(name)} holds categories, so it takes no bins or tolerance. "
                    f"If it should hold numbers, say so with {option('numeric')}."
                )
            return EQUALITY
        if name in self._bins_of:
            return Criterion(cuts=_cuts(column, self._bins_of[name], self._fit))
        if column.spelling.scale == "rank" and name not in self.names:
            return EQUALITY  # bands are bins already
        if name in self._tolerance_of or self._tolerance is not None:
            tolerance = self._tolerance_of.get(name, self._tolerance)
            check_number(f"The tolerance of {quoted(name)}", tolerance, 0)
            return Criterion(tolerance=float(tolerance))
        return EQUALITY if self._strict and self._bins is None else None


def _split(choice: Any, table: Table, given_to: str) -> tuple[Any, dict[str, Any]]:
    """What `choice` says for every column, and what it says by name."""
    if not isinstance(choice, Mapping):
        return choice, {}
    by_name = {str(name): value for name, value in choice.items() if name is not EVERY_COLUMN}
    feature_names(by_name, table, given_to)
    return choice.get(EVERY_COLUMN), by_name


def _cuts(column: NumericColumn, bins: Any, fit: Any) -> list[float]:
    if isinstance(bins, str) or not isinstance(bins, Iterable):
        check_number(f"The number of bins of {quoted(column.name)}", bins, 2, whole=True)
        return list(fit(column.values, int(bins)))
    cuts = list(bins)
    if not cuts:
        raise InputError(f"The bins of {quoted(column.name)} need at least one cut.")
    for cut in cuts:
        check_number(f"A cut of {quoted(column.name)}", cut)
    return sorted(set(map(float, cuts)))
