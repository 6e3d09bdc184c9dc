"""A model as one query. It is built in SQLGlot's own SQL, and then written for a dialect."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from sqlglot import exp, parse_one

from parsimon.errors import InputError
from parsimon.models.export.dialects import DIALECTS, PORTABLE
from parsimon.models.export.writer import Writer
from parsimon.models.model import Model
from parsimon.wording import listed, quoted

_DIGITS_OF_A_DECIMAL = 12  # a longer one gets an exponent, and so is read as a double
_BYTES_OF_A_NAME = 63  # in PostgreSQL
_parsed = cache(parse_one)


class Sql(Writer):
    """Each step adds columns to the one before. `dialect` is empty for SQLite and DuckDB both."""

    AND, OR, FALSE = "AND", "OR", "1 = 0"

    def __init__(self, model: Model, table: str, dialect: str) -> None:
        super().__init__(name.lower() for name in (*model.names, model.target.name, table))
        _check_distinct([column.name for column in model.reads], dialect)
        self._dialect, self._name = DIALECTS.get(dialect, PORTABLE), dialect
        self._table = ".".join(map(_identifier, table.split(".")))
        self._step_of: dict[str, int] = {}
        self._steps: dict[int, list[str]] = {}

    def query(self, outputs: Mapping[str, str]) -> str:
        """Its columns are the `outputs`, then the table's own, and then the variables."""
        fence = f" LIMIT {10**18} OFFSET 0" * self._dialect.inlines_steps
        source, steps = self._table, []
        for at, columns in self._steps.items():
            name = self.fresh(f"step_{at}")
            steps.append(f"{name} AS (SELECT t.*, {', '.join(columns)} FROM {source} AS t{fence})")
            source = name
        self._taken.discard("prediction")  # it comes first, and so wins over the table's own
        shown = [f"{each} AS {_identifier(self.fresh(name))}" for name, each in outputs.items()]
        tree = parse_one(f"WITH {', '.join(steps)} SELECT {', '.join(shown)}, t.* FROM {source} t")
        for call in reversed(list(tree.find_all(exp.Anonymous))):
            call.replace(self._expanded(call))
        for text in list(tree.find_all(exp.Literal)) if self._name == "tsql" else ():
            if not text.name.isascii():
                text.replace(exp.National(this=text.name))
        return tree.sql(self._name, pretty=True, max_text_width=300, copy=False) + "\n"

    def cell(self, name: str) -> str:
        """Unqualified, SQLite would take the name of an absent column for a text."""
        return f"t.{_identifier(name)}"

    def consists_of(self, text: str, characters: str) -> str:
        return f"CONSISTS_OF({text}, {self.literal(characters)})"

    def literal(self, value: Any) -> str:
        if isinstance(value, str):
            return _quoted(value, "'")
        text = repr(value.item() if isinstance(value, np.generic) else value)
        is_long = isinstance(value, float) and len(text) > _DIGITS_OF_A_DECIMAL and "e" not in text
        return text + "e0" * is_long

    def _define(self, variable: str, expression: str) -> None:
        """It joins the first step that follows all those that it uses."""
        used = re.findall(r"\bv_\w*", expression)
        step = self._step_of[variable] = max([0, *(self._step_of.get(v, 0) for v in used)]) + 1
        self._steps.setdefault(step, []).append(f"{expression} AS {variable}")

    def case(self, branches: Sequence[tuple[str, str]], otherwise: str = "") -> str:
        whens = " ".join(f"WHEN {truth} THEN {value}" for truth, value in branches)
        rest = otherwise and f"ELSE {otherwise}"
        return f"CASE {whens} {rest} END" if branches else otherwise or "NULL"

    def real(self, number: str) -> str:
        return f"CAST({number} AS DOUBLE)"

    def whole(self, number: str) -> str:
        return f"CAST(FLOOR({number}) AS BIGINT)"

    def is_missing(self, value: str, *, negated: bool = False) -> str:
        return f"{value} IS {'NOT ' * negated}NULL"

    def is_among(self, value: str, options: Sequence[Any]) -> str:
        listing = ", ".join(map(self.literal, options))
        return f"{value} = {listing}" if len(options) == 1 else f"{value} IN ({listing})"

    def _expanded(self, call: Any) -> Any:
        """A call of a field of `Dialect`, as what it stands for."""
        given = dict(zip("xy", call.expressions, strict=False))
        return _parsed(getattr(self._dialect, call.name.lower()), self._name).transform(
            lambda node: given[node.name].copy() if isinstance(node, exp.Column) else node
        )


def _check_distinct(names: list[str], dialect: str) -> None:
    keys: list[Any] = [name.lower() for name in names]
    cause = "it ignores letter case"
    if dialect == "postgres":
        keys = [name.encode()[:_BYTES_OF_A_NAME] for name in names]
        cause = f"it reads only {_BYTES_OF_A_NAME} bytes of a name"
    if clashing := [name for name, key in zip(names, keys, strict=True) if keys.count(key) > 1]:
        raise InputError(
            f"SQL cannot tell the columns {listed(clashing)} apart, as {cause}. "
            "Rename one and learn again, or export to Python."
        )


def _identifier(name: str) -> str:
    return _quoted(name, '"')


def _quoted(text: str, mark: str) -> str:
    if "\0" in text or not (text or mark == "'"):
        raise InputError(f"SQL cannot hold the name or value {quoted(text)}.")
    return mark + text.replace(mark, 2 * mark) + mark
