"""A table's target is a class or a number."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import NominalColumn, NumericColumn, Table
from parsimon.data.texts import MISSING_AMONG_NUMBERS
from parsimon.errors import InputError, check_choice
from parsimon.io.kinds.numbers import NumberReader
from parsimon.io.kinds.ordered import measured_scale
from parsimon.io.spelling.arrays import texts_of
from parsimon.wording import counted, listed, named, option, quoted

TASKS = ("classification", "regression")

_MANY_NUMBERS = 20
_STRAY_SHARE = 0.1


def for_task(table: Table, task: str | None = None) -> Table:
    """`table` with its target as classes or as numbers. Without a `task`, its values decide."""
    if task is not None:
        check_choice(option("task"), task, TASKS)
    if table.target is None:
        return table
    if task == "classification":
        return replace(table, target=table.target.as_categories())
    if task == "regression" or isinstance(table.target, NumericColumn):
        return _with_numbers(table)
    if not is_continuous(table):
        return table
    notice = (
        f"The target {quoted(table.target.name)} holds {len(table.target.categories):,} different "
        f"numbers, so it is taken as a number. {option('task', 'classification')} takes classes."
    )
    return _with_numbers(replace(table, notices=(*table.notices, notice)))


def is_continuous(table: Table) -> bool:
    """Whether the classes are many numbers, and have fractions or hardly repeat.

    A few words among them do not make them classes.
    """
    target = table.target
    if not isinstance(target, NominalColumn) or len(target.categories) <= _MANY_NUMBERS:
        return isinstance(target, NumericColumn)
    numbers = _parsed(target, [])[0]
    known = numbers[np.isfinite(numbers)]
    words = np.append(np.isnan(numbers), False)[target.codes].sum()
    if len(known) <= _MANY_NUMBERS or words > _STRAY_SHARE * len(table):
        return False
    return bool((known % 1).any()) or len(known) > len(table) / 2


def _with_numbers(table: Table) -> Table:
    target, notices = table.target, list(table.notices)
    assert target is not None
    name = quoted(target.name)
    if isinstance(target, NominalColumn):
        # What was said of the column as classes no longer holds.
        about = (f"Column {name} spells a number", f"Column {name} holds numbers but")
        notices = [notice for notice in notices if not notice.startswith(about)]
        target = _as_numbers(target, table, notices)
    if not target.known.all():
        rows = table.row_numbers[~target.known]
        notices.append(
            f"Left out {counted(len(rows), 'row')} with no number in {name}: {named('row', rows)}."
        )
    known = target.values[target.known]
    if not len(known) or known.min() == known.max():
        state = f"is always {target.show(known[0])}" if len(known) else "is empty"
        state = "has only one sample" if len(known) == 1 else state
        raise InputError(
            f"The target {name} of {table.source} {state}, so there is nothing to predict. If the "
            f"target is another column, name it with {option('target')}."
        )
    table = replace(table, target=target, notices=tuple(notices))
    return table if target.known.all() else table.take(target.known)


def _as_numbers(target: NominalColumn, table: Table, notices: list[str]) -> NumericColumn:
    numbers, column = _parsed(target, notices)
    gaps = np.isin(np.array(target.categories, object), MISSING_AMONG_NUMBERS)
    bad = ~np.isfinite(numbers) & ~gaps
    if len(rows := table.row_numbers[np.append(bad, False)[target.codes]]):
        texts = [target.categories[code] for code in np.flatnonzero(bad)]
        raise InputError(
            f"The target {quoted(target.name)} of {table.source} must hold finite numbers, but "
            f"holds {listed(texts)} ({named('row', rows)}). Mend such cells or leave them empty; "
            f"or give {option('task', 'classification')} if they are classes."
        )
    return column


def _parsed(target: NominalColumn, notices: list[str]) -> tuple[NDArray[np.float64], NumericColumn]:
    """The number that each class is, or NaN; and the column of those numbers."""
    texts = list(target.categories)
    if set(texts) <= {"True", "False"}:
        texts = [str(int(text == "True")) for text in texts]
    numbers, spelling, guess = NumberReader().numbers(texts_of(texts), target.spelling)
    if 2 * np.isnan(numbers).sum() > len(texts) and (scale := measured_scale(texts, spelling)):
        numbers, spelling, guess = NumberReader().numbers(texts_of(texts), scale)
    if guess:
        notices.append(f"The target {quoted(target.name)} {guess}")
    values = np.append(numbers, np.nan)[target.codes]
    return numbers, NumericColumn(target.name, values, spelling)
