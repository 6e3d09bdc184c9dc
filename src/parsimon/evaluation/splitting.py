"""Split and sample the rows of a table, keeping classes in proportion and groups together."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import NumericColumn, Table
from parsimon.errors import InputError

Rows = NDArray[np.intp]
Labels = NDArray[np.int32]
Targets = NDArray[Any]
"""Shape (objects,). Integers are classes. Floats are numbers, and are stratified by quantile."""
Groups = NDArray[np.intp] | None
"""Shape (objects,); equal for the rows of one subject."""
Seed = int | np.random.Generator

_FEWEST_SAMPLED = 25
_MOST_QUANTILES = 10


class Fold(NamedTuple):
    train: Rows
    test: Rows


def targets_of(table: Table) -> Targets:
    return table.target.values if isinstance(table.target, NumericColumn) else table.classes.codes


def make_folds(targets: Targets, groups: Groups, count: int, seed: Seed) -> list[Fold]:
    """`count` folds, or fewer if the rows or groups are too few. None trains on a single value."""
    strata, random = _strata(targets), np.random.default_rng(seed)
    count = min(count, np.bincount(strata, minlength=1).max())
    if groups is not None:
        count = min(count, len(np.unique(groups)))
    if count < 2:
        return []
    if groups is None:
        fold_of = np.argsort(_by_stratum(strata, random)) % count
    else:
        fold_of = _deal_groups(strata, groups, count, random)
    folds = (Fold(*_parted(fold_of == fold)) for fold in range(count))
    return [
        fold for fold in folds if len(fold.test) and len(fold.train) and np.ptp(targets[fold.train])
    ]


def hold_out(targets: Targets, share: float, seed: Seed) -> Fold:
    """Hold out `share` of each class, rounded down. Rows come class by class, and shuffled."""
    strata = _strata(targets)
    order = _by_stratum(strata, np.random.default_rng(seed))
    held = _ranks(strata[order]) + 1 <= share * np.bincount(strata)[strata[order]]
    return Fold(order[~held], order[held])


def sample_rows(targets: Targets, size: int, seed: Seed) -> Rows:
    """About `size` rows in order, from each class in proportion, but enough of a rare one."""
    if len(targets) <= size:
        return np.arange(len(targets))
    strata = _strata(targets)
    order, counts = _by_stratum(strata, np.random.default_rng(seed)), np.bincount(strata)
    fewest = min(_FEWEST_SAMPLED, max(2, size // len(counts)))
    wanted = np.maximum(fewest, np.round(size * counts / len(strata)))
    return np.sort(order[_ranks(strata[order]) < wanted[strata[order]]])


def group_codes(groups: Any, rows: int) -> Groups:
    """Number the subjects that `groups` names. A row with none is a subject of its own."""
    if groups is None:
        return None
    import pandas as pd

    subjects = np.asarray(groups, object)
    if subjects.shape != (rows,):
        raise InputError(f"groups must name a subject for each of the {rows:,} rows.")
    codes, known = pd.factorize(subjects)
    if len(known) == 1 and (codes == 0).all():
        raise InputError("Every row is in the same group, so none can be held out.")
    return np.where(codes < 0, len(known) + np.cumsum(codes < 0) - 1, codes)


def groups_of(groups: Groups, rows: Any) -> Groups:
    return None if groups is None else groups[rows]


def _strata(targets: Targets) -> NDArray[np.intp]:
    if targets.dtype.kind != "f":
        return targets.astype(np.intp)
    quantiles = np.clip(len(targets) // _FEWEST_SAMPLED, 1, _MOST_QUANTILES)
    return np.searchsorted(np.sort(targets), targets) * quantiles // max(1, len(targets))


def _by_stratum(strata: NDArray[np.intp], random: np.random.Generator) -> Rows:
    return np.lexsort((random.random(len(strata)), strata))


def _ranks(sorted_strata: NDArray[np.intp]) -> NDArray[np.intp]:
    """Each row's place within its stratum."""
    return np.arange(len(sorted_strata)) - np.searchsorted(sorted_strata, sorted_strata)


def _parted(tested: NDArray[np.bool_]) -> tuple[Rows, Rows]:
    return np.flatnonzero(~tested), np.flatnonzero(tested)


def _deal_groups(
    strata: NDArray[np.intp], groups: NDArray[np.intp], count: int, random: np.random.Generator
) -> NDArray[np.intp]:
    """Each row's fold. The largest group goes first, each to the fold with least of its classes."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    members = np.split(strata[np.argsort(group_of)], np.cumsum(sizes)[:-1])
    row_share = 1 / np.maximum(1, np.bincount(strata))
    shares, filled = np.zeros((count, len(row_share))), np.zeros(count)
    fold_of = np.empty(len(sizes), np.intp)
    for group in np.lexsort((random.random(len(sizes)), -sizes)):
        own = members[group]
        fold = fold_of[group] = np.lexsort((filled, shares[:, own] @ row_share[own]))[0]
        np.add.at(shares[fold], own, row_share[own])
        filled[fold] += len(own)
    return fold_of[group_of]
