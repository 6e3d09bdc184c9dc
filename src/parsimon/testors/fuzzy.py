"""Goldman's fuzzy typical testors.

A pair's dissimilarity in a feature is |a - b| over the feature's range, or 0 or 1 for categories.
Degrees μ make a testor when each pair has a feature j with 0 < μj ≤ its dissimilarity, and a
typical one when no feature can go and no degree can rise.

Each (feature, degree) becomes a Boolean column, held by the pairs that are at least so dissimilar.
The fuzzy typical testors are the minimal hitting sets in which no degree can rise.
"""

import warnings
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.encoded import EncodedFeature, EncodedTable, MissingRule
from parsimon.data.encoding import encode_table
from parsimon.data.table import MISSING
from parsimon.errors import InputError, check_number
from parsimon.io.frames import as_table
from parsimon.jit.bits import Words, pack
from parsimon.jit.kernel import kernel
from parsimon.testors.api import hitting_sets_of
from parsimon.testors.matrix.differences import all_pairs
from parsimon.testors.matrix.objects import distinct_objects
from parsimon.testors.running.set_text import member_arrays

MOST_PAIRS = 2_000_000
MOST_DEGREES = 20_000
_FLOAT_DIGITS = 15
_DIGITS = 12
"""Degrees are rounded, so that the stray digits of computed numbers make no new ones."""
_ROWS_AT_ONCE = 2_048

Degrees = NDArray[np.float64]


class FuzzyTestors:
    """Iterates as dictionaries from feature names to degrees. Each pass searches anew."""

    def __init__(self, table: EncodedTable, limit: int | None, **search: Any) -> None:
        rows, unseparated = _least_dissimilarities(table)
        self.notices = table.notices
        if unseparated:
            self.notices += (f"Left out {unseparated:,} pair(s) that nothing separates.",)
        self._columns = [
            (feature, degree)
            for feature, degrees in enumerate(rows.T)
            for degree in np.unique(degrees[degrees > 0]).tolist()
        ]
        if not self._columns:
            raise InputError("No feature in use separates any two objects of different classes.")
        if len(self._columns) > MOST_DEGREES:
            raise InputError(
                f"The table has {len(self._columns):,} distinct degrees, and fuzzy testors are "
                f"limited to {MOST_DEGREES:,}. Round its numbers, or use fewer features."
            )
        features, degrees = map(np.array, zip(*self._columns, strict=True))
        holds = rows[:, features] >= degrees
        self._holding, self._exactly = pack(holds.T), pack((rows[:, features] == degrees).T)
        self._sets = hitting_sets_of(pack(holds), range(len(features)), **search)
        self._names, self._limit = table.names, limit
        self._complete: bool | None = None

    def __iter__(self) -> Iterator[dict[str, float]]:
        count = yield from self._pass()
        if not self._complete and count != self._limit:
            warnings.warn("The time limit ended the search: some sets are missing.", stacklevel=2)

    def _pass(self) -> Generator[dict[str, float], None, int]:
        testors, count = self._all(), 0
        for count, each in enumerate(islice(testors, self._limit), 1):  # noqa: B007
            yield each
        self._complete = next(testors, None) is None and self._sets.complete
        return count

    def count(self) -> int:
        """How many there are. Warns if a limit made that a lower bound."""
        count = sum(1 for _ in self._pass())
        if not self._complete:
            warnings.warn("A limit ended the search: the count is partial.", stacklevel=2)
        return count

    @property
    def complete(self) -> bool:
        """Whether the latest pass found them all. If there was none, this makes one."""
        if self._complete is None:
            for _ in self._pass():
                pass
        return bool(self._complete)

    def _all(self) -> Iterator[dict[str, float]]:
        for bundles in self._sets.bundles():
            for members in member_arrays(bundles, len(self._columns)):
                highest = np.empty(len(members), np.bool_)
                _mark_highest(members, self._holding, self._exactly, highest)
                for columns in members[highest].tolist():
                    chosen = map(self._columns.__getitem__, columns)
                    yield {self._names[feature]: degree for feature, degree in chosen}


def fuzzy_testors(
    X: Any,
    y: Any = None,
    *,
    strict: bool = False,
    missing: MissingRule | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    max_size: int | None = None,
    limit: int | None = None,
    time_limit: float | None = None,
    n_jobs: int | None = None,
) -> FuzzyTestors:
    """All fuzzy typical testors. The arguments are those of `typical_testors`; none bins."""
    if limit is not None:
        check_number("limit", limit, 1, whole=True)
    table = encode_table(
        as_table(X, y), strict=strict, missing=missing, tolerance=0, ignore=ignore, keep=keep
    )
    return FuzzyTestors(table, limit, max_size=max_size, time_limit=time_limit, n_jobs=n_jobs)


def _least_dissimilarities(table: EncodedTable) -> tuple[Degrees, int]:
    """The rows of dissimilarities that no other row is below, and the pairs with none at all."""
    objects, object_of_row = distinct_objects(table)
    if objects.pairs_before[-1] > MOST_PAIRS:
        raise InputError(
            f"The table has {objects.pairs_before[-1]:,} pairs of distinct objects of different "
            f"classes, and fuzzy testors are limited to {MOST_PAIRS:,}. Use a sample of its rows."
        )
    _, row_of = np.unique(object_of_row, return_index=True)
    least, unseparated = np.empty((0, len(table.features))), 0
    features = list(map(_in_whole_steps, table.features))
    for ones, others in all_pairs(objects):
        rows = np.column_stack(
            [
                _dissimilarities(feature, row_of[ones], row_of[others], table.missing)
                for feature in features
            ]
        )
        apart = rows.any(axis=1)
        unseparated += int(objects.copies[ones[~apart]] @ objects.copies[others[~apart]])
        least = _undominated(np.concatenate([least, rows[apart]]))
    return least, unseparated


def _in_whole_steps(feature: EncodedFeature) -> EncodedFeature:
    """With its numbers counted up from the least, in their last decimal, so that they subtract
    exactly: 20000.4 - 20000.3 is 0.3 - 0.2.
    """
    if feature.levels.dtype.kind != "f" or len(feature.levels) < 2:
        return feature
    if not np.isfinite(feature.levels).all():
        raise InputError(f"Column {feature.name!r} holds an infinity, so it has no range.")
    numbers = [Decimal(repr(level)) for level in feature.levels.tolist()]
    places = _FLOAT_DIGITS - 1 - (numbers[-1] - numbers[0]).adjusted()
    steps = [round((number - numbers[0]).scaleb(places)) for number in numbers]
    return replace(feature, levels=np.array(steps, np.float64))


def _dissimilarities(
    feature: EncodedFeature, ones: NDArray[np.int64], others: NDArray[np.int64], rule: MissingRule
) -> Degrees:
    left, right, levels = feature.codes[ones], feature.codes[others], feature.levels
    degrees = (left != right).astype(np.float64)
    unknown = (left == MISSING) | (right == MISSING)
    if levels.dtype.kind == "f" and len(levels) > 1:
        scaled = np.abs(levels[left] - levels[right]) / levels[-1]
        degrees = np.where(unknown, degrees, scaled.round(_DIGITS))
    return degrees if rule == "value" else np.where(unknown, rule == "differs", degrees)


def _undominated(rows: Degrees) -> Degrees:
    rows, kept = rows[np.lexsort([*rows.T, rows.sum(axis=1)])], 0
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        kept = _keep_undominated(rows, kept, start, min(start + _ROWS_AT_ONCE, len(rows)))
    return rows[:kept]


@kernel
def _keep_undominated(rows: Degrees, kept: int, start: int, stop: int) -> int:
    """Pack to the front the rows that no earlier row is at or below in every feature."""
    for index in range(start, stop):
        earlier = 0
        while earlier < kept and not _at_most(rows[earlier], rows[index]):
            earlier += 1
        if earlier == kept:
            for feature in range(rows.shape[1]):
                rows[kept, feature] = rows[index, feature]
            kept += 1
    return kept


@kernel(inline=True)
def _at_most(lower: Degrees, upper: Degrees) -> bool:
    feature = 0
    while feature < len(lower) and lower[feature] <= upper[feature]:
        feature += 1
    return feature == len(lower)


@kernel
def _mark_highest(
    members: NDArray[np.int64], holding: Words, exactly: Words, highest: NDArray[np.bool_]
) -> None:
    for index in range(len(members)):
        place = 0
        while place < members.shape[1] and _is_pinned(members[index], place, holding, exactly):
            place += 1
        highest[index] = place == members.shape[1]


@kernel(inline=True)
def _is_pinned(columns: NDArray[np.int64], place: int, holding: Words, exactly: Words) -> bool:
    """A degree cannot rise if one of its private rows has exactly that dissimilarity."""
    for word in range(holding.shape[1]):
        private = exactly[columns[place], word]
        for other in range(len(columns)):
            if other != place:
                private &= ~holding[columns[other], word]
        if private:
            return True
    return False
