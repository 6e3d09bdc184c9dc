"""Parquet files."""

from typing import Any

import pyarrow as pa

from parsimon.errors import InputError
from parsimon.tables.frames import frame_columns
from parsimon.tables.layout.grid import check_cell_lengths
from parsimon.tables.limits import check_limit, check_shape
from parsimon.tables.raw import RawTable, TextCells


def is_parquet(data: bytes) -> bool:
    """A CSV file too may start with the gene PAR1, but no Thrift field follows it there."""
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15")


def read_parquet(data: bytes, source: str) -> RawTable:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        check_shape(about.num_rows, about.num_columns, source)
        groups = map(about.row_group, range(about.num_row_groups))
        check_limit("bytes", sum(group.total_byte_size for group in groups), source)
        table = file.read(use_threads=False)
        table.validate(full=True)
        raw = frame_columns(_index_first(table), source)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{source} is a damaged Parquet file: {error}") from error
    for cells in raw.columns:
        if isinstance(cells, TextCells):
            check_cell_lengths(cells.texts, source)
    raw.row_numbers += 1
    return raw


def _index_first(table: Any) -> Any:
    """pandas stores a frame's index last, where the class is expected. One with no name goes."""
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    names = table.column_names
    kept = [at for at, name in enumerate(names) if not name.startswith("__index_level_")]
    return table.select(sorted(kept, key=lambda at: names[at] not in index))
