"""The columns that cost a row most: what a letter of refusal names."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from parsimon.data.table import Column, NominalColumn, Table
from parsimon.errors import check_number
from parsimon.models.conditions import Matcher
from parsimon.models.decisions import class_named
from parsimon.models.model import ClassModel, Model
from parsimon.models.regression.formulas import Numbers
from parsimon.models.regression.rule_set import RegressionRules
from parsimon.models.rules.rule_list import RuleList
from parsimon.models.scorecard.card import Scorecard
from parsimon.wording import option


def ranked_reasons(model: Model, rows: Table, count: int, positive: Any = None) -> list[list[str]]:
    """For each row, up to `count` columns that bring it nearest to the `positive` class.

    That is by default the model's own, or else the predicted one. A number they hold down most.
    """
    check_number(option("reasons"), count, 1, whole=True)
    names = [column.name for column in model.reads]
    codes = _sought(model, rows, positive) if isinstance(model, ClassModel) else None
    if isinstance(model, RuleList):
        costs = _costs_in_list(model, rows, codes, names)
    else:
        costs, now = np.zeros((len(names), len(rows))), _risk(model, rows, codes)
        for cost, column in zip(costs, model.reads, strict=True):
            for other in _alternatives(model, column, len(rows)):
                changed = tuple(other if c.name == other.name else c for c in rows.features)
                np.fmax(cost, now - _risk(model, replace(rows, features=changed), codes), cost)
    costs = (costs / costs.max(axis=0, initial=1e-300)).round(9).T  # so that ties are ties
    order = np.argsort(-costs, kind="stable")[:, :count].tolist()
    return [[names[i] for i in top if own[i]] for top, own in zip(order, costs, strict=True)]


def positive_of(model: Any) -> int | None:
    """The code of the class that a model of classes looks for, if it has one."""
    if isinstance(model, Scorecard):
        return model.positive
    return model.decision.positive_code(model.target.categories, model.counts.sum(axis=0))


def _sought(model: ClassModel, rows: Table, positive: Any) -> Any:
    classes, code = model.target.categories, positive_of(model)
    if positive is not None:
        code = classes.index(class_named(positive, classes, option("positive")))
    return model.predict(rows) if code is None else np.full(len(rows), code)


def _risk(model: Any, rows: Table, codes: Any) -> Numbers:
    """Of classes, the log odds against the strongest rival: on a card, points."""
    if codes is None:
        return -model.predict(rows)
    logs, own = np.log(model.probabilities(rows) + 1e-300), (np.arange(len(rows)), codes)
    sought, logs[own] = logs[own], -np.inf
    return (sought - logs.max(axis=1)).round(12)


def _alternatives(model: Any, column: Column, rows: int) -> Iterator[Column]:
    """The column, filled with each value at which the model may be at its best.

    Neither a missing value nor a special code is something that a row could aim for.
    """
    tests, ends = [test for part in model.parts for test in part.tests], list[float]()
    if isinstance(model, RegressionRules):
        tests += [each for each in model.variables if not isinstance(each, str)]
        ends += model.ranges.get(column.name, ())
    if isinstance(model, Scorecard):
        special = {(code.feature, getattr(code, "value", None)) for code in model.special}
        tests = [t for t in tests if (t.feature, getattr(t, "value", None)) not in special]
        steps = (term.steps for term in model.terms if term.features == (column.name,))
        ends += [end for each in steps if each for end in (each.low, each.high)]
    tests = [test for test in tests if test.feature == column.name]
    if isinstance(column, NominalColumn):
        kinds = {
            tuple(c in t.categories for t in tests): i for i, c in enumerate(column.categories)
        }
        return (replace(column, codes=np.full(rows, code)) for code in kinds.values())
    ends += [bound for test in tests for bound in (test.low, test.high) if math.isfinite(bound)]
    values = {*ends, *np.nextafter(ends, math.inf)}
    return (replace(column, values=np.full(rows, value)) for value in values)


def _costs_in_list(model: RuleList, rows: Table, codes: Any, names: list[str]) -> Numbers:
    """What a safer rule would gain is shared among the columns that keep the row from it.

    Those are of its tests that the row fails, and of earlier rules that catch the row. A rule
    counts only if it is safer than all of those.
    """
    passes, now = Matcher(rows), model.shares[model.deciders(rows), codes]
    costs, caught = np.zeros((len(names), len(rows))), np.zeros((len(names), len(rows)), bool)
    safest = now
    for condition, shares in zip(model.conditions, model.shares, strict=True):
        obstacles, matched, risk = caught.copy(), passes(condition), shares[codes]
        for test in condition:
            obstacles[names.index(test.feature)] |= ~passes((test,))
            caught[names.index(test.feature)] |= matched
        gain = np.where(risk < safest, now - risk, 0) / obstacles.sum(axis=0).clip(1)
        np.fmax(costs, obstacles * gain, costs)
        safest = np.where(matched, np.minimum(safest, risk), safest)
    return costs
