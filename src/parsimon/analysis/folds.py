"""The former home of `tables.splitting`, until its last users have moved."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from parsimon.tables.splitting import (
    Fold,
    Groups,
    Labels,
    Rows,
    group_codes,
    groups_of,
    make_folds,
    sample_rows,
)
from parsimon.testors.selection.budget import Budget

__all__ = [
    "Fold",
    "Groups",
    "Labels",
    "Rows",
    "group_codes",
    "groups_of",
    "make_folds",
    "sample_rows",
]

Item = TypeVar("Item")


def while_time_lasts(items: Iterable[Item], budget: Budget, at_least: int) -> Iterator[Item]:
    for count, item in enumerate(items):
        if count >= at_least and budget.seconds <= 0:
            return
        yield item
