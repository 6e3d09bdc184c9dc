"""Each kind of model as expressions, in any language."""

import math
from typing import Any

import numpy as np

from parsimon.models.export.writer import Writer
from parsimon.models.model import ClassModel, Model
from parsimon.models.regression.formulas import Variable, variable_text
from parsimon.models.regression.rule_set import RegressionRules
from parsimon.models.rules.population import WEIGHT_OF_PRIORS, VotingRules, strengths
from parsimon.models.rules.rule_list import RuleList
from parsimon.models.scorecard.card import Scorecard
from parsimon.models.scorecard.terms import NEARLY_HALF, Term

Outputs = dict[str, str]

_LEAST_EXPONENT = -600  # PostgreSQL stops at an underflow


def outputs_of(model: Model, code: Writer, level: float | None) -> Outputs:
    """What the code gives for a row, the prediction first. `level` is that of an interval."""
    if isinstance(model, RegressionRules):
        return _regression(model, code, level)
    writers: dict[type, Any] = {RuleList: _rule_list, VotingRules: _voting, Scorecard: _scorecard}
    return writers[type(model)](model, code)


def _of_classes(model: ClassModel, code: Writer, place: str, codes: Any, shares: Any) -> Outputs:
    """The variable `place` picks the class from `codes`."""
    labels = list(map(code.literal, model.classes.tolist()))
    pairs = zip(model.target.categories, shares, strict=True)
    by_class = {f"probability_{name}": code.let(f"p {name}", code.real(p)) for name, p in pairs}
    variables = list(by_class.values())
    return {
        "prediction": code.chosen(place, [labels[at] for at in codes]),
        "probability": code.chosen(place, [variables[at] for at in codes]),
    } | by_class


def _rule_list(model: RuleList, code: Writer) -> Outputs:
    numbers = [(code.passes(each), str(at)) for at, each in enumerate(model.conditions[:-1], 1)]
    rule = code.let("rule", code.case(numbers, str(len(model.conditions))))
    shares = [code.chosen(rule, list(map(code.literal, each))) for each in model.shares.T]
    return _of_classes(model, code, rule, model.labels, shares) | {"rule_number": rule}


def _voting(model: VotingRules, code: Writer) -> Outputs:
    def summed(words: str, values: Any, label: int) -> str:
        own = np.flatnonzero(model.labels == label)
        votes = [code.given(code.passes(model.conditions[i]), code.literal(values[i])) for i in own]
        return code.let(words, code.real(code.total(votes)))

    scores, classes, decision = [], model.target.categories, model.decision
    for label, prior in enumerate(WEIGHT_OF_PRIORS * model.priors):
        vote = summed("votes", strengths(model.fitness, model.predictions, model.supervised), label)
        if not model.supervised:
            fitness = summed("fitness", model.fitness, label)
            vote = code.given(f"{fitness} > 0", f"{vote} / {fitness}")
        scores.append(code.let("score", f"{vote} + {code.literal(prior)}"))
    shares = [code.let("share", f"{score} / {code.total(scores)}") for score in scores]
    costs = map(code.literal, decision.costs(classes))
    worth, found = list(map(" * ".join, zip(shares, costs, strict=True))), None
    if decision.threshold is not None and decision.positive is not None:
        at = classes.index(decision.positive)
        found = at, f"{shares[at]} >= {code.literal(decision.threshold)}"
    return _of_classes(model, code, _decided(code, worth, found), range(len(classes)), shares)


def _scorecard(model: Scorecard, code: Writer) -> Outputs:
    times = [code.let(f"term {at}", _times(each, code)) for at, each in enumerate(model.terms, 1)]
    totals, points, found = ["0"] * len(model.base), {}, None
    for at in model.scored:
        pairs = zip(model.points[:, at], times, strict=True)
        added = [f"{code.literal(size)} * {each}" for size, each in pairs if size]
        name = "points" if model.is_binary else f"points_{model.target.categories[at]}"
        totals[at] = points[name] = code.let(name, code.total([str(model.base[at]), *added]))

    def plus(amounts: Any) -> list[str]:
        pairs = zip(totals, amounts, strict=True)
        return [f"{total} + {code.literal(each)}" if each else total for total, each in pairs]

    if (own := model.positive) is not None and model.cutoff is not None:
        rivals = totals[:own] + totals[own + 1 :]
        found = own, code.all_of([f"{totals[own]} - {each} >= {model.cutoff}" for each in rivals])
    place = _decided(code, plus(model.handicaps), found)
    leads, unit = list(map(code.real, plus(-model.evens))), code.literal(model.scale.a_logit)
    top = code.let("top", code.greatest(leads, leads))
    logits = [code.let("logit", f"({each} - {top}) / {unit}") for each in leads]
    odds = [code.let("odds", f"exp({code.clipped(x, _LEAST_EXPONENT, math.inf)})") for x in logits]
    shares = [f"{each} / {code.total(odds)}" for each in odds]
    return _of_classes(model, code, place, range(len(totals)), shares) | points


def _decided(code: Writer, worth: list[str], found: tuple[int, str] | None) -> str:
    """The place of the class of most worth. `found` is a class's code, and when alone it wins."""
    places, first = [str(at + 1) for at in range(len(worth))], []
    if found:
        del worth[found[0]]
        first = [(found[1], places.pop(found[0]))]
    return code.let("class", code.case(first, code.greatest(worth, places)))


def _times(term: Term, code: Writer) -> str:
    special = [(code.passes((each,)), "0") for each in term.unless]
    if not (steps := term.steps):
        return code.case([*special, (code.passes(term.tests), "1")], "0")
    missing = min(max(steps.missing, steps.low), steps.high)
    inside = code.number(steps.feature, *map(float, (missing, steps.low, steps.high)))
    low, step = code.literal(float(steps.low)), code.literal(float(steps.step))
    return code.case(special, code.whole(f"({inside} - {low}) / {step} - {NEARLY_HALF} + 0.5"))


def _regression(model: RegressionRules, code: Writer, level: float | None) -> Outputs:
    def value(variable: Variable) -> str:
        if not isinstance(variable, str):
            return code.real(code.given(code.passes((variable,))))
        low, high, fill = model.ranges[variable]
        return code.number(variable, fill, low, high)

    def mean(words: str, figures: list[str]) -> str:
        """The last figure is that of the ELSE rule."""
        total = code.total(list(map(" * ".join, zip(weights, figures, strict=False))))
        matched = [(f"{whole} > 0", f"{total} / {whole}")] if weights else []
        return code.let(words, code.real(code.case(matched, figures[-1])))

    named = {each: code.let(f"{variable_text(each)} used", value(each)) for each in model.variables}
    weights = [
        code.let(f"rule {at}", code.real(code.given(code.passes(r.tests), code.literal(r.weight))))
        for at, r in enumerate(model.rules[:-1], 1)
    ]
    whole, formulas = code.let("weight", code.total(weights)), []
    for rule in model.rules:
        terms = [f"{code.literal(size)} * {named[each]}" for size, each in rule.formula.terms]
        formulas.append(code.total([code.literal(rule.intercept), *terms]))
    middle = code.let("prediction", code.clipped(mean("mean", formulas), *model.limits))
    if level is None:
        return {"prediction": middle}
    half = mean("half width", list(map(code.literal, model.half_widths(level))))
    low = code.clipped(f"{middle} - {half}", model.least_low, math.inf)
    return {"prediction": middle, "low": low, "high": f"{middle} + {half}"}
