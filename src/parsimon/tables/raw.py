"""What each format hands over, and what the user says about reading it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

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

    def keep_rows(self, kept: NDArray[np.bool_]) -> None:
        if not kept.all():
            for position, cells in enumerate(self.columns):
                self.columns[position] = cells[kept]
            self.row_numbers = self.row_numbers[kept]
