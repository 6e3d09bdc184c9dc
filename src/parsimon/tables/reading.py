"""The one reader of table files."""

import os
from collections.abc import Iterable
from typing import Any

from parsimon.errors import InputError, check_choice
from parsimon.tables.assembly import assemble
from parsimon.tables.formats.arff import is_arff, read_arff
from parsimon.tables.formats.delimited import split_cells
from parsimon.tables.formats.parquet import is_parquet, read_parquet
from parsimon.tables.formats.sources import decode, read_bytes, source_name
from parsimon.tables.formats.workbooks import is_workbook, read_sheet
from parsimon.tables.frames import frame_columns
from parsimon.tables.layout.finding import find_table, unskipped
from parsimon.tables.raw import RawTable, ReadSettings
from parsimon.tables.table import Table
from parsimon.wording import as_names

_SAMPLES = ("sklearn:breast_cancer", "sklearn:digits", "sklearn:iris", "sklearn:wine")


def read_table(
    source: Any,
    *,
    target: str | None = None,
    labelled: bool = True,
    header: bool | int | None = None,
    skip_rows: Iterable[int] = (),
    sheet: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    na: Iterable[str] | None = None,
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    merge_spellings: bool = False,
    prefer_categorical: Iterable[str] = (),
) -> Table:
    """Read a table. Its `notices` tell of every guess, and of the option that settles it.

    Args:
        source: A CSV, TSV, Excel, Parquet, ARFF or KEEL file, gzipped or not; "-" for standard
            input; or "sklearn:wine", "sklearn:breast_cancer", "sklearn:iris" or "sklearn:digits".
            A data frame or an array will do too.
        target: The class column. By default the last, or the one that a KEEL file names.
        labelled: False for rows that are to be predicted: none is left out for want of a label,
            and there is no class unless `target` names it.
        header: The number of the row that holds the names, counted from 1; or False if none
            does, and the columns are x0, x1, ... By default it is found below any titles, and
            rows of units or totals are left out.
        skip_rows: The numbers of rows to leave out.
        sheet: The name of a workbook's sheet, or its number counted from 1.
        delimiter: The character between cells.
        encoding: The encoding of a text file.
        decimal: The decimal mark, "." or ",".
        na: The texts that mean a missing cell, besides an empty one, in place of the usual ones.
        categorical: Columns to read as categories.
        numeric: Columns to read as numbers. Any other cell in them is missing.
        merge_spellings: Whether categories that differ only in case or spaces are one.
        prefer_categorical: Like `categorical`, but a column may be absent, or named by `numeric`.
    """
    settings = ReadSettings(
        target=target,
        labelled=labelled,
        header=header,
        skip_rows=tuple(skip_rows),
        sheet=sheet,
        delimiter=delimiter,
        encoding=encoding,
        decimal=decimal,
        na=None if na is None else as_names(na),
        categorical=as_names(categorical),
        numeric=as_names(numeric),
        merge_spellings=merge_spellings,
        prefer_categorical=as_names(prefer_categorical),
    )
    return assemble(read_raw(source, settings), settings)


def read_raw(path: Any, settings: ReadSettings) -> RawTable:
    """The columns of a frame, or of a file in any format, which its content tells."""
    if not isinstance(path, str | os.PathLike):
        return _without_rows(frame_columns(path, "the table"), settings)
    source = source_name(path)
    if source.startswith("sklearn:"):
        return _without_rows(_sample(source), settings)
    notices: list[str] = []
    data = read_bytes(path)
    if is_workbook(data):
        return find_table(read_sheet(data, source, settings, notices), settings, notices)
    if settings.sheet is not None:
        raise InputError(f"{source} is not a workbook, so --sheet does not apply.")
    if is_parquet(data):
        return _without_rows(read_parquet(data, source), settings)
    text = decode(data, settings.encoding, source, notices)
    del data  # a large file is held in one form at a time
    if is_arff(text):
        return _without_rows(read_arff(text, source, notices), settings)
    grid = split_cells(text, source, settings.delimiter, notices)
    del text
    return find_table(grid, settings, notices)


def _without_rows(raw: RawTable, settings: ReadSettings) -> RawTable:
    """Apply the options on rows to a format that names its own columns."""
    if not isinstance(settings.header, bool | None):
        raise InputError(f"{raw.source} names its own columns, so --header-row does not apply.")
    raw.keep_rows(unskipped(raw.row_numbers, settings, raw.source))
    if not len(raw.row_numbers):
        raise InputError(f"There are no rows in {raw.source}.")
    return raw


def _sample(source: str) -> RawTable:
    check_choice("A table of scikit-learn", source, _SAMPLES)
    from sklearn import datasets

    sample = getattr(datasets, f"load_{source.removeprefix('sklearn:')}")(as_frame=True)
    frame = sample.data.assign(target=sample.target_names[sample.target])
    raw = frame_columns(frame, source)
    raw.row_numbers += 1
    return raw
