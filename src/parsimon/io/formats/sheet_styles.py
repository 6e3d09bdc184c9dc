"""What calamine does not tell of a sheet: its cells in per cent, and OpenDocument's merged ones."""

import io
import re
import zipfile
from collections import Counter
from xml.etree.ElementTree import fromstring, iterparse

_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_LITERAL = re.compile(r'"[^"]*"|\\.')
_STYLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)\d+"[^<>]*? s="(\d+)"[^<>]*+(?<!/)>')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of the first cell, and of the last."""


def styles_of(archive: zipfile.ZipFile | None, sheet: str) -> tuple[list[Range], Counter[int]]:
    """The merged cells that span rows; and by column, how many cells are shown in per cent."""
    if archive and is_open_document(archive):
        return _of_open_document(archive.read("content.xml"), sheet)
    if archive and "xl/styles.xml" in archive.namelist():
        return [], _percents_of_excel(archive, sheet)
    return [], Counter()


def is_open_document(archive: zipfile.ZipFile) -> bool:
    return "content.xml" in archive.namelist()


def column_number(letters: bytes) -> int:
    """A is 1."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _percents_of_excel(archive: zipfile.ZipFile, sheet: str) -> Counter[int]:
    styles = fromstring(archive.read("xl/styles.xml"))
    formats = {"9", "10"} | {
        each.get("numFmtId")
        for each in styles.iterfind("{*}numFmts/*")
        if "%" in _LITERAL.sub("", each.get("formatCode", ""))
    }
    listed = enumerate(styles.iterfind("{*}cellXfs/*"))
    if not (wanted := {b"%d" % at for at, each in listed if each.get("numFmtId") in formats}):
        return Counter()
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    keys = {each.get("name"): each.attrib.values() for each in sheets}[sheet]
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    [path] = [each.get("Target", "") for each in links if each.get("Id") in keys]
    cells = _STYLED_CELL.finditer(archive.read("xl/" + path.removeprefix("/xl/")))
    return Counter(column_number(cell[1]) - 1 for cell in cells if cell[2] in wanted)


def _of_open_document(content: bytes, sheet: str) -> tuple[list[Range], Counter[int]]:
    ranges: list[Range] = []
    percents = Counter[int]()
    if b"number-rows-spanned" not in content and b'"percentage"' not in content:
        return ranges, percents
    row = column = 0
    for _, element in iterparse(io.BytesIO(content)):
        tag = element.tag.removeprefix(_TABLE)
        rows, columns, rows_repeated, columns_repeated = (
            int(element.get(f"{_TABLE}number-{what}", 1))
            for what in ("rows-spanned", "columns-spanned", "rows-repeated", "columns-repeated")
        )
        if tag in ("table-cell", "covered-table-cell"):
            if rows > 1:
                ranges.append(((row, column), (row + rows - 1, column + columns - 1)))
            if element.get(_VALUE_TYPE) == "percentage":
                percents.update(range(column, column + min(columns_repeated, 1 << 14)))
            column += columns_repeated
        elif tag == "table-row":
            row, column = row + rows_repeated, 0
            element.clear()
        elif tag == "table":
            if element.get(f"{_TABLE}name") == sheet:
                break
            ranges, percents, row = [], Counter(), 0
    return ranges, percents
