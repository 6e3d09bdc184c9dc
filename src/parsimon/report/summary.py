"""The report as plain data: what `--json` prints and `Report.to_dict` gives."""

from math import isnan
from typing import Any

from parsimon.evaluation.measures import ACCURACY, MAE, R2
from parsimon.evaluation.scores import Scores
from parsimon.models.json_data import JsonDict, json_data
from parsimon.report.study.fitting import Answer
from parsimon.report.study.steps import Study


def summary(study: Study) -> JsonDict:
    answer, stability = study.answer, study.stability
    encoded, model = answer.request.encoded, answer.model
    return json_data(
        {
            "target": encoded.target,
            "features": answer.features,
            "cost": answer.cost,
            "model": {
                "kind": model.kind,
                f"{model.noun}s": model.records(),
                **({"base_points": model.base_points} if hasattr(model, "base_points") else {}),
            },
            **_figures(study),
            "better_than_chance": answer.scores.better_than_chance,
            "better_than_random": study.better_than_random,
            "leaks": [leak.column for leak in study.leaks],
            "held_out": answer.validation.to_dict(),
            "held_out_features": [fit.features for fit in answer.fits],
            "held_out_models": [fit.model.kind for fit in answer.fits],
            "test": study.test and study.test.scores.to_dict(),
            "judge": answer.found.evaluator,
            "curve": _curve(answer),
            "alternatives": [each._asdict() for each in study.alternatives],
            "stability": {"chosen": stability.chosen, "shuffled": stability.shuffled},
            "ignored": encoded.ignored,
            "bins": encoded.bins,
            "complete": not study.partial,
            "notices": [*study.shared_notices, *study.doubts, *study.partial],
        }
    )


def _figures(study: Study) -> dict[str, Any]:
    scores = study.answer.scores
    others = {"all": study.all_features, "random": study.random_features}
    if not isinstance(scores, Scores):
        return {
            "r2": scores.r2 and scores.r2.value,
            "mae": scores.mae.value,
            **{f"r2_{name}": each and each.mean(R2) for name, each in others.items()},
            **{f"mae_{name}": each and each.mean(MAE) for name, each in others.items()},
        }
    return {
        "accuracy": scores.accuracy.value,
        "accuracy_interval": [scores.accuracy.low, scores.accuracy.high],
        "balanced_accuracy": scores.balanced_accuracy.value,
        "recalls": {label: recall.value for label, recall in scores.recalls.items()},
        **{f"accuracy_{name}": each and each.mean(ACCURACY) for name, each in others.items()},
        "accuracy_majority": scores.majority,
    }


def _curve(answer: Answer) -> list[JsonDict]:
    """Each set with the evaluator's score, and the share of the pairs of rows that it separates."""
    request, points = answer.request, []
    terms = request.terms
    separation = request.settings.separation(request.encoded, terms)
    for step in answer.curve:
        missed = separation.missed(tuple(map(terms.names.index, step.features)))
        points.append(
            {
                "features": step.features,
                "cost": step.cost,
                "score": None if isnan(step.score) else step.score,
                "separated": separation.share(missed),
                "optimal": not missed and not separation.sampled,
            }
        )
    return points
