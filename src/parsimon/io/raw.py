"""What each format hands over, what the user says about reading it, and is told back."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from parsimon.errors import InputError, check_number
from parsimon.io.cells import Cells
from parsimon.wording import as_names, named, option, quoted

_IN_FULL = 3


@dataclass(frozen=True)
class ReadSettings:
    """The keywords of `read_table`, which describes them."""

    target: str | None = None
    labelled: bool = True
    header: bool | int | None = None
    skip_rows: tuple[int, ...] = ()
    sheet: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    na: tuple[str, ...] | None = None
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    merge_spellings: bool = False
    wanted: tuple[str, ...] = ()
    """The columns that a model needs, which tell a workbook's sheet as the target does."""
    lossless: bool = False
    """Whether a column is categories if as numbers it would lose a word or an infinity."""

    def __post_init__(self) -> None:
        for field_name in ("categorical", "numeric"):
            object.__setattr__(self, field_name, as_names(getattr(self, field_name)))
        object.__setattr__(self, "skip_rows", tuple(self.skip_rows))
        if self.na is not None:
            object.__setattr__(self, "na", tuple(text.strip() for text in as_names(self.na)))
        if self.decimal not in (None, ".", ","):
            raise InputError(
                f"{option('decimal')} must be a point or a comma; got {self.decimal!r}."
            )
        if not isinstance(self.header, bool | None):
            check_number("The header's row", self.header, 1, whole=True)
        for row in self.skip_rows:
            check_number("A row to skip", row, 1, whole=True)


@dataclass(eq=False)
class RawTable:
    """Named columns whose kinds, missing cells and class are still to be decided."""

    names: list[str]
    columns: list[Cells]
    row_numbers: NDArray[np.int64]
    source: str
    notices: list[str] = field(default_factory=list)
    target: str | None = None
    """The class, where the format names it."""
    delimiter: str | None = None
    """That of a text file, which hints at its decimal mark."""
    named: bool = True
    aside: tuple[str, ...] = ()
    """The columns that the file declares to be no features."""

    def keep_rows(self, kept: NDArray[np.bool_]) -> None:
        if not kept.all():
            for position, cells in enumerate(self.columns):
                self.columns[position] = cells[kept]
            self.row_numbers = self.row_numbers[kept]


class Doubts:
    """Notices about single columns, kept short when many columns raise the same doubt."""

    def __init__(self) -> None:
        self._by_kind: dict[str, dict[str, str]] = {}

    def add(self, kind: str, column: str, predicate: str) -> None:
        """`predicate` continues "Column 'name' ...". `kind` completes "The note on ..."."""
        self._by_kind.setdefault(kind, {})[column] = f"Column {quoted(column)} {predicate}"

    def drop(self, column: str, kind: str | None = None) -> None:
        """Take back what was said of a column, or only that of one kind."""
        for each, by_column in self._by_kind.items():
            if kind in (None, each):
                by_column.pop(column, None)

    def notices(self) -> list[str]:
        notices = []
        for kind, by_column in self._by_kind.items():
            notices += list(by_column.values())[:_IN_FULL]
            if others := list(by_column)[_IN_FULL:]:
                notices.append(f"The note on {kind} also holds for {named('column', others)}.")
        return notices
