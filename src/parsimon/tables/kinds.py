"""Decide whether a column holds numbers or categories, and which of its cells are missing."""

import numpy as np

from parsimon.tables.raw import Cells, RawTable, Settings, TextCells
from parsimon.tables.table import MISSING, Column, NominalColumn, NumericColumn
from parsimon.tables.wording import number_text


def typed_columns(raw: RawTable, settings: Settings) -> list[Column]:
    return [
        as_nominal(name, cells, settings)
        if name in settings.categorical
        else _typed(name, cells, settings)
        for name, cells in zip(raw.names, raw.columns, strict=True)
    ]


def _typed(name: str, cells: Cells, settings: Settings) -> Column:
    if not isinstance(cells, TextCells):
        return NumericColumn(name, np.where(np.isinf(cells), np.nan, cells))
    try:
        values = [
            np.nan if text in ("", "?", "NA") else float(text) for text in cells.texts.to_pylist()
        ]
    except ValueError:
        return as_nominal(name, cells, settings)
    return NumericColumn(name, np.array(values)[cells.codes])


def as_nominal(name: str, cells: Cells, settings: Settings) -> NominalColumn:
    if isinstance(cells, TextCells):
        texts, codes = cells.texts.to_pylist(), cells.codes
        categories = sorted(set(texts) - {"", "?"})
    else:
        values, inverse = np.unique(cells, return_inverse=True)
        texts, codes = list(map(number_text, values)), inverse.astype(np.int32)
        categories = list(filter(None, texts))
    code_of = {text: code for code, text in enumerate(categories)}
    recoded = np.array([code_of.get(text, MISSING) for text in texts], np.int32)
    return NominalColumn(name, recoded[codes], tuple(categories))
