"""Settle the decimal mark of each column. 1,234 alone does not tell, but the table may."""

import numpy as np
from numpy.typing import NDArray

from parsimon.tables.numerals import Numerals
from parsimon.wording import number_text, quoted


class DecimalMarks:
    def __init__(
        self, columns: dict[str, Numerals], delimiter: str | None, given: str | None
    ) -> None:
        self._columns = columns
        self._delimiter = delimiter
        self._given = given
        self._evidence = {name: numerals.decimal_mark() for name, numerals in columns.items()}
        marks = {mark for mark, _ in self._evidence.values() if mark}
        self._of_table = marks.pop() if len(marks) == 1 else None

    def values(self, name: str) -> tuple[NDArray[np.float64], str]:
        """The number that each text of a column is, or NaN; and what was a guess, if anything."""
        numerals = self._columns[name]
        if self._given:
            return numerals.values(self._given), ""
        mark, guessed = self._mark(name)
        values = numerals.values(mark)
        example = self._evidence[name][1]
        if other := numerals.fill_by_other_mark(values, mark):
            return values, f"mixes decimal marks: {quoted(other)} is read by its own."
        if not guessed:
            return values, ""
        value = values[numerals.texts.index(example).as_py()]
        return values, f"holds {quoted(example)}, which is read as {number_text(value)}."

    def _mark(self, name: str) -> tuple[str, bool]:
        """The mark of a column, and whether it is a guess."""
        mark, example = self._evidence[name]
        semicolons = self._delimiter == ";"
        if mark or not example:
            # Where commas part the cells, a quoted 1,5 may as well be a list.
            return mark or ".", mark == "," and self._delimiter == ","
        if "." in example and not semicolons:
            return (",", True) if self._of_table == "," else (".", False)
        if self._of_table:
            return self._of_table, False
        return "," if semicolons and "," in example else ".", True
