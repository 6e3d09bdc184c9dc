"""The inputs of all columns, numbered in a row, and those that promise to lower the loss."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import block_diag, csc_array

from parsimon.data.bin_mapper import BinMapper
from parsimon.data.table import Table
from parsimon.deadline import Deadline
from parsimon.learners.interactions import scan_interactions
from parsimon.learners.linear import Floats, LogLoss
from parsimon.learners.scorecard.inputs import STRONG, TRAITS, ColumnInputs, least_rows
from parsimon.learners.scorecard.settings import CardSettings
from parsimon.learners.stepwise import Mask

Shape = tuple[int, ...]
"""A term without its points: one input, or several tests that must all pass. `()` is the start."""

_CELLS_KEPT = 20_000_000


class Catalogue:
    """Every input is scored at once, from sums over the bin codes."""

    def __init__(
        self,
        mapper: BinMapper,
        table: Table,
        loss: LogLoss,
        stands_for: Floats,
        settings: CardSettings,
        deadline: Deadline,
    ) -> None:
        """`stands_for` is by how much each class was cut. `deadline` is that of the scan."""
        self.width, table = len(table.features), table.select(mapper.names)
        """The columns that were tried, with those screened out."""
        codes = mapper.codes(table)
        self._codes = np.ascontiguousarray(codes.T)
        interactions, self.notices = scan_interactions(
            self._codes[: len(mapper.bins) * (settings.max_tests > 1)],
            [each.ordered for each in mapper.bins],
            (loss.targets / loss.weights).T,
            loss.weights,
            most_columns=settings.max_tests,
            deadline=deadline,
        )
        self.complete = not deadline.passed
        codes += mapper.starts[:-1]
        places = codes.ravel(), np.arange(0, codes.size + 1, len(mapper.bins))
        self.by_row = csc_array((np.ones(codes.size), *places), (mapper.starts[-1], len(codes)))
        self.weights, self.least = loss.weights, least_rows(loss.sizes)
        by_class = (loss.labels[:, None] == np.arange(loss.classes)) * loss.weights[:, None]
        counts = np.split((self.by_row @ by_class * stands_for).T, mapper.starts[1:-1], axis=1)
        splits = [
            pair for each in interactions for pair in zip(each.columns, each.splits, strict=True)
        ]
        self.columns = [
            ColumnInputs(*each, settings, [split for of, split in splits if of == at])
            for at, each in enumerate(
                zip(mapper.bins, table.features, [loss.weights] * len(counts), counts, strict=True)
            )
        ]
        sizes = [len(each.traits) for each in self.columns]
        self._starts = np.cumsum([0, *sizes])
        self.traits = np.concatenate([each.traits for each in self.columns], dtype=TRAITS)
        self.traits["column"] = np.repeat(np.arange(len(sizes)), sizes)
        self.traits["required"] = np.repeat(np.isin(mapper.names, settings.required), sizes)
        self.is_linear: Mask = self.traits["low"] < self.traits["high"]
        self.by_code = block_diag([each.by_code for each in self.columns], "csr")
        self.by_code.eliminate_zeros()
        self.squares = self.by_code.power(2)
        self._values = lru_cache(_CELLS_KEPT // len(table))(self._values_of)
        self.interactions = [
            tuple(sorted(self._test(*each) for each in conjunction))
            for interaction in interactions
            for conjunction in interaction.conjunctions()
            if not any(settings.trends.get(mapper.names[at]) for at, _ in conjunction)
        ]

    def column(self, at: int) -> ColumnInputs:
        return self.columns[self.traits["column"][at]]

    def mask(self, at: int) -> Mask:
        """The codes that pass a test."""
        return self.column(at).by_code[at - self._starts[self.traits["column"][at]]] > 0

    def values(self, shapes: Sequence[Shape], rows: NDArray[np.intp] | None = None) -> Floats:
        """Shape (shapes, rows)."""
        values = np.ones((len(shapes), len(self.weights if rows is None else rows)))
        for own, shape in zip(values, shapes, strict=True):
            if shape:
                whole = reduce(np.logical_and, map(self._values, shape))
                own[:] = whole if rows is None else whole.take(rows)
        return values

    def penalty(self, shape: Shape) -> float:
        """By how much it must lower the loss, whatever else the card holds."""
        return sum(self.traits["penalty"][at] + STRONG for at in shape) - STRONG

    def _values_of(self, at: int) -> NDArray[Any]:
        if self.is_linear[at]:
            return self.column(at).linear(self.traits["low"][at], self.traits["high"][at])
        return self.mask(at).take(self._codes[self.traits["column"][at]])

    def _test(self, column: int, split: Mask) -> int:
        own = self.columns[column]
        return int(self._starts[column] + (own.by_code == own.side(split)).all(axis=1).argmax())
