"""Where to cut a column of numbers. Bins are closed on the right, as by `np.searchsorted`."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.wording import number_text

MANY_VALUES = 10
"""A numeric column with more distinct values than this is a measurement, and is binned."""

BINNINGS = ("quantile", "supervised")
"""The methods that users choose from."""

Method = Literal["quantile", "supervised"]
Floats = NDArray[np.float64]

_FEWEST_STEPS = 2048
_FEW_COUNTS, _MOST_COUNTS = 1 << 14, 1 << 21
_CUTS_BEYOND_CLASSES = 4
_COMMON_SHARE = 0.05
_SINGLE_PRECISION = 2.0**-22
_SLACK = 0.3
"""The share of a bin by which an even cut may move to a shorter number."""
_TIE = 0.5
"""The nats that a cut may lose by moving to a shorter number: one standard error of its place."""


class _Split(NamedTuple):
    """Where to cut, and from where to where it may move. Each is the rank of the value above."""

    first: int
    best: int
    last: int


def fit_cuts(
    values: Floats, bins: int, method: Method = "quantile", targets: NDArray[Any] | None = None
) -> tuple[float, ...]:
    """Ascending cuts for at most `bins` bins, none empty; for two or more if the values vary.

    Args:
        values: Shape (rows,). NaN is left out.
        method: "quantile" parts the rows evenly. "supervised" cuts where the target changes most.
        targets: Shape (rows,); codes of classes if integers, and otherwise numbers.
    """
    if method == "quantile":
        return tuple(quantile_cuts(values, bins).tolist())
    assert targets is not None
    known = ~np.isnan(values)
    distinct, ranks = np.unique(values[known], return_inverse=True)
    if len(distinct) <= 2:
        return tuple(map(roundest, distinct[:-1].tolist(), distinct[1:].tolist()))
    splits = _purest_splits(ranks, targets[known], np.ones(len(ranks)), bins - 1, _MOST_COUNTS)
    cuts = (roundest(*distinct[each.best - 1 : each.best + 1].tolist()) for each in splits)
    return tuple(sorted(cuts)) or fit_cuts(values, 2)


def candidate_cuts(
    values: Floats, bins: int, targets: NDArray[Any] | None, weights: Floats, apart: Floats
) -> tuple[float, ...]:
    """Short numbers for a learner to choose among, which make about `bins` bins, none empty.

    A few lie where the target changes most, and the rest part the rows evenly. Each value in
    `apart`, and any that a twentieth of the rows share, has a bin to itself.
    """
    known = ~np.isnan(values)
    distinct, ranks = np.unique(values[known], return_inverse=True)
    if len(distinct) <= bins:
        return tuple(map(roundest, distinct[:-1].tolist(), distinct[1:].tolist()))
    counts = np.bincount(ranks, weights[known]).astype(float)
    common = counts >= max(_COMMON_SHARE, 1 / bins) * counts.sum()
    alone = np.flatnonzero(common | np.isin(distinct, apart))
    splits = [_Split(at, at, at) for at in np.union1d(alone, alone + 1) if 0 < at < len(distinct)]
    if targets is not None:
        few = bins if targets.dtype.kind == "f" else int(targets.max()) + 1 + _CUTS_BEYOND_CLASSES
        count = min(bins // 2, few)
        splits += _purest_splits(ranks, targets[known], weights[known], count, _FEW_COUNTS)
    splits += _even_splits(counts, max(2, bins - len(splits)))
    cuts: dict[int, float] = {}
    for first, _, last in splits:
        cut = _shortest(*distinct[[first - 1, last]].tolist())
        stop = int(np.clip(np.searchsorted(distinct, cut, "right"), first, last))
        low, high = distinct[stop - 1 : stop + 1].tolist()
        cuts.setdefault(stop, cut if _parts(cut, low, high) else roundest(low, high))
    return tuple(sorted(cuts.values()))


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
    """A short number near the middle, from `low` up to but not including `high`."""
    if low.is_integer() and high == low + 1:
        return low
    quarter = high / 4 - low / 4
    cut = _shortest(low + quarter, high - quarter)
    return cut if low < cut < high else low


def _shortest(low: float, high: float) -> float:
    """Of the numbers from `low` to `high` with the fewest digits, the nearest to the middle."""
    if low <= 0 <= high:
        return 0.0
    middle = low / 2 + high / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next((each for each in rounded if low <= each <= high), low)


def _parts(cut: float, low: float, high: float) -> bool:
    """Whether `cut` parts two values even when they are stored in single precision."""
    margin = abs(cut) * _SINGLE_PRECISION
    return (low + margin < cut or (low == cut and cut.is_integer())) and cut < high - margin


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


def _even_splits(counts: Floats, bins: int) -> list[_Split]:
    """No value counts for more than one bin, so a column of mostly zeros keeps its detail."""
    descending = np.sort(counts)[::-1]
    lighter = np.cumsum(descending[::-1])[::-1][:bins]
    full_bin = (lighter / np.arange(bins, 0, -1)).min()
    running = np.cumsum(np.minimum(counts, full_bin))
    places = np.arange(1, bins)[:, None] + np.array([-_SLACK, 0, _SLACK]) - 1e-9
    stops = np.minimum(np.searchsorted(running, full_bin * places) + 1, len(counts) - 1)
    return [_Split(*each) for each in stops.tolist()]


def _purest_splits(
    ranks: NDArray[np.intp], targets: NDArray[Any], weights: Floats, count: int, room: int
) -> list[_Split]:
    """Split `count` times, each time where the impurity falls most.

    Neighbouring values are taken together where they would need more than `room` counts.
    """
    width = 2 if targets.dtype.kind == "f" else int(targets.max()) + 1
    stride = int(ranks.max()) // max(_FEWEST_STEPS, room // width) + 1
    sums = _sums_by_step(ranks // stride, targets, weights)
    running = np.vstack([np.zeros(sums.shape[1]), np.cumsum(sums, axis=0)])
    impurity, tie = (_squared_error, 0.0) if targets.dtype.kind == "f" else (entropy, _TIE)

    def best_split(start: int, stop: int) -> tuple[float, _Split]:
        if stop - start < 2:
            return 0.0, _Split(start, start, start)
        left = running[start + 1 : stop + 1] - running[start]
        after = impurity(left) + impurity(left[-1] - left)
        best = int(after[:-1].argmin())
        worse = np.r_[-1, np.flatnonzero(after[:-1] > after[best] + tie), len(after) - 1]
        first, last = worse[worse < best][-1] + 1, worse[worse > best][0] - 1
        return after[-1] - after[best], _Split(*(start + 1 + at for at in (first, best, last)))

    offers, splits = {(0, len(sums)): best_split(0, len(sums))}, []
    for _ in range(count):
        start, stop = max(offers, key=offers.__getitem__)
        gain, split = offers.pop((start, stop))
        if gain <= 1e-9:
            break
        splits.append(_Split(*(stride * at for at in split)))
        offers |= {part: best_split(*part) for part in ((start, split.best), (split.best, stop))}
    return splits


def _sums_by_step(steps: NDArray[np.intp], targets: NDArray[Any], weights: Floats) -> Floats:
    """For each step, the count of each class; or the rows, and the sum of their standard scores."""
    if targets.dtype.kind == "f":
        scaled = targets / (np.abs(targets).max() or 1)
        scores = (scaled - scaled.mean()) / (scaled.std() or 1)
        return np.column_stack([np.bincount(steps, weights), np.bincount(steps, weights * scores)])
    classes = int(targets.max()) + 1
    size = (int(steps.max()) + 1) * classes
    return np.bincount(steps * classes + targets, weights, size).astype(float).reshape(-1, classes)


def entropy(counts: Floats) -> Floats:
    """The entropy of each row of class counts, times the row's size."""
    sizes = counts.sum(axis=1)
    within = (counts * np.log(np.maximum(counts, 1e-9))).sum(axis=1)
    return sizes * np.log(np.maximum(sizes, 1e-9)) - within


def _squared_error(sums: Floats) -> Floats:
    """Less the sum of squares, which no split changes."""
    return -(sums[:, 1] ** 2) / np.maximum(sums[:, 0], 1e-9)
