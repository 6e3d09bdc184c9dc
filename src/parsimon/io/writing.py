"""CSV output that a spreadsheet opens as text and numbers, never as formulas."""

import codecs
import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from parsimon.data.bands import bound_side
from parsimon.data.table import Column, NominalColumn, Table
from parsimon.storage.atomic import PathLike, atomic_write
from parsimon.wording import number_text

_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?!(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)?\Z))")


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write UTF-8 text, whole or not at all. None and NaN become empty cells."""
    dialect = "excel-tab" if Path(path).suffix.lower() == ".tsv" else "excel"
    with atomic_write(path) as file:
        writer = csv.writer(codecs.getwriter("utf-8")(file, "backslashreplace"), dialect)
        writer.writerow(map(_safe_cell, header))
        writer.writerows(map(_safe_cell, row) for row in rows)


def write_records(path: PathLike, records: Sequence[Mapping[str, Any]]) -> None:
    """They all have the keys of the first."""
    write_csv(path, list(records[0]), (each.values() for each in records))


def write_columns(path: PathLike, table: Table, names: Iterable[str]) -> None:
    """Write the named features, then the class if there is one."""
    chosen = table.select(names)
    columns = [*chosen.features, *filter(None, [chosen.target])]
    rows = zip(*map(_cells_of, columns), strict=True)
    write_csv(path, [column.name for column in columns], rows)


def is_for_spreadsheets(path: PathLike) -> bool:
    """Whether a double click opens the file in a spreadsheet."""
    return Path(path).suffix.lower() in (".csv", ".tsv")


def guarded(text: str) -> str:
    """`text` with an apostrophe before it, if a spreadsheet would take it for a formula."""
    return _guard_of(text) + text if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    """The inverse of `guarded`."""
    return text.removeprefix(_guard_of(text)) if _FORMULA.match(text) else text


def _guard_of(text: str) -> str:
    """Two for a text that ends in one, since '+' in single quotes is no guarded text."""
    return "''" if text.endswith("'") else "'"


def _cells_of(column: Column) -> list[str]:
    """Texts that read back as the same values: with their unit, and a labelled number bare."""
    spelling = column.spelling
    if isinstance(column, NominalColumn) or spelling.scale:
        return column.texts()
    bounds = tuple(pair for pair in spelling.labels if bound_side(pair[0]))
    texts = replace(column, spelling=replace(spelling, labels=bounds)).texts()
    written, unit = {"", *dict(bounds)}, f" {spelling.unit}".rstrip()
    return [text if text in written else text + unit for text in texts]


def _safe_cell(cell: Any) -> str:
    if isinstance(cell, float):
        return number_text(cell)
    return guarded("" if cell is None else str(cell))
