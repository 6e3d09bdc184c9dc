"""A model as one SELECT, in the SQL that SQLite and DuckDB share."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from textwrap import indent
from typing import Any

import numpy as np

from parsimon.data.table import Column, NominalColumn, NumericColumn
from parsimon.errors import InputError
from parsimon.io.learnt.stored import category_aliases
from parsimon.models.export.dialect import Dialect
from parsimon.models.export.inputs import gap_texts
from parsimon.models.export.programs import program
from parsimon.models.model import Model
from parsimon.wording import listed, printable, quoted

_DIGITS_OF_A_DECIMAL = 12  # a longer one gets an exponent, and so is read as a double


class Sql(Dialect):
    """Each step is a subquery that adds columns to the one before."""

    AND, OR, TRUE, FALSE = "AND", "OR", "1 = 1", "1 = 0"

    def __init__(self, model: Model, table: str) -> None:
        super().__init__(model)
        _check_distinct([column.name for column in model.reads])
        self._taken = {name.lower() for name in (*model.names, model.target.name, "prediction")}
        self._from = f"{'.'.join(map(_identifier, table.split('.')))} AS source"
        read = {f"{column.name} as read": self._read(column) for column in model.reads}
        names = [column.name for column in model.reads]
        self._values = dict(zip(names, self.define(read), strict=True))

    def source(self) -> str:
        prediction = program(self._model, self)
        target = printable(quoted(self._model.target.name))
        numeric = [each for each in self._model.reads if isinstance(each, NumericColumn)]
        prediction = self.case([(self._unreadable(each), "NULL") for each in numeric], prediction)
        return self._select([f"{prediction} AS prediction"], f"  -- Predicts {target}.") + "\n"

    def literal(self, value: Any) -> str:
        if isinstance(value, str):
            return _quoted(value, "'")
        if isinstance(value, bool | np.bool_):
            return "TRUE" if value else "FALSE"
        text = repr(value.item() if isinstance(value, np.generic) else value)
        if isinstance(value, float) and len(text) > _DIGITS_OF_A_DECIMAL and "e" not in text:
            text += "e0"
        return f"({text})" if text.startswith("-") else text  # two minus signs start a comment

    def define(self, expressions: Mapping[str, str]) -> list[str]:
        variables = list(map(self._fresh, expressions))
        if variables:
            columns = map(" AS ".join, zip(expressions.values(), variables, strict=True))
            self._from = f"(\n{self._select(list(columns))}\n) AS step"
        return variables

    def case(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        if not branches:
            return otherwise
        lines = [*(f"WHEN {truth} THEN {value}" for truth, value in branches), f"ELSE {otherwise}"]
        if len(branches) == 1:
            return f"CASE {' '.join(lines)} END"
        return "CASE" + "".join(f"\n    {line}" for line in lines) + "\n  END"

    def rounded(self, number: str) -> str:
        return f"ROUND({number})"

    def _is_missing(self, value: str, *, negated: bool = False) -> str:
        return f"{value} IS {'NOT ' * negated}NULL"

    def _is_among(self, value: str, categories: Sequence[str]) -> str:
        if len(categories) == 1:
            return f"{value} = {self.literal(categories[0])}"
        return f"{value} IN ({', '.join(map(self.literal, categories))})"

    def _select(self, columns: list[str], comment: str = "") -> str:
        # The new columns come first, so that they win over any of the table's with their names.
        listing = "".join(f"  {column},\n" for column in columns)
        return f"SELECT{comment}\n{listing}  *\nFROM {self._from}"

    def _fresh(self, name: str) -> str:
        while name.lower() in self._taken:
            name += "_"
        self._taken.add(name.lower())
        return _identifier(name)

    def _read(self, column: Column) -> str:
        """The same value whether the table holds the column as text or typed. A gap is NULL."""
        # Unqualified, SQLite would take the name of an absent column for a text.
        cell = f"source.{_identifier(column.name)}"
        text = _text(cell)
        if isinstance(column, NominalColumn):
            return self._category(text, column)
        number = _days(text) if column.spelling.date else f"CAST({cell} AS DOUBLE PRECISION)"
        return self.case([(self._is_among(text, gap_texts(column)), "NULL")], number)

    def _category(self, text: str, column: NominalColumn) -> str:
        aliases, spellings = category_aliases(column), defaultdict(list)
        for spelling, category in aliases.items():
            spellings[category].append(spelling)
        # Databases agree only on the lower case of ASCII.
        exact = [
            each
            for each in column.categories
            if not each.isascii() or aliases.get(each.lower()) != each
        ]
        branches = [(self._is_among(text, exact), text)] if exact else []
        branches += [
            (self._is_among(f"LOWER({text})", texts), self.literal(category))
            for category, texts in spellings.items()
        ]
        return self.case(branches, "NULL")

    def _unreadable(self, column: NumericColumn) -> str:
        """Such a cell gets no prediction, since SQLite would read '12,5' as 12 and 'tall' as 0."""
        text = _text(_identifier(column.name))
        odd = "NOT LIKE '____-__-__%'" if column.spelling.date else "<> ''"
        rest = text if column.spelling.date else f"TRIM({text}, '0123456789+-.eE')"
        return f"{self._values[column.name]} IS NOT NULL AND {rest} {odd}"


def _text(cell: str) -> str:
    return f"TRIM(CAST({cell} AS VARCHAR))"


def _days(text: str) -> str:
    """The days since 1970 of a date or time that is written year first, as ISO 8601 has it."""

    def part(start: int, length: int = 2) -> str:
        return f"CAST('0' || SUBSTR({text}, {start}, {length}) AS BIGINT)"

    def quotient(number: str, divisor: int) -> str:
        """Exact, since `/` rounds in some databases and not in others."""
        return f"({number} - {number} % {divisor}) / {divisor}"

    # Years that start in March end with their leap day.
    year = f"({part(1, 4)} - CASE WHEN {part(6)} < 3 THEN 1 ELSE 0 END)"
    leap_days = f"{quotient(year, 4)} - {quotient(year, 100)} + {quotient(year, 400)}"
    since_march = quotient(f"(153 * (({part(6)} + 9) % 12) + 2)", 5)
    days = f"365 * {year} + {leap_days} + {since_march} + {part(9)} - 719469"
    seconds = f"3600 * {part(12)} + 60 * {part(15)} + {part(18)}"
    return f"(\n{indent(f'(86400 * ({days}) + {seconds}) / 86400e0', '    ')})"


def _check_distinct(names: list[str]) -> None:
    folded = [name.lower() for name in names]
    if clashing := [name for name in names if folded.count(name.lower()) > 1]:
        raise InputError(
            f"SQL cannot tell the columns {listed(clashing)} apart, as it ignores letter case. "
            "Rename one and learn again, or export to Python."
        )


def _identifier(name: str) -> str:
    return _quoted(name, '"')


def _quoted(text: str, mark: str) -> str:
    if "\0" in text or not (text or mark == "'"):
        raise InputError(f"SQL cannot hold the name or value {quoted(text)}.")
    return mark + text.replace(mark, 2 * mark) + mark
