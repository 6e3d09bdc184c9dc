"""Choose the features of a table and how each is compared, and encode them as small integers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, get_args

import numpy as np

from parsimon.errors import InputError, check_choice
from parsimon.tables.binning import MANY_VALUES, bin_labels
from parsimon.tables.criteria import DEFAULT_BINS, Criteria, Criterion, feature_names
from parsimon.tables.encoded import EncodedFeature, EncodedTable, MissingRule
from parsimon.tables.identifiers import is_identifier
from parsimon.tables.table import MISSING, Column, NominalColumn, Table
from parsimon.wording import counted, listed, named, number_text, quoted

_MANY_CLASSES = 20
_CUTS_SHOWN = 3


class NothingToSeparateError(InputError):
    """The table was read, but has one class or no feature in use."""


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
) -> EncodedTable:
    """Encode `table` for the search. Any other keyword overrides `strict`.

    Args:
        strict: Use every column, exact equality, and missing as a value.
        missing: A missing cell separates nothing ("ignore"), is one more "value", or "differs"
            from every cell.
        bins: How many quantile bins each numeric column with many values gets; or, by name, a
            count or the cuts.
        tolerance: How far apart two numbers may be and not differ, for all or by name.
        criteria: By name, a function that tells whether two known values differ.
        ignore: Columns to set aside.
        keep: Columns to use though they look like identifiers.
    """
    if missing is not None:
        check_choice("missing", missing, get_args(MissingRule))
    notices = list(table.notices)
    target = _classes(table, notices)
    chosen = Criteria(table, strict, bins, tolerance, criteria)
    ignore = feature_names(ignore, table, "--ignore")
    keep = feature_names(keep, table, "--keep")
    if both := [name for name in ignore if name in keep]:
        raise InputError(f"Both --ignore and --keep name {listed(both)}. Choose one.")
    identifiers = [] if strict else _identifiers(table, {*ignore, *keep, *chosen.names}, notices)
    aside = {*ignore, *identifiers}
    columns = [column for column in table.features if column.name not in aside]
    if not columns:
        raise NothingToSeparateError(_no_features(table, identifiers))
    by_name = {column.name: chosen.of(column) for column in columns}
    features = tuple(_encoded(column, by_name[column.name]) for column in columns)
    notices += _binning_notices(by_name)
    if missing is None and not strict:
        notices += _missing_notices(features)
    return EncodedTable(
        features=features,
        labels=target.codes,
        classes=target.categories,
        target=target.name,
        row_numbers=table.row_numbers,
        missing=missing or ("value" if strict else "ignore"),
        ignored=tuple(name for name in table.names if name in aside),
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
            "Two are needed; if the class is another column, name it with --target."
        )
    if len(classes) > max(_MANY_CLASSES, len(table) // 5):
        notices.append(
            f"The class {name} has {len(classes):,} values in {len(table):,} rows, like a "
            "measurement or a name. If the class is another column, name it with --target."
        )
    return NominalColumn(table.target.name, labels.astype(np.int32), classes)


def _identifiers(table: Table, spoken_for: set[str], notices: list[str]) -> list[str]:
    names = [
        column.name
        for column in table.features
        if column.name not in spoken_for and is_identifier(column)
    ]
    if names:
        notices.append(
            f"Set aside the identifier {named('column', names)}: nearly every row has its own "
            "value. --keep NAME brings one back."
        )
    return names


def _no_features(table: Table, identifiers: list[str]) -> str:
    if not table.features:
        return (
            f"There is only one column in {table.source}, so no feature is left beside the class. "
            "If its cells were not split, give the --delimiter."
        )
    hint = (
        f" Use --keep for {listed(identifiers)}, set aside as identifiers." if identifiers else ""
    )
    return f"No feature of {table.source} is left: every column is set aside.{hint}"


def _encoded(column: Column, criterion: Criterion) -> EncodedFeature:
    if isinstance(column, NominalColumn):
        levels = np.array(column.categories, object)
        return EncodedFeature(column.name, column.codes, levels, differ=criterion.differ)
    known = column.known
    codes = np.full(len(known), MISSING, np.int32)
    if criterion.cuts is None:
        levels = np.unique(column.values[known])
        codes[known] = np.searchsorted(levels, column.values[known])
    else:
        levels = np.array(bin_labels(criterion.cuts), object)
        codes[known] = np.searchsorted(criterion.cuts, column.values[known])
    return EncodedFeature(column.name, codes, levels, criterion.tolerance, criterion.differ)


def _binning_notices(by_name: dict[str, Criterion]) -> list[str]:
    cuts = {name: each.cuts for name, each in by_name.items() if each.by_default and each.cuts}
    if not cuts:
        return []
    shown = [
        f"{quoted(name)} at {', '.join(map(number_text, points))}"
        for name, points in islice(cuts.items(), _CUTS_SHOWN)
    ]
    if len(cuts) > _CUTS_SHOWN:
        shown.append("`parsimon inspect` shows the rest")
    return [
        f"Cut {counted(len(cuts), 'numeric column')} with more than {MANY_VALUES} values into at "
        f"most {DEFAULT_BINS} quantile bins: {'; '.join(shown)}. --bins or --tolerance changes "
        "this, and --categorical NAME marks numbers that are codes."
    ]


def _missing_notices(features: tuple[EncodedFeature, ...]) -> list[str]:
    counts = {feature.name: np.count_nonzero(feature.codes == MISSING) for feature in features}
    names = [name for name, count in counts.items() if count]
    if not names:
        return []
    return [
        f"A missing cell separates nothing ({counted(int(sum(counts.values())), 'cell')}, in "
        f"{named('column', names)}). --missing value or --missing differs changes this."
    ]
