"""Pool the values of a feature that say the same about the class.

A column of noise with five values separates four pairs in five, which is more than a good but
imperfect yes-or-no test does. Once its values are pooled into one, it separates none.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from parsimon.data.encoded import EncodedFeature, EncodedTable
from parsimon.data.table import MISSING

Counts = NDArray[np.float64]

_MOST_LEVELS = 24
_CELLS_AT_ONCE = 2_000_000


def pooled(table: EncodedTable) -> EncodedTable:
    """Join two values while that lowers the Bayesian information criterion of the class given the
    feature. A feature with a tolerance or a criterion of its own stays as it is."""
    classes = len(table.classes)
    penalty = (classes - 1) * np.log(len(table.labels)) / 2
    features = [_with_few_levels(feature) for feature in table.features]
    by_levels = defaultdict(list)
    for place, feature in enumerate(features):
        if feature.differ is None and not feature.tolerance and len(feature.levels) > 1:
            by_levels[len(feature.levels)].append(place)
    for levels, places in by_levels.items():
        step = max(1, _CELLS_AT_ONCE // (levels * levels * classes))
        for start in range(0, len(places), step):
            batch = places[start : start + step]
            counts = np.array([_class_counts(features[place], table) for place in batch], float)
            for place, pools in zip(batch, _pools(counts, penalty), strict=True):
                features[place] = _recoded(features[place], pools)
    return replace(table, features=tuple(features))


def _with_few_levels(feature: EncodedFeature) -> EncodedFeature:
    if len(feature.levels) <= _MOST_LEVELS or feature.differ or feature.tolerance:
        return feature
    sizes = np.bincount(feature.codes[feature.codes != MISSING], minlength=len(feature.levels))
    if feature.levels.dtype == object:  # the rarest categories go together
        pools = np.minimum(np.argsort(np.argsort(-sizes, kind="stable")), _MOST_LEVELS - 1)
    else:  # neighbouring numbers do
        pools = (np.cumsum(sizes) - sizes) * _MOST_LEVELS // sizes.sum()
    return replace(_recoded(feature, pools), levels=np.arange(_MOST_LEVELS))


def _recoded(feature: EncodedFeature, pools: NDArray[np.intp]) -> EncodedFeature:
    return replace(feature, codes=np.append(pools, MISSING).astype(np.int32)[feature.codes])


def _class_counts(feature: EncodedFeature, table: EncodedTable) -> NDArray[np.intp]:
    """Shape (levels, classes)."""
    known, shape = feature.codes != MISSING, (len(feature.levels), len(table.classes))
    cells = feature.codes[known] * shape[1] + table.labels[known]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def _pools(counts: Counts, penalty: float) -> NDArray[np.intp]:
    """For counts of shape (features, levels, classes), the level that each is pooled into."""
    features, levels, _ = counts.shape
    pools = np.tile(np.arange(levels), (features, 1))
    ones, others = np.triu_indices(levels, 1)
    for _ in range(levels - 1):
        alone = _likelihood(counts)
        loss = alone[:, ones] + alone[:, others] - _likelihood(counts[:, ones] + counts[:, others])
        loss[(pools[:, ones] != ones) | (pools[:, others] != others)] = np.inf
        joining = np.flatnonzero(loss.min(axis=1) < penalty)
        pair = loss[joining].argmin(axis=1)
        kept, gone = ones[pair], others[pair]
        counts[joining, kept] += counts[joining, gone]
        pools[joining] = np.where(pools[joining] == gone[:, None], kept[:, None], pools[joining])
    return pools


def _likelihood(counts: Counts) -> Counts:
    sizes = counts.sum(axis=-1)
    return xlogy(counts, counts).sum(axis=-1) - xlogy(sizes, sizes)
