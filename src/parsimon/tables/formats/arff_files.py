"""Weka's ARFF, dense and sparse, and KEEL's dialect of it."""

import csv
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import arff
import numpy as np

from parsimon.errors import InputError
from parsimon.tables.layout.grid import in_blocks, make_grid
from parsimon.tables.raw import Cells, RawTable, TextCells
from parsimon.wording import listed, quoted

_START = re.compile(r"(?:\s|%.*+)*+@(relation|attribute)\s", re.IGNORECASE)
_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]++)\s*+(?:\{{(.*)\}}|([a-zA-Z]+)).*")
_VALUE = re.compile(rf"""{_QUOTED}|[^,\s'"][^,'"]*""")
_KEEL_NULL = re.compile(r"(?<![^,\s])<null>(?![^,\s])", re.IGNORECASE)
_KINDS = ("numeric", "real", "integer", "string", "date")


class _Attribute(NamedTuple):
    name: str
    nominal: bool
    values: list[str]
    """Those that a nominal attribute lists, each in quotes."""


def is_arff(text: str) -> bool:
    return bool(_START.match(text))


def read_arff(text: str, source: str, notices: list[str]) -> RawTable:
    """Rows are numbered by their lines."""
    lines = ((number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    lines = ((number, line) for number, line in lines if line and not line.startswith("%"))
    attributes, outputs = _header(lines, source)
    names = [attribute.name for attribute in attributes]
    if unknown := [name for name in outputs if name not in names]:
        raise InputError(f"@outputs of {source} names {listed(unknown)}, which is no attribute.")
    if len(outputs) > 1:
        notices.append(f"@outputs names {listed(outputs)}. --target picks which is the class.")
    numbers: list[int] = []
    grid = make_grid(in_blocks(_rows(attributes, lines, numbers, source), source), source)
    columns: list[Cells] = [
        TextCells.of(column, attribute.nominal)
        for column, attribute in zip(grid.columns, attributes, strict=False)
    ]
    target = outputs[-1] if outputs else None
    return RawTable(names, columns, np.array(numbers, np.int64), source, notices, target)


def _header(lines: Iterator[tuple[int, str]], source: str) -> tuple[list[_Attribute], list[str]]:
    """The attributes, and the names of KEEL's outputs. Uses up the lines down to @data."""
    attributes, outputs = [], []
    for number, line in lines:
        keyword, *rest = line.split(None, 1)
        keyword, declaration = keyword.lower(), "".join(rest)
        if keyword == "@attribute":
            attributes.append(_attribute(declaration, f"Line {number} of {source}"))
        elif keyword in ("@output", "@outputs"):
            outputs = [_unquoted(name.strip()) for name in _VALUE.findall(declaration)]
        elif keyword == "@data" and attributes and declaration[:1] in ("", "%"):
            return attributes, outputs
        elif keyword not in ("@relation", "@input", "@inputs"):
            raise InputError(f"Line {number} of {source} should be an @attribute: {quoted(line)}.")
    raise InputError(f"There are no rows in {source}: it has no @data line.")


def _attribute(declaration: str, place: str) -> _Attribute:
    if parts := _ATTRIBUTE.fullmatch(declaration):
        name, listing, kind = parts.groups()
        if values := _VALUE.findall(listing or ""):
            return _Attribute(_unquoted(name), True, list(map(_in_quotes, values)))
        if kind and kind.lower() in _KINDS:
            return _Attribute(_unquoted(name), kind.lower() == "string", [])
    raise InputError(
        f"{place} declares {quoted(declaration)}. An attribute has a name, then numeric, real, "
        "integer, string, date or a list of values in braces."
    )


def _unquoted(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name[1:-1]) if re.fullmatch(_QUOTED, name) else name


def _in_quotes(value: str) -> str:
    return value if value[0] in "'\"" else "'" + value.strip().replace("\\", "\\\\") + "'"


def _rows(
    attributes: list[_Attribute], lines: Iterator[tuple[int, str]], numbers: list[int], source: str
) -> Iterator[list[str]]:
    """The cells of each line, whose number is appended to `numbers`."""
    # liac-arff refuses many a real header and cuts the fraction off an integer, so it gets a
    # plain header in which numbers are text.
    kinds = ("{" + ",".join(each.values) + "}" if each.values else "string" for each in attributes)
    header = [
        "@relation r",
        *(f"@attribute a{at} {kind}" for at, kind in enumerate(kinds)),
        "@data",
    ]
    current = ""

    def data() -> Iterator[str]:
        nonlocal current
        for number, current in lines:
            numbers.append(number)
            yield _KEEL_NULL.sub("?", current) if "<" in current else current

    try:
        for row in arff.load(chain(header, data()), return_type=arff.DENSE_GEN)["data"]:
            yield [cell or "" for cell in row]
    except (arff.ArffException, ValueError, csv.Error) as error:
        if not numbers:
            raise InputError(f"A list of values in the header of {source} is malformed.") from error
        cause = (
            "holds a value that its attribute does not list"
            if isinstance(error, arff.BadNominalValue)
            else f"is not a row of {len(attributes)} values, with quotes round any that hold spaces"
        )
        raise InputError(f"Line {numbers[-1]} of {source} {cause}: {quoted(current)}.") from error
