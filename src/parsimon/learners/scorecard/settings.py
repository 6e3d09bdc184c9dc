"""The constraints that make one search give a card of terms, a binned card or a bedside score."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from parsimon.data.columns import feature_names
from parsimon.data.scales import value_of
from parsimon.data.table import NumericColumn, Table
from parsimon.data.texts import cell_text
from parsimon.errors import InputError, check_number
from parsimon.models.scorecard.card import STYLES
from parsimon.models.scorecard.points import Scale
from parsimon.wording import listed, option, quoted

_TRENDS = {"up": 1, "down": -1, "free": 0}
_USUAL_TERMS = {"terms": 20, "binned": 35, "bedside": 8}
_USUAL_POINTS, _MOST_POINTS = 5, 20


@dataclass(frozen=True)
class CardSettings:
    style: str
    max_terms: int
    max_tests: int
    max_points: int
    """It binds only a bedside score."""
    scale: Scale
    trends: Mapping[str, int]
    """1 or -1 if the risk may only rise or fall with a column, and 0 if it may turn at will."""
    special: Mapping[str, tuple[float, ...]]
    required: tuple[str, ...]

    @classmethod
    def checked(
        cls,
        table: Table,
        *,
        style: str = "terms",
        max_terms: int | None = None,
        max_tests: int = 3,
        max_points: int | None = None,
        scale: Any = None,
        monotone: Mapping[str, str] | None = None,
        special: Mapping[str, Any] | None = None,
        require: Iterable[str] = (),
    ) -> Self:
        """From the keywords of `ScorecardClassifier`."""
        if style not in STYLES:
            raise InputError(f"{option('style')} is one of {listed(STYLES)}; got {style!r}.")
        if max_points is not None:
            check_number(option("max_points"), max_points, 1, _MOST_POINTS, whole=True)
        is_bedside, classes = style == "bedside" or max_points, len(table.classes.categories)
        if is_bedside and (style == "binned" or scale is not None):
            other = option("style", style) if style == "binned" else option("scale")
            raise InputError(f"A bedside score has small points of its own. Leave out {other}.")
        given = {"max_points": max_points, "style": style != "terms", "scale": scale is not None}
        for name, value in (given | {"monotone": monotone}).items():
            if value and classes > 2:
                raise InputError(f"{option(name)} needs two classes; there are {classes:,}.")
        style = "bedside" if is_bedside else style
        if max_terms is None:
            many = max(min(8 * classes, 80), min(classes, 300))
            max_terms = _USUAL_TERMS[style] if classes == 2 else many
        check_number(option("max_terms"), max_terms, 1 + (style == "binned"), whole=True)
        check_number(option("max_tests"), max_tests, 1, whole=True)
        return cls(
            style,
            int(max_terms),
            int(max_tests) if style == "terms" else 1,
            int(max_points or _USUAL_POINTS),
            Scale() if scale is None else Scale.of_lender(scale),
            {each.name: _trend(word) for each, word in _by_column(monotone, table, "monotone")},
            {each.name: _codes(at, each) for each, at in _by_column(special, table, "special")},
            feature_names(require, table, option("require")),
        )


def _by_column(given: Any, table: Table, keyword: str) -> list[tuple[Any, Any]]:
    if not isinstance(given, Mapping | None):
        raise InputError(f"{keyword} must map the names of columns to values; got {given!r}.")
    columns = table.select(feature_names(given or (), table, option(keyword))).features
    if words := [each.name for each in columns if not isinstance(each, NumericColumn)]:
        raise InputError(
            f"{option(keyword)} is for numbers, but {quoted(words[0])} holds categories."
        )
    return list(zip(columns, (given or {}).values(), strict=True))


def _trend(word: Any) -> int:
    if (trend := _TRENDS.get(str(word).strip().lower())) is None:
        raise InputError(f"{option('monotone')} takes up, down or free; got {word!r}.")
    return trend


def _codes(given: Any, column: NumericColumn) -> tuple[float, ...]:
    codes = set()
    for text in map(cell_text, np.ravel(np.array(given, object))):
        if (code := value_of(text, column.spelling)) is None:
            raise InputError(
                f"{quoted(text)} (given to {option('special')}) is no value of "
                f"{quoted(column.name)}."
            )
        codes.add(code)
    return tuple(sorted(codes))
