"""One rule that predicts a number, as it is printed, stored and typed."""

import re
from dataclasses import dataclass, field
from typing import Self

from parsimon.data.table import Column, NumericColumn
from parsimon.errors import InputError, check_number, suggestion
from parsimon.models.conditions import (
    Condition,
    condition_from_dict,
    condition_to_dict,
)
from parsimon.models.editing import checked_condition
from parsimon.models.json_data import JsonDict, stored_array
from parsimon.models.model import Model
from parsimon.models.regression.formulas import Formula, Variable, variable_text
from parsimon.models.rule_base import BaseRule
from parsimon.wording import number_text, quoted


@dataclass(frozen=True)
class RegressionRule(BaseRule):
    """IF every test passes THEN `target` = `formula`. With no test, it is the ELSE rule."""

    target: str
    formula: Formula
    weight: float = field(default=1.0, repr=False)
    """What it counts for in the mean. It is 1, but for the fitness of a population's rule."""
    error: float | None = None
    """The mean absolute error of its formula on the rows that it covers; None if there are none."""
    spread: float | None = field(default=None, repr=False)
    """The mean absolute error of predictions for such rows when they were held out."""

    @property
    def intercept(self) -> float:
        return self.formula.intercept

    @property
    def coefficients(self) -> dict[str, float]:
        """By the name of a column, or the text of a test in square brackets."""
        return {variable_text(variable): size for size, variable in self.formula.terms}

    @property
    def outcome(self) -> str:
        return f"{self.target} = {self.formula}"

    @property
    def _figures(self) -> list[str]:
        return [] if self.error is None else [f"typical error {short_text(self.error)}"]

    def record(self) -> JsonDict:
        keys = ("intercept", "coefficients", "weight", "coverage", "error")
        return super().record() | {key: getattr(self, key) for key in keys}

    def to_dict(self) -> JsonDict:
        figures = {"weight": self.weight, "coverage": self.coverage, "error": self.error}
        figures |= {} if self.spread is None else {"spread": self.spread}
        return {"tests": condition_to_dict(self.tests), **self.formula.to_dict(), **figures}

    @classmethod
    def from_dict(
        cls, stored: JsonDict, columns: dict[str, Column], target: str
    ) -> "RegressionRule":
        return cls(
            condition_from_dict(stored["tests"], columns),
            target,
            Formula.from_dict(stored, columns),
            float(stored_array(stored, "weight", (), 1e-300)),
            None if stored["error"] is None else float(stored_array(stored, "error", (), 0)),
            float(stored_array(stored, "spread", (), 0)) if "spread" in stored else None,
            coverage=int(stored_array(stored, "coverage", (), 0, 1e12)),
        )

    @classmethod
    def _outcome_form(cls, model: Model) -> tuple[str, str]:
        return rf"{re.escape(model.target.name)}\s*=\s*", f"{model.target.name} = formula"

    @classmethod
    def _with_outcome(cls, tests: Condition, text: str, model: Model) -> Self:
        formula = Formula.from_text(text, lambda words: _checked_variable(words, model))
        return cls(tests, model.target.name, formula)

    def _checked(self, tests: Condition, model: Model) -> Self:
        check_number("A rule's weight", self.weight, 0, above=True)
        for size in (self.intercept, *(size for size, _ in self.formula.terms)):
            check_number("A coefficient", size)
        terms = ((float(size), _checked_variable(each, model)) for size, each in self.formula.terms)
        formula = Formula(float(self.intercept), tuple(terms))
        return type(self)(tests, model.target.name, formula, float(self.weight))


def short_text(value: float) -> str:
    """With three significant digits."""
    return number_text(float(f"{value:.3g}"))


def _checked_variable(variable: Variable, model: Model) -> Variable:
    numeric = [column.name for column in model.columns if isinstance(column, NumericColumn)]
    if variable in numeric:
        return variable
    if not isinstance(variable, str):
        return checked_condition([variable], model)[0]
    if variable.startswith("[") and variable.endswith("]"):
        return checked_condition([variable[1:-1]], model)[0]
    raise InputError(
        f"A formula cannot use {quoted(variable)}, which is neither a numeric column that the "
        f"model learnt from nor a test in square brackets.{suggestion(variable, numeric)}"
    )
