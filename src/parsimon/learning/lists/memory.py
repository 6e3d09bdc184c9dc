"""The earlier rows that a learner remembers."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from parsimon.errors import InputError
from parsimon.tables.identifiers import identifier_columns
from parsimon.tables.table import NumericColumn, Table
from parsimon.wording import check_names, listed


class Memory(NamedTuple):
    """A uniform sample of the rows seen, so that a new batch does not undo the earlier ones."""

    table: Table
    seen: int

    def joined(self, batch: Table) -> Table:
        """The sample, then `batch`, which may have more categories."""
        if not len(self.table):
            return batch
        pairs = zip(self.table.features, batch.features, strict=True)
        return replace(
            batch,
            features=tuple(_stacked(*pair) for pair in pairs),
            target=_stacked(self.table.target, batch.target),
            row_numbers=np.arange(len(self.table) + len(batch)),
        )

    def after(self, batch: Table, size: int, seed: int) -> "Memory":
        rows, old, seen = self.joined(batch), len(self.table), self.seen + len(batch)
        if len(rows) <= size:
            return Memory(rows.take(slice(None)), seen)
        # Each row of the sample stands for several that were seen, and is kept as they would be.
        weights = np.repeat([self.seen / max(old, 1), 1], [old, len(batch)])
        random = np.random.default_rng([seed, seen])
        priorities = weights / (1 - random.random(len(rows)))
        return Memory(rows.take(np.sort(np.argsort(-priorities)[:size])), seen)


def _stacked(first: Any, second: Any) -> Any:
    if isinstance(second, NumericColumn):
        return replace(second, values=np.concatenate([first.values, second.values]))
    return replace(second, codes=np.concatenate([first.codes, second.codes]))


def columns_in_use(
    table: Table, ignore: Iterable[str], keep: Iterable[str], named: bool
) -> list[str]:
    """The features less those to `ignore`, and less the identifiers not named in `keep`.

    A running number is taken for a measurement if it has no name, or nothing else is left.
    """
    ignore = check_names(ignore, table.names, table.source, "--ignore")
    keep = check_names(keep, table.names, table.source, "--keep")
    if both := [name for name in ignore if name in keep]:
        raise InputError(f"Both --ignore and --keep name {listed(both)}. Choose one.")
    identifiers = set(identifier_columns(table)) - set(keep)
    if not named or identifiers.union(ignore) == set(table.names):
        identifiers -= {each.name for each in table.features if isinstance(each, NumericColumn)}
    aside = identifiers.union(ignore)
    if len(aside) == len(table.names):
        raise InputError(
            f"No feature of {table.source} is left: each is ignored or looks like an identifier. "
            "--keep NAME brings an identifier back."
        )
    return [name for name in table.names if name not in aside]


class Chosen(NamedTuple):
    names: list[str]
    notices: list[str]


def choose_columns(table: Table, ignore: Any, keep: Any, named: bool) -> Chosen:
    names = columns_in_use(table, ignore, keep, named)
    aside = [name for name in table.names if name not in names and name not in ignore]
    return Chosen(names, [f"Set aside the identifier column {listed(aside)}."] * bool(aside))
