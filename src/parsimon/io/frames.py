"""Data frames, arrays, sparse matrices and lists, typed as the same data in a file would be."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from parsimon.data.table import PLAIN, Table
from parsimon.data.texts import SPACES, cell_text
from parsimon.errors import InputError
from parsimon.io.assembly import assemble
from parsimon.io.cells import Cells, TextCells, declared_categories
from parsimon.io.kinds.ordered import FEWEST_RANKS, ranks
from parsimon.io.limits import check_shape
from parsimon.io.numerals import EXACT_INTEGERS
from parsimon.io.raw import RawTable, ReadSettings
from parsimon.io.strings import Texts
from parsimon.wording import as_names, counted, quoted

_UNKNOWN_TO_ARROW = ("Int128", "UInt128", "Object")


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
    named = has_names(data)
    if isinstance(data, pd.DataFrame):
        names = [cell_text(name) if named else f"x{int(name)}" for name in data.columns]
        columns = _pandas_columns(data)
    elif type(data).__module__.startswith("polars.dataframe"):
        names, columns = data.columns, [_polars_cells(series) for series in data.iter_columns()]
    elif hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):
        data = pa.table(data)
        names, columns = data.column_names, [_arrow_cells(column) for column in data.columns]
    else:
        data = _matrix_of(data)
        names, columns = [""] * data.shape[1], _matrix_columns(data)
    if not len(data) or not names:
        raise InputError(f"There are no {'columns' if len(data) else 'rows'} in {source}.")
    return RawTable(names, columns, np.arange(len(data)), source, named=named)


def has_names(X: Any) -> bool:
    """Years are names too, but not the 0, 1, 2, ... that pandas gives, in whatever order."""
    if isinstance(X, pd.DataFrame):
        return set(X.columns) != set(range(X.shape[1]))
    return hasattr(X, "columns") or (isinstance(X, Mapping) and not hasattr(X, "toarray"))


def _text_cells(values: Iterable[Any], nominal: bool = False) -> TextCells:
    texts = [cell_text(value).strip(SPACES) for value in values]
    return TextCells.of(Texts.of(texts), nominal)


def _categories(levels: Iterable[Any], codes: np.ndarray, ordered: bool) -> TextCells:
    """`codes` index `levels`, or are -1."""
    cells = _text_cells([*levels, None], nominal=True)
    texts = list(filter(None, cells.texts.tolist()))
    if ordered and len(texts) >= FEWEST_RANKS:
        cells.declared = ranks(texts, PLAIN)
    return cells[codes]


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
    has_array = hasattr(y, "__array__") and str(getattr(y, "dtype", "")) not in _UNKNOWN_TO_ARROW
    labels = np.asarray(y) if has_array else np.array(list(y) if hasattr(y, "dtype") else y, object)
    rows = len(raw.row_numbers)
    if labels.shape not in ((rows,), (rows, 1)):
        raise InputError(
            f"y must hold one label for each row: X has {counted(rows, 'row')}, and y has the "
            f"shape {labels.shape}."
        )
    name = cell_text(getattr(y, "name", None))
    if name and name in raw.names:
        raw.notices.append(
            f"X has a column {quoted(name)}, the name of y. If it is the class, drop it from X."
        )
    name = name or "class"
    while name in raw.names:
        name += "_"
    raw.names.append(name)
    cells = _array_cells(labels.ravel())
    is_category = str(getattr(y, "dtype", "")).lower().startswith(("categor", "enum"))
    raw.columns.append(declared_categories(cells) if is_category else cells)


def _pandas_columns(frame: pd.DataFrame) -> list[Cells]:
    """Those of one numeric type go together, since pandas is slow to hand over a single one."""
    by_type = defaultdict(list)
    for at, dtype in enumerate(frame.dtypes):
        by_type[dtype if isinstance(dtype, np.dtype) and dtype.kind in "fiu" else None].append(at)
    found: dict[int, Cells] = {}
    for dtype, positions in by_type.items():
        part = frame.iloc[:, positions]
        if dtype is None:
            columns = [_series_cells(series) for _, series in part.items()]
        else:
            columns = _matrix_columns(part.to_numpy())
        found.update(zip(positions, columns, strict=True))
    return [found[at] for at in range(len(found))]


def _matrix_columns(matrix: np.ndarray) -> list[Cells]:
    if matrix.dtype == np.float64 or _are_exact(matrix):
        return list(np.array(matrix.T, np.float64, order="C"))
    return [_array_cells(column) for column in matrix.T]


def _are_exact(values: np.ndarray) -> bool:
    """Whether they are integers that floats can hold."""
    if values.dtype.kind not in "iu":
        return False
    return max(-int(values.min(initial=0)), int(values.max(initial=0))) < EXACT_INTEGERS


def _series_cells(series: pd.Series) -> Cells:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return _categories(series.cat.categories, series.cat.codes.to_numpy(), series.cat.ordered)
    if isinstance(series.dtype, np.dtype):
        return _array_cells(series.to_numpy())
    nullable_numbers = hasattr(series.dtype, "numpy_dtype")
    if nullable_numbers or isinstance(series.dtype, pd.StringDtype | pd.ArrowDtype):
        return _arrow_cells(pa.table({"cells": series})["cells"])
    return _text_cells(series)


def _polars_cells(series: Any) -> Cells:
    if str(series.dtype) in _UNKNOWN_TO_ARROW:
        return _array_cells(np.fromiter(series, object))
    if str(series.dtype).startswith("Enum"):
        codes = series.to_physical().cast(int).fill_null(-1).to_numpy()
        return _categories(series.dtype.categories, codes, ordered=True)
    return _arrow_cells(pa.table(series.to_frame()).column(0))


def _arrow_cells(column: pa.ChunkedArray) -> Cells:
    kind = column.type
    if pa.types.is_floating(kind) or (pa.types.is_integer(kind) and not column.null_count):
        return _array_cells(column.to_numpy())
    if pa.types.is_integer(kind) or kind in (pa.string(), pa.large_string(), pa.string_view()):
        texts = pc.fill_null(column.cast(pa.string()), "").combine_chunks()
        return TextCells.of(Texts(texts).trimmed())
    if pa.types.is_dictionary(kind):
        whole = column.combine_chunks()
        codes = whole.indices.cast(pa.int32()).fill_null(-1).to_numpy()
        return _categories(whole.dictionary.to_pylist(), codes, kind.ordered)
    if pa.types.is_duration(kind) or getattr(kind, "extension_name", "").startswith("pandas."):
        return _text_cells(column.to_pandas())
    if kind == pa.month_day_nano_interval():
        return _text_cells(
            it and f"{it[0]} months {it[1]} days {it[2] / 1e9:f} s" for it in column.to_pylist()
        )
    return _text_cells(column.to_pylist())


def _array_cells(values: np.ndarray) -> Cells:
    if values.dtype.kind == "O":
        values = _narrowed(values)
    kind = values.dtype.kind
    if values.dtype == np.float32 and (values > np.floor(values)).any():
        # Through its text, 0.1 stays 0.1; widened, it would be 0.10000000149.
        return pa.array(values).cast(pa.string()).cast(pa.float64()).to_numpy().copy()
    if kind == "f" or _are_exact(values):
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
