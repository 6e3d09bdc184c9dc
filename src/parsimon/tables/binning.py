"""Cut a numeric column into bins that are closed on the right."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from parsimon.wording import number_text

MANY_VALUES = 10
"""A numeric column with more distinct values than this is a measurement, and is binned."""


def quantile_cuts(values: NDArray[np.float64], bins: int) -> NDArray[np.float64]:
    """Ascending cuts for at most `bins` bins, none empty; for two or more if the values vary.

    A value's bin is `np.searchsorted(cuts, value)`. NaN is left out.
    """
    known = np.sort(values[~np.isnan(values)])
    if not len(known) or known[0] == known[-1]:
        return np.empty(0)
    bins = min(bins, len(known))
    # In whole numbers, so that rounding cannot move a quantile past a value.
    below, part = np.divmod(np.arange(1, bins) * (len(known) - 1), bins)
    lows, first = np.unique(known[below], return_index=True)
    cuts = [
        _between(low, known[below[at] + 1], part[at] / bins)
        for low, at in zip(lows, first, strict=True)
        if low < known[-1]
    ]
    return np.array(cuts) if cuts else known[known < known[-1]][-1:]


def _between(low: float, high: float, share: float) -> float:
    """The point that is `share` of the way from `low` to `high`, without a float's stray digits."""
    point = float(f"{low * (1 - share) + high * share:.12g}")
    return point if share and low < point < high else low


def bin_labels(cuts: Sequence[float]) -> list[str]:
    """Such as "<= 2", "(2, 5]" and "> 5"."""
    texts = [number_text(cut) for cut in cuts]
    if not texts:
        return ["any"]
    return [
        f"<= {texts[0]}",
        *(f"({low}, {high}]" for low, high in pairwise(texts)),
        f"> {texts[-1]}",
    ]
