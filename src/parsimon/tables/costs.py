"""A file of what each feature costs."""

import re

import numpy as np
import pyarrow as pa

from parsimon.errors import InputError
from parsimon.storage.atomic import PathLike
from parsimon.tables.kinds.decimal_marks import DecimalMarks
from parsimon.tables.raw import Cells, RawTable, ReadSettings, TextCells
from parsimon.tables.reading import read_raw
from parsimon.tables.spelling.numerals import Numerals, numbers_in
from parsimon.wording import number_text, quoted

_COST_HEADING = re.compile("cost|price", re.IGNORECASE)
_NAME_HEADING = re.compile("feature|name|column|attribute|variable", re.IGNORECASE)


def read_costs(path: PathLike, *, encoding: str | None = None) -> dict[str, float]:
    """Read a table, in any format, of features and their costs. Its header is optional.

    It has no notices, so whatever is in doubt is refused.
    """
    raw = read_raw(path, ReadSettings(header=False, encoding=encoding))
    columns = [_texts(cells) for cells in raw.columns]
    headings, start = (raw.names, 0) if any(raw.names) else _headings(columns)
    names, texts = (columns[at][start:] for at in _name_and_cost(headings, columns, raw.source))
    if not names:
        raise InputError(f"There are no costs in {raw.source}, only a header.")
    costs: dict[str, float] = {}
    values = _amounts(texts, raw)
    for row, name, text, cost in zip(raw.row_numbers[start:], names, texts, values, strict=True):
        place = f"Row {row} of {raw.source}"
        if not name:
            raise InputError(f"{place} has a cost but names no feature.")
        if not np.isfinite(cost) or cost < 0:
            what = f"{'negative' if cost < 0 else 'not a number'} ({text})" if text else "empty"
            raise InputError(f"{place}: the cost of {quoted(name)} is {what}. Give 0 or more.")
        if costs.setdefault(name, cost) != cost:
            raise InputError(f"{place} gives {quoted(name)} a second cost. Keep one.")
    return costs


def _texts(cells: Cells) -> list[str]:
    if isinstance(cells, TextCells):
        return cells.texts.take(cells.codes).to_pylist()
    return list(map(number_text, cells.tolist()))


def _headings(columns: list[list[str]]) -> tuple[list[str], int]:
    """The first row if it holds no number, and where the costs start."""
    first = [column[0] for column in columns]
    return (first, 1) if np.isnan(numbers_in(first)).all() else ([""] * len(columns), 0)


def _name_and_cost(headings: list[str], columns: list[list[str]], source: str) -> tuple[int, int]:
    """The positions of the two columns: by their headings, or else by what they hold."""
    positions = range(len(columns))
    numeric = [at for at in positions if np.isfinite(numbers_in(columns[at])).mean() >= 0.5]
    costs = [at for at in positions if _COST_HEADING.search(headings[at])] or numeric
    if len(columns) == 2 and len(costs) != 1:
        costs = [1]
    others = [at for at in positions if at not in costs]
    if len(costs) != 1 or not others:
        raise InputError(f"{source} needs two columns, headed feature and cost.")
    return next((at for at in others if _NAME_HEADING.search(headings[at])), others[0]), costs[0]


def _amounts(texts: list[str], raw: RawTable) -> list[float]:
    numerals = Numerals.of(pa.array(texts))
    if raw.delimiter == ",":  # where a quoted 1,200 is a thousand and more
        return numbers_in(texts).tolist()
    values, _, guess = DecimalMarks(tuple, raw.delimiter, None).numbers(numerals)
    if guess:
        raise InputError(
            f"The cost column of {raw.source} is ambiguous: it {guess} Write the costs with one "
            "decimal mark and no thousands separator, and one of them with two decimals."
        )
    return values.tolist()
