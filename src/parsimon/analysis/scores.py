"""What held-out predictions say: accuracy with an interval, recalls, and whether it is luck."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parsimon.analysis.folds import Groups, Labels

_Z_OF_INTERVAL = 1.96  # 95%, two-sided
_Z_OF_LUCK = 3.09  # one in a thousand, one-sided; strict, since folds share their training rows


@dataclass(frozen=True)
class Estimate:
    """A share and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Scores:
    accuracy: Estimate
    balanced_accuracy: Estimate
    """The mean of the recalls."""
    recalls: dict[str, Estimate]
    """For each class that was tested, the share of its rows that were recognised."""
    confusion: NDArray[np.int64]
    """Shape (classes, classes); rows are the true classes, and columns the predicted."""
    better_than_chance: bool


def score(true: Labels, predicted: Labels, classes: tuple[str, ...], groups: Groups) -> Scores:
    confusion = np.zeros((len(classes), len(classes)), np.int64)
    np.add.at(confusion, (true, predicted), 1)
    right, sizes = true == predicted, confusion.sum(axis=1)
    return Scores(
        accuracy=estimate(right, np.ones(len(true)), groups),
        balanced_accuracy=estimate(right, 1 / sizes[true], groups),
        recalls={
            classes[label]: estimate(right, (true == label).astype(float), groups)
            for label in np.flatnonzero(sizes)
        },
        confusion=confusion,
        better_than_chance=_agreement(true, predicted, confusion, groups) > _Z_OF_LUCK,
    )


def estimate(right: NDArray[np.bool_], weights: NDArray[np.float64], groups: Groups) -> Estimate:
    """A weighted share with Wilson's interval, for as many independent rows as these are worth."""
    share = float(weights[right].sum() / weights.sum())
    # With no error to measure it by, a subject's rows are taken to count as one.
    deviations = weights * (right - share) if 0 < share < 1 else weights
    rows = weights.sum() ** 2 / (weights**2).sum() / _design_effect(deviations, groups)
    pull = _Z_OF_INTERVAL**2 / rows
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(
        share, float(np.clip(centre - half, 0, share)), float(np.clip(centre + half, share, 1))
    )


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
    inflation = _design_effect(excess - excess.mean(), groups)
    return float(excess.sum() / math.sqrt(len(true) * variance * inflation))


def _design_effect(deviations: NDArray[np.float64], groups: Groups) -> float:
    """How many times the variance of a sum grows because a group's rows go together."""
    if groups is None or not deviations.any():
        return 1.0
    return max(1.0, float((np.bincount(groups, deviations) ** 2).sum() / (deviations**2).sum()))
