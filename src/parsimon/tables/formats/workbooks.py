"""A sheet of an Excel or OpenDocument workbook, to a grid."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from parsimon.errors import InputError, suggestion
from parsimon.tables.frames import cell_text
from parsimon.tables.layout.grid import Grid, in_blocks, make_grid
from parsimon.tables.limits import check_limit, check_shape
from parsimon.tables.raw import ReadSettings
from parsimon.wording import listed, number_text, quoted

_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^<>]*+(?<!/)>')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_sheet(data: bytes, source: str, settings: ReadSettings, notices: list[str]) -> Grid:
    name = settings.sheet
    try:
        if data.startswith(_ZIP):
            _check_size(zipfile.ZipFile(io.BytesIO(data)), source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _first_table(book, notices) if name is None else _named(book, str(name), source)
        return make_grid(in_blocks(_rows(sheet, settings.decimal or ".", source), source), source)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"Cannot read {source} as a workbook: {error}. If it is an archive or has a password, "
            "unpack it or save it again."
        ) from error


def _check_size(archive: zipfile.ZipFile, source: str) -> None:
    """calamine sets aside room for every cell up to the furthest, and aborts if there is none."""
    check_limit("bytes", sum(member.file_size for member in archive.infolist()), source)
    for member in archive.namelist():
        if member.startswith("xl/worksheets/") and member.endswith(".xml"):
            check_shape(*_extent(archive.read(member)), f"{source} (from A1 to its furthest cell)")


def _extent(sheet: bytes) -> tuple[int, int]:
    """The last row and the last column that hold a value."""
    rows, letters = 0, set()
    for cell in _FILLED_CELL.finditer(sheet):
        letters.add(cell[1])
        rows = max(rows, int(cell[2]))
    last = max(letters, key=lambda each: (len(each), each), default=b"")
    return rows, sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(last[::-1]))


def _named(book: CalamineWorkbook, name: str, source: str) -> CalamineSheet:
    names = book.sheet_names
    by_number = {str(number): each for number, each in enumerate(names, 1)}
    if name not in names and name not in by_number:
        raise InputError(
            f"There is no sheet {quoted(name)} in {source}, which has {listed(names)}."
            f"{suggestion(name, names)}"
        )
    return book.get_sheet_by_name(name if name in names else by_number[name])


def _first_table(book: CalamineWorkbook, notices: list[str]) -> CalamineSheet:
    """The first sheet in view that has two rows and two columns, unlike a page of notes."""
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    sheets = map(book.get_sheet_by_name, names)
    sheet = next((each for each in sheets if min(each.height, each.width) > 1), None)
    sheet = sheet or book.get_sheet_by_index(0)
    if others := [name for name in names if name != sheet.name]:
        notices.append(
            f"Read the sheet {quoted(sheet.name)}, not {listed(others)}. --sheet picks another."
        )
    return sheet


def _rows(sheet: CalamineSheet, decimal: str, source: str) -> Iterator[list[str]]:
    check_shape(sheet.total_height, sheet.total_width, source)
    rows = sheet.to_python(skip_empty_area=False)
    # A cell that is merged down a column holds for each of its rows.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and rows and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    for row in rows:
        # A true number must read the same whatever mark the numbers typed as text have.
        yield [
            number_text(cell).replace(".", decimal) if type(cell) is float else cell_text(cell)
            for cell in row
        ]
