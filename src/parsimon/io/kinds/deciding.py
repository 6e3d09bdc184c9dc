"""Decide whether a column holds numbers or categories, and which of its cells are missing."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.binning import MANY_VALUES
from parsimon.data.columns import is_identifier
from parsimon.data.dates import is_date
from parsimon.data.durations import time_unit
from parsimon.data.table import PLAIN, Column, NominalColumn, NumericColumn, Spelling
from parsimon.data.texts import is_no_answer
from parsimon.io.cells import PlainNumbers, TextCells, WrittenCells, declared_categories
from parsimon.io.kinds.categories import categories_of_text, categories_of_words
from parsimon.io.kinds.numbers import NumberReader, Numbers, code_among, twin_numerals
from parsimon.io.kinds.ordered import FEWEST_RANKS, band_scale, measured_scale, values_on
from parsimon.io.numerals import Marks, MissingMarkers, Numerals
from parsimon.io.raw import Doubts, RawTable, ReadSettings
from parsimon.wording import listed, named, number_text, option, quoted

_STRAY_SHARE = 0.1
"""Up to this share of a column's cells, words among numbers are taken for slips."""

_SAMPLE = 100
_GROUPING = r"[,，]\d|[.．]\d+[.．]\d|，"


class _Text(NamedTuple):
    """A column of text, and what each of its distinct texts is."""

    name: str
    cells: TextCells
    marks: Marks
    numbers: Numbers

    @property
    def words(self) -> NDArray[np.bool_]:
        """Neither a number nor the mark of a missing one."""
        return np.isnan(self.numbers.values) & ~self.marks.missing_among_numbers


class ColumnTyper:
    """Types the columns of one table, and gathers what the user should know of it in `doubts`."""

    def __init__(self, raw: RawTable, settings: ReadSettings) -> None:
        self.doubts = Doubts()
        self._raw, self._settings = raw, settings
        self._forced_numeric = set(settings.numeric)
        self._forced_categorical = set(settings.categorical)
        self._markers = MissingMarkers(settings.na)
        self._spelling = Spelling(na=settings.na)
        self._reader = NumberReader(self._all_numerals, raw.delimiter, settings.decimal)

    def features(self) -> tuple[Column, ...]:
        return tuple(map(self._feature, range(len(self._raw.names))))

    def like(self, models: dict[int, Column], positions: list[int]) -> list[Column]:
        """The columns at `positions`, each of the kind of its model as far as its cells allow."""
        names, columns = self._raw.names, []
        self._forced_categorical = {
            names[at] for at, model in models.items() if _is_read_by_text(model)
        } - self._forced_numeric
        for at in positions:
            if isinstance(models[at], NominalColumn) and "?" in models[at].categories:
                cells = declared_categories(self._raw.columns[at])
                self._raw.columns[at] = replace(cells, question_mark=True)
            columns.append(self._feature(at, models[at].spelling))
            if isinstance(columns[-1], NominalColumn):  # conforming says what there is to say
                self.doubts.drop(names[at])
                self._note_if_empty(columns[-1])
            self.doubts.drop(names[at], "units")
            self.doubts.drop(names[at], "bounds")
        return columns

    def target(self, at: int) -> NominalColumn:
        """The class. Labels that are all numbers compare by value, and NA is none of them."""
        name, cells = self._raw.names[at], self._raw.columns[at]
        if isinstance(cells, np.ndarray):
            classes = self._numbers(name, cells).as_categories()
            return replace(classes, declared=name in self._forced_categorical)
        cells = cells.as_text()
        labels, cells = cells.declared.labels, replace(cells, declared=self._spelling)
        text = self._text(name, cells, replace(self._spelling, literal=True))
        if name in self._forced_categorical or cells.nominal or np.isnan(text.numbers.values).all():
            declared = name in self._forced_categorical or cells.nominal
            return replace(self._nominal(text), declared=declared)
        if labels:  # some of its numbers have one, and are written so
            return replace(self._nominal(text), spelling=replace(self._spelling, labels=labels))
        if text.words.any() and name not in self._forced_numeric:
            if _are_few(text):
                self._note_words(text)
            return self._nominal(text)
        values = self._markers.blank_numbers(text.numbers.values)
        spelling = replace(text.numbers.spelling, literal=False)
        target = replace(self._nominal(text, np.isnan(values)), spelling=spelling)
        if name not in self._forced_numeric and code_among(name, cells.texts, values):
            return replace(target, declared=True)
        if len(np.unique(values[~np.isnan(values)])) == len(target.categories):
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
        text = self._text(name, cells, learnt)
        if name in self._forced_categorical:
            return self._nominal(text)
        as_numbers = name in self._forced_numeric or bool(learnt and cells.declared.labels)
        if not learnt and not self._settings.lossless:
            text = self._in_order(text)
        if not as_numbers and (categories := self._unless_numeric(text, learnt is not None)):
            return categories
        self._note_reading(text)
        values, spelling, *_ = text.numbers
        if not spelling.scale:
            values = self._markers.blank_numbers(values)
        spelling = replace(spelling, strays=bool(text.words.any()))
        return self._finite(NumericColumn(name, values[cells.codes], spelling))

    def _plain(self, name: str, cells: WrittenCells, learnt: Spelling | None) -> Column | None:
        """The column, if it raises no doubt at all. Most are so, and need none of the rest."""
        if isinstance(cells, TextCells):
            usual = cells.declared == PLAIN and not cells.question_mark
            if name in self._forced_numeric or len(cells.texts) > _SAMPLE or not usual:
                return None
            found = categories_of_words(tuple(cells.texts.tolist()), self._markers.among_numbers)
            return found and NominalColumn(
                name, found[0].take(cells.codes, mode="clip"), found[1], self._spelling
            )
        comma, given = cells.decimal_comma, self._settings.decimal
        if name in self._forced_categorical or given == ("." if comma else ","):
            return None
        if comma and "," in "".join([self._raw.delimiter or "", *self._markers.among_numbers]):
            return None  # 1,5 may be a list, or mark a missing cell
        doubtful = not comma and (self._points_may_group or (learnt and learnt.decimal_comma))
        if doubtful and cells.as_text().texts.have(".", -4).any():
            return None
        spelling = replace(self._spelling, decimal_comma=True) if comma else self._spelling
        column = NumericColumn(name, self._markers.blank_numbers(cells.values), spelling)
        return column if column.values is cells.values else self._finite(column)

    @cached_property
    def _points_may_group(self) -> bool:
        """Whether anything in the table suggests that 1.234 could be over a thousand."""
        return self._raw.delimiter == ";" or any(
            cells.decimal_comma
            if isinstance(cells, PlainNumbers)
            else cells.texts.may_hold(",.，") and cells.texts.matching(_GROUPING).any()
            for cells in self._raw.columns
            if not isinstance(cells, np.ndarray)
        )

    def _text(self, name: str, cells: TextCells, learnt: Spelling | None = None) -> _Text:
        known = replace(cells.declared, na=self._settings.na)
        marks = self._markers.in_texts(cells.texts)
        if cells.question_mark:
            marks = Marks(*(flags & ~cells.texts.among("?") for flags in marks))
        if known.scale == "rank":  # where None is the lowest level
            marks = Marks(marks.missing, marks.missing)
        if learnt and (known.scale == "rank" or not known.scale):
            own = () if learnt.literal or known.scale else known.labels
            known = replace(learnt, labels=(*own, *learnt.labels))
        if name in self._forced_categorical:
            known = replace(self._spelling, literal=True)
        texts = cells.texts.blanked(marks.missing_among_numbers)
        return _Text(name, cells, marks, self._reader.numbers(texts, known))

    def _all_numerals(self) -> Iterator[Numerals]:
        for cells in self._raw.columns:
            if not isinstance(cells, np.ndarray):
                texts = cells.as_text().texts
                yield Numerals.of(texts.blanked(texts.among(self._markers.among_numbers)))

    def _in_order(self, text: _Text) -> _Text:
        """`text` on the scale that its words lie on, if there is one."""
        only_bounds = _exact(text) == 0 < len(text.numbers.marked)
        if text.cells.declared != PLAIN or not (text.words.any() or only_bounds):
            return text
        present = text.cells.texts.blanked(text.marks.missing_among_numbers)
        if 2 * present[:_SAMPLE].matching(r"\d").sum() < present[:_SAMPLE].matching(".").sum():
            return text
        texts = text.cells.chosen(~text.marks.missing_among_numbers)
        scales = [measured_scale(texts, self._spelling)]
        if _exact(text) <= MANY_VALUES:
            none = text.cells.chosen(text.cells.texts.among(["None"]) & ~text.marks.missing)
            scales.append(band_scale([*dict.fromkeys(texts + none)], self._spelling))
        found = [text]
        for scale in filter(None, scales):
            absent = text.marks.missing_among_numbers & ~text.cells.texts.among(scale.number_of)
            written = text.cells.texts.blanked(absent).tolist()
            found.append(text._replace(numbers=Numbers(values_on(scale, written), scale)))
        if only_bounds and len(found) > 1:
            del found[0]
        return min(found, key=lambda each: each.words.sum())

    def _unless_numeric(self, text: _Text, learnt: bool) -> NominalColumn | None:
        """The column as categories, or None if it is better read as numbers."""
        values, spelling, _, marked = text.numbers
        if spelling.scale and not self._settings.lossless:
            return None if self._lie_on_scale(text) else self._nominal(text)
        if text.cells.nominal or spelling.scale or np.isnan(values).all():
            return (
                None if text.marks.missing.all() and not text.cells.nominal else self._nominal(text)
            )
        if marked and not learnt and text.cells.declared == PLAIN:
            known, exact = values[~np.isnan(values)], _exact(text)
            merges = len(known) <= MANY_VALUES and len(set(known)) < len(known)  # 3 (a) and 3 (b)
            codes = not exact or len(marked) - len(spelling.labels) > max(FEWEST_RANKS, exact)
            if merges or codes or len(known) < FEWEST_RANKS or self._settings.lossless:
                return self._nominal(text)
        if text.words.any() and not self._are_slips(text):
            return self._nominal(text)
        if code := code_among(text.name, text.cells.texts, values, self._settings.lossless):
            self.doubts.add(
                "codes",
                text.name,
                f"holds codes such as {quoted(code)}, which as numbers would lose digits, so it "
                f"is read as categories. {_naming('numeric', text.name)} reads numbers.",
            )
            return self._nominal(text, text.marks.missing_among_numbers)
        return None

    def _lie_on_scale(self, text: _Text) -> bool:
        """Whether the texts that are off the column's scale may count as missing. Says if not."""
        words = text.cells.chosen(text.words)
        if text.numbers.spelling.date and (doubtful := next(filter(is_date, words), "")):
            self.doubts.add(
                "dates",
                text.name,
                f"holds dates such as {quoted(doubtful)}, and does not show whether the day or the "
                "month comes first, so they have no order. Write them as in 2021-12-31.",
            )
            return False
        if all(map(is_no_answer, words)):
            return True
        if text.cells.nominal:
            return False
        # Beside bands, a word such as "unemployed" is one more answer, however rare.
        if text.numbers.spelling.scale != "rank" and _are_few(text):
            return True
        self._note_words(text)
        return False

    def _are_slips(self, text: _Text) -> bool:
        """Whether the words are strays in a measurement. Says so if it is a near thing."""
        few_words, values = _are_few(text), text.numbers.values
        many_values = np.count_nonzero(~np.isnan(values)) > MANY_VALUES
        if self._settings.lossless:
            return False
        if text.cells.declared.labels or (
            many_values and all(map(is_no_answer, text.cells.chosen(text.words)))
        ):
            return True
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
            stray = f"is read as {_kind(text)}, so {self._located(text)} counts as missing."
            self.doubts.add("stray words", name, f"{stray} {otherwise}")
        spelling = text.numbers.spelling
        if spelling.unit and not spelling.scale:
            unit = f"is read as numbers of {quoted(spelling.unit)}."
            self.doubts.add("units", name, f"{unit} {otherwise}")
        if text.cells.declared == PLAIN:
            for written, value in list(text.numbers.marked.items())[:1]:
                bound = f"holds bounds or notes: {quoted(written)} is read as {number_text(value)}."
                self.doubts.add("bounds", name, f"{bound} {otherwise}")
        if twins := twin_numerals(text.cells.texts, text.numbers.values):
            self.doubts.add(
                "spellings of numbers",
                name,
                f"holds {listed(twins)}, read as one number. {otherwise}",
            )
        if text.numbers.guess:
            mend = f"{option('decimal', '.')} or {option('decimal', ',')} settles it."
            self.doubts.add("decimal marks", name, f"{text.numbers.guess} {mend}")

    def _note_words(self, text: _Text) -> None:
        self.doubts.add(
            "words among numbers",
            text.name,
            f"holds {_kind(text)} but also {self._located(text)}, so it is read as categories. "
            f"{_naming('numeric', text.name)} reads such cells as missing.",
        )

    def _located(self, text: _Text) -> str:
        rows = self._raw.row_numbers[text.words[text.cells.codes]]
        return f"{listed(text.cells.chosen(text.words))} ({named('row', rows)})"


def _naming(keyword: str, name: str) -> str:
    return option(keyword, [name], flag=f"--{keyword} {quoted(name)}")


def _is_read_by_text(model: Column) -> bool:
    """Whether conforming wants a column's texts, to put them on the model's own scale."""
    spelling = model.spelling
    converts = time_unit(spelling.unit) and not spelling.literal
    return isinstance(model, NominalColumn) or bool(spelling.scale or converts)


def _kind(text: _Text) -> str:
    scale = text.numbers.spelling.scale
    return {"": "numbers", "share": "numbers", "rank": "bands", "date": "dates"}.get(scale, "times")


def _exact(text: _Text) -> int:
    """How many of the texts are numbers, with no bound or note."""
    return int(np.count_nonzero(~np.isnan(text.numbers.values))) - len(text.numbers.marked)


def _are_few(text: _Text) -> bool:
    counts = text.cells.counts
    word_cells, number_cells = (
        counts[text.words].sum(),
        counts[~np.isnan(text.numbers.values)].sum(),
    )
    few = max(1, _STRAY_SHARE * (word_cells + number_cells))
    return bool(word_cells <= few and word_cells < number_cells)
