"""What each format hands over, and what the user says about reading it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parsimon.errors import InputError, check_number
from parsimon.wording import as_names, number_text, option

_LONG = 20_000
_SAMPLE = 5_000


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
    prefer_categorical: tuple[str, ...] = ()
    wanted: tuple[str, ...] = ()
    """The columns that a model needs, which tell a workbook's sheet as the target does."""
    lossless: bool = False
    """Whether a column is categories if as numbers it would lose a word or an infinity."""

    def __post_init__(self) -> None:
        for field_name in ("categorical", "numeric", "prefer_categorical"):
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


@dataclass(frozen=True, eq=False)
class TextCells:
    """Cells as text without spaces round it. Each distinct text is held, and judged, once."""

    codes: NDArray[np.int32]
    """Shape (rows,); an index into `texts`."""
    texts: pa.StringArray | pa.ChunkedArray
    """Each occurs in some row. In a long column with few repeats, these are not worth finding."""
    nominal: bool = False
    """Whether the format says that these are categories, though they may look like numbers."""

    @classmethod
    def of(cls, strings: Any, nominal: bool = False) -> Self:
        """From an Arrow array of trimmed text without nulls."""
        if len(strings) > _LONG and len(pc.unique(strings[:_SAMPLE])) > 0.9 * _SAMPLE:
            return cls(np.arange(len(strings), dtype=np.int32), strings, nominal)
        encoded = pc.dictionary_encode(strings)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        return cls(encoded.indices.to_numpy(), encoded.dictionary, nominal)

    def text_at(self, row: int) -> str:
        return self.texts[self.codes[row]].as_py()

    def chosen(self, flags: NDArray[np.bool_], most: int | None = None) -> list[str]:
        """The distinct texts that have their flag set, or the first few of them."""
        if not flags.any():
            return []
        return list(dict.fromkeys(self.texts.filter(flags)[:most].to_pylist()))

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How many rows hold each text."""
        return np.bincount(self.codes, minlength=len(self.texts))

    def __getitem__(self, rows: NDArray[Any]) -> Self:
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        if used.all():
            return replace(self, codes=codes)
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return replace(self, codes=renumbered[codes], texts=self.texts.filter(used))


Cells = TextCells | NDArray[np.float64]
"""Numbers that the format holds as such skip the text."""


def cell_texts(cells: Cells) -> list[str]:
    if isinstance(cells, TextCells):
        return np.array(cells.texts.to_pylist(), object)[cells.codes].tolist()
    return list(map(number_text, cells.tolist()))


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
