"""Testors for a numeric target: two rows must be told apart when their targets are far apart."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.encoded import EncodedTable
from parsimon.data.table import NominalColumn, NumericColumn, Table, ranked
from parsimon.errors import InputError, check_number
from parsimon.wording import number_text, option, quoted


@dataclass(frozen=True, eq=False)
class NumericTargetTable(EncodedTable):
    """Its classes are the target's distinct values, in ascending order."""

    target_values: NDArray[np.float64]
    target_tolerance: float


def encode_for_testors(
    table: Table, target_tolerance: float | None = None, **keywords: Any
) -> EncodedTable:
    """`encode_table` with its `keywords`. With a `target_tolerance` the target is a number."""
    from parsimon.data.encoding import encode_table
    from parsimon.io.targets import for_task

    if target_tolerance is None or table.target is None:
        return encode_table(table, **keywords)
    check_number(option("target_tolerance"), target_tolerance, 0)
    table = for_task(table, "regression")
    target = table.target
    assert isinstance(target, NumericColumn)
    values, labels = ranked(target.values)
    if values[-1] - values[0] <= target_tolerance:
        raise InputError(
            f"The target {quoted(target.name)} runs from {target.show(values[0])} to "
            f"{target.show(values[-1])}, so no two rows differ by more than "
            f"{number_text(target_tolerance)}. Lower {option('target_tolerance')}."
        )
    encoded = encode_table(replace(table, target=_quarters(target, values, labels)), **keywords)
    fields: dict[str, Any] = vars(encoded) | {
        "labels": labels,
        "classes": tuple(map(target.show, values.tolist())),
    }
    return NumericTargetTable(
        **fields, target_values=values, target_tolerance=float(target_tolerance)
    )


def _quarters(
    target: NumericColumn, values: NDArray[np.float64], labels: NDArray[np.int32]
) -> NominalColumn:
    """The lowest quarter of the values, the next, and so on: the classes of supervised bins."""
    codes = (4 * labels.astype(np.int64) // len(values)).astype(np.int32)
    return NominalColumn(target.name, codes, ("1", "2", "3", "4"))
