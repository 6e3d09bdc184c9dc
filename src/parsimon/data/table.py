"""The typed table that every reader makes and every engine starts from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.wording import check_names, number_text

MISSING = -1
"""The code of a missing cell."""


@dataclass(frozen=True)
class Spelling:
    """How a column's cells were written. A model keeps it, to read new rows in the same way."""

    unit: str = ""
    decimal_comma: bool = False
    scale: str = ""
    """What the numbers mean, if they are dates, ranks or the like. `data.scales` lists these."""
    form: str = ""
    """How a period is written, as in "Q%n %Y"; or "%p" for a clock with AM and PM."""
    day_first: bool | None = None
    """How a date such as 03/04/2021 was read, if there was one."""
    na: tuple[str, ...] | None = None
    """The user's own marks of a missing cell."""
    strays: bool = False
    """Whether there were words among the numbers. They are missing, as any in new rows is."""
    labels: tuple[tuple[str, float], ...] = ()
    """Texts that stand for a number: every rank in order, or such as ">200" and "not at all"."""
    literal: bool = False
    """As models of versions 1 and 2 read: ">200" is a word, and a per-cent cell its fraction."""

    @property
    def date(self) -> bool:
        return self.scale == "date"

    @property
    def step(self) -> str:
        """What the numbers count, in the plural; or nothing if they are plain."""
        words = {"date": "days", "half": "half-years", "rank": "levels", "": "", "share": ""}
        return words.get(self.scale, self.unit or f"{self.scale}s")

    @cached_property
    def number_of(self) -> dict[str, float]:
        return dict(self.labels)


PLAIN = Spelling()


@dataclass(frozen=True, eq=False)
class NumericColumn:
    name: str
    values: NDArray[np.float64]
    """Shape (objects,); NaN where the cell is missing, and otherwise finite."""
    spelling: Spelling = PLAIN

    @property
    def known(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.values)

    def take(self, indices: NDArray[Any]) -> Self:
        return replace(self, values=self.values[indices])

    @property
    def categories(self) -> tuple[str, ...]:
        """The distinct values as text, from the lowest."""
        return self.as_categories().categories

    def texts(self) -> list[str]:
        """Each cell as text; empty where it is missing."""
        return self.as_categories().texts()

    def show(self, value: float) -> str:
        """A cell or a threshold as text: a number without its unit, or in its scale's words."""
        if not self.spelling.scale or not isfinite(value):
            return number_text(value)
        from parsimon.data.scales import value_text  # most tables, and all kernels, do without

        return value_text(value, self.spelling)

    def as_categories(self) -> "NominalColumn":
        levels, codes = ranked(self.values)
        label_of = {number: text for text, number in self.spelling.labels}
        texts = [label_of.get(value) or self.show(value) for value in levels.tolist()]
        # Times are shown to the millisecond, so two may look the same.
        code_of = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        recoded = np.array([*map(code_of.__getitem__, texts), MISSING], np.int32)
        return NominalColumn(self.name, recoded[codes], tuple(code_of), self.spelling)


@dataclass(frozen=True, eq=False)
class NominalColumn:
    name: str
    codes: NDArray[np.int32]
    """Shape (objects,); an index into `categories`, or `MISSING`."""
    categories: tuple[str, ...]
    spelling: Spelling = PLAIN
    declared: bool = False
    """Of a target: whether the user, the format or leading zeros say that its numbers are codes."""

    @property
    def known(self) -> NDArray[np.bool_]:
        return self.codes != MISSING

    def take(self, indices: NDArray[Any]) -> Self:
        return replace(self, codes=self.codes[indices])

    def texts(self) -> list[str]:
        """Each cell as text; empty where it is missing."""
        return np.array([*self.categories, ""], object)[self.codes].tolist()

    def as_categories(self) -> Self:
        return self


Column = NumericColumn | NominalColumn


def ranked(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """The distinct known values in order, and each cell's index among them, or `MISSING`."""
    known = ~np.isnan(values)
    levels = np.unique(values[known])
    return levels, np.where(known, np.searchsorted(levels, values), MISSING).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Table:
    """Objects described by features and, unless they are to be predicted, a target."""

    features: tuple[Column, ...]
    target: Column | None
    """Classes, as it is read; or numbers, once `targets.for_task` has made it so."""
    row_numbers: NDArray[np.int64]
    """Where the user finds each object: its row in the file, or its position in the frame."""
    source: str
    """What messages call the table."""
    notices: tuple[str, ...] = ()
    named: bool = True
    """False for an array, whose columns are only called x0, x1, ..."""
    aside: tuple[str, ...] = ()
    """The columns that the file declares to be no features, such as remarks."""
    groups: NDArray[np.intp] | None = None
    """Shape (objects,); equal for the rows of one subject, which no fold parts."""
    order: NDArray[np.float64] | None = None
    """Shape (objects,); each row's time. A fold is later than the rows that it learns from."""
    weights: NDArray[np.float64] | None = None
    """Shape (objects,); above 0. How much each row counts, in learning and in scores."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The column that gave `groups`, `order` or `weights`, by that word. It is set aside."""

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.features)

    @property
    def columns(self) -> tuple[Column, ...]:
        """The features, then the target if there is one."""
        return self.features if self.target is None else (*self.features, self.target)

    @property
    def classes(self) -> NominalColumn:
        """The target of a table that is known to have classes."""
        assert isinstance(self.target, NominalColumn)
        return self.target

    @property
    def row_weights(self) -> NDArray[np.float64]:
        """`weights`, or ones."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def take(self, indices: Any) -> Self:
        """The rows that positions or a mask pick. Codes keep their meaning, used or not."""
        rows = np.arange(len(self))[indices]
        return replace(
            self,
            features=tuple(column.take(rows) for column in self.features),
            target=None if self.target is None else self.target.take(rows),
            row_numbers=self.row_numbers[rows],
            groups=None if self.groups is None else self.groups[rows],
            order=None if self.order is None else self.order[rows],
            weights=None if self.weights is None else self.weights[rows],
        )

    def select(self, names: Iterable[str]) -> Self:
        """The same rows and class, with only these features, in this order."""
        by_name = {column.name: column for column in self.features}
        chosen = check_names(names, by_name, self.source)
        return replace(self, features=tuple(by_name[name] for name in chosen))
