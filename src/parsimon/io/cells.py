"""The cells of one column, as a format hands them over."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import PLAIN, Spelling
from parsimon.data.texts import ALWAYS_MISSING, number_in
from parsimon.io.numerals import EXACT_INTEGERS, NO_THOUSANDS
from parsimon.io.strings import Codes, Flags, Texts
from parsimon.wording import number_text

_PLAIN_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_NUMBER, _OTHER, _ONE_PLACE, _SPARE_ZERO, _POINT, _COMMA = (np.uint8(1 << at) for at in range(6))
_DOUBTS = (_OTHER, _ONE_PLACE | _SPARE_ZERO, _POINT | _COMMA)
_ROWS_JUDGED = 100


@dataclass(eq=False)
class TextCells:
    """Cells as text without spaces round it. Each distinct text is held, and judged, once."""

    codes: Codes
    """Shape (rows,); an index into `texts`."""
    texts: Texts
    """Each occurs in some row."""
    nominal: bool = False
    """Whether the format says that these are categories, though they may look like numbers."""
    declared: Spelling = PLAIN
    """Their scale or their labels, if the format has such."""
    question_mark: bool = False
    """Whether ? is a category like any other."""

    @classmethod
    def of(cls, texts: Texts, nominal: bool = False) -> Self:
        return cls(*texts.distinct(), nominal)

    def __len__(self) -> int:
        return len(self.codes)

    def as_text(self) -> Self:
        return self

    def text_at(self, row: int) -> str:
        return self.texts.at(self.codes[row])

    def holding(self, text: str) -> Flags:
        """For each row, whether its cell is `text`."""
        found = self.texts.among([text])
        return found[self.codes] if found.any() else np.zeros(len(self), bool)

    def chosen(self, flags: Flags) -> list[str]:
        """The distinct texts that have their flag set."""
        return self.texts[flags].tolist()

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
        return replace(self, codes=renumbered.take(codes, mode="clip"), texts=self.texts[used])


@dataclass(eq=False, slots=True)
class PlainNumbers:
    """Cells that are all missing, or finite numbers as a program writes them, with one mark.

    They read the same as `TextCells`, but faster.
    """

    values: NDArray[np.float64]
    """Shape (rows,); NaN where one is missing. Not all are."""
    parts: Sequence[tuple[Codes, Texts]]
    """The cells of some rows at a time, as an index into texts that other columns share."""
    traits: int

    @property
    def decimal_comma(self) -> bool:
        return bool(self.traits & _COMMA)

    def checked(self) -> "PlainNumbers | TextCells":
        """As text if they are in doubt. A decimal comma must show itself, as 1,234 does not."""
        is_plain = all(self.traits & doubt != doubt for doubt in _DOUBTS)
        if is_plain and self.decimal_comma:
            firsts = map(self.text_at, range(len(self))[:_ROWS_JUDGED])
            is_plain = any(NO_THOUSANDS.fullmatch(text.replace(",", ".")) for text in firsts)
        return self if is_plain and self.traits & _NUMBER else self.as_text()

    def __len__(self) -> int:
        return len(self.values)

    def as_text(self) -> TextCells:
        return _joined([own_cells(codes, texts) for codes, texts in self.parts])

    def text_at(self, row: int) -> str:
        for codes, texts in self.parts:
            if row < len(codes):
                return texts.at(codes[row])
            row -= len(codes)
        raise IndexError(row)

    def holding(self, text: str) -> Flags:
        number = number_in(text.replace(",", ".") if self.decimal_comma else text)
        return (
            self.values == (np.nan if number is None else number) if text else np.isnan(self.values)
        )

    def __getitem__(self, rows: Flags) -> "PlainNumbers | TextCells":
        masks = np.split(rows, np.cumsum([len(codes) for codes, _ in self.parts[:-1]], dtype=int))
        parts = [(codes[it], texts) for (codes, texts), it in zip(self.parts, masks, strict=True)]
        kept = PlainNumbers(self.values[rows], parts, self.traits)
        return kept.as_text() if np.isnan(kept.values).all() else kept.checked()


WrittenCells = TextCells | PlainNumbers
Cells = WrittenCells | NDArray[np.float64]
"""Numbers that the format holds as such have no text."""


def split_columns(codes: Codes, texts: Texts, missing: Collection[str]) -> list[WrittenCells]:
    """Parts of columns, for `joined_cells`.

    `codes` has shape (columns, rows), and uses every text. If each is used once, they are in order.
    """
    if (numbers := _plain_numbers(texts, missing, among_words=len(codes) > 1)) is None:
        return [own_cells(each, texts, shared=len(codes) > 1) for each in codes]
    traits = _traits(texts, numbers, missing)
    in_order = len(texts) == codes.size
    values, traits = (
        each.reshape(codes.shape) if in_order else each.take(codes, mode="clip")  # far quicker
        for each in (numbers, traits)
    )
    found = np.bitwise_or.reduce(traits, axis=1)
    return [
        own_cells(each, texts) if own & _OTHER else PlainNumbers(values[at], [(each, texts)], own)
        for at, (each, own) in enumerate(zip(codes, found.tolist(), strict=True))
    ]


def joined_cells(parts: Sequence[WrittenCells]) -> WrittenCells:
    """The column whose rows are those of `parts`, one after another."""
    numeric = [each for each in parts if isinstance(each, PlainNumbers)]
    if len(numeric) < len(parts):
        return _joined([each.as_text() for each in parts])
    if len(parts) == 1:
        return numeric[0].checked()
    values = np.concatenate([each.values for each in numeric])
    traits = reduce(or_, (each.traits for each in numeric))
    return PlainNumbers(values, [part for each in numeric for part in each.parts], traits).checked()


def _joined(parts: Sequence[TextCells]) -> TextCells:
    if len(parts) == 1:
        return parts[0]
    places, texts = Texts.joined(each.texts.array for each in parts).distinct()
    codes = rest = np.empty(sum(map(len, parts)), places.dtype)
    for each in parts:
        places.take(each.codes, out=rest[: len(each)], mode="clip")
        places, rest = places[len(each.texts) :], rest[len(each) :]
    return TextCells(codes, texts)


def own_cells(codes: Codes, texts: Texts, shared: bool = True) -> TextCells:
    """With only the texts that `codes` use, each once."""
    if 2 * len(texts) >= len(codes):
        return TextCells.of(texts[codes])
    return TextCells(codes, texts)[:] if shared else TextCells(codes, texts)


def _plain_numbers(
    texts: Texts, missing: Collection[str], among_words: bool
) -> NDArray[Any] | None:
    if not texts.may_hold("0123456789"):
        return None
    if (numbers := (pointed := texts.with_points()).floats()) is None:
        present = pointed.blanked(texts.among(missing))
        if (numbers := present.floats()) is None and among_words:
            return present.blanked(~present.matching(_PLAIN_NUMBER)).floats()
    return numbers


def _traits(texts: Texts, numbers: NDArray[np.float64], missing: Collection[str]) -> NDArray[Any]:
    """Bits that tell of each text whether it is a number, and whether as one it may lose digits."""
    exact = np.abs(numbers) < EXACT_INTEGERS
    other = ~exact if exact.all() else ~exact & ~(np.isnan(numbers) & texts.among(missing))
    if (zero := texts.have("0", 0)).any():  # 007
        other[zero] |= (texts.sizes[zero] > 1) & ~texts[zero].with_points().have(".", 1)
    traits = exact * _NUMBER | other * _OTHER
    if has_commas := texts.may_hold(","):
        traits |= texts.containing(",") * _COMMA
    if texts.may_hold("."):  # 1.10 beside 1.1
        traits |= texts.containing(".") * _POINT if has_commas else _POINT
        traits |= texts.have(".", -2) * _ONE_PLACE
        places = texts.have("0", -1).nonzero()[0]
        traits[places[texts[places].have(".", -3)]] |= _SPARE_ZERO
    return traits


def cell_texts(cells: Cells) -> list[str]:
    if isinstance(cells, np.ndarray):
        return list(map(number_text, cells.tolist()))
    written = cells.as_text()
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
