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


def read_parquet(data: bytes, source: str) -> RawTable:
    with _refusing(f"{source} is a damaged Parquet file"):
        file = parquet.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit=_TIME_UNIT)
        _check_size([file.metadata], source)
        return _columns(file.read(use_threads=False), [], source)


def read_parquet_folder(folder: Path, source: str) -> RawTable:
    """A sub-folder called KEY=VALUE gives its rows one more column."""
    from pyarrow import dataset

    if (folder / "_delta_log").exists():
        raise InputError(
            f"{source} is a Delta table, whose files hold deleted rows too. Export it as Parquet."
        )
    form = dataset.ParquetFileFormat(coerce_int96_timestamp_unit=_TIME_UNIT)
    with _refusing(f"Cannot read the Parquet files in {source}"):
        if not _starts_with_parquet(folder):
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


def _starts_with_parquet(folder: Path) -> bool:
    """Judged by one file, so that a home folder is not listed whole. Arrow skips the same names."""
    for path in folder.rglob("*"):
        hidden = any(part[0] in "._" for part in path.relative_to(folder).parts)
        if not hidden and path.is_file():
            with path.open("rb") as file:
                return file.read(4) == b"PAR1"
    return False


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
    kinds = {each["field_name"]: each["pandas_type"] for each in about.get("columns", [])}
    raw = frame_columns(_in_order(table, about.get("index_columns", []), [*kinds], keys), source)
    for at, name in enumerate(raw.names):
        if kinds.get(name) == "categorical":  # Parquet itself keeps that only for text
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
