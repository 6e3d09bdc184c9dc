"""Cut a numeric column into bins that are closed on the right."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from parsimon.tables.wording import number_text


def quantile_cuts(values: NDArray[np.float64], bins: int) -> NDArray[np.float64]:
    """Ascending cuts for at most `bins` bins, none empty; for two or more if the values vary.

    A value's bin is `np.searchsorted(cuts, value)`. NaN is left out.
    """
    known = np.sort(values[~np.isnan(values)])
    if not len(known) or known[0] == known[-1]:
        return np.empty(0)
    bins = min(bins, len(known))
    # A quantile lies between two neighbours. The lower one cuts the same bins, and is a value that
    # the user knows; whole-number arithmetic keeps rounding from moving it.
    cuts = np.unique(known[np.arange(1, bins) * (len(known) - 1) // bins])
    cuts = cuts[cuts < known[-1]]
    return cuts if len(cuts) else known[known < known[-1]][-1:]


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
