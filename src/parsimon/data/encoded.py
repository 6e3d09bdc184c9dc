"""A table in the form that testors compare: small integers, and a criterion for each feature."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

MissingRule = Literal["ignore", "value", "differs"]


@dataclass(frozen=True, eq=False)
class EncodedFeature:
    """Two known cells differ when their codes do, unless `tolerance` or `differ` is given."""

    name: str
    codes: NDArray[np.int32]
    """Shape (objects,); an index into `levels`, or `MISSING`."""
    levels: NDArray[Any]
    """What each code stands for: ascending numbers, categories, or the labels of bins."""
    tolerance: float | None = None
    """Two levels differ when they are further apart than this."""
    differ: Callable[[Any, Any], bool] | None = None
    """The user's own criterion: whether two levels differ."""


@dataclass(frozen=True, eq=False)
class EncodedTable:
    features: tuple[EncodedFeature, ...]
    """The features in use, in column order."""
    labels: NDArray[np.int32]
    """Shape (objects,); an index into `classes`. At least two classes occur."""
    classes: tuple[str, ...]
    target: str
    row_numbers: NDArray[np.int64]
    missing: MissingRule
    ignored: tuple[str, ...]
    """The columns set aside, by the user or as identifiers."""
    bins: dict[str, list[float]]
    """The cut points of each binned feature."""
    notices: tuple[str, ...]
    """Those of the table, then those of its encoding."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)
