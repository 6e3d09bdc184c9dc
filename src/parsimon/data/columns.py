"""The one choice of the columns that an engine uses.

Identifiers name the objects, and so separate the classes without explaining them.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.batches import batches, count_distinct
from parsimon.data.table import Column, NominalColumn, NumericColumn, Table
from parsimon.errors import InputError
from parsimon.wording import as_names, check_names, listed, named, option, quoted

_FEWEST_ROWS = 20
_DISTINCT_SHARE = 0.9
_TELLING_WORDS = {"id", "code", "no", "number"}
_CODE_WORDS = {"id", "code", "zip", "zipcode", "postcode", "category", "type", "version", "section"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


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
    identifiers = [] if strict else _set_aside(table, {*ignore, *declared}, set(keep))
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


def _set_aside(table: Table, ignore: Collection[str], keep: Collection[str]) -> list[str]:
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


def identifier_columns(table: Table) -> tuple[str, ...]:
    return tuple(table.features[at].name for at in _identifiers(table.features))


def is_identifier(column: Column) -> bool:
    return bool(_identifiers([column]))


def _identifiers(columns: Sequence[Column]) -> list[int]:
    """Nearly all distinct, and text, a running number, or integers under a name that says so."""
    if not columns or len(columns[0].known) < _FEWEST_ROWS:
        return []
    found, numeric = [], {}
    for at, column in enumerate(columns):
        if isinstance(column, NominalColumn):
            if _names_each_row(column):
                found.append(at)
        elif not (column.spelling.scale or column.spelling.unit or column.spelling.labels):
            numeric[at] = column
    for positions, values in batches(numeric):
        whole = np.flatnonzero(~(values > np.floor(values)).any(axis=1))
        ordered = np.sort(values[whole], axis=1)
        distinct = count_distinct(ordered)
        many = _nearly_distinct(distinct, (~np.isnan(ordered)).sum(axis=1))
        steps = _steps_of_one(ordered[many]) / (distinct[many] - 1)
        for row, share in zip(whole[many].tolist(), steps.tolist(), strict=True):
            column = numeric[positions[row]]
            if _is_running(column, share) or _has_telling_name(column.name):
                found.append(positions[row])
    return sorted(found)


def _names_each_row(column: NominalColumn) -> bool:
    known = np.count_nonzero(column.known)
    return bool(
        _nearly_distinct(len(column.categories), known)
        and _nearly_distinct(np.count_nonzero(np.bincount(column.codes[column.known])), known)
    )


def _nearly_distinct(distinct: Any, known: Any) -> Any:
    return (distinct > 1) & (distinct >= _DISTINCT_SHARE * known)


@np.errstate(over="ignore")
def _steps_of_one(ordered: NDArray[np.float64]) -> NDArray[np.intp]:
    return (np.diff(ordered, axis=1) == 1).sum(axis=1)


def _is_running(column: NumericColumn, share: float) -> bool:
    """Whether the numbers count up by one: with few gaps, or with more if they stand in order."""
    if not 0.5 <= share < _DISTINCT_SHARE:
        return share >= _DISTINCT_SHARE
    values = column.values[column.known]
    return bool((values[1:] > values[:-1]).all())


def _has_telling_name(name: str) -> bool:
    return not _TELLING_WORDS.isdisjoint(name_words(name))


def is_named_as_code(name: str) -> bool:
    """Whether the name ends as that of a code does. A `number` may as well be a count."""
    return not _CODE_WORDS.isdisjoint(name_words(name)[-1:])


def name_words(name: str) -> list[str]:
    """In lower case: `patientID` and `Patient id` have the same two."""
    return [word.lower() for word in _WORD.findall(name)]
