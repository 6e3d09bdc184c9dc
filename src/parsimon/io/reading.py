"""The one reader of table files."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

import numpy as np

from parsimon.data.columns import choose_columns
from parsimon.data.encoded import EncodedTable, MissingRule
from parsimon.data.encoding import EQUALITY, encode_columns
from parsimon.data.table import Table
from parsimon.errors import InputError, check_choice
from parsimon.io.assembly import assemble
from parsimon.io.formats.delimited import split_cells
from parsimon.io.formats.sources import (
    NOT_READ,
    as_utf8,
    binary_format,
    read_bytes,
    source_name,
    text_format,
)
from parsimon.io.layout.finding import find_table, unskipped
from parsimon.io.layout.grid import CellGrid
from parsimon.io.raw import RawTable, ReadSettings
from parsimon.wording import option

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
) -> Table:
    """Read a table. Its `notices` tell of every guess, and of the option that settles it.

    Args:
        source: A CSV, TSV, Excel, Parquet, ARFF, KEEL, Orange, LIBSVM, Stata, SPSS or SAS file,
            gzipped or not; a folder of Parquet files; "-" for standard input; or "sklearn:wine",
            "sklearn:breast_cancer", "sklearn:iris" or "sklearn:digits". A data frame or an array
            will do too.
        target: The class column. By default the last, or the one that the file declares.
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
    """
    settings = ReadSettings(**{name: it for name, it in locals().items() if name != "source"})
    return assemble(read_raw(source, settings), settings)


def read_raw(path: Any, settings: ReadSettings) -> RawTable:
    """The columns of a frame, or of a file in any format, which its content tells.

    Each format's module is imported only for that format, as most bring a large library.
    """
    notices: list[str] = []
    found = _contents(path, settings, notices)
    if isinstance(found, CellGrid):
        return find_table(found, settings, notices)
    return _without_rows(found, settings)


def _contents(path: Any, settings: ReadSettings, notices: list[str]) -> CellGrid | RawTable:
    if not isinstance(path, str | os.PathLike):
        from parsimon.io.frames import frame_columns

        return frame_columns(path, "the table")
    source = source_name(path)
    if source.startswith("sklearn:"):
        return _sample(source)
    if os.path.isdir(source):  # noqa: PTH112 (a Path raises for a name that is too long)
        from parsimon.io.formats.parquet import read_parquet_folder

        return read_parquet_folder(Path(path), source)
    data = read_bytes(path)
    form = binary_format(data)
    if settings.sheet is not None and form != "workbook":
        raise InputError(f"{source} is not a workbook, so {option('sheet')} does not apply.")
    if form:
        return _binary(data, form, source, settings, notices)
    data = as_utf8(data, settings.encoding, source, notices)
    form = text_format(data)
    if form == "arff":
        from parsimon.io.formats.arff import read_arff

        return read_arff(data.decode(), source, notices)
    if form == "libsvm" and settings.delimiter is None:
        from parsimon.io.formats.libsvm import read_libsvm

        return read_libsvm(data, source, settings.wanted, notices)
    return split_cells(data, source, settings.delimiter, notices, compiled=settings.lossless)


def _binary(
    data: bytes, form: str, source: str, settings: ReadSettings, notices: list[str]
) -> CellGrid | RawTable:
    if form in NOT_READ:
        raise InputError(f"{source} is {NOT_READ[form]}. Save the table as CSV or Parquet.")
    if form == "workbook":
        from parsimon.io.formats.workbooks import read_sheet

        return read_sheet(data, source, settings, notices)
    if form == "parquet":
        from parsimon.io.formats.parquet import read_parquet

        return read_parquet(data, source)
    from parsimon.io.formats.statistical import read_statistical

    return read_statistical(data, form, source, settings)


def _without_rows(raw: RawTable, settings: ReadSettings) -> RawTable:
    """Apply the options on rows to a format that names its own columns."""
    if not isinstance(settings.header, bool | None):
        raise InputError(
            f"{raw.source} names its own columns, so {option('header')} does not apply."
        )
    raw.keep_rows(unskipped(raw.row_numbers, settings, raw.source))
    if not len(raw.row_numbers):
        raise InputError(f"There are no rows in {raw.source}.")
    return raw


def _sample(source: str) -> RawTable:
    check_choice("A table of scikit-learn", source, _SAMPLES)
    from sklearn import datasets

    from parsimon.io.frames import frame_columns

    sample = getattr(datasets, f"load_{source.removeprefix('sklearn:')}")(as_frame=True)
    frame = sample.data.assign(target=sample.target_names[sample.target])
    raw = frame_columns(frame, source)
    raw.row_numbers += 1
    return raw


def encode_exactly(
    source: Any, *, ignore: Iterable[str] = (), missing: MissingRule = "value", **reading: Any
) -> EncodedTable:
    """Every column of a file, a frame or a `Table`, with each row as its own class.

    The result's `classes` and `target` are empty. `reading` holds keywords of `read_table`.
    """
    check_choice(option("missing"), missing, get_args(MissingRule))
    table = source
    if not isinstance(source, Table):
        reading.update(labelled=False, target=None, lossless=True)
        settings = ReadSettings(**reading)
        table = assemble(read_raw(source, settings), settings)
    table = Table(table.columns, None, table.row_numbers, table.source, table.notices)
    choice = choose_columns(table, ignore, strict=True)
    columns = table.select(choice.names).features if choice.ignored else table.features
    return EncodedTable(
        features=encode_columns(columns, [EQUALITY] * len(columns)),
        labels=np.arange(len(table), dtype=np.int32),
        classes=(),
        target="",
        row_numbers=table.row_numbers,
        missing=missing,
        ignored=choice.ignored,
        bins={},
        notices=table.notices,
    )
