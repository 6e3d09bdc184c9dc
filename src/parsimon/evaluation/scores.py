"""What predictions of known classes or numbers say, each figure with its 95% interval."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.evaluation.intervals import Estimate, Groups, design_effect, mean_of, share_of
from parsimon.models.decisions import Decision, Probabilities

Labels = NDArray[np.integer]

_Z_OF_LUCK = 3.09  # one in a thousand, one-sided; strict, since folds share their training rows
_LEAST_PROBABILITY = 1e-15
_CALIBRATION_BINS = 10
_LIKELIEST_CLASS = Decision()


class Calibration(NamedTuple):
    """Bins of about equal count, by the probability given. Equal probabilities share a bin."""

    given: NDArray[np.float64]
    observed: NDArray[np.float64]
    rows: NDArray[np.int64]

    @property
    def error(self) -> float:
        return float(np.average(np.abs(self.given - self.observed), weights=self.rows))


@dataclass(frozen=True, eq=False)
class Scores:
    classes: tuple[str, ...]
    positive: str | None
    """The class that was named as such; of two, by default the costlier to miss, or the rarer."""
    confusion: NDArray[np.int64]
    """Shape (classes, classes); rows are the true classes, and columns the predicted."""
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

    @property
    def majority(self) -> float:
        """The accuracy of always naming the commonest class."""
        return int(self.confusion.sum(axis=1).max()) / self.rows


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


def score(
    true: Labels,
    predicted: Labels,
    classes: tuple[str, ...],
    groups: Groups = None,
    probabilities: Probabilities | None = None,
    decision: Decision = _LIKELIEST_CLASS,
) -> Scores:
    """`true` and `predicted` index `classes`. The rows of a group are not taken as independent."""
    confusion = np.zeros((len(classes), len(classes)), np.int64)
    np.add.at(confusion, (true, predicted), 1)
    right, sizes = true == predicted, confusion.sum(axis=1)
    positive = decision.positive_code(classes, sizes)

    def by_class(hits: Any, among: Any) -> dict[str, Estimate]:
        masks = ((code, among(code)) for code in range(len(classes)))
        return {classes[at]: share_of(hits(at), rows, groups) for at, rows in masks if rows.any()}

    return Scores(
        classes=classes,
        positive=None if positive is None else classes[positive],
        confusion=confusion,
        accuracy=share_of(right, np.ones(len(true)), groups),
        balanced_accuracy=share_of(right, 1 / sizes[true], groups),
        cost=mean_of(decision.costs(classes)[true] * ~right, groups, low=0),
        recalls=by_class(lambda _: right, lambda code: true == code),
        specificities=by_class(lambda code: predicted != code, lambda code: true != code),
        precisions=by_class(lambda _: right, lambda code: predicted == code),
        better_than_chance=_agreement(true, predicted, confusion, groups) > _Z_OF_LUCK,
        **_of_probabilities(true, predicted, probabilities, positive, groups),
    )


def score_numbers(true: Any, predicted: Any, groups: Groups = None) -> NumberScores:
    unit = max(np.abs(true).max(), np.abs(predicted).max()) or 1.0  # so that no square overflows
    errors, spread = (
        np.abs(true / unit - predicted / unit),
        (true / unit - (true / unit).mean()) ** 2,
    )
    squared, r2 = mean_of(errors**2, groups, low=0), None
    if np.ptp(true):
        unexplained = squared.value / spread.mean()
        influences = (errors**2 - unexplained * spread) / spread.mean()
        r2 = mean_of(1 - unexplained - influences, groups, high=1)
    return NumberScores(
        true,
        predicted,
        r2,
        mae=mean_of(errors, groups, low=0).mapped(lambda each: each * unit),
        rmse=squared.mapped(lambda each: math.sqrt(each) * unit),
    )


def _of_probabilities(
    true: Labels, predicted: Labels, probabilities: Any, positive: int | None, groups: Groups
) -> dict[str, Any]:
    if probabilities is None:
        return {}
    rows, present = np.arange(len(true)), np.unique(true).tolist()
    losses = -np.log(np.maximum(probabilities[rows, true], _LEAST_PROBABILITY))
    named = predicted if positive is None else positive
    found = {
        "log_loss": mean_of(losses, groups, low=0),
        "calibration": _calibration(probabilities[rows, named], true == named),
    }
    if len(present) > 1 and positive in (None, *present):
        judged = present if positive is None else [positive]
        each = sum(_auc_by_row(probabilities[:, code], true == code) for code in judged)
        found["auc"] = mean_of(each / len(judged), groups, 0, 1)
        if positive is not None:
            found["roc"] = _roc(probabilities[:, positive], true == positive)
    return found


def _tallies(given: NDArray[np.float64], is_positive: NDArray[np.bool_]) -> tuple[Any, Any, Any]:
    """Each row's rank among the distinct values, and each one's share of either kind of row."""
    _, ranks = np.unique(given, return_inverse=True)
    positives, negatives = np.bincount(ranks, is_positive), np.bincount(ranks, ~is_positive)
    return ranks, positives / positives.sum(), negatives / negatives.sum()


def _auc_by_row(given: NDArray[np.float64], is_positive: NDArray[np.bool_]) -> Any:
    """Values whose mean is the AUC, and whose spread gives DeLong's variance of it."""
    ranks, positives, negatives = _tallies(given, is_positive)
    beats, beaten_by = (
        np.cumsum(negatives) - negatives / 2,
        1 - np.cumsum(positives) + positives / 2,
    )
    auc, share = positives @ beats, is_positive.mean()
    return auc + np.where(
        is_positive, (beats[ranks] - auc) / share, (beaten_by[ranks] - auc) / (1 - share)
    )


def _roc(given: NDArray[np.float64], is_positive: NDArray[np.bool_]) -> tuple[Any, Any]:
    _, positives, negatives = _tallies(given, is_positive)
    return np.cumsum([0, *negatives[::-1]]), np.cumsum([0, *positives[::-1]])


def _calibration(given: NDArray[np.float64], came_true: NDArray[np.bool_]) -> Calibration:
    bins = np.searchsorted(np.sort(given), given) * _CALIBRATION_BINS // len(given)
    rows = np.bincount(bins)
    means = (np.bincount(bins, each)[rows > 0] / rows[rows > 0] for each in (given, came_true))
    return Calibration(next(means), next(means), rows[rows > 0])


def _agreement(
    true: Labels, predicted: Labels, confusion: NDArray[np.int64], groups: Groups
) -> float:
    """By how many standard errors the predictions beat unrelated ones: the test of kappa."""
    actual, said = confusion.sum(axis=1) / len(true), confusion.sum(axis=0) / len(true)
    expected = actual @ said
    variance = expected + expected**2 - (actual * said) @ (actual + said)
    if variance < 1e-12:  # one class is always predicted
        return 0.0
    excess = (true == predicted) - actual[predicted] - said[true] + expected
    inflation = design_effect(excess - excess.mean(), groups)
    return float(excess.sum() / math.sqrt(len(true) * variance * inflation))
