"""What each row counts for."""

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Table

_MANY_A_CLASS = 50


def row_counts(table: Table, *, effective: bool = False) -> NDArray[np.float64]:
    """Whole weights are copies of their row. Others are relative, so their scale changes nothing.

    Relative weights add up to the number of rows or, if `effective`, to the number of equal rows
    that would hold as much evidence (Kish), which is what a search should weigh its penalties by.
    """
    weights = table.row_weights
    if (weights == weights.round()).all():
        return weights
    weights = weights / weights.mean()
    if effective:
        weights = weights / np.mean(weights**2)
    return weights.astype(np.float32).astype(np.float64)  # without the last bits, which scale moves


def design_effect(table: Table) -> float:
    """How many of its rows say as much of the classes as one unrelated row. The rows must differ.

    Those of one subject say less. So do many rows of which none weighs 1: counts would include
    some single rows, so these are a survey's weights, or copies of the whole table.
    """
    weights, effect = table.row_weights, 1.0
    if len(table) >= _MANY_A_CLASS * len(table.classes.categories) and weights.min() >= 2:
        effect = float(weights @ weights / weights.sum())
    if table.groups is None:
        return effect
    groups = np.unique(table.groups, return_inverse=True)[1]
    together = apart = 0.0
    for code in np.unique(table.classes.codes):
        members = table.classes.codes == code
        residuals = weights * (members - np.average(members, weights=weights))
        together += np.square(np.bincount(groups, residuals)).sum()
        apart += residuals @ residuals
    return effect * max(float(together / (apart + 1e-12)), 1.0)
