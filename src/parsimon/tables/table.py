"""The typed table that every reader makes and every engine starts from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MISSING = -1
"""The code of a missing cell."""


@dataclass(frozen=True, eq=False)
class NumericColumn:
    name: str
    values: NDArray[np.float64]
    """Shape (objects,); NaN where the cell is missing."""


@dataclass(frozen=True, eq=False)
class NominalColumn:
    name: str
    codes: NDArray[np.int32]
    """Shape (objects,); an index into `categories`, or `MISSING`."""
    categories: tuple[str, ...]


Column = NumericColumn | NominalColumn


@dataclass(frozen=True, eq=False)
class Table:
    """Objects described by features and, unless they are to be predicted, a class."""

    features: tuple[Column, ...]
    target: NominalColumn | None
    row_numbers: NDArray[np.int64]
    """Where the user finds each object: its row in the file, or its position in the frame."""
    source: str
    """What messages call the table."""
    notices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.features)
