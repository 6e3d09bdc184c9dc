"""Intervals by cross-conformal prediction, with errors scaled by the rules that match.

Vovk (2015), "Cross-conformal predictors". Each rule's spread is the mean held-out error on its
rows. The quantiles of a row's error over its rules' spread then give an interval at any level.
"""

from dataclasses import replace

import numpy as np

from parsimon.data.table import Table
from parsimon.models.regression.formulas import Numbers
from parsimon.models.regression.rule_set import RegressionRules

_PRIOR_ROWS = 20
"""A rule's spread is drawn towards that of all the rows, as by this many more of them."""
_MOST_QUANTILES = 199


def with_intervals(model: RegressionRules, rows: Table, errors: Numbers) -> RegressionRules:
    """`errors` are the absolute ones of predictions for `rows` by models that had not seen them."""
    usual = float(errors.mean())
    own = [errors[acting] for acting in model.acting_on(rows)]
    spreads = _short(
        [(each.sum() + _PRIOR_ROWS * usual) / (len(each) + _PRIOR_ROWS) for each in own]
    )
    ratios = np.sort(errors / model.mean_of(np.array(spreads), rows)) if usual else errors
    count = min(len(ratios), _MOST_QUANTILES)
    ranks = -(-(len(ratios) + 1) * np.arange(1, count + 1) // (count + 1))
    rules = (replace(rule, spread=each) for rule, each in zip(model.rules, spreads, strict=True))
    return replace(model, rules=tuple(rules), error_ratios=_short(ratios[ranks - 1].tolist()))


def _short(numbers: list[float]) -> tuple[float, ...]:
    return tuple(float(f"{each:.3g}") for each in numbers)
