"""The figures that a report leads with, the same on its page and in the terminal."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from parsimon.evaluation.intervals import Estimate
from parsimon.models.display import amount
from parsimon.report.study.baselines import Baseline
from parsimon.report.study.request import Request
from parsimon.report.study.steps import Study
from parsimon.wording import percent, quoted


def _three_places(number: float) -> str:
    return f"{number:z.3f}"


class Measure(NamedTuple):
    name: str
    meaning: str
    of: Callable[[Any], Estimate | None]
    """Takes scores."""
    show: Callable[[float], str]

    def mean(self, baseline: Baseline | None) -> float | None:
        values = [each.value for each in map(self.of, baseline.runs if baseline else ()) if each]
        return float(np.mean(values)) if values else None

    def text(self, baseline: Baseline | None) -> str:
        return "" if (value := self.mean(baseline)) is None else self.show(value)

    def interval(self, scores: Any) -> str:
        each = self.of(scores)
        return f"{self.show(each.low)} to {self.show(each.high)}" if each else ""


ACCURACY = Measure("accuracy", "right on held-out rows", attrgetter("accuracy"), percent)
R2 = Measure("R²", "of the variance is explained (R²)", attrgetter("r2"), _three_places)
MAE = Measure("mean absolute error", "is the mean error", attrgetter("mae"), amount)
_BALANCED = Measure(
    "balanced accuracy",
    "of each class is recognised, on average",
    attrgetter("balanced_accuracy"),
    percent,
)
_COST = Measure("cost", "is the cost of errors, a row", attrgetter("cost"), _three_places)
_AUC = Measure("AUC", "is the AUC, where guessing gets 0.5", attrgetter("auc"), _three_places)


def leading_measures(request: Request) -> list[Measure]:
    """Accuracy alone, unless it would hide what matters."""
    decision = request.named_decision
    if decision is None:
        return [R2, MAE]
    if not request.is_lopsided:
        return [ACCURACY]
    found = [_BALANCED] if decision.positive is None else _of_class(decision.positive)
    return [*found, *[_COST] * bool(decision.error_costs), _AUC, ACCURACY]


def _of_class(label: str) -> list[Measure]:
    return [
        Measure(
            f"recall of {quoted(label)}",
            f"of {quoted(label)} is found (recall)",
            lambda scores: scores.recalls.get(label),
            percent,
        ),
        Measure(
            "specificity",
            "of the others are cleared (specificity)",
            lambda scores: scores.specificities.get(label),
            percent,
        ),
    ]


def compared_sets(study: Study) -> dict[str, Baseline]:
    """By what they are called, the recommendation first."""
    decision = study.answer.request.decision
    guess = "cheapest guess" if decision and decision.error_costs else "most common class"
    sets = {
        "chosen features": Baseline([study.answer.scores]),
        "all features": study.all_features,
        "as many, at random": study.random_features,
        guess if decision else "always the mean": study.no_feature,
    }
    return {name: each for name, each in sets.items() if each is not None}


def failure(study: Study) -> str | None:
    """What does not predict better than chance, if the recommendation does not."""
    answer, everything = study.answer, study.all_features
    if answer.scores.better_than_chance:
        return None
    if not answer.source.complete or everything is None or not everything.complete:
        return "Nothing found in the time"
    return "No small set of features" if everything.runs[0].better_than_chance else "Nothing"


def change_text(change: float, measure: str) -> str:
    """A difference in a measure: of a share in points, and otherwise as it is."""
    if measure.endswith(("accuracy", "specificity")):
        return f"{100 * change:+z.1f} points".replace("-", "−")
    return f"{change:+z.3f}".replace("-", "−")
