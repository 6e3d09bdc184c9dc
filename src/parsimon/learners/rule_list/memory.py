"""The earlier rows that a learner remembers."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from parsimon.data.table import NumericColumn, Table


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
