"""A model as one Python file, which imports only from the standard library."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from parsimon.data.table import Column, NominalColumn
from parsimon.io.learnt.stored import missing_numbers, missing_texts
from parsimon.models.export import python_cells
from parsimon.models.export.bundling import Bundle
from parsimon.models.export.writer import Writer
from parsimon.models.model import ClassModel, Model

_FILE = '''"""A model from parsimon. Each function takes a row as a dictionary from names to cells.

A missing cell may be None, NaN or empty text, and so counts a category that the model never saw.
A cell that cannot be read raises ValueError.
"""

from __future__ import annotations

{imports}
from math import exp
from types import SimpleNamespace

COLUMNS = {{
{columns}}}


def predict(row):
    return details(row)["prediction"]

{more}
def details(row):
    """The prediction, and what stands behind it."""
{lines}
    return {{
{outputs}    }}


# The rest reads cells, as parsimon does.

{helpers}
'''

_PROBABILITIES = '''
def predict_proba(row):
    """The probability of each class."""
    found = details(row)
    return {{label: found[key] for label, key in {keys!a}.items()}}

'''

_INTERVAL = """
def predict_interval(row):
    found = details(row)
    return found["low"], found["high"]

"""


class Python(Writer):
    AND, OR, FALSE = "and", "or", "False"

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self._lines = model, list[str]()
        for column in model.reads:
            cell = f"{_reader_of(column)}(row, COLUMNS[{column.name!a}])"
            self.values[column.name] = self.let(column.name, cell)

    def source(self, outputs: Mapping[str, str]) -> str:
        model, more = self._model, _INTERVAL * ("low" in outputs)
        bundle = Bundle(python_cells.__name__, map(_reader_of, model.reads))
        if isinstance(model, ClassModel):
            pairs = zip(model.classes.tolist(), model.target.categories, strict=True)
            more = _PROBABILITIES.format(keys={at: f"probability_{text}" for at, text in pairs})
        return _FILE.format(
            imports="\n".join(sorted(bundle.imports, key=lambda line: (line[0] == "f", line))),
            columns="".join(map(_described, model.reads)),
            more=more,
            lines="\n".join(self._lines),
            outputs="".join(f"        {key!a}: {each},\n" for key, each in outputs.items()),
            helpers="\n\n\n".join(bundle.sources),
        )

    def literal(self, value: Any) -> str:
        return ascii(value.item() if isinstance(value, np.generic) else value)

    def _define(self, variable: str, expression: str) -> None:
        self._lines.append(f"    {variable} = {expression}")

    def case(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        lines = [*(f"{value} if {truth} else" for truth, value in branches), otherwise]
        if len(branches) < 3:
            return f"({' '.join(lines)})"
        return "(" + "".join(f"\n        {line}" for line in lines) + "\n    )"

    def chosen(self, place: str, options: Sequence[str]) -> str:
        return f"[{', '.join(options)}][{place} - 1]"

    def real(self, number: str) -> str:
        return f"float({number})"

    def whole(self, number: str) -> str:
        return f"int({number})"

    def is_missing(self, value: str, *, negated: bool = False) -> str:
        return f"{value} is {'not ' * negated}MISSING"

    def is_among(self, value: str, options: Sequence[Any]) -> str:
        listing = ", ".join(map(ascii, options))
        return f"{value} == {listing}" if len(options) == 1 else f"{value} in {{{listing}}}"


def _reader_of(column: Column) -> str:
    if isinstance(column, NominalColumn):
        return "read_category"
    return "read_ordered" if column.spelling.scale else "read_number"


def _described(column: Column) -> str:
    fields: dict[str, Any] = {"name": column.name}
    if isinstance(column, NominalColumn):
        fields["categories"] = column.categories
    else:
        fields |= asdict(column.spelling) | {"number_of": column.spelling.number_of}
        fields["missing_texts"] = missing_texts(column)
        fields["missing_numbers"] = missing_numbers(column)
    keywords = ", ".join(f"{key}={value!a}" for key, value in fields.items())
    return f"    {column.name!a}: SimpleNamespace({keywords}),\n"
