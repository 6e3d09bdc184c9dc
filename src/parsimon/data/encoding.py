"""Choose how each feature is compared, and encode the features as small integers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from parsimon.data.batches import Ranks, batches, count_distinct, ranked_each
from parsimon.data.binning import BINNINGS, MANY_VALUES, bin_labels, fit_cuts, quantile_cuts_of_each
from parsimon.data.columns import NothingToSeparateError, choose_columns, feature_names
from parsimon.data.encoded import EncodedFeature, EncodedTable, MissingRule
from parsimon.data.table import MISSING, Column, NominalColumn, NumericColumn, Table
from parsimon.errors import InputError, check_choice, check_number
from parsimon.wording import as_names, counted, named, option, quoted

_MANY_CLASSES = 20
_CUTS_SHOWN = 3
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


def encode_table(
    table: Table,
    *,
    strict: bool = False,
    missing: MissingRule | None = None,
    bins: int | Mapping[str, int | Sequence[float]] | None = None,
    tolerance: float | Mapping[str, float] | None = None,
    criteria: Mapping[str, Callable[[Any, Any], bool]] | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    binning: str = "quantile",
) -> EncodedTable:
    """Encode `table` for the search. Any other keyword overrides `strict`.

    Args:
        strict: Use every column, exact equality, and missing as a value.
        missing: A missing cell separates nothing ("ignore"), is one more "value", or "differs"
            from every cell.
        bins: How many bins each numeric column with many values gets; or, by name, a
            count or the cuts.
        tolerance: How far apart two numbers may be and not differ, for all or by name.
        criteria: By name, a function that tells whether two known values differ.
        ignore: Columns to set aside.
        keep: Columns to use though they look like identifiers.
        binning: Whether a number of bins is cut at the quantiles, or where the classes part
            ("supervised").
    """
    if missing is not None:
        check_choice("missing", missing, get_args(MissingRule))
    check_choice(option("binning"), binning, BINNINGS)
    notices = list(table.notices)
    target = _classes(table, notices)
    chosen = Criteria(table, strict, bins, tolerance, criteria, binning)
    ignore = as_names(ignore)
    keep = (*as_names(keep), *chosen.names.difference(ignore))
    choice = choose_columns(table, ignore, keep, strict=strict)
    notices += choice.notices
    columns = table.select(choice.names).features
    by_name = dict(zip(choice.names, chosen.of_each(columns), strict=True))
    features = encode_columns(columns, list(by_name.values()))
    notices += _binning_notices(columns, by_name, binning)
    if missing is None and not strict:
        notices += _missing_notices(features)
    return EncodedTable(
        features=features,
        labels=target.codes,
        classes=target.categories,
        target=target.name,
        row_numbers=table.row_numbers,
        missing=missing or ("value" if strict else "ignore"),
        ignored=choice.ignored,
        bins={name: each.cuts for name, each in by_name.items() if each.cuts is not None},
        notices=tuple(notices),
    )


def _classes(table: Table, notices: list[str]) -> NominalColumn:
    """The class column, with only the classes that occur."""
    if table.target is None:
        raise InputError(f"There is no class in {table.source}: pass the labels as y.")
    name = quoted(table.target.name)
    if not len(table) or not table.target.known.all():
        raise InputError(f"Every row of {table.source} needs a label in {name}.")
    used, labels = np.unique(table.classes.codes, return_inverse=True)
    classes = tuple(table.classes.categories[code] for code in used)
    if len(classes) < 2:
        raise NothingToSeparateError(
            f"There is only one class in {table.source}: {name} is always {quoted(classes[0])}. "
            f"Two are needed; if the class is another column, name it with {option('target')}."
        )
    if len(classes) > max(_MANY_CLASSES, len(table) // 5):
        notices.append(
            f"The class {name} has {len(classes):,} values in {len(table):,} rows, like a "
            f"measurement or a name. If it is another column, name it with {option('target')}. "
            f"The testors of a measurement need {option('target_tolerance')}."
        )
    return NominalColumn(table.target.name, labels.astype(np.int32), classes)


def encode_columns(
    columns: Sequence[Column], criteria: Sequence[Criterion]
) -> tuple[EncodedFeature, ...]:
    columns = [  # a user's function gets a date or a band as it is written
        column.as_categories() if criterion.differ and column.spelling.scale else column
        for column, criterion in zip(columns, criteria, strict=True)
    ]
    exact = {
        at: column
        for at, column in enumerate(columns)
        if isinstance(column, NumericColumn) and criteria[at].cuts is None
    }
    ranks: dict[int, Ranks] = {}
    for positions, values in batches(exact):
        ranks.update(zip(positions, ranked_each(values), strict=True))
    features = []
    for at, (column, criterion) in enumerate(zip(columns, criteria, strict=True)):
        levels, codes = ranks.get(at) or _labelled(column, criterion.cuts or [])
        features.append(
            EncodedFeature(column.name, codes, levels, criterion.tolerance, criterion.differ)
        )
    return tuple(features)


def _labelled(column: Column, cuts: list[float]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The categories or the bins, and the code of each cell."""
    if isinstance(column, NominalColumn):
        return np.array(column.categories, object), column.codes
    codes = np.array(cuts).searchsorted(column.values).astype(np.int32)
    codes[np.isnan(column.values)] = MISSING
    return np.array(bin_labels(cuts, column.show), object), codes


def _binning_notices(
    columns: Sequence[Column], by_name: dict[str, Criterion], binning: str
) -> list[str]:
    cuts = {name: each.cuts for name, each in by_name.items() if each.by_default and each.cuts}
    if not cuts:
        return []
    show = {each.name: each.show for each in columns if isinstance(each, NumericColumn)}
    shown = [
        f"{quoted(name)} at {', '.join(map(show[name], points))}"
        for name, points in islice(cuts.items(), _CUTS_SHOWN)
    ]
    if len(cuts) > _CUTS_SHOWN:
        shown.append("`parsimon inspect` shows the rest")
    return [
        f"Cut {counted(len(cuts), 'numeric column')} with more than {MANY_VALUES} values into at "
        f"most {DEFAULT_BINS} {binning} bins: {'; '.join(shown)}. {option('bins')} or "
        f"{option('tolerance')} changes this, and "
        f"{option('categorical', flag='--categorical NAME')} "
        "marks numbers that are codes."
    ]


def _missing_notices(features: tuple[EncodedFeature, ...]) -> list[str]:
    counts = {feature.name: np.count_nonzero(feature.codes == MISSING) for feature in features}
    names = [name for name, count in counts.items() if count]
    if not names:
        return []
    return [
        f"A missing cell separates nothing ({counted(int(sum(counts.values())), 'cell')}, in "
        f"{named('column', names)}). {option('missing', 'value')} or "
        f"{option('missing', 'differs')} changes this."
    ]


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
                if undecided[positions[row]].spelling.scale and not (values[row] % 1 > 0).any():
                    each = np.floor(each).tolist()  # between whole days, a cut needs no hour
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
