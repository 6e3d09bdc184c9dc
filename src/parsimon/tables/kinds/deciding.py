"""Decide whether a column holds numbers or categories, and which of its cells are missing."""

import re

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from parsimon.tables.binning import MANY_VALUES
from parsimon.tables.identifiers import is_identifier
from parsimon.tables.kinds.categories import categories_of_numbers, categories_of_text
from parsimon.tables.kinds.decimal_marks import DecimalMarks
from parsimon.tables.kinds.doubts import Doubts
from parsimon.tables.missing import Marks, MissingMarkers
from parsimon.tables.numerals import EXACT_INTEGERS, Numerals, matching
from parsimon.tables.raw import RawTable, ReadSettings, TextCells
from parsimon.tables.table import Column, NominalColumn, NumericColumn
from parsimon.wording import listed, named, quoted

_STRAY_SHARE = 0.1
"""Up to this share of a column's cells, words among numbers are taken for slips."""

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?:\d\d(:\d\d)?"
    r"|\d\d?[- ][^\W\d]{3,9}\.?[- ](\d\d){1,2}|[^\W\d]{3,9}\.? \d\d?,? \d{4})([ T].*)?"
)


class ColumnTyper:
    """Types the columns of one table, and gathers what the user should know of it in `doubts`."""

    def __init__(self, raw: RawTable, settings: ReadSettings) -> None:
        self.doubts = Doubts()
        self._row_numbers = raw.row_numbers
        self._settings = settings
        self._forced_categorical = {*settings.categorical, *settings.prefer_categorical}
        self._forced_numeric = set(settings.numeric)
        self._forced_categorical -= self._forced_numeric
        self._cells = dict(zip(raw.names, raw.columns, strict=True))
        self._markers = MissingMarkers(settings.na)
        self._marks: dict[str, Marks] = {}
        self._numerals: dict[str, Numerals] = {}
        for name, cells in self._cells.items():
            if isinstance(cells, TextCells):
                marks = self._marks[name] = self._markers.in_texts(cells.texts)
                absent = marks.missing_among_numbers
                texts = pc.if_else(absent, None, cells.texts) if absent.any() else cells.texts
                self._numerals[name] = Numerals.of(texts)
        self._decimals = DecimalMarks(self._numerals, raw.delimiter, settings.decimal)

    def feature(self, name: str) -> Column:
        cells, as_numbers = self._cells[name], name in self._forced_numeric
        if not isinstance(cells, TextCells):
            values = self._markers.blank_numbers(cells)
            if name in self._forced_categorical:
                return categories_of_numbers(name, values)
            return self._numeric(name, values)
        if name in self._forced_categorical or (cells.nominal and not as_numbers):
            return self._nominal(name, cells)
        values, guess = self._decimals.values(name)
        words = np.isnan(values) & ~self._marks[name].missing_among_numbers
        if not as_numbers and (column := self._unless_numeric(name, cells, values, words)):
            return column
        self._note_reading(name, cells, words, guess)
        return self._numeric(name, self._markers.blank_numbers(values)[cells.codes])

    def target(self, name: str) -> NominalColumn:
        """The class. Labels that are all numbers compare by value, and NA is none of them."""
        cells = self._cells[name]
        if not isinstance(cells, TextCells):
            return categories_of_numbers(name, self._markers.blank_numbers(cells))
        absent = self._marks[name].missing_among_numbers
        values, _ = self._decimals.values(name)
        words = np.isnan(values) & ~absent
        if name in self._forced_categorical or cells.nominal or np.isnan(values).all():
            return self._nominal(name, cells)
        if words.any() and name not in self._forced_numeric:
            if _are_few(cells, values, words):
                self._note_words(name, cells, words)
            return self._nominal(name, cells)
        values = self._markers.blank_numbers(values)
        target = self._nominal(name, cells, np.isnan(values))
        by_value = categories_of_numbers(name, values[cells.codes])
        if len(by_value.categories) == len(target.categories) or _code_among(cells, values):
            return target
        self.doubts.add(
            "labels",
            name,
            f"spells a number in two ways among {listed(target.categories)}. Equal numbers are "
            f"one class; --categorical {quoted(name)} keeps them apart.",
        )
        return by_value

    def _unless_numeric(
        self, name: str, cells: TextCells, values: NDArray[np.float64], words: NDArray[np.bool_]
    ) -> NominalColumn | None:
        """The column as categories, or None if it is better read as numbers."""
        numbers = ~np.isnan(values)
        if not numbers.any():
            if self._marks[name].missing.all():
                return None
            self._note_dates(name, cells, words)
            return self._nominal(name, cells)
        if words.any() and not self._are_slips(name, cells, values, words):
            return self._nominal(name, cells)
        if code := _code_among(cells, values):
            self.doubts.add(
                "codes",
                name,
                f"holds codes such as {quoted(code)}, which as numbers would lose digits, so it "
                f"is read as categories. --numeric {quoted(name)} reads numbers.",
            )
            return self._nominal(name, cells, self._marks[name].missing_among_numbers)
        return None

    def _are_slips(
        self, name: str, cells: TextCells, values: NDArray[np.float64], words: NDArray[np.bool_]
    ) -> bool:
        """Whether the words are strays in a measurement. Says so if it is a near thing."""
        few_words = _are_few(cells, values, words)
        many_values = np.count_nonzero(~np.isnan(values)) > MANY_VALUES
        if few_words and many_values:
            return not is_identifier(NumericColumn(name, values[cells.codes]))
        if few_words or many_values:
            self._note_words(name, cells, words)
        return False

    def _nominal(
        self, name: str, cells: TextCells, missing: NDArray[np.bool_] | None = None
    ) -> NominalColumn:
        marks = self._marks[name]
        missing = marks.missing if missing is None else missing
        kept = marks.missing_among_numbers & ~missing
        if kept.any() and not cells.nominal:
            texts = cells.texts.filter(kept).unique().to_pylist()
            self.doubts.add(
                "markers read as categories",
                name,
                f"holds {listed(texts)}, read as a category like any other. If it marks a "
                f"missing cell, give --na={quoted(texts[0])}.",
            )
        return categories_of_text(name, cells, missing, self._settings.merge_spellings, self.doubts)

    def _numeric(self, name: str, values: NDArray[np.float64]) -> NumericColumn:
        infinite = np.isinf(values)
        if infinite.any():
            self.doubts.add(
                "infinities",
                name,
                f"holds an infinity in {named('row', self._row_numbers[infinite])}, read as "
                f"missing. Write a finite number, or give --categorical {quoted(name)}.",
            )
            values = np.where(infinite, np.nan, values)
        elif np.isnan(values).all():
            self.doubts.add("empty columns", name, "has no values.")
        return NumericColumn(name, values)

    def _note_reading(
        self, name: str, cells: TextCells, words: NDArray[np.bool_], guess: str
    ) -> None:
        """Say what it took to read a column as numbers."""
        otherwise = f"--categorical {quoted(name)} reads the column as categories."
        if words.any():
            stray = f"is read as numbers, so {self._located(cells, words)} counts as missing."
            self.doubts.add("stray words", name, f"{stray} {otherwise}")
        if unit := self._numerals[name].unit:
            self.doubts.add("units", name, f"is read as numbers of {quoted(unit)}. {otherwise}")
        if guess:
            self.doubts.add(
                "decimal marks", name, f"{guess} --decimal . or --decimal , settles it."
            )

    def _note_words(self, name: str, cells: TextCells, words: NDArray[np.bool_]) -> None:
        self.doubts.add(
            "words among numbers",
            name,
            f"holds numbers but also {self._located(cells, words)}, so it is read as categories. "
            f"--numeric {quoted(name)} reads such cells as missing.",
        )

    def _note_dates(self, name: str, cells: TextCells, words: NDArray[np.bool_]) -> None:
        sample = cells.texts.filter(words)[:100].to_pylist()
        if sample and all(map(_DATE.fullmatch, sample)):
            self.doubts.add(
                "dates",
                name,
                f"holds dates or times, such as {quoted(sample[0])}. Each is a category, "
                f"with no order: turn them into numbers, or give --ignore {quoted(name)}.",
            )

    def _located(self, cells: TextCells, chosen: NDArray[np.bool_]) -> str:
        rows = self._row_numbers[chosen[cells.codes]]
        return f"{listed(cells.texts.filter(chosen).unique().to_pylist())} ({named('row', rows)})"


def _are_few(cells: TextCells, values: NDArray[np.float64], words: NDArray[np.bool_]) -> bool:
    word_cells, number_cells = cells.counts[words].sum(), cells.counts[~np.isnan(values)].sum()
    few = max(1, _STRAY_SHARE * (word_cells + number_cells))
    return bool(word_cells <= few and word_cells < number_cells)


def _code_among(cells: TextCells, values: NDArray[np.float64]) -> str:
    """In a column of whole numbers, one with a leading zero or too many digits, if any."""
    if (values > np.floor(values)).any():
        return ""
    codes = matching(cells.texts, r"^0\d+$")
    if (long := np.abs(values) >= EXACT_INTEGERS).any():
        codes = codes | (long & matching(cells.texts, r"^[+-]?\d+$"))
    return cells.texts[int(codes.argmax())].as_py() if codes.any() else ""
