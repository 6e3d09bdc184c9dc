"""Columns that name the objects, and so separate the classes without explaining them."""

import re

import numpy as np
from numpy.typing import NDArray

from parsimon.tables.table import Column, NominalColumn, Table

_FEWEST_ROWS = 20
_DISTINCT_SHARE = 0.9
_TELLING_WORDS = {"id", "code", "no", "number"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def identifier_columns(table: Table) -> tuple[str, ...]:
    return tuple(column.name for column in table.features if is_identifier(column))


def is_identifier(column: Column) -> bool:
    """Nearly all distinct, and text, a running number, or integers under a name that says so."""
    if isinstance(column, NominalColumn):
        codes = column.codes[column.known]
        return len(column.codes) >= _FEWEST_ROWS and _nearly_distinct(
            np.count_nonzero(np.bincount(codes)), len(codes)
        )
    if column.spelling.date:
        return False
    values = column.values[column.known]
    if len(column.values) < _FEWEST_ROWS or (values != np.floor(values)).any():
        return False
    distinct = np.unique(values)
    return _nearly_distinct(len(distinct), len(values)) and (
        _is_running(values, distinct) or _has_telling_name(column.name)
    )


def _nearly_distinct(distinct: int | np.integer, known: int) -> bool:
    return bool(distinct > 1 and distinct >= _DISTINCT_SHARE * known)


@np.errstate(over="ignore")
def _is_running(values: NDArray[np.float64], distinct: NDArray[np.float64]) -> bool:
    """Whether the numbers count up by one: with few gaps, or with more if they stand in order."""
    in_order = (np.diff(values) > 0).all()
    return bool(np.mean(np.diff(distinct) == 1) >= (0.5 if in_order else _DISTINCT_SHARE))


def _has_telling_name(name: str) -> bool:
    return not _TELLING_WORDS.isdisjoint(word.lower() for word in _WORD.findall(name))
