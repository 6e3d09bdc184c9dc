"""What XCS keeps in order to go on learning, and its form in a model file.

Kernels do not check their indices, so whatever is read here is checked before it reaches them.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from parsimon.data.bin_mapper import BinMapper, Bins
from parsimon.data.table import MISSING, Column, NominalColumn, NumericColumn, Table
from parsimon.jit.bits import pack, unpack
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.models.model import ClassModel
from parsimon.xcs.conditions import level_count, new_features
from parsimon.xcs.learner import Snapshot, no_rules
from parsimon.xcs.settings import MAX_TRIALS
from parsimon.xcs.stored import snapshot_from_dict, snapshot_to_dict


class Memory(NamedTuple):
    """A uniform sample of the rows seen, so that a new batch does not undo the earlier ones."""

    table: Table
    seen: int

    def joined(self, batch: Table) -> Table:
        """The sample, then `batch`, which may have other categories."""
        if not len(self.table):
            return batch
        *features, target = map(_stacked, self.table.columns, batch.columns)
        weights = np.concatenate([self.table.row_weights, batch.row_weights])
        numbers = np.arange(len(weights))
        return Table(tuple(features), target, numbers, batch.source, batch.notices, weights=weights)

    def after(self, batch: Table, size: int, seed: int) -> "Memory":
        rows, old, seen = self.joined(batch), len(self.table), self.seen + len(batch)
        # Each row of the sample stands for several that were seen, and is kept as they would be.
        stands_for = np.repeat([self.seen / max(old, 1), 1], [old, len(batch)])
        priorities = stands_for / (1 - np.random.default_rng([seed, seen]).random(len(rows)))
        return Memory(rows.take(np.sort(np.argsort(-priorities)[:size])), seen)


@dataclass(frozen=True, eq=False)
class LearnerState:
    mapper: BinMapper
    population: Snapshot
    memory: Memory
    seed: int
    history: list[dict[str, Any]]

    @classmethod
    def before(cls, batch: Table, seed: int) -> Self:
        """Before any learning."""
        nothing = no_rules(new_features([1], False, False))
        return cls(BinMapper(()), nothing, Memory(batch.take(slice(0)), 0), seed, [])

    @property
    def rows(self) -> Table:
        return self.memory.table

    def to_dict(self, rows: bool) -> JsonDict:
        table = self.rows if rows else self.rows.take(slice(0))
        return {
            "scales": [{"cuts": each.cuts} for each in self.mapper.bins],
            "population": snapshot_to_dict(self.population),
            "memory": {
                "seen": self.memory.seen,
                "labels": table.classes.codes,
                "weights": table.row_weights,
                "cells": list(map(_cells, table.features)),
                "categories": {
                    each.name: each.categories
                    for each in table.features
                    if isinstance(each, NominalColumn)
                },
            },
            "seed": self.seed,
            "history": self.history,
        }

    @classmethod
    def from_dict(cls, stored: JsonDict, model: ClassModel) -> Self:
        pairs = zip(stored["scales"], model.columns, strict=True)
        mapper = BinMapper(tuple(_bins(*pair) for pair in pairs))
        return cls(
            mapper,
            _population(stored, mapper, len(model.classes)),
            _memory(stored["memory"], model),
            int(stored_array(stored, "seed", (), 0, 2**32, np.int64)),
            list(stored["history"]),
        )


def _stacked(first: Any, second: Any) -> Column:
    if isinstance(second, NumericColumn):
        return replace(second, values=np.concatenate([first.values, second.values]))
    code_of = {
        text: at for at, text in enumerate(dict.fromkeys(first.categories + second.categories))
    }
    recoded = np.array([*map(code_of.__getitem__, second.categories), MISSING], np.int32)
    codes = np.concatenate([first.codes, recoded[second.codes]])
    return replace(second, codes=codes, categories=tuple(code_of))


def _cells(column: Column) -> Any:
    if isinstance(column, NominalColumn):
        return column.codes
    return np.where(column.known, column.values, np.array(None)).tolist()


def _bins(scale: JsonDict, column: Column) -> Bins:
    cuts = stored_array(scale, "cuts", (len(scale["cuts"]),), -np.inf, np.inf)
    require((cuts[:-1] < cuts[1:]).all(), "cuts")
    return Bins(column, True, tuple(cuts.tolist()))


def _population(stored: JsonDict, mapper: BinMapper, classes: int) -> Snapshot:
    """Version 2 could pool several categories in one level. Each now gets the bit of its pool."""
    pools = []
    for scale, bins in zip(stored["scales"], mapper.bins, strict=True):
        given = {"pools": scale.get("pools") or range(bins.size)}
        pools.append(stored_array(given, "pools", (bins.size,), 0, bins.size - 1, np.int64))
    features = new_features([each.max() + 1 for each in pools], False, False)
    population = snapshot_from_dict(stored["population"], features, classes)
    pairs = zip(features, pools, strict=True)
    sources = np.concatenate([[*(each["first"] + own), each["missing"]] for each, own in pairs])
    accepted = unpack(population.bits, level_count(features))[:, sources]
    return population._replace(bits=~pack(~accepted))


def _memory(stored: JsonDict, model: ClassModel) -> Memory:
    """Versions 1 and 2 have no weights, and the model's own categories."""
    shape = (len(stored["labels"]),)
    stored = {"weights": np.ones(shape), "categories": {}, **stored}
    columns: list[Column] = []
    for column, cells in zip(model.columns, stored["cells"], strict=True):
        if isinstance(column, NominalColumn):
            texts = tuple(map(str, dict(stored["categories"]).get(column.name, column.categories)))
            require(len(set(texts)) == len(texts), "categories")
            codes = stored_array(
                {"cells": cells}, "cells", shape, MISSING, len(texts) - 1, np.int32
            )
            columns.append(replace(column, codes=codes, categories=texts))
        else:
            columns.append(replace(column, values=np.array(cells, np.float64).reshape(shape)))
    labels = stored_array(stored, "labels", shape, 0, len(model.classes) - 1, np.int32)
    target, weights = (
        replace(model.target, codes=labels),
        stored_array(stored, "weights", shape, 1e-300, 1e12),
    )
    table = Table(tuple(columns), target, np.arange(len(labels)), "the model", weights=weights)
    return Memory(table, int(stored_array(stored, "seen", (), len(labels), MAX_TRIALS)))
