"""A file of what each feature costs."""

import re
from typing import Any

import numpy as np

from parsimon.data.table import Spelling
from parsimon.errors import InputError
from parsimon.io.cells import cell_texts
from parsimon.io.kinds.numbers import NumberReader
from parsimon.io.numerals import numbers_in
from parsimon.io.raw import RawTable, ReadSettings
from parsimon.io.reading import read_raw
from parsimon.io.strings import Texts
from parsimon.storage.atomic import PathLike
from parsimon.wording import quoted

_COST_HEADING = re.compile("cost|price", re.IGNORECASE)
_NAME_HEADING = re.compile("feature|name|column|attribute|variable", re.IGNORECASE)
_PANEL_HEADING = re.compile("panel([ _]name)?", re.IGNORECASE)


def read_costs(path: PathLike, *, encoding: str | None = None) -> dict[Any, float]:
    """Read a table, in any format, of features and their costs. Its header is optional.

    Features with the same entry in a column headed "panel" share one price, which stands on one
    of their rows or on each. Their key is the tuple of their names. The result has no notices, so
    whatever is in doubt is refused.
    """
    raw = read_raw(path, ReadSettings(header=False, encoding=encoding))
    columns = [cell_texts(cells) for cells in raw.columns]
    headings, start = (list(raw.names), 0) if any(raw.names) else _headings(columns)
    panels = _take_panels(headings, columns)[start:]
    names, texts = (columns[at][start:] for at in _name_and_cost(headings, columns, raw.source))
    if not names:
        raise InputError(f"There are no costs in {raw.source}, only a header.")
    priced_panels = {panel for panel, text in zip(panels, texts, strict=True) if panel and text}
    costs: dict[tuple[str, str], float] = {}
    bought_as: dict[str, tuple[str, str]] = {}
    rows = zip(raw.row_numbers[start:], names, panels, texts, _amounts(texts, raw), strict=True)
    for row, name, panel, text, cost in rows:
        place, item = f"Row {row} of {raw.source}", ("panel", panel) if panel else ("feature", name)
        if not name:
            raise InputError(f"{place} has a cost but names no feature.")
        if bought_as.setdefault(name, item) != item:
            raise InputError(f"{place} gives {quoted(name)} a second cost. Keep one.")
        if not text and panel in priced_panels:
            continue
        if not np.isfinite(cost) or cost < 0:
            what = f"{'negative' if cost < 0 else 'not a number'} ({text})" if text else "empty"
            raise InputError(f"{place}: the cost of {quoted(name)} is {what}. Give 0 or more.")
        if costs.setdefault(item, cost) != cost:
            whose = f"the panel {quoted(panel)}" if panel else quoted(name)
            raise InputError(f"{place} gives {whose} a second cost. Keep one.")
    members: dict[tuple[str, str], list[str]] = {item: [] for item in costs}
    for name, item in bought_as.items():
        members[item].append(name)
    return {tuple(each) if each[1:] else each[0]: costs[item] for item, each in members.items()}


def _take_panels(headings: list[str], columns: list[list[str]]) -> list[str]:
    """Remove the column of panels, and give its cells. They are empty if there is none."""
    for at, heading in enumerate(headings):
        if len(columns) > 2 and _PANEL_HEADING.fullmatch(heading):
            del headings[at]
            return columns.pop(at)
    return [""] * len(columns[0])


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
    if raw.delimiter == ",":  # where a quoted 1,200 is a thousand and more
        return numbers_in(texts).tolist()
    reader = NumberReader(delimiter=raw.delimiter)
    values, _, guess, _ = reader.numbers(Texts.of(texts), Spelling(literal=True))
    if guess:
        raise InputError(
            f"The cost column of {raw.source} is ambiguous: it {guess} Write the costs with one "
            "decimal mark and no thousands separator, and one of them with two decimals."
        )
    return values.tolist()
