"""What predictions of known classes or numbers say, each figure with its 95% interval."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import NumericColumn, Table
from parsimon.evaluation.intervals import (
    Estimate,
    Floats,
    Groups,
    area_of,
    mean_of,
    mean_share,
    share_of,
    variance_of_sum,
    widening,
)
from parsimon.models.decisions import Decision, Probabilities

Labels = NDArray[np.integer]
Mask = NDArray[np.bool_]

_Z_OF_CHANCE = 3.09  # one in a thousand, one-sided; strict, since folds share their training rows
_LEAST_PROBABILITY = 1e-15
_CALIBRATION_BINS = 10
_PERIODS = 20
_LIKELIEST_CLASS = Decision()


class Calibration(NamedTuple):
    """Bins of about equal count, by the probability given. Equal probabilities share a bin."""

    given: NDArray[np.float64]
    observed: NDArray[np.float64]
    weights: Floats

    @property
    def error(self) -> float:
        return float(np.average(np.abs(self.given - self.observed), weights=self.weights))


@dataclass(frozen=True, eq=False)
class Scores:
    classes: tuple[str, ...]
    positive: str | None
    """The class that was named as such; of two, by default the costlier to miss, or the rarer."""
    confusion: NDArray[np.int64]
    """Shape (classes, classes); counts of rows, by true class and then by predicted."""
    majority: float
    """The accuracy of always naming the commonest class."""
    accuracy: Estimate
    balanced_accuracy: Estimate
    """The mean of the recalls."""
    cost: Estimate
    """Of the errors, for each row."""
    recalls: dict[str, Estimate]
    """For each class that was tested, the share of its rows that were recognised."""
    specificities: dict[str, Estimate]
    """The share of the other rows that were not given the class."""
    precisions: dict[str, Estimate]
    """For each class that was predicted, the share of those predictions that were right."""
    better_than_chance: bool
    auc: Estimate | None = None
    """For the positive class, or else the mean of each class against the rest."""
    log_loss: Estimate | None = None
    calibration: Calibration | None = None
    """Of the probability of the positive class, or else of the predicted one."""
    roc: tuple[NDArray[np.float64], NDArray[np.float64]] | None = None
    """The false and the true positive rate at each threshold, if there is a positive class."""

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    def to_dict(self) -> dict[str, Any]:
        estimates = {
            "accuracy": self.accuracy,
            "balanced_accuracy": self.balanced_accuracy,
            "auc": self.auc,
            "log_loss": self.log_loss,
            "cost": self.cost,
            "recall": self.recalls,
            "specificity": self.specificities,
            "precision": self.precisions,
        }
        return _keys(self.rows, estimates) | {
            "classes": self.classes,
            "positive": self.positive,
            "confusion": self.confusion.tolist(),
            "majority": self.majority,
            "calibration_error": self.calibration and self.calibration.error,
        }


@dataclass(frozen=True, eq=False)
class NumberScores:
    true: NDArray[np.float64]
    predicted: NDArray[np.float64]
    r2: Estimate | None
    """None if the true values are all the same."""
    mae: Estimate
    rmse: Estimate

    @property
    def rows(self) -> int:
        return len(self.true)

    @property
    def better_than_chance(self) -> bool:
        return self.r2 is not None and self.r2.low > 0

    def to_dict(self) -> dict[str, Any]:
        return _keys(self.rows, {"r2": self.r2, "mae": self.mae, "rmse": self.rmse})


def _keys(rows: int, estimates: dict[str, Any]) -> dict[str, Any]:
    """Each figure, and under `intervals` the same keys with the two ends of its interval."""

    def picked(each: Any, ends: bool) -> Any:
        if isinstance(each, dict):
            return {key: picked(value, ends) for key, value in each.items()}
        return each and ([each.low, each.high] if ends else each.value)

    return {"rows": rows, **picked(estimates, False), "intervals": picked(estimates, True)}


def score_rows(
    rows: Table, predicted: Any, probabilities: Any = None, decision: Decision | None = None
) -> Scores | NumberScores:
    """Score predictions of the target of `rows`, by their weights, groups and order."""
    groups, weights = dependence_of(rows), rows.row_weights
    if isinstance(rows.target, NumericColumn):
        return score_numbers(rows.target.values, predicted, groups, weights)
    true, classes = rows.classes.codes, rows.classes.categories
    return score(true, predicted, classes, groups, probabilities, decision or Decision(), weights)


def dependence_of(rows: Table) -> Groups:
    """The rows whose errors go together: those of a subject, or else those of a period."""
    if rows.order is None or "groups" in rows.roles:
        return rows.groups
    periods = np.searchsorted(np.sort(rows.order), rows.order) * _PERIODS // len(rows)
    is_coarser = rows.groups is None or len(np.unique(rows.groups)) > _PERIODS
    return periods if is_coarser and len(np.unique(periods)) > _PERIODS / 2 else rows.groups


def score(
    true: Labels,
    predicted: Labels,
    classes: tuple[str, ...],
    groups: Groups = None,
    probabilities: Probabilities | None = None,
    decision: Decision = _LIKELIEST_CLASS,
    weights: Floats | None = None,
) -> Scores:
    """`true` and `predicted` index `classes`. The rows of a group are not taken as independent."""
    parts = np.full(len(true), 1.0) if weights is None else weights / weights.mean()
    confusion = np.zeros((len(classes), len(classes)), np.int64)
    np.add.at(confusion, (true, predicted), 1)
    right, sizes = true == predicted, np.bincount(true, parts, len(classes))
    positive = decision.positive_code(classes, sizes)

    def by_class(hits: Any, among: Any) -> dict[str, Estimate]:
        masks = ((code, among(code)) for code in range(len(classes)))
        return {
            classes[at]: share_of(hits(at), parts * rows, groups)
            for at, rows in masks
            if rows.any()
        }

    recalls = by_class(lambda _: right, lambda code: true == code)
    ranking = _of_probabilities(true, predicted, probabilities, positive, parts, groups)
    stakes = parts * decision.costs(classes)[true]
    return Scores(
        classes=classes,
        positive=None if positive is None else classes[positive],
        confusion=confusion,
        majority=float(sizes.max() / sizes.sum()),
        accuracy=share_of(right, parts, groups),
        balanced_accuracy=mean_share(
            list(recalls.values()), share_of(right, parts / sizes[true], groups)
        ),
        cost=share_of(~right, stakes, groups).mapped(lambda share: share * stakes.mean()),
        recalls=recalls,
        specificities=by_class(lambda code: predicted != code, lambda code: true != code),
        precisions=by_class(lambda _: right, lambda code: predicted == code),
        better_than_chance=_ranks_above_chance(ranking.get("auc"))
        or _beats_chance(true, predicted, len(classes), parts, groups),
        **ranking,
    )


def score_numbers(
    true: Floats, predicted: Floats, groups: Groups = None, weights: Floats | None = None
) -> NumberScores:
    weights = np.ones(len(true)) if weights is None else weights
    unit = max(np.abs(true).max(), np.abs(predicted).max()) or 1.0  # so that no square overflows
    errors = np.abs(true / unit - predicted / unit)
    spreads = (true / unit - np.average(true / unit, weights=weights)) ** 2
    spread, r2 = np.average(spreads, weights=weights), None
    # If no row is off at all, the next may still be off by as much as the mean would be.
    worst = 0 if errors.max() > 1e-12 else math.sqrt(spread) or 1
    squared = mean_of(errors**2, weights, groups, worst**2)
    if np.ptp(true):
        influences = errors**2 - squared.value * spreads / spread
        r2 = mean_of(errors**2, weights, groups, worst**2, influences)
    return NumberScores(
        true,
        predicted,
        r2 and r2.mapped(lambda each: 1 - each / spread),
        mae=mean_of(errors, weights, groups, worst).mapped(lambda each: each * unit),
        rmse=squared.mapped(lambda each: math.sqrt(each) * unit),
    )


def _of_probabilities(
    true: Labels,
    predicted: Labels,
    probabilities: Any,
    positive: int | None,
    weights: Floats,
    groups: Groups,
) -> dict[str, Any]:
    if probabilities is None:
        return {}
    rows, present = np.arange(len(true)), np.unique(true).tolist()
    losses = -np.log(np.clip(probabilities[rows, true], _LEAST_PROBABILITY, 1))
    named = predicted if positive is None else positive
    # A row that is as sure as most are, but wrong, may not have turned up yet.
    doubt = max(float(np.median(1 - probabilities.max(axis=1))), 1 / (len(true) + 1))
    found = {
        "log_loss": mean_of(losses, weights, groups, -math.log(doubt)),
        "calibration": _calibration(probabilities[rows, named], true == named, weights),
    }
    if len(present) > 1 and positive in (None, *present):
        ranked = present if positive is None else [positive]
        areas = [_area(probabilities[:, code], true == code, weights) for code in ranked]
        found["auc"] = area_of(areas, weights, groups)
        if positive is not None:
            _, positives, negatives = _tallies(
                probabilities[:, positive], true == positive, weights
            )
            found["roc"] = np.cumsum([0, *negatives[::-1]]), np.cumsum([0, *positives[::-1]])
    return found


def _tallies(given: Floats, is_positive: Mask, weights: Floats) -> tuple[Any, Floats, Floats]:
    """Each row's rank among the distinct values, and each one's share of either kind of row."""
    _, ranks = np.unique(given, return_inverse=True)
    positives, negatives = (np.bincount(ranks, weights * (is_positive == k)) for k in (True, False))
    return ranks, positives / positives.sum(), negatives / negatives.sum()


def _area(given: Floats, is_positive: Mask, weights: Floats) -> tuple[float, Floats, Mask]:
    """The AUC, with the influences whose squares add up to DeLong's variance of it."""
    ranks, positives, negatives = _tallies(given, is_positive, weights)
    beats = np.cumsum(negatives) - negatives / 2
    beaten_by = 1 - np.cumsum(positives) + positives / 2
    auc, sizes = float(positives @ beats), np.bincount(is_positive, weights)
    placements = np.where(is_positive, beats[ranks], beaten_by[ranks])
    return auc, (placements - auc) * weights / sizes[is_positive.astype(np.intp)], is_positive


def _calibration(given: Floats, came_true: Mask, weights: Floats) -> Calibration:
    bins = np.searchsorted(np.sort(given), given) * _CALIBRATION_BINS // len(given)
    sizes = np.bincount(bins, weights).astype(float)
    used = sizes > 0
    means = (np.bincount(bins, weights * each)[used] / sizes[used] for each in (given, came_true))
    return Calibration(next(means), next(means), sizes[used])


def _ranks_above_chance(auc: Estimate | None) -> bool:
    """A model can rank a rare class well, and yet never predict it."""
    return auc is not None and auc.value - 0.5 > (auc.value - auc.low) * _Z_OF_CHANCE / 1.96


def _beats_chance(
    true: Labels, predicted: Labels, classes: int, weights: Floats, groups: Groups
) -> bool:
    """Whether the predictions beat unrelated ones: the test of Cohen's kappa."""
    parts = weights / weights.sum()
    actual, said = np.bincount(true, parts, classes), np.bincount(predicted, parts, classes)
    expected = actual @ said
    variance = expected + expected**2 - (actual * said) @ (actual + said)
    if variance < 1e-12:  # one class is always predicted
        return False
    excess = (true == predicted) - actual[predicted] - said[true] + expected
    seen = variance_of_sum(parts * (excess - parts @ excess), parts, groups)
    variance = max(variance * (parts @ parts), seen * widening(parts, groups, _Z_OF_CHANCE))
    return bool(parts @ excess > _Z_OF_CHANCE * math.sqrt(variance))
