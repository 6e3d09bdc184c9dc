"""The probability from which a row is called positive, so that enough of them are found."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from parsimon.data.table import Table
from parsimon.models.decisions import Decision, Probabilities
from parsimon.models.model import ClassModel


def with_threshold(
    decision: Decision, table: Table, held_out: Probabilities, weights: Any = None
) -> Decision:
    """`held_out` gives each row of `table` its probabilities, from a model that did not see it.

    A new positive row is as likely to fall between any two of the n here, so calling the k
    likeliest positive finds k / (n + 1) of the new ones.
    """
    if decision.min_recall is None or decision.positive is None:
        return decision
    code = table.classes.categories.index(decision.positive)
    positives = table.classes.codes == code
    order = np.argsort(-held_out[positives, code], kind="stable")
    found = np.cumsum((np.ones(len(held_out)) if weights is None else weights)[positives][order])
    if not len(found):
        return decision
    place = min(np.searchsorted(found, decision.min_recall * (found[-1] + 1)), len(found) - 1)
    return _calling_from(decision, held_out[positives, code][order[place]])


def carried_over(
    decision: Decision, held_out: Probabilities, model: ClassModel, table: Table
) -> Decision:
    """For a `model` whose probabilities have another scale: it calls as many rows positive."""
    if decision.threshold is None or decision.positive is None:
        return decision
    code = table.classes.categories.index(decision.positive)
    spared = np.mean(held_out[:, code] < decision.threshold)
    own = model.probabilities(table)[:, code]
    return _calling_from(decision, np.quantile(own, spared, method="lower"))


def _calling_from(decision: Decision, probability: float) -> Decision:
    """A little lower, so that another machine's rounding cannot move a row across it."""
    return replace(decision, threshold=max(math.floor(probability * 1e9 - 1) / 1e9, 0.0))
