"""Scores as JSON keys, the same wherever they are given."""

from collections.abc import Callable
from typing import Any

from parsimon.evaluation.intervals import Estimate
from parsimon.evaluation.scores import NumberScores, Scores


def score_keys(scores: Scores | NumberScores) -> dict[str, Any]:
    """Each figure, and under `intervals` the same keys with the two ends of its interval."""
    if not isinstance(scores, Scores):
        estimates: dict[str, Any] = {"r2": scores.r2, "mae": scores.mae, "rmse": scores.rmse}
        about: dict[str, Any] = {}
    else:
        estimates = {
            "accuracy": scores.accuracy,
            "balanced_accuracy": scores.balanced_accuracy,
            "auc": scores.auc,
            "log_loss": scores.log_loss,
            "cost": scores.cost,
            "recall": scores.recalls,
            "specificity": scores.specificities,
            "precision": scores.precisions,
        }
        about = {
            "classes": scores.classes,
            "positive": scores.positive,
            "confusion": scores.confusion.tolist(),
            "majority": scores.majority,
            "calibration_error": scores.calibration and scores.calibration.error,
        }
    return {
        "rows": scores.rows,
        **_mapped(estimates, lambda each: each.value),
        **about,
        "intervals": _mapped(estimates, lambda each: [each.low, each.high]),
    }


def _mapped(estimates: Any, pick: Callable[[Estimate], Any]) -> Any:
    if isinstance(estimates, dict):
        return {key: _mapped(each, pick) for key, each in estimates.items()}
    return estimates and pick(estimates)
