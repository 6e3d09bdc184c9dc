"""`typical_testors` and `minimal_hitting_sets`."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

from parsimon.data.encoded import MissingRule
from parsimon.deadline import Progress
from parsimon.errors import InputError
from parsimon.io.families import Family, as_family
from parsimon.jit.bits import Words
from parsimon.storage.atomic import PathLike
from parsimon.testors.matrix.numeric_targets import encode_for_testors
from parsimon.testors.matrix.sources import FamilySource, TableSource
from parsimon.testors.options import SearchOptions
from parsimon.testors.result import MinimalSets


def typical_testors(
    X: Any,
    y: Any = None,
    *,
    strict: bool = False,
    missing: MissingRule | None = None,
    bins: int | Mapping[str, int | Sequence[float]] | None = None,
    tolerance: float | Mapping[str, float] | None = None,
    criteria: Mapping[str, Callable[[Any, Any], bool]] | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    max_size: int | None = None,
    limit: int | None = None,
    time_limit: float | None = None,
    method: str = "auto",
    margin: int = 1,
    n_jobs: int | None = None,
    client: Any = None,
    checkpoint: PathLike | None = None,
    progress: Progress | None = None,
    target_tolerance: float | None = None,
    binning: str = "quantile",
) -> MinimalSets:
    """All the sets of features that tell the classes apart with no feature to spare.

    Args:
        X: A data frame, an array, a sparse matrix, or a table from `read_table`.
        y: The labels, or the name of a column of `X`. A table has its own.
        strict: Use every column, exact equality, and missing as a value.
        missing: A missing cell separates nothing ("ignore"), is a "value", or "differs" from all.
        bins: The number of quantile bins or, by column name, a number or the cuts.
        tolerance: How far apart two numbers may be and not differ, for all or by column name.
        criteria: By column name, a symmetric function that tells whether two values differ.
        ignore: Columns to set aside.
        keep: Columns to use though they look like identifiers.
        max_size: Find only the sets of at most this many features.
        limit: Stop after this many sets.
        time_limit: Stop after this many seconds.
        method: "auto", or one of the published methods "br", "lex" and "ct-ext".
        margin: How many features of a set must separate each pair (ε + 1 for ε-testors).
        n_jobs: The number of threads; by default, one for each core.
        client: A Dask client, to run on its cluster.
        checkpoint: A file that keeps the open work, and from which the search goes on.
        progress: Called now and then with the share that is done, and a few words.
        target_tolerance: Take the target as a number, and tell apart the rows whose targets differ
            by more than this.
        binning: Cut bins at the quantiles ("quantile"), or where the classes part ("supervised").
    """
    from parsimon.io.frames import as_table  # pandas is slow to load, and families need none

    options = SearchOptions(
        max_size, limit, time_limit, method, margin, n_jobs, client, checkpoint, progress
    )
    table = encode_for_testors(
        as_table(X, y),
        target_tolerance,
        strict=strict,
        missing=missing,
        bins=bins,
        tolerance=tolerance,
        criteria=criteria,
        ignore=ignore,
        keep=keep,
        binning=binning,
    )
    return MinimalSets(TableSource(table), options)


def minimal_hitting_sets(sets: Iterable[Iterable[Hashable]] | Family, **search: Any) -> MinimalSets:
    """All the sets of items that meet each of `sets` with no item to spare.

    The keywords are those of `typical_testors` from `max_size` to `progress`.
    """
    options, family = SearchOptions(**search), as_family(sets)
    if not len(family.rows):
        raise InputError("There are no sets in the family, so there is nothing to hit.")
    return MinimalSets(FamilySource(family.rows, family.items, family.notices), options)


def hitting_sets_of(rows: Words, names: Sequence[Hashable], **search: Any) -> MinimalSets:
    """The same for rows that are already packed. There is at least one, and none is empty."""
    return MinimalSets(FamilySource(rows, names), SearchOptions(**search))
