"""The cells of one column, as a format hands them over."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import PLAIN, Spelling
from parsimon.data.texts import ALWAYS_MISSING
from parsimon.io.layout.spans import Spans
from parsimon.io.spelling.arrays import Flags, Texts, texts_of
from parsimon.wording import number_text

_LONG = 20_000
_SAMPLE = 5_000


@dataclass(eq=False)
class TextCells:
    """Cells as text without spaces round it. Each distinct text is held, and judged, once."""

    codes: NDArray[np.int32]
    """Shape (rows,); an index into `texts`."""
    texts: Texts
    """Each occurs in some row. In a long column with few repeats, these are not worth finding."""
    nominal: bool = False
    """Whether the format says that these are categories, though they may look like numbers."""
    declared: Spelling = PLAIN
    """Their scale or their labels, if the format has such."""

    @classmethod
    def of(cls, texts: Texts, nominal: bool = False) -> Self:
        if len(texts) > _LONG and len(texts[:_SAMPLE].distinct()[1]) > 0.9 * _SAMPLE:
            return cls(np.arange(len(texts), dtype=np.int32), texts, nominal)
        return cls(*texts.distinct(), nominal)

    def text_at(self, row: int) -> str:
        return self.texts.at(self.codes[row])

    def chosen(self, flags: Flags, most: int | None = None) -> list[str]:
        """The distinct texts that have their flag set, or the first few of them."""
        return list(dict.fromkeys(self.texts[flags][:most].tolist())) if flags.any() else []

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How many rows hold each text."""
        return np.bincount(self.codes, minlength=len(self.texts))

    def as_text(self) -> Self:
        return self

    def __getitem__(self, rows: NDArray[Any]) -> Self:
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        if used.all():
            return replace(self, codes=codes)
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return replace(self, codes=renumbered[codes], texts=self.texts[used])


@dataclass(eq=False, slots=True)
class PlainNumbers:
    """Cells of text that are all gaps, or finite numbers as a program writes them."""

    values: NDArray[np.float64]
    """Shape (rows,); NaN for a gap. Not all are gaps."""
    written: Spans
    whole: bool
    """Whether none has a point, which in some tables groups digits."""

    def as_text(self) -> TextCells:
        return TextCells.of(self.written.texts())

    def __getitem__(self, rows: NDArray[Any]) -> "PlainNumbers | TextCells":
        kept = PlainNumbers(self.values[rows], self.written[rows], self.whole)
        return kept.as_text() if np.isnan(kept.values).all() else kept


Cells = TextCells | PlainNumbers | NDArray[np.float64]
"""Numbers that the format holds as such have no text."""


def cell_texts(cells: Cells) -> list[str]:
    if isinstance(cells, TextCells):
        return np.array(cells.texts.tolist(), object)[cells.codes].tolist()
    if isinstance(cells, PlainNumbers):
        return cells.written.tolist()
    return list(map(number_text, cells.tolist()))


def declared_numbers(cells: Cells, gaps: Collection[str] = ALWAYS_MISSING) -> Cells:
    """As numbers, however they are padded. Cells that break the declaration stay text."""
    if not isinstance(cells, TextCells):
        return cells.values if isinstance(cells, PlainNumbers) else cells
    numbers = cells.texts.blanked(cells.texts.among(gaps)).floats()
    return cells if numbers is None else numbers[cells.codes]


def declared_categories(cells: Cells, gaps: Collection[str] = ()) -> TextCells:
    if isinstance(cells, np.ndarray):
        return TextCells.of(texts_of(cell_texts(cells)), nominal=True)
    text = cells.as_text()
    texts = text.texts.blanked(text.texts.among(gaps)) if gaps else text.texts
    return replace(text, texts=texts, nominal=True)
