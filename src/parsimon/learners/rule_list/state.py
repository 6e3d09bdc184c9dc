"""What XCS keeps in order to go on learning, and its form in a model file.

Kernels do not check their indices, so whatever is read here is checked before it reaches them.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from parsimon.data.table import MISSING, Column, NominalColumn, Table
from parsimon.learners.rule_list.memory import Memory
from parsimon.learners.rule_list.schema import Scale, Schema
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.models.model import ClassModel
from parsimon.xcs.learner import Snapshot
from parsimon.xcs.settings import MAX_TRIALS
from parsimon.xcs.stored import snapshot_from_dict, snapshot_to_dict


class Noise(NamedTuple):
    """The error of short runs on rows that they had not seen."""

    error: float
    rows: int
    """The size of the table when this was measured."""


@dataclass(frozen=True, eq=False)
class LearnerState:
    schema: Schema
    population: Snapshot
    noise: Noise
    memory: Memory
    seed: int
    history: list[dict[str, Any]]

    @property
    def rows(self) -> Table:
        return self.memory.table

    def to_dict(self, rows: bool) -> JsonDict:
        table = self.rows if rows else self.rows.take(slice(0))
        return {
            "scales": [asdict(scale) for scale in self.schema.scales],
            "population": snapshot_to_dict(self.population),
            "noise": self.noise._asdict(),
            "memory": {
                "seen": self.memory.seen,
                "labels": table.classes.codes,
                "cells": list(map(_cells, table.features)),
            },
            "seed": self.seed,
            "history": self.history,
        }

    @classmethod
    def from_dict(cls, stored: JsonDict, model: ClassModel) -> Self:
        pairs = zip(stored["scales"], model.columns, strict=True)
        schema = Schema(tuple(_scale(*pair) for pair in pairs))
        return cls(
            schema,
            snapshot_from_dict(stored["population"], schema.features, len(model.classes)),
            Noise(
                float(stored_array(stored["noise"], "error", (), 0, 1)),
                int(stored["noise"]["rows"]),
            ),
            _memory(stored["memory"], model),
            int(stored_array(stored, "seed", (), 0, 2**32, np.int64)),
            list(stored["history"]),
        )


def _cells(column: Column) -> Any:
    if isinstance(column, NominalColumn):
        return column.codes
    return np.where(column.known, column.values, np.array(None)).tolist()


def _scale(stored: JsonDict, column: Column) -> Scale:
    cuts = stored_array(stored, "cuts", (len(stored["cuts"]),), -np.inf, np.inf)
    require((cuts[:-1] < cuts[1:]).all(), "cuts")
    pools = None
    if isinstance(column, NominalColumn):
        count = len(column.categories)
        given = {"pools": stored.get("pools", range(count))}  # version 1 pooled no categories
        pools = tuple(stored_array(given, "pools", (count,), 0, count - 1, np.int64).tolist())
    return Scale(bool(stored["has_gaps"]), pools, tuple(cuts.tolist()))


def _memory(stored: JsonDict, model: ClassModel) -> Memory:
    shape = (len(stored["labels"]),)
    labels = stored_array(stored, "labels", shape, 0, len(model.classes) - 1, np.int32)
    columns: list[Column] = []
    for column, cells in zip(model.columns, stored["cells"], strict=True):
        if isinstance(column, NominalColumn):
            last = len(column.categories) - 1
            codes = stored_array({"cells": cells}, "cells", shape, MISSING, last, np.int32)
            columns.append(replace(column, codes=codes))
        else:
            columns.append(replace(column, values=np.array(cells, np.float64).reshape(shape)))
    target = replace(model.target, codes=labels)
    table = Table(tuple(columns), target, np.arange(len(labels)), "the model")
    return Memory(table, int(stored_array(stored, "seen", (), len(labels), MAX_TRIALS)))
