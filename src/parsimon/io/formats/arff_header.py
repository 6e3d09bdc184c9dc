"""What the header of an ARFF or KEEL file declares, and the words that both are made of."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from parsimon.errors import InputError
from parsimon.wording import quoted

Lines = Iterator[tuple[int, str]]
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


class Attribute(NamedTuple):
    name: str
    kind: str
    """One of numeric, nominal, string and date."""
    values: list[str]
    """Those that a nominal attribute lists; or the format of a date, if one is given."""


class Header(NamedTuple):
    attributes: list[Attribute]
    inputs: list[str]
    outputs: list[str]


def words_of(line: str) -> list[str]:
    """As Weka parts a line: at commas and spaces, up to a comment. Quotes are still on."""
    words = _WORD.findall(line)
    return words[:-1] if words and words[-1][0] == "%" else words


def cells_of(line: str) -> list[str]:
    """As KEEL parts a line: at each comma, and nowhere else."""
    cells = [cell.strip() for cell in _BETWEEN_COMMAS.findall(line)]
    return cells if line.endswith(",") else cells[:-1]


def unquoted(word: str) -> str:
    if len(word) < 2 or word[0] not in "'\"" or word[-1] != word[0]:
        return word
    if "\\" not in word:
        return word[1:-1]
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), word[1:-1])


def read_header(lines: Lines, source: str) -> Header:
    """Uses up the lines down to @data."""
    header = Header([], [], [])
    for number, line in lines:
        keyword, *rest = line.split(None, 1)
        keyword, declaration = keyword.lower(), "".join(rest)
        if keyword == "@attribute":
            header.attributes.append(_attribute(declaration, f"Line {number} of {source}"))
        elif keyword in ("@input", "@inputs"):
            header.inputs.extend(_names(declaration, header))
        elif keyword in ("@output", "@outputs"):
            header.outputs.extend(_names(declaration, header))
        elif words_of(line.lower()) == ["@data"] and header.attributes:
            return header
        elif keyword != "@relation":
            raise InputError(f"Line {number} of {source} should be an @attribute: {quoted(line)}.")
    raise InputError(f"There are no rows in {source}: it has no @data line.")


def _names(declaration: str, header: Header) -> list[str]:
    names = [unquoted(cell) for cell in cells_of(declaration) if cell]
    if {attribute.name for attribute in header.attributes}.issuperset(names):
        return names
    return list(map(unquoted, words_of(declaration)))


def _attribute(declaration: str, place: str) -> Attribute:
    if parts := _ATTRIBUTE.fullmatch(declaration):
        name, listing, kind, rest = parts.groups()
        if listing and (values := words_of(listing) + cells_of(listing)):
            return Attribute(unquoted(name), "nominal", [unquoted(each).strip() for each in values])
        if kind := _KINDS.get((kind or "").lower()):
            formats = words_of(rest)[:1] if kind == "date" else []
            return Attribute(unquoted(name), kind, list(map(unquoted, formats)))
    raise InputError(
        f"{place} declares {quoted(declaration)}. An attribute has a name, then numeric, real, "
        "integer, string, date or a list of values in braces."
    )
