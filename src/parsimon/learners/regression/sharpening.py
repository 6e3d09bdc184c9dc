"""Move a threshold from the edge of a bin to where the target really jumps."""

from dataclasses import replace

import numpy as np

from parsimon.data.binning import roundest
from parsimon.learners.regression.mixture import Mixture, fitted
from parsimon.learners.regression.moments import Floats

_PRICE = 10.0


def sharpened(mixture: Mixture, rule: int) -> Mixture:
    """With each threshold of the rule at the best place in the two bins that it parts."""
    sample, condition = mixture.sample, mixture.conditions[rule]
    for feature, (scale, span) in enumerate(zip(sample.scales, sample.spans, strict=True)):
        if scale.pools is None:
            for cut in np.flatnonzero(np.diff(condition[span][:-1])).tolist():
                mixture = _with_cut_moved(mixture, rule, feature, cut)
    return mixture


def _with_cut_moved(mixture: Mixture, rule: int, feature: int, cut: int) -> Mixture:
    sample, condition = mixture.sample, mixture.conditions[rule]
    scale, lower = sample.scales[feature], sample.spans[feature].start + cut
    widened = condition.copy()
    widened[lower : lower + 2] = True
    near = np.isin(sample.levels[:, feature], (lower, lower + 1))
    [column] = sample.table.select([sample.encoding.tested[feature]]).features
    values, places = np.unique(column.values[near], return_inverse=True)  # type: ignore[union-attr]
    if len(values) < 3:
        return mixture
    gains = (_gains(mixture, rule) * sample.matches(widened[None])[0])[near]
    running = np.cumsum(np.bincount(places, gains if condition[lower] else -gains))[:-1]
    best, present = running.argmax(), np.searchsorted(values, scale.cuts[cut], "right") - 1
    if running[best] - running[np.clip(present, 0, len(running) - 1)] <= _PRICE * mixture.noise:
        return mixture
    cuts = (*scale.cuts[:cut], roundest(*values[best : best + 2].tolist()), *scale.cuts[cut + 1 :])
    scales = tuple(replace(scale, cuts=cuts) if each is scale else each for each in sample.scales)
    encoding = replace(sample.encoding, schema=replace(sample.encoding.schema, scales=scales))
    moved = replace(sample, encoding=encoding, levels=encoding.sample(sample.table).levels)
    trial = fitted(moved, mixture.conditions, mixture.ridge)
    return trial if trial.score < mixture.score else mixture


def _gains(mixture: Mixture, rule: int) -> Floats:
    """What each row gains by being matched, with the rule's formula as it is."""
    targets, weights, savings = mixture.opening(rule)
    departure = mixture.sample.design @ (mixture.coefficients[rule] - mixture.shared)
    return savings - weights * (targets - departure) ** 2
