"""One trial: choose features from some rows, learn each kind of model, and predict the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Deadline
from parsimon.evaluation.scores import NumberScores, Scores
from parsimon.evaluation.splitting import Fold, sample_rows, targets_of
from parsimon.feature_selection.choosing import Recommendation, choose_features
from parsimon.learners.scorecard.training import learn_scorecard
from parsimon.models.model import ClassModel, Model
from parsimon.report.study.request import Request

SCORECARD, RULE_LIST, REGRESSION_RULES = "scorecard", "rule list", "regression rules"

_CHOOSING_SHARE = 0.7
_LEAST_SECONDS = 0.5
"""What a model always gets, since one with nothing in it would say nothing of the features."""


class Predictions(NamedTuple):
    """Of the rows that a fold holds out."""

    fold: Fold
    predicted: NDArray[Any]
    probabilities: NDArray[np.float64] | None
    complete: bool
    """False if time cut the model's learning short."""


@dataclass(frozen=True, eq=False)
class Trial:
    fold: Fold
    found: Recommendation
    models: dict[str, Model]
    """By kind. One that there was no time for is left out."""
    complete: bool


def run_trial(request: Request, fold: Fold, deadline: Deadline) -> Trial:
    found = choose_features(
        replace(request.table, groups=request.groups).take(fold.train),
        request.settings,
        deadline=deadline.share(_CHOOSING_SHARE),
        n_jobs=1,
    )
    kinds = (SCORECARD, RULE_LIST) if request.decision else (REGRESSION_RULES,)
    models = {
        kind: learn(request, kind, found.features, fold, deadline.share(1 / (len(kinds) - done)))
        for done, kind in enumerate(deadline.while_time_lasts(kinds, at_least=1))
    }
    finished = sum(model.complete for model in models.values())
    return Trial(fold, found, models, found.complete and finished == len(kinds))


def learn(
    request: Request, kind: str, features: Sequence[str], fold: Fold, deadline: Deadline
) -> Model:
    """A model that reads no other `features`, from the fold's training rows."""
    table, decision = request.table, request.decision
    parameters: dict[str, Any] = {"keep": tuple(features), "random_state": request.settings.seed}
    if decision is not None:
        parameters |= {
            "positive": decision.positive,
            "error_cost": dict(decision.error_costs) or None,
            "min_recall": decision.min_recall,
        }
    sample = sample_rows(targets_of(table)[fold.train], request.most_rows, request.settings.seed)
    rows = table.select(features).take(fold.train[sample])
    model = _learner(kind)(rows, time_limit=deadline.as_limit(_LEAST_SECONDS), **parameters)
    model = replace(model, names=table.names, named=table.named)
    return replace(model, parameters=parameters | {"ignore": model.ignored})


def predict(request: Request, model: Model, fold: Fold) -> Predictions:
    rows = request.table.select(column.name for column in model.columns).take(fold.test)
    probabilities = model.probabilities(rows) if isinstance(model, ClassModel) else None
    return Predictions(fold, model.predict(rows), probabilities, model.complete)


def pooled_scores(request: Request, folds: Sequence[Predictions]) -> Scores | NumberScores:
    shares = [each.probabilities for each in folds if each.probabilities is not None]
    return request.scores(
        np.concatenate([each.fold.test for each in folds]),
        np.concatenate([each.predicted for each in folds]),
        np.concatenate(shares) if shares else None,
    )


def _learner(kind: str) -> Callable[..., Model]:
    """The learners with kernels are imported only if they are needed."""
    if kind == SCORECARD:
        return learn_scorecard
    if kind == RULE_LIST:
        from parsimon.learners.rule_list.training import learn_rule_list

        return learn_rule_list
    from parsimon.learners.regression.api import learn_regression_rules

    return learn_regression_rules
