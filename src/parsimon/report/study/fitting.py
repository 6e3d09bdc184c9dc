"""The recommendation: features, a kind of model and the model, all found anew inside each fold."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from parsimon.data.table import Table
from parsimon.deadline import Deadline
from parsimon.evaluation.scores import NumberScores, Scores
from parsimon.evaluation.splitting import Fold, folds_of, sample_rows, targets_of
from parsimon.evaluation.thresholds import flagged_share, flagging
from parsimon.evaluation.validation import Learn, Validation, predictions_of
from parsimon.feature_selection.choosing import Recommendation, Step, choose_features
from parsimon.models.model import Model
from parsimon.report.study.request import Request

SCORECARD, RULE_LIST, REGRESSION_RULES = "scorecard", "rule list", "regression rules"
TIE = 0.005
"""Two models whose merits are no further apart test equally well."""

# Of the time left, each in turn.
_FEATURES_SHARE, _KIND_SHARE = 0.55, 0.6
_INNER_FOLDS, _ROWS_TESTED, _MOST_COMPARED = 3, 1000, 15_000
_LEAST_SECONDS = 0.5
"""What a model always gets, since one with nothing in it would say nothing of the features."""


class Rival(NamedTuple):
    """The kind of model that was not taken."""

    kind: str
    behind: float
    """By how much it did worse. Within `TIE` of 0, it lost for being longer."""


@dataclass(frozen=True, eq=False)
class FoldFit:
    """What came of a fold's training rows. Its test rows had no say in any of it."""

    fold: Fold
    found: Recommendation
    model: Model
    rival: Rival | None
    complete: bool
    features: tuple[str, ...]
    """Those chosen, less any that the model has no use for and the user did not require."""


@dataclass(frozen=True, eq=False)
class Answer:
    request: Request
    source: FoldFit
    """Where the features and the model come from."""
    fits: Sequence[FoldFit]
    """Where the figures come from: one for each fold, or else `source` alone."""

    @cached_property
    def validation(self) -> Validation:
        table, tested = self.request.table, []
        for fit in self.fits:
            share = None if fit is self.source else self._flagged
            model = flagging(share, fit.model, table.select(fit.features).take(fit.fold.train))
            tested.append(predictions_of(model, table, fit.fold))
        return self.request.pooled(tested)

    @property
    def scores(self) -> Scores | NumberScores:
        return self.validation.scores

    @property
    def model(self) -> Model:
        return self.source.model

    @property
    def found(self) -> Recommendation:
        return self.source.found

    @property
    def features(self) -> tuple[str, ...]:
        return self.source.features

    @property
    def is_cross_validated(self) -> bool:
        return self.source not in self.fits

    @property
    def cost(self) -> float:
        terms = self.request.terms
        return terms.cost(map(terms.names.index, self.features))

    @property
    def curve(self) -> list[Step]:
        """The best set at each size or cost, with the recommended one in its place among them.

        A score belongs to a budget and not to one set, since each fold chose its own.
        """
        steps, budget = self.found.steps, (self.cost, len(self.features))
        within = [each for each in steps if _budget(each) <= budget] or steps[:1]
        own = within[-1]._replace(features=self.features, cost=self.cost)
        return sorted([own, *(each for each in steps if _budget(each) != budget)], key=_budget)

    def learner(self, kind: str, features: Sequence[str]) -> Learn:
        """Of a model to compare with this one. Under a least recall, it flags as many rows."""
        request, share = self.request, self._flagged
        return lambda rows, deadline: flagging(
            share, _learn(request, kind, features, rows, deadline), rows
        )

    @cached_property
    def _flagged(self) -> float | None:
        rows = self.request.table.select(self.features).take(self.source.fold.train)
        return flagged_share(self.model, rows)


def fit_fold(request: Request, fold: Fold, deadline: Deadline, *, final: bool) -> FoldFit:
    """Only a `final` model, which may be handed over, gets a threshold or intervals of its own."""
    rows = request.table.take(fold.train)
    found = choose_features(
        rows, request.settings, deadline=deadline.share(_FEATURES_SHARE), n_jobs=1
    )
    comparing = deadline.share(_KIND_SHARE)
    kind, rival = better_kind(request, rows.select(found.features), comparing)
    complete = found.complete and (rival is not None or not comparing.passed)
    model = _learn(request, kind, found.features, rows, deadline, final)
    needed = {*model.features_read(), *request.terms.names_of(request.terms.required)}
    features = tuple(name for name in found.features if name in needed or not model.reads)
    return FoldFit(fold, found, model, rival, complete and model.complete, features)


def better_kind(request: Request, rows: Table, deadline: Deadline) -> tuple[str, Rival | None]:
    """The one that does better in folds of `rows`; on a tie, the one with fewer conditions.

    It is the scorecard if one was asked for, and with no time or no rows to compare them.
    """
    if request.decision is None:
        return REGRESSION_RULES, None
    if request.card:
        return SCORECARD, None
    seed, merits, sizes = request.settings.seed, {}, {}
    rows = rows.take(sample_rows(targets_of(rows), _MOST_COMPARED, seed))
    folds = folds_of(rows, _INNER_FOLDS, seed)[: math.ceil(_INNER_FOLDS * _ROWS_TESTED / len(rows))]
    for kind in (SCORECARD, RULE_LIST):
        models = [
            _learn(request, kind, rows.names, rows.take(fold.train), deadline)
            for fold in deadline.while_time_lasts(folds)
        ]
        if not folds or sum(model.complete for model in models) < len(folds):
            return SCORECARD, None
        tested = [predictions_of(m, rows, fold) for m, fold in zip(models, folds, strict=True)]
        scores = Validation.pooled(rows, tested, request.named_decision).scores
        merits[kind] = merit.value if (merit := request.deciding_measure.merit(scores)) else 0.0
        # A numeric term, or the default rule, counts as one condition.
        sizes[kind] = sum(len(part.tests) or 1 for model in models for part in model.parts)
    best, other = sorted(
        merits, key=lambda kind: (merits[kind] < max(merits.values()) - TIE, sizes[kind])
    )
    return best, Rival(other, merits[best] - merits[other])


def _learn(
    request: Request,
    kind: str,
    features: Sequence[str],
    rows: Table,
    deadline: Deadline,
    final: bool = False,
) -> Model:
    """A model that reads no other `features`, from these `rows` of the request's table."""
    table, decision, seed = request.table, request.decision, request.settings.seed
    parameters: dict[str, Any] = {"keep": tuple(features), "random_state": seed}
    if decision is not None:
        parameters |= {
            "positive": decision.positive,
            "error_cost": dict(decision.error_costs) or None,
            "min_recall": decision.min_recall if final else None,
        }
    if kind == SCORECARD:
        parameters |= request.card_keywords(features)
    rows = rows.select(features).take(sample_rows(targets_of(rows), request.most_rows, seed))
    more = {"intervals": final} if decision is None else {}
    model = _learner(kind)(rows, time_limit=deadline.as_limit(_LEAST_SECONDS), **parameters, **more)
    model = replace(model, names=table.names, named=table.named)
    return replace(model, parameters=parameters | {"ignore": model.ignored})


def _learner(kind: str) -> Callable[..., Model]:
    """Each is imported only if it is needed, since it loads kernels."""
    if kind == SCORECARD:
        from parsimon.learners.scorecard.training import learn_scorecard

        return learn_scorecard
    if kind == RULE_LIST:
        from parsimon.learners.rule_list.training import learn_rule_list

        return learn_rule_list
    from parsimon.learners.regression.api import learn_regression_rules

    return learn_regression_rules


def _budget(step: Step) -> tuple[float, int]:
    return step.cost, len(step.features)
