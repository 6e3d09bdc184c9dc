"""The numbers that a column's texts are: marks, units and bounds such as >200; or codes."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.bands import MAY_BE_BOUND, beyond, bound_side, without_bound
from parsimon.data.columns import is_named_as_code
from parsimon.data.durations import time_unit
from parsimon.data.table import PLAIN, Spelling
from parsimon.io.kinds.ordered import values_on
from parsimon.io.numerals import EXACT_INTEGERS, Numerals
from parsimon.io.strings import Texts
from parsimon.wording import number_text, quoted

_SAMPLE = 200


class Numbers(NamedTuple):
    values: NDArray[np.float64]
    """The number that each text of a column is, or NaN."""
    spelling: Spelling
    guess: str = ""
    """What was a guess, if anything. It continues "Column 'name' ..."."""
    marked: Mapping[str, float] = {}
    """The texts that are a bound or carry a note, and the number that each is."""


class NumberReader:
    """1,234 alone does not tell its decimal mark, but the rest of its table may."""

    def __init__(
        self,
        columns: Callable[[], Iterable[Numerals]] = tuple,
        delimiter: str | None = None,
        given: str | None = None,
    ) -> None:
        """`columns` gives those of the whole table. It is called only if one is in doubt."""
        self._columns = columns
        self._delimiter = delimiter
        self._given = given

    def numbers(self, texts: Texts, known: Spelling = PLAIN) -> Numbers:
        """`known` is what a model learnt of the column, or a format declares. NaN is no number."""
        if known.scale:
            return Numbers(values_on(known, texts.tolist()), known)
        found = self._plain(texts, known)
        if known.literal or not np.isnan(found.values).any():
            return found
        found = self._with_bounds(texts, known, found)
        # What is left may be a label, or 1 day among 2 days.
        spelling = replace(found.spelling, unit=known.unit or found.spelling.unit)
        if known.labels or time_unit(spelling.unit):
            left = np.isnan(found.values)
            values = found.values.copy()
            values[left] = values_on(spelling, texts[left].tolist())
            return found._replace(values=values)
        return found

    def _plain(self, texts: Texts, known: Spelling) -> Numbers:
        numerals, guess = Numerals.of(texts, known.unit), ""
        if mark := self._given:
            values = numerals.values(mark)
        else:
            own, example = numerals.decimal_mark()
            mark, guessed = self._settled(own, example, known.decimal_comma)
            values = numerals.values(mark)
            if other := numerals.fill_by_other_mark(values, mark):
                guess = f"mixes decimal marks: {quoted(other)} is read by its own."
            elif guessed:
                value = values[numerals.texts.among([example]).argmax()]
                guess = f"holds {quoted(example)}, which is read as {number_text(value)}."
        return Numbers(values, replace(known, unit=numerals.unit, decimal_comma=mark == ","), guess)

    def _with_bounds(self, texts: Texts, known: Spelling, plain: Numbers) -> Numbers:
        likely = np.flatnonzero(texts.matching(MAY_BE_BOUND) & np.isnan(plain.values))
        if all(without_bound(text)[0] == text for text in texts[likely[:_SAMPLE]].tolist()):
            return plain
        written, bare = texts.tolist(), texts.tolist()
        for at in likely.tolist():
            bare[at] = without_bound(written[at])[0]
        places = [at for at in likely.tolist() if bare[at] != written[at]]
        found = self._plain(Texts.of(bare), known)
        values, exact, marked = found.values.copy(), set(np.delete(found.values, places)), {}
        for at in filter(lambda at: np.isfinite(values[at]), places):
            text = written[at]  # 2+ is 2, unless there is a plain 2 too
            side = bound_side(text) if values[at] in exact else without_bound(text)[1]
            values[at] = marked[text] = known.number_of.get(text, beyond(float(values[at]), side))
        bounds = {text: it for text, it in marked.items() if bound_side(text) and it not in exact}
        spelling = replace(found.spelling, labels=tuple((known.number_of | bounds).items()))
        return Numbers(values, spelling, found.guess, marked)

    @cached_property
    def _of_table(self) -> str | None:
        marks = {numerals.decimal_mark()[0] for numerals in self._columns()} - {None}
        return marks.pop() if len(marks) == 1 else None

    def _settled(self, mark: str | None, example: str, learnt_comma: bool) -> tuple[str, bool]:
        """The mark of a column, and whether it is a guess."""
        semicolons, commas = self._delimiter == ";", self._delimiter == ","
        if mark or not example:
            # Where commas part the cells, a quoted 1,5 may as well be a list.
            return mark or ".", mark == "," and commas
        if learnt_comma and not self._of_table and not (commas and "." in example):
            return ",", "." in example
        if "." in example and not semicolons:
            return (",", True) if self._of_table == "," else (".", False)
        if self._of_table:
            return self._of_table, False
        return "," if semicolons and "," in example else ".", True


def code_among(name: str, texts: Texts, values: NDArray[np.float64], lossless: bool = False) -> str:
    """A text that shows the column to hold codes, which as numbers would lose digits; if any.

    Such are 007, a whole number too long for a float, and 1.10 after 1.9. Where nothing else
    tells, 1.10 beside 1.1 is a code only if the name says so, or nothing may be lost.
    """
    if not (values > np.floor(values)).any():
        codes = texts.matching(r"^0\d+$")
        if (long := np.abs(values) >= EXACT_INTEGERS).any():
            codes = codes | (long & texts.matching(r"^[+-]?\d+$"))
        if codes.any():
            return texts.at(codes.argmax())
    twins = twin_numerals(texts, values)
    if twins and (lossless or is_named_as_code(name) or re.match(r"0\d", twins[0])):
        return twins[-1]
    if texts.may_hold(".") and len(tenths := texts[texts.have("0", -1) & texts.have(".", -3)]):
        ninths = texts.among([text[:-2] + "9" for text in tenths.tolist() if text[-2] == "1"])
        if ninths.any() and not texts.matching(r"\.0\d").any():
            return texts.at(ninths.argmax())[:-1] + "10"
    return ""


def twin_numerals(texts: Texts, values: NDArray[np.float64]) -> list[str]:
    """Two that differ only in spare zeros, as 1.1 and 1.10 do, if any. 1 and 1.0 are the same."""
    if not texts.may_hold("."):
        return []
    padded = texts.have("0", -1) | (texts.have("0", 0) & ~texts.have(".", 1))
    places = np.flatnonzero(np.isin(values, values[padded]))
    places = places[texts[places].matching(r"^\d+\.\d+$")]
    places = places[values[places].argsort(kind="stable")]
    sizes = texts.sizes[places]
    unlike = (values[places[1:]] == values[places[:-1]]) & (sizes[1:] != sizes[:-1])
    return sorted(texts[places[unlike.argmax() :][:2]].tolist()) if unlike.any() else []
