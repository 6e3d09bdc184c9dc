"""The linear formula of a regression rule, in the user's own names and units."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Column, NumericColumn
from parsimon.errors import InputError
from parsimon.models.conditions import AnyTest, condition_from_dict, condition_to_dict
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.wording import number_text, quoted

Numbers = NDArray[np.float64]

Variable = str | AnyTest
"""The name of a numeric column, or a test, which counts 1 where it passes and otherwise 0."""

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_COEFFICIENT = re.compile(rf"\s+([+-])\s+({_NUMBER})\s*[×*]\s*")


class Range(NamedTuple):
    """How formulas read a numeric column: kept within its training range, and without gaps."""

    low: float
    high: float
    fill: float
    """What stands for a missing value."""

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
        words = [number_text(self.intercept)]
        for coefficient, variable in self.terms:
            sign, size = "-" if coefficient < 0 else "+", number_text(abs(coefficient))
            words.append(f"{sign} {size} × {variable_text(variable)}")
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
        """Read what `str` writes, with `*` for `×` too. `variable` reads what follows each."""
        intercept, *parts = _COEFFICIENT.split(text.strip())
        if not re.fullmatch(f"-?{_NUMBER}", intercept):
            raise InputError(
                f"Cannot read the formula {quoted(text)}. Write it as -2.5 + 3 × x - 1 × [y = a], "
                "with the constant first."
            )
        triples = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
        terms = ((float(sign + size), variable(words)) for sign, size, words in triples)
        return cls(float(intercept), tuple(terms))
