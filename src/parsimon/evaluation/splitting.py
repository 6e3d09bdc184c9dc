"""The one splitter. It follows what a table carries: its classes, its `groups` and its `order`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import NumericColumn, Table

Rows = NDArray[np.intp]
Labels = NDArray[np.int32]
Targets = NDArray[Any]
"""Shape (objects,). Integers are classes. Floats are numbers, and are stratified by quantile."""
Groups = NDArray[np.intp] | None
"""Shape (objects,); equal for the rows of one subject."""
Seed = int | np.random.Generator

_FEWEST_SAMPLED = 25
_MOST_QUANTILES = 10
_GROUPS_WEIGHED = 300  # the largest; smaller ones even out when dealt in turn


class Fold(NamedTuple):
    train: Rows
    test: Rows


def targets_of(table: Table) -> Targets:
    return table.target.values if isinstance(table.target, NumericColumn) else table.classes.codes


def split_of(table: Table) -> str:
    """`time`, `groups` or `rows`."""
    return "time" if table.order is not None else "rows" if table.groups is None else "groups"


def folds_of(table: Table, count: int, seed: Seed) -> list[Fold]:
    """`count` folds, or fewer if the rows, groups or times are too few.

    None trains on a single value of the target, and none parts a group. With an `order`, only the
    later half of the rows is tested, the latest first. Otherwise each row is tested once.
    """
    targets, random = targets_of(table), np.random.default_rng(seed)
    if table.order is None:
        return make_folds(targets, table.groups, count, random)
    starts = np.unique(_time_after(table.order, 0.5 + np.arange(count) / (2 * count)))
    window = np.searchsorted(starts, table.order, side="right")
    tested = [window == each for each in range(len(starts), 0, -1)]
    folds = [_from_the_past(table, each) for each in tested]
    if table.groups is not None and not all(_keeps_most(table, fold) for fold in folds):
        # Subjects are followed through the whole time, so each fold tests the future of a few.
        dealt = _deal_groups(_strata(targets), table.groups, count, random)
        folds = [_from_the_past(table, (dealt == each) & (window > 0)) for each in range(count)]
    return _usable(folds, targets)


def split_off(table: Table, share: float, seed: Seed) -> Fold:
    """One fold that tests about `share` of the rows: the latest, or so much of each class."""
    tested = np.ones(len(table), bool)
    if table.order is not None:
        tested = table.order >= _time_after(table.order, 1 - share)
        if _keeps_most(table, fold := _from_the_past(table, tested)) or table.groups is None:
            return fold
    groups = np.arange(len(table)) if table.groups is None else table.groups
    _, firsts, group_of = np.unique(groups, return_index=True, return_inverse=True)
    tested &= np.isin(group_of, hold_out(targets_of(table)[firsts], share, seed).test)
    return Fold(*_parted(tested)) if table.order is None else _from_the_past(table, tested)


def make_folds(targets: Targets, groups: Groups, count: int, seed: Seed) -> list[Fold]:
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
    return _usable([Fold(*_parted(fold_of == fold)) for fold in range(count)], targets)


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


def _usable(folds: list[Fold], targets: Targets) -> list[Fold]:
    return [each for each in folds if all(map(len, each)) and np.ptp(targets[each.train])]


def _time_after(order: NDArray[np.float64], shares: Any) -> Any:
    """The time of the row that follows each share of the rows, but never the very first time."""
    times = np.sort(order)
    second = np.searchsorted(times, times[0], side="right")
    return times[np.minimum(np.maximum(np.intp(shares * len(times)), second), len(times) - 1)]


def _from_the_past(table: Table, tested: NDArray[np.bool_]) -> Fold:
    """Train on the rows before all that are `tested`, less those of the same groups."""
    assert table.order is not None
    earlier = table.order < table.order[tested].min(initial=np.inf)
    if table.groups is not None:
        earlier &= ~np.isin(table.groups, table.groups[tested])
    return Fold(np.flatnonzero(earlier), np.flatnonzero(tested))


def _keeps_most(table: Table, fold: Fold) -> bool:
    """Whether the groups left a fold at least half of the earlier rows to learn from."""
    assert table.order is not None
    return bool(2 * len(fold.train) >= np.sum(table.order < table.order[fold.test].min()))


def _deal_groups(
    strata: NDArray[np.intp], groups: NDArray[np.intp], count: int, random: np.random.Generator
) -> NDArray[np.intp]:
    """Each row's fold. The largest group goes first, each to the fold with least of its classes."""
    _, firsts, group_of, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    members, ends = strata[np.argsort(group_of)], np.cumsum(sizes)
    row_share = 1 / np.maximum(1, np.bincount(strata))
    shares, filled = np.zeros((count, len(row_share))), np.zeros(count)
    fold_of = np.empty(len(sizes), np.intp)
    large, small = np.split(np.lexsort((random.random(len(sizes)), -sizes)), [_GROUPS_WEIGHED])
    for group in large:
        own = members[ends[group] - sizes[group] : ends[group]]
        fold = fold_of[group] = np.lexsort((filled, shares[:, own] @ row_share[own]))[0]
        np.add.at(shares[fold], own, row_share[own])
        filled[fold] += len(own)
    fold_of[small[np.argsort(strata[firsts[small]], kind="stable")]] = np.arange(len(small)) % count
    return fold_of[group_of]
