"""Decide whether a column holds numbers or categories, and which of its cells are missing."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.binning import MANY_VALUES
from parsimon.data.dates import is_date
from parsimon.data.identifiers import is_identifier
from parsimon.data.table import Column, NominalColumn, NumericColumn, Spelling
from parsimon.io.cells import PlainNumbers, TextCells
from parsimon.io.kinds.categories import categories_of_text, categories_of_words
from parsimon.io.kinds.decimal_marks import DecimalMarks, Numbers
from parsimon.io.kinds.doubts import Doubts
from parsimon.io.learnt.dates import ordered
from parsimon.io.raw import RawTable, ReadSettings
from parsimon.io.spelling.missing import Marks, MissingMarkers
from parsimon.io.spelling.numerals import EXACT_INTEGERS, Numerals
from parsimon.wording import listed, named, option, quoted

_STRAY_SHARE = 0.1
"""Up to this share of a column's cells, words among numbers are taken for slips."""

_SAMPLE = 100
_TIME = re.compile(r"\d\d?:\d\d(:\d\d)?( .*)?")


class _Text(NamedTuple):
    """A column of text, and what each of its distinct texts is."""

    name: str
    cells: TextCells
    marks: Marks
    numbers: Numbers
    unit: str
    words: NDArray[np.bool_]
    """Neither a number nor the mark of a missing one."""


class ColumnTyper:
    """Types the columns of one table, and gathers what the user should know of it in `doubts`."""

    def __init__(self, raw: RawTable, settings: ReadSettings) -> None:
        self.doubts = Doubts()
        self._raw, self._settings = raw, settings
        self._forced_numeric = set(settings.numeric)
        self._forced_categorical = {*settings.categorical, *settings.prefer_categorical}
        self._forced_categorical -= self._forced_numeric
        self._markers = MissingMarkers(settings.na)
        self._spelling = Spelling(na=settings.na)
        self._decimals = DecimalMarks(self._all_numerals, raw.delimiter, settings.decimal)

    def features(self) -> tuple[Column, ...]:
        return tuple(map(self._feature, range(len(self._raw.names))))

    def like(self, models: dict[int, Column], positions: list[int]) -> list[Column]:
        """The columns at `positions`, each of the kind of its model as far as its cells allow."""
        names, columns = self._raw.names, []
        self._forced_categorical = {
            names[at] for at, model in models.items() if isinstance(model, NominalColumn)
        } - self._forced_numeric
        for at in positions:
            columns.append(self._feature(at, models[at].spelling))
            if isinstance(columns[-1], NominalColumn):  # conforming says what there is to say
                self.doubts.drop(names[at])
                self._note_if_empty(columns[-1])
            self.doubts.drop(names[at], "units")
        return columns

    def target(self, at: int) -> NominalColumn:
        """The class. Labels that are all numbers compare by value, and NA is none of them."""
        name, cells = self._raw.names[at], self._raw.columns[at]
        if isinstance(cells, np.ndarray):
            return self._numbers(name, cells).as_categories()
        cells = cells.as_text()
        text = self._text(name, cells)
        if name in self._forced_categorical or cells.nominal or np.isnan(text.numbers.values).all():
            return self._nominal(text)
        if text.words.any() and name not in self._forced_numeric:
            if _are_few(text):
                self._note_words(text)
            return self._nominal(text)
        values = self._markers.blank_numbers(text.numbers.values)
        spelling = replace(self._spelling, unit=text.unit, decimal_comma=text.numbers.comma)
        target = replace(self._nominal(text, np.isnan(values)), spelling=spelling)
        if len(np.unique(values[~np.isnan(values)])) == len(target.categories) or _code_among(text):
            return target
        self.doubts.add(
            "labels",
            name,
            f"spells a number in two ways among {listed(target.categories)}. Equal numbers are "
            f"one class; {_naming('categorical', name)} keeps them apart.",
        )
        by_value = NumericColumn(name, values[cells.codes], replace(spelling, decimal_comma=False))
        return by_value.as_categories()

    def _feature(self, at: int, learnt: Spelling | None = None) -> Column:
        name, cells = self._raw.names[at], self._raw.columns[at]
        if isinstance(cells, np.ndarray):
            column = self._numbers(name, cells)
            return (
                column.as_categories() if name in self._forced_categorical else self._finite(column)
            )
        if plain := self._plain(name, cells, learnt):
            return plain
        cells = cells.as_text()
        text, as_numbers = self._text(name, cells, learnt), name in self._forced_numeric
        if name in self._forced_categorical or (cells.nominal and not as_numbers):
            return self._nominal(text)
        if dates := self._dates(text, as_numbers):
            return dates
        if not as_numbers and (categories := self._unless_numeric(text)):
            return categories
        self._note_reading(text)
        spelling = replace(
            self._spelling,
            unit=text.unit,
            decimal_comma=text.numbers.comma,
            strays=tuple(sorted(cells.chosen(text.words)[:_SAMPLE])),
        )
        values = self._markers.blank_numbers(text.numbers.values)[cells.codes]
        return self._finite(NumericColumn(name, values, spelling))

    def _plain(
        self, name: str, cells: PlainNumbers | TextCells, learnt: Spelling | None
    ) -> Column | None:
        """The column, if it raises no doubt at all. Most are so, and need none of the rest."""
        if isinstance(cells, TextCells):
            if name in self._forced_numeric or len(cells.texts) > _SAMPLE:
                return None
            found = categories_of_words(tuple(cells.texts.tolist()), self._markers.among_numbers)
            return found and NominalColumn(
                name, found[0].take(cells.codes), found[1], self._spelling
            )
        if name in self._forced_categorical or self._settings.decimal == ",":
            return None
        if cells.whole or not (self._points_may_group or (learnt and learnt.decimal_comma)):
            column = self._numbers(name, cells.values)
            return column if column.values is cells.values else self._finite(column)
        return None

    @cached_property
    def _points_may_group(self) -> bool:
        """Whether anything in the table suggests that 1.234 could be over a thousand."""
        return self._raw.delimiter == ";" or any(
            cells.texts.matching(r"[,，]\d|[.．]\d+[.．]\d|，").any()
            for cells in self._raw.columns
            if isinstance(cells, TextCells)
        )

    def _text(self, name: str, cells: TextCells, learnt: Spelling | None = None) -> _Text:
        learnt, marks = learnt or self._spelling, self._markers.in_texts(cells.texts)
        numerals = _numerals(cells, marks, learnt.unit)
        numbers = self._decimals.numbers(numerals, learnt.decimal_comma)
        words = np.isnan(numbers.values) & ~marks.missing_among_numbers
        return _Text(name, cells, marks, numbers, numerals.unit, words)

    def _all_numerals(self) -> Iterator[Numerals]:
        for cells in self._raw.columns:
            if not isinstance(cells, np.ndarray):
                text = cells.as_text()
                yield _numerals(text, self._markers.in_texts(text.texts))

    def _dates(self, text: _Text, as_numbers: bool) -> Column | None:
        """The column, if it holds dates: as categories that are marked so, or else as days."""
        if 2 * text.words.sum() < (~text.marks.missing_among_numbers).sum():
            return None
        sample = text.cells.chosen(text.words, _SAMPLE)
        if sample and all(map(_TIME.fullmatch, sample)):
            self.doubts.add(
                "times",
                text.name,
                f"holds times without dates, such as {quoted(sample[0])}. Each is a category, with "
                f"no order: turn them into numbers, or give {_naming('ignore', text.name)}.",
            )
        dates = list(filter(is_date, sample)) if any(map(is_date, sample[:5])) else []
        if 2 * len(dates) <= len(sample):
            return None
        column = self._nominal(text, text.marks.missing_among_numbers)
        column = replace(column, spelling=replace(self._spelling, date=True))
        if as_numbers:
            return ordered(column, self._raw.notices)
        self.doubts.add(
            "dates",
            text.name,
            f"holds dates, such as {quoted(dates[0])}. For testors each is a category, with no "
            f"order; {_naming('numeric', text.name)} reads them as days, and "
            f"{_naming('ignore', text.name)} leaves them out.",
        )
        return column

    def _unless_numeric(self, text: _Text) -> NominalColumn | None:
        """The column as categories, or None if it is better read as numbers."""
        if np.isnan(text.numbers.values).all():
            return None if text.marks.missing.all() else self._nominal(text)
        if text.words.any() and not self._are_slips(text):
            return self._nominal(text)
        if code := _code_among(text):
            self.doubts.add(
                "codes",
                text.name,
                f"holds codes such as {quoted(code)}, which as numbers would lose digits, so it "
                f"is read as categories. {_naming('numeric', text.name)} reads numbers.",
            )
            return self._nominal(text, text.marks.missing_among_numbers)
        return None

    def _are_slips(self, text: _Text) -> bool:
        """Whether the words are strays in a measurement. Says so if it is a near thing."""
        few_words, values = _are_few(text), text.numbers.values
        many_values = np.count_nonzero(~np.isnan(values)) > MANY_VALUES
        if self._settings.lossless:
            return False
        if few_words and many_values:
            return not is_identifier(NumericColumn(text.name, values[text.cells.codes]))
        if few_words or many_values:
            self._note_words(text)
        return False

    def _nominal(self, text: _Text, missing: NDArray[np.bool_] | None = None) -> NominalColumn:
        missing = text.marks.missing if missing is None else missing
        kept = text.marks.missing_among_numbers & ~missing
        if kept.any() and not text.cells.nominal:
            texts = text.cells.chosen(kept)
            mend = option("na", texts[:1], flag=f"--na={quoted(texts[0])}")
            self.doubts.add(
                "markers read as categories",
                text.name,
                f"holds {listed(texts)}, read as a category like any other. If it marks a "
                f"missing cell, give {mend}.",
            )
        merge = self._settings.merge_spellings
        codes, categories = categories_of_text(text.name, text.cells, missing, merge, self.doubts)
        return NominalColumn(text.name, codes, categories, self._spelling)

    def _numbers(self, name: str, values: NDArray[np.float64]) -> NumericColumn:
        return NumericColumn(name, self._markers.blank_numbers(values), self._spelling)

    def _finite(self, column: NumericColumn) -> Column:
        if np.isfinite(column.values).all():
            return column
        if (infinite := np.isinf(column.values)).any():
            if self._settings.lossless:
                return column.as_categories()
            self.doubts.add(
                "infinities",
                column.name,
                f"holds an infinity in {named('row', self._raw.row_numbers[infinite])}, read as "
                f"missing. Write a finite number, or give {_naming('categorical', column.name)}.",
            )
            return replace(column, values=np.where(infinite, np.nan, column.values))
        self._note_if_empty(column)
        return column

    def _note_if_empty(self, column: Column) -> None:
        if not column.known.any():
            self.doubts.add("empty columns", column.name, "has no values.")

    def _note_reading(self, text: _Text) -> None:
        """Say what it took to read a column as numbers."""
        name = text.name
        otherwise = f"{_naming('categorical', name)} reads the column as categories."
        if text.words.any():
            stray = f"is read as numbers, so {self._located(text)} counts as missing."
            self.doubts.add("stray words", name, f"{stray} {otherwise}")
        if text.unit:
            self.doubts.add(
                "units", name, f"is read as numbers of {quoted(text.unit)}. {otherwise}"
            )
        if text.numbers.guess:
            mend = f"{option('decimal', '.')} or {option('decimal', ',')} settles it."
            self.doubts.add("decimal marks", name, f"{text.numbers.guess} {mend}")

    def _note_words(self, text: _Text) -> None:
        self.doubts.add(
            "words among numbers",
            text.name,
            f"holds numbers but also {self._located(text)}, so it is read as categories. "
            f"{_naming('numeric', text.name)} reads such cells as missing.",
        )

    def _located(self, text: _Text) -> str:
        rows = self._raw.row_numbers[text.words[text.cells.codes]]
        return f"{listed(text.cells.chosen(text.words))} ({named('row', rows)})"


def _naming(keyword: str, name: str) -> str:
    return option(keyword, [name], flag=f"--{keyword} {quoted(name)}")


def _numerals(cells: TextCells, marks: Marks, unit: str = "") -> Numerals:
    absent = marks.missing_among_numbers
    return Numerals.of(cells.texts.blanked(absent) if absent.any() else cells.texts, unit)


def _are_few(text: _Text) -> bool:
    counts = text.cells.counts
    word_cells, number_cells = (
        counts[text.words].sum(),
        counts[~np.isnan(text.numbers.values)].sum(),
    )
    few = max(1, _STRAY_SHARE * (word_cells + number_cells))
    return bool(word_cells <= few and word_cells < number_cells)


def _code_among(text: _Text) -> str:
    """In a column of whole numbers, one with a leading zero or too many digits, if any."""
    texts, values = text.cells.texts, text.numbers.values
    if (values > np.floor(values)).any():
        return ""
    codes = texts.matching(r"^0\d+$")
    if (long := np.abs(values) >= EXACT_INTEGERS).any():
        codes = codes | (long & texts.matching(r"^[+-]?\d+$"))
    return texts.at(codes.argmax()) if codes.any() else ""
