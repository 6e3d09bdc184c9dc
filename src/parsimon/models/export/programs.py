"""Each kind of model as expressions, in any language."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.models.export.dialect import Dialect
from parsimon.models.formulas import Variable
from parsimon.models.model import Model
from parsimon.models.population import WEIGHT_OF_PRIORS, VotingRules
from parsimon.models.regression import RegressionRules
from parsimon.models.regression_rule import RegressionRule
from parsimon.models.rule_list import RuleList
from parsimon.models.scorecard import Scorecard
from parsimon.models.terms import NEARLY_HALF, Steps, Term


def program(model: Model, code: Dialect) -> str:
    """An expression for the prediction, after any steps that it needs."""
    writers: dict[type, Any] = {
        RuleList: _rule_list,
        VotingRules: _voting,
        Scorecard: _scorecard,
        RegressionRules: _regression,
    }
    return writers[type(model)](model, code)


def _rule_list(model: RuleList, code: Dialect) -> str:
    *branches, (_, otherwise) = (
        (code.passes(rule.tests), code.literal(rule.label)) for rule in model.parts
    )
    return code.case(branches, otherwise)


def _voting(model: VotingRules, code: Dialect) -> str:
    def summed(values: NDArray[np.float64], label: int) -> str:
        return code.total(
            [
                code.case([(code.passes(model.conditions[at]), code.literal(values[at]))], "0")
                for at in np.flatnonzero(model.labels == label)
            ]
        )

    def named(word: str, expressions: Any) -> list[str]:
        return code.define({f"{word} {at}": each for at, each in enumerate(expressions)})

    codes = range(len(model.priors))
    votes = named("votes", (summed(model._worth(), label) for label in codes))
    if not model.supervised:
        fitness = named("fitness", (summed(model.fitness, label) for label in codes))
        votes = [
            code.case([(f"{weight} > 0", f"{vote} / {weight}")], "0")
            for vote, weight in zip(votes, fitness, strict=True)
        ]
    priors = map(code.literal, WEIGHT_OF_PRIORS * model.priors)
    scores = named("score", map(" + ".join, zip(votes, priors, strict=True)))
    shares = named("share", (f"{score} / {code.total(scores)}" for score in scores))
    return code.decided(shares, model.decision, model.classes)


def _scorecard(model: Scorecard, code: Dialect) -> str:
    times = code.define(
        {f"term {place}": _times(term, code) for place, term in enumerate(model.terms, 1)}
    )
    sums = {}
    for at in model.scored:
        pairs = zip(model.points[:, at], times, strict=True)
        added = [f"{code.literal(points)} * {each}" for points, each in pairs if points]
        name = "points" if model.is_binary else f"points {at + 1}"
        sums[name] = code.total([code.literal(model.base[at]), *added])
    defined = dict(zip(model.scored, code.define(sums), strict=True))
    return _deciding(model, code, [defined.get(at, "0") for at in range(len(model.base))])


def _deciding(model: Scorecard, code: Dialect, totals: list[str]) -> str:
    results = list(map(code.literal, model.classes.tolist()))
    worth = [
        f"{total} + {code.literal(handicap)}" if handicap else total
        for total, handicap in zip(totals, model.handicaps.tolist(), strict=True)
    ]
    if model.positive is None or model.cutoff is None:
        return code.greatest(worth, results)
    own, cutoff = totals.pop(model.positive), code.literal(model.cutoff)
    rivals = ["" if total == "0" else f" - {total}" for total in totals]
    found = code.all_of([f"{own}{rival} >= {cutoff}" for rival in rivals])
    del worth[model.positive]
    return code.case([(found, results.pop(model.positive))], code.greatest(worth, results))


def _times(term: Term, code: Dialect) -> str:
    special = [(code.passes((each,)), "0") for each in term.unless]
    if term.steps:
        return code.case(special, _steps(term.steps, code))
    return code.case([*special, (code.passes(term.tests), "1")], "0")


def _steps(model: Steps, code: Dialect) -> str:
    missing = min(max(model.missing, model.low), model.high)
    inside = code.number(model.feature, *map(float, (missing, model.low, model.high)))
    low, step = code.literal(float(model.low)), code.literal(float(model.step))
    return code.rounded(f"({inside} - {low}) / {step} - {NEARLY_HALF}")


def _regression(model: RegressionRules, code: Dialect) -> str:
    def value(variable: Variable) -> str:
        if not isinstance(variable, str):
            return code.case([(code.passes((variable,)), "1")], "0")
        low, high, fill = model.ranges[variable]
        return code.number(variable, fill, low, high)

    def formula(rule: RegressionRule) -> str:
        terms = [f"{code.literal(size)} * {named[each]}" for size, each in rule.formula.terms]
        return code.total([code.literal(rule.intercept), *terms])

    def if_matched(rule: RegressionRule, result: str) -> str:
        return code.case([(code.passes(rule.tests), result)], "0")

    inputs = {f"x{at}": value(variable) for at, variable in enumerate(model.variables, 1)}
    named = dict(zip(model.variables, code.define(inputs), strict=True))
    *rules, default = model.rules
    mean = formula(default)
    if rules:
        factors = ["" if r.weight == 1 else f"{code.literal(r.weight)} * " for r in rules]
        sums = {
            "total": [if_matched(r, f + formula(r)) for r, f in zip(rules, factors, strict=True)],
            "weight": [if_matched(rule, code.literal(rule.weight)) for rule in rules],
        }
        total, weight = code.define({name: code.total(each) for name, each in sums.items()})
        mean = code.case([(f"{weight} > 0", f"{total} / {weight}")], mean)
    [mean], (low, high) = code.define({"mean": mean}), map(code.literal, model.limits)
    return code.case([(f"{mean} < {low}", low), (f"{mean} > {high}", high)], mean)
