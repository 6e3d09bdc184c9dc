"""The one choice of the columns that an engine uses."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from parsimon.data.identifiers import identifier_columns
from parsimon.data.table import NumericColumn, Table
from parsimon.errors import InputError
from parsimon.wording import as_names, check_names, listed, named, option, quoted


class NothingToSeparateError(InputError):
    """The table was read, but has one class or no feature in use."""


class ColumnChoice(NamedTuple):
    names: tuple[str, ...]
    """The features in use, in column order."""
    ignored: tuple[str, ...]
    """Those set aside, by the user or as identifiers."""
    notices: tuple[str, ...]


def choose_columns(
    table: Table, ignore: Iterable[str] = (), keep: Iterable[str] = (), *, strict: bool = False
) -> ColumnChoice:
    """The features less those to `ignore`, and less the identifiers not named in `keep`.

    A running number, such as a year, is a measurement in an array without names, and wherever
    nothing else would be left. With `strict`, no column is taken for an identifier.
    """
    ignore = feature_names(ignore, table, option("ignore"))
    keep = feature_names(keep, table, option("keep"))
    if both := [name for name in ignore if name in keep]:
        raise InputError(
            f"Both {option('ignore')} and {option('keep')} name {listed(both)}. Choose one."
        )
    ignore += tuple(set(table.roles.values()).intersection(table.names).difference(keep))
    marked = set(table.aside).difference(ignore, keep)
    declared = [name for name in table.names if name in marked]
    identifiers = [] if strict else _identifiers(table, {*ignore, *declared}, set(keep))
    aside = {*ignore, *declared, *identifiers}
    if len(aside) == len(table.features):
        raise NothingToSeparateError(_no_features(table, identifiers))
    notices = []
    if declared:
        notices.append(
            f"Set aside the {named('column', declared)}, which {table.source} does not declare "
            f"as input. {option('keep', flag='--keep NAME')} brings one back."
        )
    if identifiers:
        notices.append(
            f"Set aside the identifier {named('column', identifiers)}: nearly every row has its "
            f"own value. {option('keep', flag='--keep NAME')} brings one back."
        )
    return ColumnChoice(
        tuple(name for name in table.names if name not in aside),
        tuple(name for name in table.names if name in aside),
        tuple(notices),
    )


def feature_names(names: Iterable[str], table: Table, given_to: str) -> tuple[str, ...]:
    """`names` as a tuple. Refuses one that is no feature of `table`."""
    if not (names := as_names(names)):
        return ()
    known = dict.fromkeys(table.names)
    if table.target is not None and table.target.name in names and table.target.name not in known:
        raise InputError(
            f"{quoted(table.target.name)} (given to {given_to}) is the class of {table.source}. "
            f"Name another class with {option('target')}."
        )
    return check_names(names, known, table.source, given_to)


def _identifiers(table: Table, ignore: Collection[str], keep: Collection[str]) -> list[str]:
    found = [name for name in identifier_columns(table) if name not in ignore and name not in keep]
    if table.named and len(found) + len(ignore) < len(table.features):
        return found
    numeric = {column.name for column in table.features if isinstance(column, NumericColumn)}
    return [name for name in found if name not in numeric]


def _no_features(table: Table, identifiers: list[str]) -> str:
    if not table.features:
        return (
            f"There is only one column in {table.source}, so no feature is left beside the class. "
            f"If its cells were not split, give the {option('delimiter')}."
        )
    hint = f" Use {option('keep')} for {listed(identifiers)}, set aside as identifiers."
    return (
        f"No feature of {table.source} is left: every column is set aside."
        f"{hint if identifiers else ''}"
    )
