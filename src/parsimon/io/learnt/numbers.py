"""A column of new rows as the numbers that a model learnt: its unit, its dates and its gaps."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parsimon.data.dates import day_comes_first, day_number, is_date
from parsimon.data.durations import time_unit
from parsimon.data.table import PLAIN, Column, NominalColumn, NumericColumn, Spelling, Table
from parsimon.data.texts import find_categories, number_in, truth_in
from parsimon.errors import InputError
from parsimon.io.kinds.numbers import NumberReader
from parsimon.io.kinds.ordered import values_on
from parsimon.io.learnt.stored import missing_texts
from parsimon.io.spelling.arrays import texts_of
from parsimon.wording import listed, quoted


def numbers_like(
    column: Column, model: NumericColumn, table: Table, notices: list[str]
) -> NumericColumn:
    """Refuses a `column` of `table` that holds words, or another unit."""
    learnt = model.spelling
    if isinstance(column, NumericColumn):
        column = _on_scale(column, model)
    if isinstance(column, NominalColumn):
        column = _parsed(column, model, table, notices)
    if column.spelling != learnt and column.known.any():
        _check_meaning(column, model, table, notices)
    values = column.values
    if not learnt.scale and (marks := [number_in(text) for text in learnt.na or ()]):
        values = np.where(np.isin(values, np.array(marks, float)), np.nan, values)
    return NumericColumn(model.name, values, learnt)


def _on_scale(column: NumericColumn, model: NumericColumn) -> Column:
    """`column` as the model counts it, or as texts that are to be read again."""
    given, learnt = column.spelling, model.spelling
    if given.scale == "share" and not learnt.scale:
        if learnt.unit == "%" and not learnt.literal:
            return NumericColumn(column.name, np.round(100 * column.values, 12), learnt)
        return replace(column, spelling=PLAIN)
    if learnt.literal and not given.scale and given.labels:
        labelled = np.isin(column.values, [number for _, number in given.labels])
        return replace(column, values=np.where(labelled, np.nan, column.values))
    if given.unit and not given.scale and (learnt.scale or _converts(learnt, given)):
        texts = column.as_categories()
        return replace(texts, categories=tuple(f"{it} {given.unit}" for it in texts.categories))
    counted_alike = (given.scale, given.unit, given.labels) == (
        learnt.scale,
        learnt.unit,
        learnt.labels,
    )
    as_it_is = counted_alike or (
        not given.scale and learnt.scale in ("", "date", "share", "duration")
    )
    return column if as_it_is else column.as_categories()


def _converts(learnt: Spelling, given: Spelling) -> bool:
    return bool(time_unit(learnt.unit) and time_unit(given.unit) and not learnt.literal)


def _parsed(
    column: NominalColumn, model: NumericColumn, table: Table, notices: list[str]
) -> NumericColumn:
    learnt = model.spelling
    gaps = set(missing_texts(model)).difference(learnt.number_of)
    used = np.unique(column.codes[column.known]).tolist()
    codes = [code for code in used if column.categories[code] not in gaps]
    texts = [column.categories[code] for code in codes]
    numbers, unit = _values(texts, model, notices)
    if len(unread := np.flatnonzero(~np.isfinite(numbers))):
        words = [texts[at] for at in unread]
        doubtful = learnt.date and any(map(is_date, words))
        if doubtful or not (learnt.strays or learnt.scale == "rank"):
            row = table.row_numbers[column.codes == codes[unread[0]]][0]
            raise InputError(_refusal(model, words[0], f"row {row} of {table.source}"))
        numbers[unread] = np.nan
        notices.append(f"The model takes {listed(words)} in {quoted(model.name)} as missing.")
    by_code = np.full(len(column.categories) + 1, np.nan)
    by_code[codes] = numbers
    return NumericColumn(column.name, by_code[column.codes], replace(learnt, unit=unit))


def _refusal(model: NumericColumn, text: str, place: str) -> str:
    learnt = model.spelling
    kind = "dates" if learnt.date else "numbers"
    if learnt.scale not in ("", "date"):
        kind = f"values such as {quoted(model.show(620))}"
    elif learnt.unit:
        kind += f" of {quoted(learnt.unit)}"
    mend = "Mend the cell, or leave it empty."
    if learnt.date and is_date(text):
        mend = "Which is the day, and which the month? Write dates as in 2021-12-31."
    return (
        f"The model learnt {quoted(model.name)} as {kind}, but {place} holds {quoted(text)}. {mend}"
    )


def _values(
    texts: list[str], model: NumericColumn, notices: list[str]
) -> tuple[NDArray[np.float64], str]:
    """The number that each text is, or NaN; and their unit."""
    learnt = model.spelling
    if learnt.date:
        return _days(texts, model, notices), ""
    if learnt.scale == "rank":
        found = np.array(find_categories(texts, list(learnt.number_of)), float)
        return np.where(np.isnan(found), values_on(learnt, texts), found), ""
    if learnt.scale or _converts(learnt, learnt):
        numbers = values_on(learnt, texts)
        if learnt.scale or not np.isnan(numbers).any():
            return numbers, learnt.unit
    return _numbers(texts, model, notices)


def _days(texts: list[str], model: NumericColumn, notices: list[str]) -> NDArray[np.float64]:
    day_first = day_comes_first(texts)
    if day_first is None and (day_first := model.spelling.day_first) is not None:
        doubtful = [text for text in texts if day_number(text) is None and is_date(text)]
        if doubtful:
            notices.append(
                f"In {quoted(model.name)}, {quoted(doubtful[0])} is read with the "
                f"{'day' if day_first else 'month'} first, as the model learnt it."
            )
    return np.array([day_number(text, day_first) for text in texts], float)


def _numbers(
    texts: list[str], model: NumericColumn, notices: list[str]
) -> tuple[NDArray[np.float64], str]:
    """The number that each text is, or NaN; and their unit."""
    truths = list(map(truth_in, texts))
    if None not in truths and not (model.spelling.strays or model.spelling.labels):
        usual = ("true", "false", "1", "0")
        if words := [text for text in texts if text.lower() not in usual]:
            notices.append(
                f"The model learnt {quoted(model.name)} as numbers, and takes {listed(words)} "
                "as 1 for yes and 0 for no."
            )
        return np.array(truths, float), ""
    numbers, spelling, guess = NumberReader().numbers(texts_of(texts), model.spelling)
    if guess:
        notices.append(f"Column {quoted(model.name)} {guess}")
    return numbers.copy(), spelling.unit


def _check_meaning(
    column: NumericColumn, model: NumericColumn, table: Table, notices: list[str]
) -> None:
    learnt, given = model.spelling, column.spelling
    about = f"The model learnt {quoted(model.name)}"
    if learnt.date != given.date:
        kinds = ("dates", "numbers") if learnt.date else ("numbers", "dates")
        hint = " Write them as in 2021-12-31." if learnt.date else ""
        raise InputError(f"{about} as {kinds[0]}, but {table.source} holds {kinds[1]}.{hint}")
    if learnt.scale == "share" != given.scale:
        notices.append(f"{about} in per cent, and takes a bare 0.2 for 20%.")
    if learnt.unit == "%" and not given.unit and not learnt.literal:
        known = np.abs(column.values[column.known])
        if known.max() <= 1 and (known % 1).any():
            raise InputError(
                f"{about} in %, but {table.source} holds bare numbers up to 1, which may be "
                "fractions. Write them with %."
            )
    if _unit_key(learnt.unit) == _unit_key(given.unit):
        return
    if learnt.unit and given.unit:
        raise InputError(
            f"{about} in {quoted(learnt.unit)}, but {table.source} gives it in "
            f"{quoted(given.unit)}. Convert the column."
        )
    if learnt.unit:
        notices.append(f"{about} in {quoted(learnt.unit)}, and takes bare numbers to be so too.")
    else:
        notices.append(
            f"{about} as bare numbers, and takes those of {quoted(given.unit)} as they stand. If "
            "it learnt another unit, convert the column."
        )


def _unit_key(unit: str) -> tuple[str, bool]:
    """Kg is kg, but mega is not milli."""
    return unit.casefold(), len(unit) > 1 and unit[0] == "M" and unit.casefold() not in ("ml", "mg")
