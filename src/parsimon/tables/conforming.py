"""Give new rows the columns that a model learnt from: the same kinds and the same codes.

A column's kind is judged from its cells, so a few new rows can look different: the `doors` of
cars are categories when "5more" is among them, and numbers when it is not.
"""

import math
from dataclasses import replace

import numpy as np
import pyarrow as pa

from parsimon.errors import InputError, suggestion
from parsimon.tables.missing import MissingMarkers
from parsimon.tables.table import MISSING, Column, NominalColumn, NumericColumn, Table
from parsimon.wording import listed, named, number_text, quoted


def conform(table: Table, like: tuple[Column, ...], *, extend: bool = False) -> Table:
    """`table` with the columns of `like`, found by name.

    An unseen category becomes missing or, with `extend`, gets the next code.
    """
    by_name = {column.name: column for column in table.features}
    if absent := [column.name for column in like if column.name not in by_name]:
        spare = by_name.keys() - {column.name for column in like}
        raise InputError(
            f"The model needs the {named('column', absent)}, which {table.source} lacks."
            f"{suggestion(absent[0], spare)}"
        )
    notices = list(table.notices)
    features = tuple(
        as_numbers(by_name[model.name], table)
        if isinstance(model, NumericColumn)
        else _recoded(as_categories(by_name[model.name]), model, notices, extend)
        for model in like
    )
    return replace(table, features=features, notices=tuple(notices))


def as_numbers(column: Column, table: Table) -> NumericColumn:
    """Refuses a column of `table` that holds other text than a mark for a missing number."""
    if isinstance(column, NumericColumn):
        return column
    numbers = [number_in(text) for text in column.categories]
    marks = MissingMarkers(None).in_texts(pa.array(column.categories, pa.string()))
    for code, text in enumerate(column.categories):
        if numbers[code] is None and not marks.missing_among_numbers[code]:
            rows = table.row_numbers[column.codes == code]
            if len(rows):
                raise InputError(
                    f"The model learnt {quoted(column.name)} as numbers, but row {rows[0]} of "
                    f"{table.source} holds {quoted(text)}. Mend the cell, or leave it empty."
                )
    return NumericColumn(column.name, np.array([*numbers, None], float)[column.codes])


def as_categories(column: Column) -> NominalColumn:
    if isinstance(column, NominalColumn):
        return column
    values = np.unique(column.values[column.known])
    codes = np.where(column.known, np.searchsorted(values, column.values), MISSING)
    return NominalColumn(column.name, codes.astype(np.int32), tuple(map(number_text, values)))


def number_in(text: str) -> float | None:
    """The finite number that `text` spells, if any."""
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _recoded(
    column: NominalColumn, model: NominalColumn, notices: list[str], extend: bool
) -> NominalColumn:
    if column.categories == model.categories:
        return column
    by_text = {text: code for code, text in enumerate(model.categories)}
    by_number = {number_in(text): code for text, code in by_text.items()} | {None: MISSING}
    codes = [
        by_text[text] if text in by_text else by_number.get(number_in(text), MISSING)
        for text in column.categories
    ]
    used = np.unique(column.codes[column.known])
    new = [code for code in used if codes[code] == MISSING]
    unseen = [column.categories[code] for code in new]
    if extend:
        for fresh, code in enumerate(new, len(model.categories)):
            codes[code] = fresh
        model = replace(model, categories=(*model.categories, *unseen))
    elif unseen:
        notices.append(
            f"The model never saw {listed(unseen)} in {quoted(column.name)}, and takes "
            f"{'it' if len(unseen) == 1 else 'them'} as missing."
        )
    return replace(model, codes=np.array([*codes, MISSING], np.int32)[column.codes])
