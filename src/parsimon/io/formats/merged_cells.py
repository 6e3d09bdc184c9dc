"""The merged cells of an OpenDocument sheet, which calamine reports only for Excel's."""

import io
import zipfile
from xml.etree.ElementTree import iterparse

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of the first cell, and of the last."""


def merged_in_open_document(data: bytes, sheet: str) -> list[Range]:
    """Those that span rows. Nothing if `data` is another kind of workbook."""
    if not zipfile.is_zipfile(file := io.BytesIO(data)):
        return []
    archive = zipfile.ZipFile(file)
    content = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    if b"number-rows-spanned" not in content:
        return []
    ranges: list[Range] = []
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
            column += columns_repeated
        elif tag == "table-row":
            row, column = row + rows_repeated, 0
            element.clear()
        elif tag == "table":
            if element.get(f"{_TABLE}name") == sheet:
                return ranges
            ranges, row = [], 0
    return []
