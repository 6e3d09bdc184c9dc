"""Parquet files, and folders of them as Spark and pandas write."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from parsimon.errors import InputError
from parsimon.io.cells import TextCells, declared_categories
from parsimon.io.frames import frame_columns
from parsimon.io.limits import check_limit, check_shape
from parsimon.io.raw import RawTable
from parsimon.wording import named

# Spark's old timestamps overflow nanoseconds, and 9999-12-31 is a usual one.
_TIME_UNIT = "us"
_VERSIONED = {
    "a Delta": "_delta_log",
    "a Hudi": ".hoodie",
    "an Iceberg": "metadata/*.metadata.json",
    "a Paimon": "snapshot/snapshot-*",
}


def read_parquet(data: bytes, source: str) -> RawTable:
    with _refusing(f"{source} is a damaged Parquet file"):
        file = parquet.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit=_TIME_UNIT)
        _check_size([file.metadata], source)
        return _columns(file.read(use_threads=False), [], source)


def read_parquet_folder(folder: Path, source: str) -> RawTable:
    """A sub-folder called KEY=VALUE gives its rows one more column."""
    from pyarrow import dataset

    form = dataset.ParquetFileFormat(coerce_int96_timestamp_unit=_TIME_UNIT)
    with _refusing(f"Cannot read the Parquet files in {source}"):
        first = _first_file(folder)
        _refuse_versioned([folder, *(first or folder).resolve().parents], source)
        if not first or not _is_parquet(first):
            raise InputError(f"{source} is a directory, and not one of Parquet files. Name a file.")
        found = dataset.dataset(folder, format=form, partitioning="hive")
        files = list(found.get_fragments())
        _check_size([file.metadata for file in files], source)
        # Left to itself, Arrow takes the first file's columns for all, and the key 007 for 7.
        schemas = [file.physical_schema for file in files]
        stored = pa.unify_schemas(schemas, promote_options="permissive")
        keys = [name for name in found.schema.names if name not in stored.names]
        as_text = pa.schema([(name, pa.string()) for name in keys])
        parts = dataset.partitioning(as_text, flavor="hive")
        found = dataset.dataset(folder, pa.unify_schemas([stored, as_text]), form, None, parts)
        raw = _columns(found.to_table(use_threads=False), keys, source)
    if keys:
        raw.notices.append(f"Took the {named('column', keys)} from the names of the folders.")
    return raw


def _first_file(folder: Path) -> Path | None:
    """A folder is judged by it, so that a home is not listed whole. Arrow skips the same names."""
    for path in folder.rglob("*"):
        if path.is_file() and not any(part[0] in "._" for part in path.relative_to(folder).parts):
            return path
    return None


def _is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def _refuse_versioned(folders: list[Path], source: str) -> None:
    for kind, mark in _VERSIONED.items():
        if any(any(folder.glob(mark)) for folder in folders):
            raise InputError(
                f"{source} belongs to {kind} table, whose files hold old and deleted rows too. "
                "Export it as Parquet."
            )


@contextmanager
def _refusing(cause: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError, TypeError) as error:
        raise InputError(f"{cause}: {error}") from error


def _check_size(footers: list[parquet.FileMetaData], source: str) -> None:
    rows = sum(footer.num_rows for footer in footers)
    check_shape(rows, max(footer.num_columns for footer in footers), source)
    groups = (footer.row_group(at) for footer in footers for at in range(footer.num_row_groups))
    check_limit("bytes", sum(group.total_byte_size for group in groups), source)


def _columns(table: pa.Table, keys: list[str], source: str) -> RawTable:
    table.validate(full=True)
    about = table.schema.pandas_metadata or {}
    kinds = {each["field_name"]: each.get("metadata") or {} for each in about.get("columns", [])}
    index = about.get("index_columns", [])
    for each in index:  # a RangeIndex is kept in the metadata alone
        if isinstance(each, dict) and each["name"] is not None:
            numbers = range(each["start"], each["stop"], each["step"])
            if len(numbers) == len(table) and str(each["name"]) not in table.column_names:
                table = table.append_column(str(each["name"]), pa.array(numbers, pa.int64()))
                index = [str(each["name"])]
    raw = frame_columns(_in_order(table, index, [*kinds], keys), source)
    for at, name in enumerate(raw.names):
        if kinds.get(name, {}).get("ordered") is False:  # Parquet keeps only categories of text
            raw.columns[at] = declared_categories(raw.columns[at])
        if isinstance(cells := raw.columns[at], TextCells):
            check_limit("characters in a cell", max(map(len, cells.texts.tolist())), source)
    raw.row_numbers += 1
    return raw


def _in_order(table: pa.Table, index: list[Any], of_frame: list[str], keys: list[str]) -> pa.Table:
    """A frame's index and the keys of folders are stored last, where the class is expected.

    They go first, or where the frame had them. An index with no name is dropped.
    """
    names = table.column_names
    place = {name: at for at, name in enumerate(of_frame)} if keys else {}
    place = dict.fromkeys(keys, -1) | place | {name: -1 for name in index if isinstance(name, str)}
    kept = [at for at, name in enumerate(names) if not name.startswith("__index_level_")]
    return table.select(sorted(kept, key=lambda at: place.get(names[at], len(names) + at)))
