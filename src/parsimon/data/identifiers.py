"""Columns that name the objects, and so separate the classes without explaining them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.batches import batches, count_distinct
from parsimon.data.table import Column, NominalColumn, NumericColumn, Table

_FEWEST_ROWS = 20
_DISTINCT_SHARE = 0.9
_TELLING_WORDS = {"id", "code", "no", "number"}
_CODE_WORDS = {"id", "code", "zip", "zipcode", "postcode", "category", "type", "version", "section"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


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
