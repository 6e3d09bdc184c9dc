"""Data frames, arrays, sparse matrices and lists, typed as the same data in a file would be."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from parsimon.errors import InputError
from parsimon.tables.assembly import assemble
from parsimon.tables.layout.grid import trimmed
from parsimon.tables.limits import check_shape
from parsimon.tables.raw import Cells, RawTable, ReadSettings, TextCells
from parsimon.tables.spelling.numerals import EXACT_INTEGERS
from parsimon.tables.spelling.texts import cell_text as cell_text
from parsimon.tables.table import Table
from parsimon.wording import as_names, counted, quoted


def as_table(
    X: Any, y: Any = None, *, categorical: Iterable[str] = (), numeric: Iterable[str] = ()
) -> Table:
    """The features `X` and the labels `y`, which may be the name of a column of `X`.

    Rows are numbered by position, from 0. Those with no label are left out, with a notice.
    """
    if isinstance(X, Table):
        if y is not None:
            raise InputError("A Table holds its own class: pass it without y.")
        return X
    raw = frame_columns(X, "the table")
    if y is not None and not isinstance(y, str):
        _append_labels(raw, y)
    settings = ReadSettings(
        target=y if isinstance(y, str) else None,
        labelled=y is not None,
        categorical=as_names(categorical),
        numeric=as_names(numeric),
    )
    return assemble(raw, settings)


def frame_columns(data: Any, source: str) -> RawTable:
    if isinstance(data, Mapping) and not hasattr(data, "toarray"):
        data = _frame_of(data)
    if hasattr(data, "shape") and len(data.shape) == 2:
        check_shape(data.shape[0], data.shape[1], source)
    if isinstance(data, pd.DataFrame):
        unnamed = data.columns.equals(pd.RangeIndex(data.shape[1]))
        names = ["" if unnamed else cell_text(name) for name in data.columns]
        columns = [_series_cells(series) for _, series in data.items()]
    elif hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):
        data = pa.table(data)
        names, columns = data.column_names, [_arrow_cells(column) for column in data.columns]
    else:
        data = _matrix_of(data)
        names, columns = [""] * data.shape[1], [_array_cells(column) for column in data.T]
    if not len(data) or not names:
        raise InputError(f"There are no {'columns' if len(data) else 'rows'} in {source}.")
    return RawTable(names, columns, np.arange(len(data)), source, named=any(names))


def _text_cells(values: Iterable[Any], nominal: bool = False) -> TextCells:
    texts = [cell_text(value).encode(errors="backslashreplace") for value in values]
    return TextCells.of(trimmed(pa.array(texts, pa.string())), nominal)


def _frame_of(columns: Mapping[Any, Any]) -> pd.DataFrame:
    try:
        return pd.DataFrame(columns)
    except ValueError as error:
        raise InputError(f"X is not a table: {error}.") from error


def _matrix_of(data: Any) -> np.ndarray:
    if hasattr(data, "toarray"):
        data = data.toarray()
    if np.ma.isMaskedArray(data):
        data = data.tolist()
    matrix = np.asarray(data) if hasattr(data, "__array__") else np.array(data, object)
    if matrix.ndim != 2:
        hint = " To read a file, give its path to read_table." if matrix.ndim == 0 else ""
        raise InputError(f"X must be a table: rows of the same length, in two dimensions.{hint}")
    return matrix


def _append_labels(raw: RawTable, y: Any) -> None:
    labels = np.asarray(y) if hasattr(y, "__array__") else np.array(y, object)
    rows = len(raw.row_numbers)
    if labels.shape not in ((rows,), (rows, 1)):
        raise InputError(
            f"y must hold one label for each row: X has {counted(rows, 'row')}, and y has the "
            f"shape {labels.shape}."
        )
    name = cell_text(getattr(y, "name", None)) or "class"
    if name in raw.names:
        raw.notices.append(
            f"X has a column {quoted(name)}, the name of y. If it is the class, drop it from X."
        )
    while name in raw.names:
        name += "_"
    raw.names.append(name)
    raw.columns.append(_array_cells(labels.ravel()))


def _series_cells(series: pd.Series) -> Cells:
    if isinstance(series.dtype, pd.CategoricalDtype):
        distinct = _text_cells([*series.cat.categories, None], nominal=True)
        return distinct[series.cat.codes.to_numpy()]
    if isinstance(series.dtype, np.dtype):
        return _array_cells(series.to_numpy())
    nullable_numbers = hasattr(series.dtype, "numpy_dtype")
    if nullable_numbers or isinstance(series.dtype, pd.StringDtype | pd.ArrowDtype):
        return _arrow_cells(pa.table({"cells": series})["cells"])
    return _text_cells(series)


def _arrow_cells(column: pa.ChunkedArray) -> Cells:
    kind = column.type
    if pa.types.is_floating(kind) or (pa.types.is_integer(kind) and not column.null_count):
        return _array_cells(column.to_numpy())
    if pa.types.is_integer(kind) or kind in (pa.string(), pa.large_string(), pa.string_view()):
        return TextCells.of(trimmed(pc.fill_null(column.cast(pa.string()), "").combine_chunks()))
    return _text_cells(column.to_pylist(), pa.types.is_dictionary(kind))


def _array_cells(values: np.ndarray) -> Cells:
    if values.dtype.kind == "O":
        values = _narrowed(values)
    kind = values.dtype.kind
    if values.dtype == np.float32 and (values > np.floor(values)).any():
        # Through its text, 0.1 stays 0.1; widened, it would be 0.10000000149.
        return pa.array(values).cast(pa.string()).cast(pa.float64()).to_numpy().copy()
    if kind == "f":
        return values.astype(np.float64)
    if kind in "iu" and max(-int(values.min(initial=0)), values.max(initial=0)) < EXACT_INTEGERS:
        return values.astype(np.float64)
    if kind == "b":
        return _text_cells([False, True])[values.astype(np.intp)]
    if kind in "mM":
        return _text_cells(pd.Series(values))
    if kind in "UT" or pd.api.types.infer_dtype(values) == "string":
        codes, distinct = pd.factorize(values)
        return _text_cells([*distinct, None])[codes]
    return _text_cells(values.tolist())


def _narrowed(objects: np.ndarray) -> np.ndarray:
    """As an array of numbers, if that loses nothing."""
    if not set(map(type, objects)) <= {int, float, np.int64, np.float64}:
        return objects
    try:
        numbers = objects.astype(np.float64)
    except OverflowError:
        return objects
    return objects if (np.abs(numbers) >= EXACT_INTEGERS).any() else numbers
