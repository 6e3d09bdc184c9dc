"""CSV, TSV and their kin, to a grid."""

import csv
import io
from collections.abc import Iterator

import clevercsv

from parsimon.errors import InputError
from parsimon.tables.grid import in_blocks, make_grid
from parsimon.tables.layout import find_table
from parsimon.tables.raw import RawTable, Settings


def read_delimited(text: str, source: str, settings: Settings, notices: list[str]) -> RawTable:
    dialect = clevercsv.Detector().detect(text[:4000], delimiters=list(",;\t|"))
    delimiter = settings.delimiter or (dialect and dialect.delimiter) or ","
    raw = find_table(make_grid(in_blocks(_rows(text, delimiter)), source), settings, notices)
    raw.delimiter = delimiter
    return raw


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    except csv.Error as error:
        raise InputError(str(error)) from error
