"""The former name of `binning.fit_cuts(values, bins, "mixed", labels)`."""

from typing import Any

from parsimon.tables.binning import fit_cuts, roundest

_roundest = roundest


def thresholds(values: Any, labels: Any, bins: int) -> tuple[float, ...]:
    return fit_cuts(values, bins, "mixed", labels)
