"""The classes that a model of a table gets."""

from dataclasses import replace

import numpy as np

from parsimon.data.table import NominalColumn, Table
from parsimon.errors import InputError
from parsimon.io.targets import check_classes, for_task


def with_settled_target(table: Table, task: str | None) -> Table:
    """`table` with its target as numbers, or as the classes that a model gets."""
    table = for_task(table, task)
    return with_sorted_classes(table, task) if isinstance(table.target, NominalColumn) else table


def with_sorted_classes(table: Table, task: str | None = None) -> Table:
    """`table` with only the classes that occur, in order of their text. It needs two.

    Many numbers are refused as classes, unless the user has settled the `task`.
    """
    target = table.classes
    if not table.features:
        raise InputError(f"There is no feature in {table.source} beside the class.")
    if task is None:
        check_classes(table, "rules")
    used = sorted(np.unique(target.codes).tolist(), key=target.categories.__getitem__)
    classes = tuple(target.categories[code] for code in used)
    if len(classes) < 2:
        raise InputError(
            f"There is only one class in {table.source}, {classes[0]!r}. Two are needed."
        )
    codes = np.zeros(len(target.categories), np.int32)
    codes[used] = np.arange(len(used))
    return replace(table, target=replace(target, codes=codes[target.codes], categories=classes))
