"""Weka's ARFF, dense and sparse, and KEEL's dialect of it. Rows are numbered by their lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parsimon.data.texts import ALWAYS_MISSING, number_in
from parsimon.errors import InputError
from parsimon.io.cells import (
    Cells,
    TextCells,
    WrittenCells,
    declared_numbers,
)
from parsimon.io.formats.java_dates import by_java_format
from parsimon.io.layout.grid import grid_of_rows
from parsimon.io.limits import check_shape
from parsimon.io.raw import RawTable
from parsimon.io.strings import Texts
from parsimon.wording import listed, named, option, quoted

_Lines = Iterator[tuple[int, str]]
"""Those that are neither blank nor comments, each with its number."""

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_WORD = re.compile(rf"""{_QUOTED}|[^\s,'"{{}}%]++(?:%(?=,|$))?|%.*|[^\s,]""")
_BETWEEN_COMMAS = re.compile(rf"\s*+({_QUOTED}(?=\s*+(?:,|$))|[^,]*+)\s*+(?:,|$)")
_ATTRIBUTE = re.compile(
    rf"({_QUOTED}|[^\s{{]++)\s*+(?:\{{((?:{_QUOTED}|[^}}])*+)\}}|([a-zA-Z]+))(.*)"
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS = dict.fromkeys(("numeric", "real", "integer"), "numeric") | {
    "string": "string",
    "date": "date",
}
_QUOTED_MARK = "\0?"
"""Stands for a ? in quotes, which is a value. Only a bare one is missing."""

_MARKED = re.compile(r"""['"{}%]""")
_KEEL_NULL = re.compile(r"(?<![^,\s])<null>(?![^,\s])", re.IGNORECASE)


class _Attribute(NamedTuple):
    name: str
    kind: str
    """One of numeric, nominal, string and date."""
    values: list[str]
    """Those that a nominal attribute lists; or the format of a date, if one is given."""


class _Header(NamedTuple):
    attributes: list[_Attribute]
    inputs: list[str]
    outputs: list[str]


def read_arff(text: str, source: str, notices: list[str]) -> RawTable:
    lines: _Lines = ((number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    lines = ((number, line) for number, line in lines if line.strip(", \t") and line[0] != "%")
    header = _read_header(lines, source)
    body = dict(lines)
    if not body:
        raise InputError(f"There are no rows in {source}.")
    check_shape(len(body), len(header.attributes), source)
    rows = _DataLines(header.attributes, source)
    grid = grid_of_rows(rows.of(body), source, guards=False)
    names = [attribute.name for attribute in header.attributes]
    raw = RawTable(names, [], np.fromiter(body, np.int64), source, notices)
    columns = zip(
        grid.columns(np.arange(len(body)), ALWAYS_MISSING), header.attributes, strict=True
    )
    raw.columns = [_as_declared(cells, attribute, raw) for cells, attribute in columns]
    if rows.weighted:
        notices.append(
            f"The weights of {named('line', rows.weighted)} are not used: each row counts once."
        )
    _settle_roles(raw, header)
    return raw


class _DataLines:
    """Parts lines into cells, and notes which have a weight."""

    def __init__(self, attributes: list[_Attribute], source: str) -> None:
        self._source, self._width = source, len(attributes)
        zeros = {"numeric": "0", "string": "", "date": "1970-01-01"}
        self._unsaid = [zeros[at.kind] if at.kind in zeros else at.values[0] for at in attributes]
        self.weighted: list[int] = []

    def of(self, body: dict[int, str]) -> Iterator[list[str]]:
        for number, line in body.items():
            plain = _KEEL_NULL.sub("?", line) if "<" in line else line
            marked = _MARKED.search(plain)
            cells = self._marked(number, plain) if marked else plain.replace(",", " ").split()
            if len(cells) != self._width and line[0] != "{":
                cells = list(map(_cell, _cells_of(plain)))
            if len(cells) != self._width:
                raise InputError(
                    f"Line {number} of {self._source} is not a row of {self._width} values, with "
                    f"quotes round any that hold spaces: {quoted(line)}."
                )
            yield cells

    def _marked(self, number: int, line: str) -> list[str]:
        """The cells of a line that has quotes, braces or a comment. Empty if it is malformed."""
        words = _words_of(line)
        if (
            len(words) > 3
            and words[-3::2] == ["{", "}"]
            and (weight := number_in(words[-2])) is not None
        ):
            del words[-3:]
            self.weighted += [number] * (weight != 1)
        if words[:1] == ["{"] and words[-1] == "}":
            return self._sparse(words[1:-1])
        return list(map(_cell, words)) if {"{", "}", "'", '"'}.isdisjoint(words) else []

    def _sparse(self, words: list[str]) -> list[str]:
        cells = self._unsaid.copy()
        for index, word in zip(words[::2], words[1::2], strict=False):
            if not index.isdecimal() or len(index) > 9 or int(index) >= self._width:
                return []
            cells[int(index)] = _cell(word)
        return [] if len(words) % 2 else cells


def _cell(word: str) -> str:
    return _QUOTED_MARK if word in ("'?'", '"?"') else _unquoted(word)


def _as_declared(cells: WrittenCells, attribute: _Attribute, raw: RawTable) -> Cells:
    if attribute.kind == "numeric":
        return declared_numbers(cells, (*ALWAYS_MISSING, _QUOTED_MARK))
    cells, is_value = cells.as_text(), attribute.kind == "string" or "?" in attribute.values
    respelt = {"?": "", _QUOTED_MARK: "?" if is_value else ""}
    texts = [respelt.get(text, text) for text in cells.texts.tolist()]
    if attribute.kind == "date":
        texts = by_java_format(texts, attribute.values[0]) if attribute.values else texts
        return TextCells(cells.codes, Texts.of(texts))
    if attribute.kind == "nominal":
        allowed = {*attribute.values, ""}
        if unlisted := [code for code, text in enumerate(texts) if text not in allowed]:
            raise InputError(
                f"Line {raw.row_numbers[np.argmax(cells.codes == unlisted[0])]} of {raw.source} "
                f"holds {quoted(texts[unlisted[0]])}, which {quoted(attribute.name)} does not list."
            )
    return TextCells(cells.codes, Texts.of(texts), nominal=True, question_mark="?" in texts)


def _settle_roles(raw: RawTable, header: _Header) -> None:
    """KEEL's outputs are by default what is no input. What is neither is not to be used."""
    known, inputs = set(raw.names), set(header.inputs)
    if unknown := [name for name in header.outputs if name not in known]:
        raise InputError(
            f"@outputs of {raw.source} names {listed(unknown)}, which is no attribute."
        )
    if unknown := [name for name in header.inputs if name not in known]:
        raw.notices.append(f"@inputs names {listed(unknown)}, which is no attribute: all are used.")
        inputs = set()
    others = [name for name in raw.names if name not in inputs] if inputs else []
    outputs = header.outputs or others
    if len(outputs) > 1:
        raw.notices.append(
            f"The outputs are {listed(outputs)}. {option('target')} picks which is the class."
        )
    raw.target = outputs[-1] if outputs else None
    raw.aside = tuple(name for name in dict.fromkeys(others + outputs) if [name] != outputs)


def _words_of(line: str) -> list[str]:
    """As Weka parts a line: at commas and spaces, up to a comment. Quotes are still on."""
    words = _WORD.findall(line)
    return words[:-1] if words and words[-1][0] == "%" else words


def _cells_of(line: str) -> list[str]:
    """As KEEL parts a line: at each comma, and nowhere else."""
    cells = [cell.strip() for cell in _BETWEEN_COMMAS.findall(line)]
    return cells if line.endswith(",") else cells[:-1]


def _unquoted(word: str) -> str:
    if len(word) < 2 or word[0] not in "'\"" or word[-1] != word[0]:
        return word
    if "\\" not in word:
        return word[1:-1]
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), word[1:-1])


def _read_header(lines: _Lines, source: str) -> _Header:
    """Uses up the lines down to @data."""
    header = _Header([], [], [])
    for number, line in lines:
        keyword, *rest = line.split(None, 1)
        keyword, declaration = keyword.lower(), "".join(rest)
        if keyword == "@attribute":
            header.attributes.append(_attribute(declaration, f"Line {number} of {source}"))
        elif keyword in ("@input", "@inputs"):
            header.inputs.extend(_names(declaration, header))
        elif keyword in ("@output", "@outputs"):
            header.outputs.extend(_names(declaration, header))
        elif _words_of(line.lower()) == ["@data"] and header.attributes:
            return header
        elif keyword != "@relation":
            raise InputError(f"Line {number} of {source} should be an @attribute: {quoted(line)}.")
    raise InputError(f"There are no rows in {source}: it has no @data line.")


def _names(declaration: str, header: _Header) -> list[str]:
    names = [_unquoted(cell) for cell in _cells_of(declaration) if cell]
    if {attribute.name for attribute in header.attributes}.issuperset(names):
        return names
    return list(map(_unquoted, _words_of(declaration)))


def _attribute(declaration: str, place: str) -> _Attribute:
    if parts := _ATTRIBUTE.fullmatch(declaration):
        name, listing, kind, rest = parts.groups()
        if listing and (values := _words_of(listing) + _cells_of(listing)):
            return _Attribute(
                _unquoted(name), "nominal", [_unquoted(each).strip() for each in values]
            )
        if kind := _KINDS.get((kind or "").lower()):
            formats = _words_of(rest)[:1] if kind == "date" else []
            return _Attribute(_unquoted(name), kind, list(map(_unquoted, formats)))
    raise InputError(
        f"{place} declares {quoted(declaration)}. An attribute has a name, then numeric, real, "
        "integer, string, date or a list of values in braces."
    )
