"""The recommendation: a set of features, the model to use it with, and that model's figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from parsimon.evaluation.scores import NumberScores, Scores
from parsimon.feature_selection.choosing import Recommendation, Step
from parsimon.models.model import Model
from parsimon.report.study.request import Request
from parsimon.report.study.trials import Trial, pooled_scores, predict

TIE = 0.005
"""Two models whose merits are no further apart test equally well."""


class Rival(NamedTuple):
    """The kind of model that was not taken."""

    kind: str
    measure: str
    """What decided."""
    behind: float
    """By how much it did worse. Within `TIE` of 0, it lost for being longer."""


@dataclass(frozen=True, eq=False)
class Answer:
    request: Request
    source: Trial
    """Where the features and the model come from."""
    trials: Sequence[Trial]
    """Where the figures come from: one for each fold, or else `source` alone."""
    model: Model
    scores: Scores | NumberScores
    rival: Rival | None

    @property
    def found(self) -> Recommendation:
        return self.source.found

    @property
    def is_cross_validated(self) -> bool:
        return self.source not in self.trials

    @property
    def features(self) -> tuple[str, ...]:
        return self.features_of(self.source)

    @property
    def cost(self) -> float:
        terms = self.request.terms
        return terms.cost(map(terms.names.index, self.features))

    def features_of(self, trial: Trial) -> tuple[str, ...]:
        """Those chosen, less any that the model has no use for and the user did not require."""
        read, terms = set(trial.models[self.model.kind].features_read()), self.request.terms
        needed = read.union(terms.names_of(terms.required))
        return tuple(name for name in trial.found.features if name in needed or not read)

    @property
    def curve(self) -> list[Step]:
        """The best set at each size or cost, with the recommended one in its place among them.

        A score belongs to a budget and not to one set, since each fold chose its own.
        """
        steps, price = self.found.steps, (self.cost, len(self.features))
        within = [each for each in steps if _price(each) <= price] or steps[:1]
        own = within[-1]._replace(features=self.features, cost=self.cost)
        return sorted([own, *(each for each in steps if _price(each) != price)], key=_price)


def best_answer(request: Request, source: Trial, trials: Sequence[Trial]) -> Answer:
    """With the kind of model that did better in `trials`; on a tie, the one with fewer tests."""
    scores = {
        kind: pooled_scores(request, [predict(request, t.models[kind], t.fold) for t in trials])
        for kind in source.models
    }
    measure = _deciding_measure(request)
    merits = {kind: _merit(request, measure, each) for kind, each in scores.items()}
    best = min(
        (kind for kind in merits if merits[kind] >= max(merits.values()) - TIE),
        key=lambda kind: (not source.models[kind].complete, _tests(source.models[kind])),
    )
    rivals = (Rival(kind, measure, merits[best] - merits[kind]) for kind in merits if kind != best)
    return Answer(request, source, trials, source.models[best], scores[best], next(rivals, None))


def _price(step: Step) -> tuple[float, int]:
    return step.cost, len(step.features)


def _tests(model: Model) -> int:
    """A numeric term, or the default rule, counts as one."""
    return sum(len(part.tests) or 1 for part in model.parts)


def _deciding_measure(request: Request) -> str:
    decision = request.decision
    if decision is None:
        return "R²"
    if decision.min_recall is not None:
        return "specificity"
    if decision.error_costs:
        return "cost"
    if request.measure == "score":  # the user's own scorer, which needs an estimator
        return "balanced accuracy" if request.is_lopsided else "accuracy"
    return request.measure


def _merit(request: Request, measure: str, scores: Scores | NumberScores) -> float:
    """Higher is better. A model that clearly misses the recall asked for ranks by that alone."""
    if isinstance(scores, NumberScores):
        return scores.r2.value if scores.r2 else 0.0
    if measure == "specificity":
        assert request.decision and request.decision.min_recall and scores.positive is not None
        recall = scores.recalls.get(scores.positive)
        if recall and recall.high < request.decision.min_recall:
            return recall.value - 1
        estimate = scores.specificities.get(scores.positive)
    else:
        estimate = getattr(scores, measure.lower().replace(" ", "_"))
    value = estimate.value if estimate else 0.0
    return -value if measure in ("cost", "log loss") else value
