"""The cells of one column, as a format hands them over."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import PLAIN, Spelling
from parsimon.data.texts import ALWAYS_MISSING
from parsimon.io.numerals import EXACT_INTEGERS
from parsimon.io.strings import Flags, Texts
from parsimon.wording import number_text

_LONG = 20_000
_SAMPLE = 5_000
_PLAIN_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_NUMBER, _OTHER, _ONE_PLACE, _SPARE_ZERO = np.array([1, 2, 4, 8], np.uint8)
_PLAIN_TRAITS = {int(_NUMBER | each) for each in (0, _ONE_PLACE, _SPARE_ZERO)}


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
    question_mark: bool = False
    """Whether ? is a category like any other."""

    @classmethod
    def of(cls, texts: Texts, nominal: bool = False) -> Self:
        if len(texts) > _LONG and len(texts[:_SAMPLE].distinct()[1]) > 0.9 * _SAMPLE:
            return cls(np.arange(len(texts), dtype=np.int32), texts, nominal)
        return cls(*texts.distinct(), nominal)

    @property
    def written(self) -> "TextCells":
        return self

    def as_text(self) -> Self:
        return self

    def text_at(self, row: int) -> str:
        return self.texts.at(self.codes[row])

    def holding(self, text: str) -> Flags:
        """For each row, whether its cell is `text`."""
        found = self.texts.among([text])
        return found[self.codes] if found.any() else np.zeros(len(self.codes), bool)

    def chosen(self, flags: Flags) -> list[str]:
        """The distinct texts that have their flag set."""
        return list(dict.fromkeys(self.texts[flags].tolist()))

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How many rows hold each text."""
        return np.bincount(self.codes, minlength=len(self.texts))

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        if used.all():
            return replace(self, codes=codes)
        renumbered = used.cumsum(dtype=np.int32) - 1
        return replace(self, codes=renumbered.take(codes), texts=self.texts[used])


@dataclass(eq=False, slots=True)
class PlainNumbers:
    """Cells of text that are all missing, or finite numbers as a program writes them.

    They read the same as `TextCells`, but faster.
    """

    values: NDArray[np.float64]
    """Shape (rows,); NaN where one is missing. Not all are."""
    group: Texts
    """The cells of some neighbouring columns, one column after another."""
    start: int
    """Where in `group` this column's are."""

    @property
    def written(self) -> TextCells:
        rows = np.arange(len(self.values), dtype=np.int32)
        return TextCells(rows, self.group[self.start : self.start + len(rows)])

    def as_text(self) -> TextCells:
        return TextCells.of(self.written.texts)

    def text_at(self, row: int) -> str:
        return self.group.at(self.start + row % len(self.values))

    def __getitem__(self, rows: NDArray[Any]) -> "PlainNumbers | TextCells":
        kept = PlainNumbers(self.values[rows], self.written.texts[rows], 0)
        return kept.as_text() if np.isnan(kept.values).all() else kept


WrittenCells = TextCells | PlainNumbers
Cells = WrittenCells | NDArray[np.float64]
"""Numbers that the format holds as such have no text."""


def split_columns(group: Texts, count: int, missing: Collection[str]) -> list[WrittenCells]:
    """The `count` columns that follow each other in `group`. A wide table needs many at a time."""
    cells, height = TextCells.of(group), len(group) // count
    numbers = _plain_numbers(cells.texts, missing, among_words=count > 1)
    if numbers is None:
        own = (slice(at * height, (at + 1) * height) for at in range(count))
        return [cells] if count == 1 else [_own(cells, group, rows) for rows in own]
    codes = cells.codes.reshape(count, height)
    traits = _traits(cells.texts, numbers, missing)
    found = traits[None] if count == 1 else traits.take(codes)
    columns: list[WrittenCells] = []
    for at, own in enumerate(np.bitwise_or.reduce(found, axis=1).tolist()):
        if own in _PLAIN_TRAITS:
            columns.append(PlainNumbers(numbers.take(codes[at]), group, at * height))
        else:
            columns.append(_own(cells, group, slice(at * height, (at + 1) * height)))
    return columns


def _own(cells: TextCells, group: Texts, rows: slice) -> TextCells:
    return TextCells.of(group[rows]) if cells.texts is group else cells[rows]


def _plain_numbers(
    texts: Texts, missing: Collection[str], among_words: bool
) -> NDArray[Any] | None:
    if not texts.may_hold("0123456789"):
        return None
    if (numbers := texts.floats()) is None:
        present = texts.blanked(texts.among(missing))
        if (numbers := present.floats()) is None and among_words:
            return present.blanked(~present.matching(_PLAIN_NUMBER)).floats()
    return numbers


def _traits(texts: Texts, numbers: NDArray[np.float64], missing: Collection[str]) -> NDArray[Any]:
    """Bits that tell of each text whether it is a number, and whether as one it may lose digits."""
    exact = np.abs(numbers) < EXACT_INTEGERS
    other = ~exact if exact.all() else ~exact & ~(np.isnan(numbers) & texts.among(missing))
    if (zero := texts.have("0", 0)).any():  # 007
        other |= zero & (texts.sizes > 1) & ~texts.have(".", 1)
    traits = exact * _NUMBER | other * _OTHER
    if (zero := texts.have("0", -1)).any() and (zero := zero & texts.have(".", -3)).any():  # 1.10
        traits |= zero * _SPARE_ZERO | texts.have(".", -2) * _ONE_PLACE
    return traits


def cell_texts(cells: Cells) -> list[str]:
    if isinstance(cells, np.ndarray):
        return list(map(number_text, cells.tolist()))
    written = cells.written
    return np.array(written.texts.tolist(), object)[written.codes].tolist()


def declared_numbers(cells: Cells, missing: Collection[str] = ALWAYS_MISSING) -> Cells:
    """As numbers, however they are padded. Cells that break the declaration stay text."""
    if not isinstance(cells, TextCells):
        return cells.values if isinstance(cells, PlainNumbers) else cells
    numbers = cells.texts.blanked(cells.texts.among(missing)).floats()
    return cells if numbers is None else numbers[cells.codes]


def declared_categories(cells: Cells, missing: Collection[str] = ()) -> TextCells:
    if isinstance(cells, np.ndarray):
        return TextCells.of(Texts.of(cell_texts(cells)), nominal=True)
    text = cells.as_text()
    return replace(text, texts=text.texts.blanked(text.texts.among(missing)), nominal=True)
