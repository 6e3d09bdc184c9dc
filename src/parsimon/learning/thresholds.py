"""The probability from which a row is called positive, so that enough of them are found."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from parsimon.models.decisions import Decision, Probabilities
from parsimon.tables.table import Table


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
    # A little lower, so that another machine's rounding cannot move a row across it.
    threshold = math.floor(held_out[positives, code][order[place]] * 1e9 - 1) / 1e9
    return replace(decision, threshold=max(threshold, 0.0))
