"""For a model a date is a number of days, so that a rule can say "before" and "after"."""

from dataclasses import replace

import numpy as np

from parsimon.data.dates import day_comes_first, day_number, is_date
from parsimon.data.table import Column, NominalColumn, NumericColumn, Table
from parsimon.data.texts import MISSING_AMONG_NUMBERS
from parsimon.wording import listed, quoted

_STRAY_SHARE = 0.1


def with_ordered_dates(table: Table) -> Table:
    """`table` with each feature that holds dates as numbers, marked as dates."""
    if not any(column.spelling.date for column in table.features):
        return table
    notices = [notice for notice in table.notices if not _says_unordered(notice)]
    features = tuple(ordered(column, notices) for column in table.features)
    return replace(table, features=features, notices=tuple(notices))


def ordered(column: Column, notices: list[str]) -> Column:
    """`column` as days, if it holds dates that can be read in only one way."""
    if not isinstance(column, NominalColumn) or not column.spelling.date:
        return column
    day_first = day_comes_first(column.categories)
    days = [day_number(text, day_first) for text in column.categories]
    pairs = zip(column.categories, days, strict=True)
    strays = [text for text, day in pairs if day is None and text not in MISSING_AMONG_NUMBERS]
    about = f"Column {quoted(column.name)} holds dates"
    unread = np.array([*(day is None for day in days), False])[column.codes]
    if doubtful := next(filter(is_date, strays), ""):
        notices.append(
            f"{about} such as {quoted(doubtful)}, and does not show whether the day or the month "
            "comes first, so they have no order. Write them as in 2021-12-31."
        )
        return column
    if strays and unread.sum() > max(1, _STRAY_SHARE * column.known.sum()):
        notices.append(f"{about} but also {listed(strays)}, so they have no order.")
        return column
    if strays:
        notices.append(f"{about}, so {listed(strays)} counts as missing.")
    spelling = replace(column.spelling, day_first=day_first, strays=tuple(strays))
    return NumericColumn(column.name, np.array([*days, None], float)[column.codes], spelling)


def _says_unordered(notice: str) -> bool:
    return " holds dates, such as " in notice or notice.startswith("The note on dates ")
