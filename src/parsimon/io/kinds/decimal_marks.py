"""Settle the decimal mark of each column. 1,234 alone does not tell, but the table may."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Spelling
from parsimon.io.spelling.arrays import texts_of
from parsimon.io.spelling.numerals import Numerals
from parsimon.wording import number_text, quoted


class Numbers(NamedTuple):
    values: NDArray[np.float64]
    """The number that each text of a column is, or NaN."""
    comma: bool
    """Whether the decimal mark is a comma."""
    guess: str = ""
    """What was a guess, if anything. It continues "Column 'name' ..."."""


class DecimalMarks:
    def __init__(
        self, columns: Callable[[], Iterable[Numerals]], delimiter: str | None, given: str | None
    ) -> None:
        """`columns` gives those of the whole table. It is called only if one is in doubt."""
        self._columns = columns
        self._delimiter = delimiter
        self._given = given

    def numbers(self, numerals: Numerals, learnt_comma: bool = False) -> Numbers:
        if self._given:
            return Numbers(numerals.values(self._given), self._given == ",")
        mark, example = numerals.decimal_mark()
        mark, guessed = self._settled(mark, example, learnt_comma)
        values, guess = numerals.values(mark), ""
        if other := numerals.fill_by_other_mark(values, mark):
            guess = f"mixes decimal marks: {quoted(other)} is read by its own."
        elif guessed:
            value = values[numerals.texts.tolist().index(example)]
            guess = f"holds {quoted(example)}, which is read as {number_text(value)}."
        return Numbers(values, mark == ",", guess)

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


def numbers_of_texts(texts: list[str], spelling: Spelling) -> tuple[NDArray[np.float64], str, str]:
    """For a column out of its table: the number that each text is, their unit, and any guess."""
    numerals = Numerals.of(texts_of(texts), spelling.unit)
    values, _, guess = DecimalMarks(tuple, None, None).numbers(numerals, spelling.decimal_comma)
    return values, numerals.unit, guess
