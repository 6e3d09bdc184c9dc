"""The one fitted binning. Bins are closed on the right: see `np.searchsorted(cuts, value)`."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from parsimon.wording import number_text

MANY_VALUES = 10
"""A numeric column with more distinct values than this is a measurement, and is binned."""

BINNINGS = ("quantile", "supervised")
"""The methods that users choose from."""

Method = Literal["quantile", "supervised", "mixed"]
Floats = NDArray[np.float64]
Stops = NDArray[np.intp]
"""For each bin but the first, the rank of its least value among the column's distinct values."""

_COARSE_STEPS = 2048
_MOST_COUNTS = 1 << 21
_CUTS_BEYOND_CLASSES = 4


def fit_cuts(
    values: Floats, bins: int, method: Method = "quantile", targets: NDArray[Any] | None = None
) -> tuple[float, ...]:
    """Ascending cuts for at most `bins` bins, none empty; for two or more if the values vary.

    Args:
        values: Shape (rows,). NaN is left out.
        method: "quantile" parts the rows evenly. "supervised" cuts where the target changes most.
            "mixed" makes a few such cuts and spreads the rest, for a learner to choose among.
        targets: Shape (rows,); codes of classes if integers, and otherwise numbers.
    """
    if method == "quantile":
        return tuple(quantile_cuts(values, bins).tolist())
    assert targets is not None
    known = ~np.isnan(values)
    distinct, ranks, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    targets = targets[known]
    if len(distinct) <= (bins if method == "mixed" else 2):
        stops = np.arange(1, len(distinct))
    elif method == "mixed":
        few = bins if targets.dtype.kind == "f" else int(targets.max()) + 1 + _CUTS_BEYOND_CLASSES
        purest = _purest_stops(ranks, targets, min(bins // 2, few), _COARSE_STEPS)
        stops = np.union1d(purest, _even_stops(counts, bins - len(purest)))
    else:
        width = 2 if targets.dtype.kind == "f" else int(targets.max()) + 1
        stops = _purest_stops(ranks, targets, bins - 1, max(_COARSE_STEPS, _MOST_COUNTS // width))
        if not len(stops):
            return fit_cuts(values, 2)
    return tuple(map(roundest, distinct[stops - 1].tolist(), distinct[stops].tolist()))


def quantile_cuts(values: Floats, bins: int) -> Floats:
    return np.array(quantile_cuts_of_each(np.sort(values)[None], bins)[0])


def quantile_cuts_of_each(ordered: Floats, bins: int) -> list[list[float]]:
    """The cuts of several columns at once. `ordered` has shape (columns, rows), each sorted."""
    if not ordered.size:
        return [[] for _ in ordered]
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=1, keepdims=True) - 1, 0)
    bins_of = np.minimum(min(bins, ordered.shape[1]), last + 1)
    # In whole numbers, so that rounding cannot move a quantile past a value.
    steps = np.minimum(np.arange(1, max(2, bins_of.max())), bins_of - 1)
    below, part = np.divmod(steps * last, bins_of)
    lows, highs, top = (
        np.take_along_axis(ordered, at, 1) for at in (below, np.minimum(below + 1, last), last)
    )
    used = lows < top
    used[:, 1:] &= lows[:, 1:] > lows[:, :-1]
    lows, highs, shares = lows[used], highs[used], (part / bins_of)[used]
    # Twelve digits leave out a float's stray ones.
    points = (lows * (1 - shares) + highs * shares).tolist()
    between = np.array([float(f"{point:.12g}") for point in points])
    flat = np.where((shares > 0) & (lows < between) & (between < highs), between, lows).tolist()
    cuts = [flat[start:stop] for start, stop in pairwise([0, *used.sum(axis=1).cumsum().tolist()])]
    for at in np.flatnonzero(~used.any(axis=1) & (ordered[:, 0] < top[:, 0])):
        cuts[at] = ordered[at][ordered[at] < top[at]][-1:].tolist()
    return cuts


def roundest(low: float, high: float) -> float:
    """A short number from `low` up to, but not including, `high`, and near the middle."""
    if low.is_integer() and high == low + 1:
        return low
    middle = low / 2 + high / 2
    for digits in range(1, 17):
        cut = float(f"{middle:.{digits}g}")
        if low < cut < high and abs(cut - middle) <= (high - low) / 4:
            return cut
        if float(f"{low:.{digits}g}") == low and float(f"{high:.{digits}g}") == high:
            break
    return low


def bin_labels(cuts: Sequence[float], show: Callable[[float], str] = number_text) -> list[str]:
    """Such as "<= 2", "(2, 5]" and "> 5"."""
    texts = [show(cut) for cut in cuts]
    if not texts:
        return ["any"]
    return [
        f"<= {texts[0]}",
        *(f"({low}, {high}]" for low, high in pairwise(texts)),
        f"> {texts[-1]}",
    ]


def _even_stops(counts: NDArray[np.intp], bins: int) -> Stops:
    """No value counts for more than one bin, so a column of mostly zeros keeps its detail."""
    descending = np.sort(counts)[::-1]
    lighter = np.cumsum(descending[::-1])[::-1][:bins]
    full_bin = (lighter / np.arange(bins, 0, -1)).min()
    running = np.cumsum(np.minimum(counts, full_bin))
    stops = np.searchsorted(running, full_bin * (np.arange(1, bins) - 1e-9)) + 1
    return stops[stops < len(counts)]


def _purest_stops(ranks: NDArray[np.intp], targets: NDArray[Any], count: int, steps: int) -> Stops:
    """Split `count` times, each time where the impurity falls most, of at most `steps` places."""
    stride = int(ranks.max()) // steps + 1
    sums = _sums_by_step(ranks // stride, targets)
    running = np.vstack([np.zeros(sums.shape[1]), np.cumsum(sums, axis=0)])
    impurity = _squared_error if targets.dtype.kind == "f" else _entropy

    def best_split(start: int, stop: int) -> tuple[float, int]:
        if stop - start < 2:
            return 0.0, start
        left = running[start + 1 : stop + 1] - running[start]
        after = impurity(left) + impurity(left[-1] - left)
        best = int(after[:-1].argmin())
        return after[-1] - after[best], start + 1 + best

    offers, stops = {(0, len(sums)): best_split(0, len(sums))}, []
    for _ in range(count):
        start, stop = max(offers, key=offers.__getitem__)
        gain, middle = offers.pop((start, stop))
        if gain <= 1e-9:
            break
        stops.append(middle)
        offers |= {part: best_split(*part) for part in ((start, middle), (middle, stop))}
    return stride * np.sort(np.array(stops, np.intp))


def _sums_by_step(steps: NDArray[np.intp], targets: NDArray[Any]) -> NDArray[Any]:
    """For each step, the count of each class; or the rows, and the sum of their standard scores."""
    if targets.dtype.kind == "f":
        scaled = targets / (np.abs(targets).max() or 1)
        scores = (scaled - scaled.mean()) / (scaled.std() or 1)
        return np.column_stack([np.bincount(steps), np.bincount(steps, scores)])
    classes = int(targets.max()) + 1
    size = (int(steps.max()) + 1) * classes
    return np.bincount(steps * classes + targets, minlength=size).reshape(-1, classes)


def _entropy(counts: Floats) -> Floats:
    """The entropy of each row of class counts, times the row's size."""
    sizes = counts.sum(axis=1)
    within = (counts * np.log(np.maximum(counts, 1))).sum(axis=1)
    return sizes * np.log(np.maximum(sizes, 1)) - within


def _squared_error(sums: Floats) -> Floats:
    """Less the sum of squares, which no split changes."""
    return -(sums[:, 1] ** 2) / np.maximum(sums[:, 0], 1)
