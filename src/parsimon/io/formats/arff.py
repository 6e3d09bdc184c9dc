"""Weka's ARFF, dense and sparse, and KEEL's dialect of it. Rows are numbered by their lines."""

import re
from collections.abc import Iterator

import numpy as np

from parsimon.data.texts import ALWAYS_MISSING, number_in
from parsimon.errors import InputError
from parsimon.io.cells import (
    Cells,
    PlainNumbers,
    TextCells,
    declared_categories,
    declared_numbers,
)
from parsimon.io.formats.arff_header import (
    Attribute,
    Header,
    Lines,
    cells_of,
    read_header,
    unquoted,
    words_of,
)
from parsimon.io.formats.java_dates import by_java_format
from parsimon.io.layout.grid import in_blocks, make_grid
from parsimon.io.layout.sorting import sort_columns
from parsimon.io.limits import check_shape
from parsimon.io.raw import RawTable
from parsimon.io.spelling.arrays import texts_of
from parsimon.wording import listed, named, option, quoted

_MARKED = re.compile(r"""['"{}%]""")
_KEEL_NULL = re.compile(r"(?<![^,\s])<null>(?![^,\s])", re.IGNORECASE)


def read_arff(text: str, source: str, notices: list[str]) -> RawTable:
    lines: Lines = ((number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    lines = ((number, line) for number, line in lines if line.strip(", \t") and line[0] != "%")
    header = read_header(lines, source)
    body = dict(lines)
    if not body:
        raise InputError(f"There are no rows in {source}.")
    check_shape(len(body), len(header.attributes), source)
    rows = _Rows(header.attributes, source)
    grid = make_grid(in_blocks(rows.of(body)), source)
    names = [attribute.name for attribute in header.attributes]
    raw = RawTable(names, [], np.fromiter(body, np.int64), source, notices)
    columns = zip(sort_columns(grid.cells, ALWAYS_MISSING), header.attributes, strict=True)
    raw.columns = [_as_declared(cells, attribute, raw) for cells, attribute in columns]
    if rows.weighted:
        notices.append(
            f"The weights of {named('line', rows.weighted)} are not used: each row counts once."
        )
    _settle_roles(raw, header)
    return raw


class _Rows:
    """Parts lines into cells, and notes which have a weight."""

    def __init__(self, attributes: list[Attribute], source: str) -> None:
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
                cells = list(map(unquoted, cells_of(plain)))
            if len(cells) != self._width:
                raise InputError(
                    f"Line {number} of {self._source} is not a row of {self._width} values, with "
                    f"quotes round any that hold spaces: {quoted(line)}."
                )
            yield cells

    def _marked(self, number: int, line: str) -> list[str]:
        """The cells of a line that has quotes, braces or a comment. Empty if it is malformed."""
        words = words_of(line)
        if (
            len(words) > 3
            and words[-3::2] == ["{", "}"]
            and (weight := number_in(words[-2])) is not None
        ):
            del words[-3:]
            self.weighted += [number] * (weight != 1)
        if words[:1] == ["{"] and words[-1] == "}":
            return self._sparse(words[1:-1])
        return list(map(unquoted, words)) if {"{", "}", "'", '"'}.isdisjoint(words) else []

    def _sparse(self, words: list[str]) -> list[str]:
        cells = self._unsaid.copy()
        for index, word in zip(words[::2], words[1::2], strict=False):
            if not index.isdecimal() or len(index) > 9 or int(index) >= self._width:
                return []
            cells[int(index)] = unquoted(word)
        return [] if len(words) % 2 else cells


def _as_declared(cells: PlainNumbers | TextCells, attribute: Attribute, raw: RawTable) -> Cells:
    if attribute.kind == "numeric":
        return declared_numbers(cells)
    cells = cells.as_text()
    texts = cells.texts.tolist()
    if attribute.kind == "date":
        if attribute.values:
            texts = by_java_format(texts, attribute.values[0])
        return TextCells(cells.codes, texts_of(texts))
    if attribute.kind == "nominal":
        allowed = {*attribute.values, *ALWAYS_MISSING}
        if unlisted := [code for code, text in enumerate(texts) if text not in allowed]:
            raise InputError(
                f"Line {raw.row_numbers[np.argmax(cells.codes == unlisted[0])]} of {raw.source} "
                f"holds {quoted(texts[unlisted[0]])}, which {quoted(attribute.name)} does not list."
            )
    return declared_categories(cells)


def _settle_roles(raw: RawTable, header: Header) -> None:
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
