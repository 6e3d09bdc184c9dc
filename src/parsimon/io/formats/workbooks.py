"""A sheet of an Excel or OpenDocument workbook, to a grid."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from parsimon.data.texts import cell_text, loose_name
from parsimon.errors import InputError, suggestion
from parsimon.io.formats.sheet_styles import Range, column_number, is_open_document, styles_of
from parsimon.io.formats.sources import ZIP
from parsimon.io.layout.grid import CellGrid, grid_of_rows
from parsimon.io.layout.headers import count_titles, usual
from parsimon.io.limits import check_limit, check_shape
from parsimon.io.raw import ReadSettings
from parsimon.wording import listed, number_text, option, quoted

_JUDGED_ROWS = 1_000
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    ParseError,
    LookupError,
    RuntimeError,
    ValueError,
)
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^<>]*+(?<!/)>')


class _Promise(NamedTuple):
    """How likely a sheet is to be the one that is meant, by what matters most first."""

    complete: bool
    """Whether its header has all the columns asked for."""
    columns: int
    """How many of them it has."""
    is_table: bool
    cells: int


def read_sheet(data: bytes, source: str, settings: ReadSettings, notices: list[str]) -> CellGrid:
    try:
        if archive := zipfile.ZipFile(io.BytesIO(data)) if data.startswith(ZIP) else None:
            _check_size(archive, source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        knows_merges = not (archive and is_open_document(archive))
        load = partial(book.get_sheet_by_name, load_merged_cells=knows_merges)
        if settings.sheet is None:
            names = _in_view(book) or [book.sheet_names[0]]
            sheet = _likeliest(names, load, source, settings, notices)
        else:
            sheet = load(_named(book.sheet_names, str(settings.sheet), source))
        others = [name for name in _in_view(book) if name != sheet.name]
        if others and not _promise(sheet, source, settings).complete:  # for the refusal to come
            source = f"the sheet {quoted(sheet.name)} of {source} (which also has {listed(others)})"
        merged, in_percent = styles_of(archive, sheet.name)
        rows = _rows(sheet, sheet.merged_cell_ranges if knows_merges else merged, source)
        grid = _grid(rows, settings, source)
        grid.percents = in_percent
        return grid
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
    return rows, max(map(column_number, letters), default=0)


def _named(names: list[str], name: str, source: str) -> str:
    by_number = {str(number): each for number, each in enumerate(names, 1)}
    if name not in names and name not in by_number:
        raise InputError(
            f"There is no sheet {quoted(name)} in {source}, which has {listed(names)}."
            f"{suggestion(name, names)}"
        )
    return name if name in names else by_number[name]


def _in_view(book: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def _likeliest(
    names: list[str],
    load: Callable[[str], CalamineSheet],
    source: str,
    settings: ReadSettings,
    notices: list[str],
) -> CalamineSheet:
    """The sheet that holds the columns asked for, or else the largest table."""
    if len(names) == 1:
        return load(names[0])
    sheets = map(load, names)
    promise, sheet = max(
        ((_promise(each, source, settings), each) for each in sheets), key=lambda pair: pair[0]
    )
    reason = "is the largest table"
    if promise.columns:
        reason = (
            f"holds {quoted(settings.target)}" if settings.target else "holds the model's columns"
        )
    others = [name for name in names if name != sheet.name]
    notices.append(
        f"Read the sheet {quoted(sheet.name)}, which {reason}, and not {listed(others)}. "
        f"{option('sheet')} picks another."
    )
    return sheet


def _promise(sheet: CalamineSheet, source: str, settings: ReadSettings) -> _Promise:
    check_shape(sheet.total_height, sheet.total_width, source)
    wanted = {loose_name(name) for name in (settings.target, *settings.wanted) if name}
    top = _grid(sheet.to_python(skip_empty_area=False, nrows=_JUDGED_ROWS), settings, source)
    if len(rows := np.flatnonzero(top.filled)) < 2:
        return _Promise(not wanted, 0, False, 0)
    header = rows[count_titles(top, rows, has_header=True)]
    if not isinstance(settings.header, bool | None):
        header = min(settings.header - 1, rows[-1])
    found = len(wanted.intersection(map(loose_name, top.row(header))))
    width = usual(top.filled, rows)
    height = len(rows) + max(0, sheet.total_height + 1 - _JUDGED_ROWS)
    return _Promise(found == len(wanted), found, width > 1, width * height)


def _rows(sheet: CalamineSheet, merged: list[Range], source: str) -> list[list[Any]]:
    check_shape(sheet.total_height, sheet.total_width, source)
    rows = sheet.to_python(skip_empty_area=False)
    # A cell that is merged down a column holds for each of its rows.
    for (top, left), (bottom, right) in merged:
        if left == right and rows and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _grid(rows: list[list[Any]], settings: ReadSettings, source: str) -> CellGrid:
    # A true number must read the same whatever mark the numbers typed as text have.
    mark = settings.decimal or "."
    texts = (
        [number_text(it).replace(".", mark) if type(it) is float else cell_text(it) for it in row]
        for row in rows
    )
    return grid_of_rows(texts, source)
