"""The terms of a scorecard, and the words that they are printed and typed in."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.scales import value_of
from parsimon.data.table import Column, NumericColumn, Table
from parsimon.data.texts import cell_text
from parsimon.errors import InputError, check_number, suggestion
from parsimon.models.conditions import (
    Condition,
    Interval,
    Matcher,
    condition_from_dict,
    condition_text,
    condition_to_dict,
)
from parsimon.models.decisions import class_named
from parsimon.models.editing import checked_condition
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.models.model import Model
from parsimon.wording import number_text, quoted

MOST_POINTS = 10**6
_MOST_STEPS = 10**6
_STORED_OF_STEPS = ("feature", "step", "low", "high", "missing")
NEARLY_HALF = 0.499999  # so that 0.3 holds three full steps of 0.1, as it does on paper
_RULE = re.compile(r"IF\s+(.+)\s+ADD\s+(.+)", re.IGNORECASE | re.DOTALL)
_NUMBER = re.compile(
    r"FOR EACH (\S+)(?: [a-z-]+)? OF (.+) FROM (.+) TO (.+?)(?: \(missing as (.+?)\))? ADD (.+)",
    re.IGNORECASE | re.DOTALL,
)
_POINTS = re.compile(r"([+-]?\d+)(?:\s+to\s+(.+))?", re.DOTALL)


@dataclass(frozen=True)
class Steps:
    """How a number is counted: in the full steps by which it exceeds `low`, up to `high`."""

    feature: str
    step: float
    low: float
    high: float
    missing: float
    """The number that a missing value counts as."""
    column: NumericColumn | None = field(default=None, repr=False, compare=False)
    """Without its rows. It knows how a bound is written."""

    def __post_init__(self) -> None:
        name = quoted(self.feature)
        check_number(f"The start of {name}", self.low, -1e300, 1e300)
        check_number(f"The end of {name}", self.high, self.low, 1e300, above=True)
        width = self.high - self.low
        check_number(f"The step of {name}", self.step, width / _MOST_STEPS, above=True)
        check_number(f"What a missing {name} counts as", self.missing, -1e300, 1e300)

    def __str__(self) -> str:
        show = self.column.show if self.column else number_text
        unit = f" {self.column.spelling.step}".rstrip() if self.column else ""
        missing = f" (missing as {show(self.missing)})" if self.missing > self.low else ""
        return (
            f"FOR EACH {number_text(self.step)}{unit} OF {self.feature} FROM {show(self.low)} "
            f"TO {show(self.high)}{missing}"
        )

    def count(self, values: NDArray[np.float64]) -> NDArray[np.int64]:
        inside = np.clip(np.where(np.isnan(values), self.missing, values), self.low, self.high)
        return ((inside - self.low) / self.step - NEARLY_HALF + 0.5).astype(np.int64)


@dataclass(frozen=True)
class Term:
    """Points for a row that passes every test or, with no test, for each step of a number."""

    tests: Condition
    points: Any
    """Of two classes, a whole number, towards one of them. Of more, one for each class."""
    steps: Steps | None = None
    coverage: int = field(default=0, compare=False)
    """The training rows that get points from it."""
    positives: int = field(default=0, repr=False, compare=False)
    """Of a bin, how many of those are of the positive class."""
    unless: Condition = field(default=(), repr=False, compare=False)
    """The special codes of its columns. A row that passes any of these gets nothing from it."""
    classes: tuple[Any, ...] = field(default=(), repr=False, compare=False)
    """The labels. Of two, the one that gets the points comes last."""
    times: int = field(default=1, repr=False, compare=False)
    """In the explanation of a row, how often the row gets the points."""

    @property
    def features(self) -> tuple[str, ...]:
        return (self.steps.feature,) if self.steps else tuple(test.feature for test in self.tests)

    @property
    def label(self) -> Any:
        """The class that it speaks for most."""
        if isinstance(self.points, tuple):
            return self.classes[int(np.argmax(self.points))]
        return self.classes[int(self.points > 0)]

    @property
    def when(self) -> str:
        return str(self.steps) if self.steps else f"IF {condition_text(self.tests)}"

    @cached_property
    def text(self) -> str:
        said = f"{self.when} ADD {points_text(self.points, self.classes)}"
        return said if self.times == 1 else f"{said} ({self.times:,} times)"

    def __str__(self) -> str:
        return self.text


def points_text(points: Any, classes: Sequence[Any]) -> str:
    if not isinstance(points, tuple):
        return f"{points:+}"
    pairs = zip(points, classes, strict=True)
    return ", ".join(f"{each:+} to {cell_text(label)}" for each, label in pairs if each) or "+0"


class Counter:
    """Tells how often each row gets a term's points."""

    def __init__(self, rows: Table) -> None:
        self._passes = Matcher(rows)
        self._columns: dict[str, Any] = {column.name: column for column in rows.features}

    def __call__(self, term: Term) -> NDArray[Any]:
        times: NDArray[Any]
        if term.steps:
            times = term.steps.count(self._columns[term.steps.feature].values)
        else:
            times = self._passes(term.tests)
        for code in term.unless:
            times = times * ~self._passes((code,))
        return times


def apart_from(term: Term, codes: Condition) -> Term:
    """The term, giving nothing for a special code that it does not itself ask for."""
    asked = {(test.feature, test.value) for test in term.tests if isinstance(test, Interval)}
    own = (each for each in codes if isinstance(each, Interval) and each.feature in term.features)
    return replace(term, unless=tuple(c for c in own if (c.feature, c.value) not in asked))


def term_to_dict(term: Term) -> JsonDict:
    steps = term.steps and {key: getattr(term.steps, key) for key in _STORED_OF_STEPS}
    counts = {"points": term.points, "coverage": term.coverage, "positives": term.positives}
    return {"tests": condition_to_dict(term.tests), "steps": steps, **counts}


def term_from_dict(stored: JsonDict, columns: dict[str, Column], classes: int) -> Term:
    tests, steps = condition_from_dict(stored["tests"], columns), None
    require(bool(tests) != bool(stored["steps"]), "terms")
    if not tests:
        column = columns[stored["steps"]["feature"]]
        require(isinstance(column, NumericColumn), "steps")
        steps = Steps(**stored["steps"], column=column)  # type: ignore[arg-type]
    shape = () if classes == 2 else (classes,)
    points = whole_numbers(stored, "points", shape, MOST_POINTS).tolist()
    coverage, positives = int(stored["coverage"]), int(stored["positives"])
    require(0 <= positives <= coverage, "coverage")
    return Term(tests, points if classes == 2 else tuple(points), steps, coverage, positives)


def whole_numbers(
    stored: JsonDict, key: str, shape: tuple[int, ...], most: float
) -> NDArray[np.int64]:
    numbers = stored_array(stored, key, shape, -most, most)
    require((numbers == numbers.round()).all(), key)
    return numbers.astype(np.int64)


def checked_term(term: Any, model: Model, classes: Sequence[str]) -> Term:
    """From a `Term` that an expert may have changed, or from a term's text."""
    if isinstance(term, str):
        term = {part.text: part for part in model.parts}.get(term) or _parsed(term, model, classes)
    if not isinstance(term, Term):
        raise InputError(f"A term must be one of `terms_`, changed or not, or text; got {term!r}.")
    tests, steps = checked_condition(term.tests, model), term.steps
    if bool(tests) == bool(steps):
        raise InputError("A term needs either tests or the steps of a number, and not both.")
    if steps:
        steps = replace(steps, column=_numeric_column(steps.feature, model))
    points = np.ravel(np.array(term.points, object)).tolist()
    if len(points) != (1 if len(classes) == 2 else len(classes)):
        wanted = "one number" if len(classes) == 2 else f"{len(classes)} numbers, one a class"
        raise InputError(f"A term's points must be {wanted}; got {term.points!r}.")
    for each in points:
        check_number("A term's points", each, -MOST_POINTS, MOST_POINTS, whole=True)
    return Term(tests, int(points[0]) if len(classes) == 2 else tuple(map(int, points)), steps)


def _parsed(text: str, model: Model, classes: Sequence[str]) -> Term:
    if rule := _RULE.fullmatch(text.strip()):
        return Term(checked_condition(rule[1], model), _parsed_points(rule[2], classes))
    if number := _NUMBER.fullmatch(text.strip()):
        step, name, low, high, missing, points = number.groups()
        column = _numeric_column(name, model)
        low, high, missing = (_number(each, column) for each in (low, high, missing or low))
        steps = Steps(name, _number(step, NumericColumn(name, column.values)), low, high, missing)
        return Term((), _parsed_points(points, classes), steps)
    raise InputError(
        f"{quoted(text)} is no term. Write IF tests ADD points, or "
        "FOR EACH step OF column FROM low TO high (missing as number) ADD points."
    )


def _parsed_points(text: str, classes: Sequence[str]) -> Any:
    points, two = [0] * len(classes), len(classes) == 2
    for piece in re.split(r",\s+(?=[+-]?\d+\s+to\s)", text):
        found = _POINTS.fullmatch(piece)
        if not found or two == bool(found[2]):
            form = "+5" if two else f"+5 to {classes[0]}, -3 to {classes[1]}"
            raise InputError(f"Cannot read the points {quoted(text)}. Write them as in {form}.")
        if two:
            return int(found[1])
        points[classes.index(class_named(found[2], classes, "a term"))] += int(found[1])
    return tuple(points)


def _number(text: str, column: NumericColumn) -> float:
    value = value_of(text, column.spelling)
    if value is None or not math.isfinite(value):
        raise InputError(f"{quoted(text)} is no value of {quoted(column.name)}.")
    return value


def _numeric_column(name: str, model: Model) -> NumericColumn:
    columns = {each.name: each for each in model.columns if isinstance(each, NumericColumn)}
    if name not in columns:
        raise InputError(
            f"The model did not learn from a column of numbers {quoted(name)}."
            f"{suggestion(name, columns)}"
        )
    return columns[name]
