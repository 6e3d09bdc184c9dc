"""A model as one Python file, which imports only from the standard library."""

import keyword
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from parsimon.data.table import Column, NominalColumn
from parsimon.io.learnt.stored import category_aliases
from parsimon.models.export.dialect import Dialect
from parsimon.models.export.inputs import gap_texts
from parsimon.models.export.programs import program
from parsimon.models.model import Model

_HEAD = '''"""A model from parsimon. `predict` takes a row as a dictionary from names to values.

A gap may be None, NaN or empty text. A category that the model never saw counts as a gap.
"""

import datetime
import math

MISSING = math.nan
'''

_HELPERS = {
    "_number": """
def _number(row, name):
    text = _text(row, name)
    if text in MISSING_TEXTS[name]:
        return MISSING
    try:
        if math.isfinite(float(text)):
            return float(text)
    except ValueError:
        pass
    raise ValueError(f"{name!r} must be a plain number; got {text!r}.")
""",
    "_days": """
def _days(row, name):
    text = _text(row, name)
    if text in MISSING_TEXTS[name]:
        return MISSING
    try:
        moment = datetime.datetime.fromisoformat(text[:19])
    except ValueError:
        raise ValueError(f"{name!r} must be a date such as 2024-12-31; got {text!r}.") from None
    return (moment - datetime.datetime(1970, 1, 1)).total_seconds() / 86400
""",
    "_category": """
def _category(row, name):
    text = _text(row, name)
    return text if text in CATEGORIES[name] else SPELLINGS[name].get(text.lower(), MISSING)
""",
    "_text": """
def _text(row, name):
    value = row[name]
    text = str(value).strip()
    return "" if not isinstance(value, str) and text in ("None", "nan", "<NA>", "NaT") else text
""",
    "_rounded": """
def _rounded(number):
    return math.trunc(number + math.copysign(0.5, number))
""",
}


class Python(Dialect):
    AND, OR, TRUE, FALSE = "and", "or", "True", "False"

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._lines: list[str] = []
        self._taken = {"row", "math", "datetime", "predict"}
        self._helpers = {"_text"} if model.reads else set()
        read = {column.name: self._read(column) for column in model.reads}
        self._values = dict(zip(read, self.define(read), strict=True))

    def source(self) -> str:
        prediction = program(self._model, self)
        body = "".join(f"    {line}\n" for line in [*self._lines, f"return {prediction}"])
        helpers = [text for name, text in _HELPERS.items() if name in self._helpers]
        return "\n".join([_HEAD + self._constants(), f"\ndef predict(row):\n{body}", *helpers])

    def literal(self, value: Any) -> str:
        return ascii(value.item() if isinstance(value, np.generic) else value)

    def define(self, expressions: Mapping[str, str]) -> list[str]:
        variables = list(map(self._fresh, expressions))
        self._lines += map(" = ".join, zip(variables, expressions.values(), strict=True))
        return variables

    def case(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        lines = [*(f"{value} if {truth} else" for truth, value in branches), otherwise]
        if len(branches) < 2:
            return f"({' '.join(lines)})"
        return "(" + "".join(f"\n        {line}" for line in lines) + "\n    )"

    def rounded(self, number: str) -> str:
        self._helpers.add("_rounded")
        return f"_rounded({number})"

    def _is_missing(self, value: str, *, negated: bool = False) -> str:
        return f"{value} is {'not ' * negated}MISSING"

    def _is_among(self, value: str, categories: Sequence[str]) -> str:
        if len(categories) == 1:
            return f"{value} == {categories[0]!a}"
        return f"{value} in {{{', '.join(map(ascii, categories))}}}"

    def _fresh(self, words: str) -> str:
        name = re.sub("[^a-z0-9]+", "_", words.lower()).strip("_")
        name = name if name[:1].isalpha() else f"x{name}"
        while name in self._taken or keyword.iskeyword(name):
            name += "_"
        self._taken.add(name)
        return name

    def _read(self, column: Column) -> str:
        if isinstance(column, NominalColumn):
            helper = "_category"
        else:
            helper = "_days" if column.spelling.date else "_number"
        self._helpers.add(helper)
        return f"{helper}(row, {column.name!a})"

    def _constants(self) -> str:
        tables: dict[str, dict[str, Any]] = {"MISSING_TEXTS": {}, "CATEGORIES": {}, "SPELLINGS": {}}
        for column in self._model.reads:
            if isinstance(column, NominalColumn):
                tables["CATEGORIES"][column.name] = column.categories
                tables["SPELLINGS"][column.name] = category_aliases(column)
            else:
                tables["MISSING_TEXTS"][column.name] = gap_texts(column)
        return "".join(
            f"{name} = {{\n{''.join(map(_entry, table.items()))}}}\n"
            for name, table in tables.items()
            if table
        )


def _entry(item: tuple[str, Any]) -> str:
    return f"    {item[0]!a}: {item[1]!a},\n"
