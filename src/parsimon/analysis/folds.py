"""Split and sample the rows of a table, keeping classes in proportion and groups together."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from parsimon.errors import InputError
from parsimon.testors.selection.budget import Budget

Rows = NDArray[np.intp]
Labels = NDArray[np.int32]
Groups = NDArray[np.intp] | None
"""Shape (objects,); equal for the rows of one subject."""

Item = TypeVar("Item")

_FEWEST_SAMPLED = 25


class Fold(NamedTuple):
    train: Rows
    test: Rows


def make_folds(labels: Labels, groups: Groups, count: int, seed: int) -> list[Fold]:
    """`count` folds, or fewer if the rows or groups are too few. None trains on a single class."""
    count = min(count, np.bincount(labels).max())
    if groups is not None:
        count = min(count, len(np.unique(groups)))
    if count < 2:
        return []
    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # that a rare class is not in every fold
        splits = kind(count, shuffle=True, random_state=seed).split(labels, labels, groups)
        return [Fold(train, test) for train, test in splits if len(test) and np.ptp(labels[train])]


def sample_rows(labels: Labels, size: int, seed: int) -> Rows:
    """About `size` rows in order, from each class in proportion, but enough of a rare one."""
    if len(labels) <= size:
        return np.arange(len(labels))
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    counts = np.bincount(labels)
    fewest = min(_FEWEST_SAMPLED, max(2, size // len(counts)))
    picked = [
        rows[: max(fewest, round(size * len(rows) / len(labels)))]
        for rows in np.split(by_class, np.cumsum(counts)[:-1])
    ]
    return np.sort(np.concatenate(picked))


def group_codes(groups: Any, rows: int) -> Groups:
    """Number the subjects that `groups` names. A row with none is a subject of its own."""
    if groups is None:
        return None
    subjects = np.asarray(groups, object)
    if subjects.shape != (rows,):
        raise InputError(f"groups must name a subject for each of the {rows:,} rows.")
    codes, known = pd.factorize(subjects)
    if len(known) == 1 and (codes == 0).all():
        raise InputError("Every row is in the same group, so none can be held out.")
    return np.where(codes < 0, len(known) + np.cumsum(codes < 0) - 1, codes)


def groups_of(groups: Groups, rows: Any) -> Groups:
    return None if groups is None else groups[rows]


def while_time_lasts(items: Iterable[Item], budget: Budget, at_least: int) -> Iterator[Item]:
    """For `joblib.Parallel`, which draws its tasks as it needs them on any backend."""
    for count, item in enumerate(items):
        if count >= at_least and budget.seconds <= 0:
            return
        yield item
