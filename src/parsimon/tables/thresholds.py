"""The numbers that rules may compare a column with."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

_FINE_BINS = 2048


def thresholds(
    values: NDArray[np.float64], labels: NDArray[np.int32], bins: int
) -> tuple[float, ...]:
    """Ascending cuts for at most `bins` bins, none empty, closed on the right.

    A few, more with many classes, go where the classes change. The others part the rows evenly.
    """
    distinct, ranks, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) <= bins:
        stops = np.arange(1, len(distinct))
    else:
        purest = _purest_stops(ranks, labels, len(distinct), min(bins // 2, int(labels.max()) + 5))
        stops = np.union1d(purest, _even_stops(counts, bins - len(purest)))
    return tuple(map(_roundest, distinct[stops - 1].tolist(), distinct[stops].tolist()))


def _even_stops(counts: NDArray[np.intp], bins: int) -> NDArray[np.intp]:
    """The rank of the first value of each bin but the first.

    No value counts for more than one bin, so a column of mostly zeros keeps its detail elsewhere.
    """
    descending = np.sort(counts)[::-1]
    lighter = np.cumsum(descending[::-1])[::-1][:bins]
    full_bin = (lighter / np.arange(bins, 0, -1)).min()
    running = np.cumsum(np.minimum(counts, full_bin))
    stops = np.searchsorted(running, full_bin * (np.arange(1, bins) - 1e-9)) + 1
    return stops[stops < len(counts)]


def _purest_stops(
    ranks: NDArray[np.intp], labels: NDArray[np.int32], distinct: int, count: int
) -> NDArray[np.intp]:
    """Split `count` times, each time where the entropy of the classes falls most."""
    stride = -(-distinct // _FINE_BINS)
    steps, classes = -(-distinct // stride), int(labels.max()) + 1
    counts = np.bincount(ranks // stride * classes + labels, minlength=steps * classes)
    running = np.zeros((steps + 1, classes))
    np.cumsum(counts.reshape(steps, classes), axis=0, out=running[1:])
    offers, stops = {(0, steps): _best_split(running, 0, steps)}, []
    for _ in range(count):
        start, stop = max(offers, key=offers.__getitem__)
        gain, middle = offers.pop((start, stop))
        if gain <= 1e-9:
            break
        stops.append(middle)
        offers |= {part: _best_split(running, *part) for part in ((start, middle), (middle, stop))}
    return stride * np.array(stops, np.intp)


def _best_split(running: NDArray[np.float64], start: int, stop: int) -> tuple[float, int]:
    if stop - start < 2:
        return 0.0, start
    left = running[start + 1 : stop + 1] - running[start]
    disorder = _entropy(left) + _entropy(left[-1] - left)
    best = int(disorder[:-1].argmin())
    return disorder[-1] - disorder[best], start + 1 + best


def _entropy(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """The entropy of each row of class counts, times the row's size."""
    sizes = counts.sum(axis=1)
    return xlogy(sizes, sizes) - xlogy(counts, counts).sum(axis=1)


def _roundest(low: float, high: float) -> float:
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
