"""The linear formula of a regression rule, in the user's own names and units."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Column, NumericColumn
from parsimon.errors import InputError
from parsimon.models.conditions import AnyTest, condition_from_dict, condition_to_dict
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.wording import number_text

Numbers = NDArray[np.float64]

Variable = str | AnyTest
"""The name of a numeric column, or a test, which counts 1 where it passes and otherwise 0."""

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_SIGN = re.compile(r"(\s+[+-]\s+)")
_TERM = re.compile(rf"(?P<sign>-?)(?:(?P<size>{_NUMBER})\s*[×*]\s*)?(?P<rest>.*)", re.DOTALL)
_MOST_SIGNS = 8


class Range(NamedTuple):
    """How formulas read a numeric column: kept within its training range, and never missing."""

    low: float
    high: float
    fill: float
    """What stands for a missing value."""

    @classmethod
    def of(cls, values: Numbers) -> "Range":
        """A hair wider than the values, in numbers too short to be those of any one row."""
        low, high, middle = np.quantile(values if len(values) else 0.0, [0, 1, 0.5], method="lower")
        places = 2 - math.floor(math.log10((high / 2 - low / 2) or abs(high) or 1) + math.log10(2))
        step, ways = Decimal(1).scaleb(-places), (ROUND_FLOOR, ROUND_CEILING, ROUND_HALF_EVEN)
        exact = (Decimal(repr(float(each))) for each in (low, high, middle))
        return cls(*(float(e.quantize(step, way)) for e, way in zip(exact, ways, strict=True)))

    def read(self, values: Numbers) -> Numbers:
        return np.where(np.isnan(values), self.fill, np.clip(values, self.low, self.high))


def feature_of(variable: Variable) -> str:
    return variable if isinstance(variable, str) else variable.feature


def variable_text(variable: Variable) -> str:
    return variable if isinstance(variable, str) else f"[{variable}]"


def values_of(variable: Variable, column: Any, ranges: Mapping[str, Range]) -> Numbers:
    if isinstance(variable, str):
        return ranges[variable].read(column.values)
    return variable.passes(column).astype(np.float64)


@dataclass(frozen=True)
class Formula:
    intercept: float
    terms: tuple[tuple[float, Variable], ...] = ()
    """Each is a coefficient and what it multiplies."""

    def __str__(self) -> str:
        words = [number_text(self.intercept)] if self.intercept or not self.terms else []
        for coefficient, variable in self.terms:
            name = variable_text(variable)
            is_plain = abs(coefficient) == 1 and not re.match(r"[-.\d]", name)
            factor = "" if is_plain else f"{number_text(abs(coefficient))} × "
            sign = ("- " if coefficient < 0 else "+ ") if words else "-" * (coefficient < 0)
            words.append(f"{sign}{factor}{name}")
        return " ".join(words)

    def __call__(self, values: Mapping[Variable, Numbers], rows: NDArray[np.intp]) -> Numbers:
        total = np.full(len(rows), self.intercept)
        for coefficient, variable in self.terms:
            total += coefficient * values[variable][rows]
        return total

    def to_dict(self) -> JsonDict:
        terms = [
            {"coefficient": coefficient}
            | ({"feature": each} if isinstance(each, str) else {"test": condition_to_dict((each,))})
            for coefficient, each in self.terms
        ]
        return {"intercept": self.intercept, "terms": terms}

    @classmethod
    def from_dict(cls, stored: JsonDict, columns: dict[str, Column]) -> "Formula":
        def variable(term: JsonDict) -> Variable:
            if "test" in term:
                [test] = condition_from_dict(term["test"], columns)
                return test
            require(isinstance(columns[term["feature"]], NumericColumn), "terms")
            return term["feature"]

        terms = ((float(stored_array(t, "coefficient")), variable(t)) for t in stored["terms"])
        return cls(float(stored_array(stored, "intercept")), tuple(terms))

    @classmethod
    def from_text(cls, text: str, variable: Callable[[str], Variable]) -> "Formula":
        """Read what `str` writes, with `*` for `×` too. `variable` reads a name or a test.

        A name may itself hold " + " or " - ", so each term is the longest that can be read.
        """
        pieces, intercept, terms = ["+", *_SIGN.split(text.strip())], 0.0, []
        while pieces:
            for stop in range(min(len(pieces), 2 * _MOST_SIGNS), 0, -2):
                found = _TERM.fullmatch("".join(pieces[1:stop]))
                assert found
                size = float(found["size"] or 1) * (-1) ** (pieces[0] + found["sign"]).count("-")
                if not found["size"] and re.fullmatch(_NUMBER, found["rest"]):
                    intercept += size * float(found["rest"])
                    break
                try:
                    terms.append((size, variable(found["rest"])))
                    break
                except InputError:
                    if stop == 2:
                        raise
            pieces = pieces[stop:]
        return cls(intercept, tuple(terms))
