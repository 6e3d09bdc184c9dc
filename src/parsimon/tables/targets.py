"""A table's target is a class or a number."""

from dataclasses import replace

from parsimon.errors import check_choice
from parsimon.tables.conforming import as_categories, as_numbers, number_in
from parsimon.tables.table import NumericColumn, Table
from parsimon.wording import option, quoted

TASKS = ("classification", "regression")

_MANY_NUMBERS = 20


def for_task(table: Table, task: str | None = None) -> Table:
    """`table` with its target as classes or as numbers. Without a `task`, its values decide."""
    if task is not None:
        check_choice(option("task"), task, TASKS)
    if table.target is None:
        return table
    if task == "classification":
        return replace(table, target=as_categories(table.target))
    if task == "regression":
        return replace(table, target=as_numbers(table.target, table))
    if isinstance(table.target, NumericColumn) or not is_continuous(table):
        return table
    notice = (
        f"The target {quoted(table.target.name)} holds {len(table.target.categories):,} different "
        f"numbers, so it is taken as a number. {option('task', 'classification')} takes classes."
    )
    return replace(for_task(table, "regression"), notices=(*table.notices, notice))


def is_continuous(table: Table) -> bool:
    """Whether the classes are many numbers, and have fractions or hardly repeat."""
    numbers = [number_in(text) for text in table.classes.categories]
    if None in numbers or len(numbers) <= _MANY_NUMBERS:
        return False
    return any(number % 1 for number in filter(None, numbers)) or len(numbers) > len(table) / 2
