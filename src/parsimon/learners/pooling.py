"""Keep a column of many categories from being learnt by heart."""

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import NominalColumn

_FEW = 12
_COMMON_SHARE = 0.04
_FEWEST_ROWS = 5
_PRIOR_STRENGTHS = 2.0 ** np.arange(-2, 11)
_GAIN_BY_CHANCE = 3.0  # in nats


def category_pools(column: NominalColumn, labels: NDArray[np.integer]) -> NDArray[np.intp]:
    """A number for each category. Those with too few rows to be told apart all get the last."""
    codes, labels = column.codes[column.known].astype(np.int64), labels[column.known]
    sizes = np.bincount(codes, minlength=len(column.categories))
    if np.count_nonzero(sizes) <= _FEW:
        return np.arange(len(sizes)) if len(sizes) <= _FEW else _numbered(sizes > 0)
    needed = max(_FEWEST_ROWS, _prior_strength(codes, labels, sizes))
    return _numbered(sizes >= min(needed, max(_FEWEST_ROWS, _COMMON_SHARE * len(codes))))


def _numbered(apart: NDArray[np.bool_]) -> NDArray[np.intp]:
    return np.where(apart, np.cumsum(apart) - 1, apart.sum())


def _prior_strength(
    codes: NDArray[np.int64], labels: NDArray[np.integer], sizes: NDArray[np.intp]
) -> float:
    """The rows from which a category's own classes say as much as those of the whole column.

    It is the strength with which each row is best predicted from the others of its category.
    """
    cells, alike = np.unique(codes * (labels.max() + 1) + labels, return_counts=True)
    category, label = np.divmod(cells, labels.max() + 1)
    priors, strengths = (np.bincount(labels) / len(labels))[label], _PRIOR_STRENGTHS[:, None]
    predicted = (alike - 1 + strengths * priors) / (sizes[category] - 1 + strengths)
    gains = np.log(predicted / priors) @ alike
    return _PRIOR_STRENGTHS[gains.argmax()] if gains.max() > _GAIN_BY_CHANCE else np.inf
