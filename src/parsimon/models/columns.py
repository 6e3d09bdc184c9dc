"""What models ask of a column."""

from typing import Any

import numpy as np

from parsimon.tables.conforming import number_in
from parsimon.tables.frames import cell_text  # noqa: F401
from parsimon.tables.table import Column, NominalColumn, NumericColumn


def column_to_plain(column: Column) -> Any:
    return {"name": column.name, "categories": getattr(column, "categories", None)}


def column_from_plain(stored: Any) -> Column:
    if stored["categories"] is None:
        return NumericColumn(str(stored["name"]), np.empty(0))
    categories = tuple(map(str, stored["categories"]))
    return NominalColumn(str(stored["name"]), np.empty(0, np.int32), categories)


def value_in(text: str, column: NumericColumn) -> float | None:
    return number_in(text)
