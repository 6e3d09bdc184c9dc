"""The numbers that rules may compare a column with."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

_FINE_BINS = 2048


def thresholds(
    values: NDArray[np.float64], labels: NDArray[np.int32], bins: int
) -> tuple[float, ...]:
    """Ascending cuts for at most `bins` bins, none empty, closed on the right.

    A quarter go where the classes change. The others halve the fullest bins, so that a column
    that is mostly one value keeps its detail elsewhere.
    """
    distinct, ranks = np.unique(values, return_inverse=True)
    if len(distinct) <= bins:
        stops = np.arange(1, len(distinct))
    else:
        stops = _best_stops(ranks, labels, len(distinct), bins)
    return tuple(map(_roundest, distinct[stops - 1].tolist(), distinct[stops].tolist()))


def _best_stops(
    ranks: NDArray[np.intp], labels: NDArray[np.int32], distinct: int, bins: int
) -> NDArray[np.intp]:
    """The rank of the first value of each bin but the first."""
    stride = -(-distinct // _FINE_BINS)
    steps, classes = -(-distinct // stride), int(labels.max()) + 1
    counts = np.bincount(ranks // stride * classes + labels, minlength=steps * classes)
    running = np.zeros((steps + 1, classes))
    np.cumsum(counts.reshape(steps, classes), axis=0, out=running[1:])
    edges = [0, steps]
    for split, wanted in ((_purest_split, bins // 4 + 1), (_evenest_split, min(bins, steps))):
        offers = {part: split(running, *part) for part in pairwise(sorted(edges))}
        while len(edges) <= wanted:
            start, stop = max(offers, key=offers.__getitem__)
            gain, middle = offers.pop((start, stop))
            if gain <= 1e-9:
                break
            edges.append(middle)
            offers |= {part: split(running, *part) for part in ((start, middle), (middle, stop))}
    return stride * np.sort(np.array(edges[2:], np.intp))


def _purest_split(running: NDArray[np.float64], start: int, stop: int) -> tuple[float, int]:
    if stop - start < 2:
        return 0.0, start
    left = running[start + 1 : stop + 1] - running[start]
    disorder = _entropy(left) + _entropy(left[-1] - left)
    best = int(disorder[:-1].argmin())
    return disorder[-1] - disorder[best], start + 1 + best


def _evenest_split(running: NDArray[np.float64], start: int, stop: int) -> tuple[float, int]:
    if stop - start < 2:
        return 0.0, start
    left = (running[start + 1 : stop + 1] - running[start]).sum(axis=1)
    smaller = np.minimum(left, left[-1] - left)
    return smaller.max(), start + 1 + int(smaller.argmax())


def _entropy(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """The entropy of each row of class counts, times the row's size."""
    sizes = counts.sum(axis=1)
    return xlogy(sizes, sizes) - xlogy(counts, counts).sum(axis=1)


def _roundest(low: float, high: float) -> float:
    """A short number from `low` up to, but not including, `high`, and near the middle."""
    middle = low / 2 + high / 2
    for digits in range(1, 17):
        cut = float(f"{middle:.{digits}g}")
        if low < cut < high and abs(cut - middle) <= (high - low) / 4:
            return cut
        if float(f"{low:.{digits}g}") == low and float(f"{high:.{digits}g}") == high:
            break
    return low
