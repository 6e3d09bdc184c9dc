"""A table's target is a class or a number."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.binning import MANY_VALUES
from parsimon.data.columns import is_named_as_code, name_words
from parsimon.data.table import NominalColumn, NumericColumn, Table
from parsimon.data.texts import MISSING_AMONG_NUMBERS, is_no_answer
from parsimon.errors import InputError, check_choice
from parsimon.io.kinds.numbers import NumberReader
from parsimon.io.kinds.ordered import measured_scale
from parsimon.io.strings import Texts
from parsimon.wording import counted, listed, named, option, quoted

TASKS = ("classification", "regression")

_FEW_CODES, _MANY_CODES = 20, 50
_AMOUNTS = {"age", "count", "total", "sum", "score", "price", "days", "months", "years"}
_STRAY_SHARE = 0.1
_SMOOTH = 0.5
"""Counts and ages have histograms whose neighbouring bars correlate by more; codes by about 0."""


class _Reading(NamedTuple):
    is_number: bool
    is_clear: bool = True


def for_task(table: Table, task: str | None = None) -> Table:
    """`table` with its target as classes or as numbers. Without a `task`, its values decide."""
    if task is not None:
        check_choice(option("task"), task, TASKS)
    if (target := table.target) is None:
        return table
    if task == "classification":
        return replace(table, target=target.as_categories())
    if task == "regression" or isinstance(target, NumericColumn):
        return _with_numbers(table)
    number, clear = _reading(target)
    if clear and not number:
        return table
    taken, other = ("a number", "classification") if number else ("classes", "regression")
    notice = (
        f"The target {quoted(target.name)} holds {len(target.categories):,} different numbers, "
        f"and is taken as {taken}. {option('task', other)} changes this."
    )
    table = replace(table, notices=(*table.notices, notice))
    return _with_numbers(table) if number else table


def task_of(table: Table) -> str:
    """What `for_task` would choose."""
    return TASKS[_reading(table.classes).is_number]


def check_classes(table: Table, instead: str) -> None:
    """Refuse as classes what is clearly a number. `instead` names what would predict it."""
    target = table.classes
    if _reading(target) == _Reading(is_number=True):
        name = quoted(target.name)
        raise InputError(
            f"The class {name} of {table.source} is continuous: it holds "
            f"{len(target.categories):,} different numbers. Predict the number with {instead}, or "
            f"name a column of classes with {option('target')}. If these are classes, give "
            f"{option('categorical', [target.name], flag=f'--categorical {name}')}."
        )


def _reading(target: NominalColumn) -> _Reading:
    """A few words among many numbers do not make them classes."""
    if target.declared or len(target.categories) <= 2:
        return _Reading(False)
    column = _parsed(target, [])[1]
    values, counts = np.unique(column.values[np.isfinite(column.values)], return_counts=True)
    words, few = np.count_nonzero(target.known) - counts.sum(), len(values) <= MANY_VALUES
    fractions = bool((values % 1).any())
    if words > _STRAY_SHARE * len(target.codes) or (few and (words or not fractions)):
        return _Reading(False)
    if is_named_as_code(target.name):
        return _Reading(False, is_clear=False)
    if fractions or column.spelling.unit or 2 * len(values) > counts.sum():
        return _Reading(True, is_clear=len(values) > _FEW_CODES)
    reading = _of_whole_numbers(values, counts)
    named_so = not _AMOUNTS.isdisjoint(name_words(target.name)[-1:])
    return _Reading(True, is_clear=False) if named_so and not reading.is_number else reading


def _of_whole_numbers(values: NDArray[np.float64], counts: NDArray[np.intp]) -> _Reading:
    """Classes are numbered from 0 or 1, and the size of one tells nothing of the next."""
    span = values[-1] - values[0] + 1
    numbered, bars = values[0] in (0, 1) and span <= 1.25 * len(values), np.log(counts)
    if len(values) > _MANY_CODES:
        designed = numbered and counts.max() - counts.min() <= 1
        return _Reading(not designed, is_clear=not numbered)
    bars -= bars.mean()
    smooth = counts.max() > 2 * counts.min() and bars[1:] @ bars[:-1] > _SMOOTH * (bars @ bars)
    spread = len(values) > _FEW_CODES or span == len(values)
    return _Reading(bool(smooth or (spread and not numbered)), is_clear=False)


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
    absent = [text in MISSING_AMONG_NUMBERS or is_no_answer(text) for text in target.categories]
    bad = ~np.isfinite(numbers) & ~np.array(absent, bool)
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
    numbers, spelling, guess, marked = NumberReader().numbers(Texts.of(texts), target.spelling)
    if 2 * len(marked) > len(texts):  # 101 - Fruit is the name of a class
        numbers = np.full(len(texts), np.nan)
    if 2 * np.isnan(numbers).sum() > len(texts) and (scale := measured_scale(texts, spelling)):
        numbers, spelling, guess, _ = NumberReader().numbers(Texts.of(texts), scale)
    if guess:
        notices.append(f"The target {quoted(target.name)} {guess}")
    values = np.append(numbers, np.nan)[target.codes]
    return numbers, NumericColumn(target.name, values, spelling)
