"""One rule that predicts a number, as it is printed, stored and typed."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from parsimon.data.table import Column, NumericColumn
from parsimon.errors import InputError, check_number, suggestion
from parsimon.models.conditions import (
    Condition,
    Mask,
    condition_from_plain,
    condition_text,
    condition_to_plain,
    matches,
)
from parsimon.models.editing import checked_condition
from parsimon.models.formulas import Formula, Variable, variable_text
from parsimon.models.model import Model
from parsimon.models.plain import Plain, stored_array
from parsimon.wording import number_text, quoted


@dataclass(frozen=True)
class RegressionRule:
    """IF every test passes THEN `target` = `formula`. With no test, it is the ELSE rule."""

    tests: Condition
    target: str
    formula: Formula
    weight: float = field(default=1.0, repr=False)
    """What it counts for in the mean. It is 1, but for the fitness of a population's rule."""
    coverage: int = 0
    """The training rows that it matches; for the ELSE rule, those that no other does."""
    error: float | None = None
    """The mean absolute error of its formula on those rows; None if there are none."""

    @property
    def intercept(self) -> float:
        return self.formula.intercept

    @property
    def coefficients(self) -> dict[str, float]:
        """By the name of a column, or the text of a test in square brackets."""
        return {variable_text(variable): size for size, variable in self.formula.terms}

    @cached_property
    def text(self) -> str:
        start = f"IF {condition_text(self.tests)} THEN" if self.tests else "ELSE"
        return f"{start} {self.target} = {self.formula}"

    def __str__(self) -> str:
        error = "" if self.error is None else f", typical error {short_text(self.error)}"
        return f"{self.text}  (coverage {self.coverage:,}{error})"

    def matches(self, X: Any) -> Mask:
        """Whether each row passes every test, whatever other rules say. Columns go by name."""
        return matches(self.tests, X)

    def to_plain(self) -> Plain:
        figures = {"weight": self.weight, "coverage": self.coverage, "error": self.error}
        return {"tests": condition_to_plain(self.tests), **self.formula.to_plain(), **figures}

    @classmethod
    def from_plain(cls, stored: Plain, columns: dict[str, Column], target: str) -> "RegressionRule":
        return cls(
            condition_from_plain(stored["tests"], columns),
            target,
            Formula.from_plain(stored, columns),
            float(stored_array(stored, "weight", (), 1e-300)),
            int(stored_array(stored, "coverage", (), 0, 1e12)),
            None if stored["error"] is None else float(stored_array(stored, "error", (), 0)),
        )


def short_text(value: float) -> str:
    """With three significant digits."""
    return number_text(float(f"{value:.3g}"))


def checked_rule(rule: Any, model: Model) -> RegressionRule:
    """A rule on the columns of `model`, from a `RegressionRule` or from a rule's text."""
    target = model.target.name
    if isinstance(rule, str):
        rule = {part.text: part for part in model.parts}.get(rule) or _parsed(rule, model)
    if not isinstance(rule, RegressionRule):
        raise InputError(f"A rule must be one of `rules_`, changed or not, or text; got {rule!r}.")
    check_number("A rule's weight", rule.weight, 0, above=True)
    for size in (rule.intercept, *(size for size, _ in rule.formula.terms)):
        check_number("A coefficient", size)
    terms = ((float(size), _checked_variable(each, model)) for size, each in rule.formula.terms)
    formula = Formula(float(rule.intercept), tuple(terms))
    return RegressionRule(checked_condition(rule.tests, model), target, formula, float(rule.weight))


def _parsed(text: str, model: Model) -> RegressionRule:
    target = model.target.name
    form = rf"(?:IF\s+(.+)\s+THEN|ELSE)\s+{re.escape(target)}\s*=\s*(.+)"
    found = re.fullmatch(form, text.strip(), re.IGNORECASE | re.DOTALL)
    if not found:
        raise InputError(
            f"{quoted(text)} is no rule. Write IF tests THEN {target} = formula, or "
            f"ELSE {target} = formula."
        )
    formula = Formula.from_text(found[2], lambda words: _checked_variable(words, model))
    return RegressionRule(checked_condition(found[1] or "", model), target, formula)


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
