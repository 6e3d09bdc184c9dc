"""A column of new rows as the numbers that a model learnt: its unit, its dates and its gaps."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parsimon.data.dates import day_comes_first, day_number, is_date
from parsimon.data.table import Column, NominalColumn, NumericColumn, Table
from parsimon.data.texts import number_in, truth_in
from parsimon.errors import InputError
from parsimon.io.kinds.decimal_marks import numbers_of_texts
from parsimon.io.learnt.stored import missing_texts
from parsimon.wording import listed, quoted


def numbers_like(
    column: Column, model: NumericColumn, table: Table, notices: list[str]
) -> NumericColumn:
    """Refuses a `column` of `table` that holds words, or another unit."""
    if isinstance(column, NominalColumn):
        column = _parsed(column, model, table, notices)
    if column.spelling != model.spelling and column.known.any():
        _check_meaning(column, model, table, notices)
    values = column.values
    if marks := [each for each in map(number_in, model.spelling.na or ()) if each is not None]:
        values = np.where(np.isin(values, marks), np.nan, values)
    return NumericColumn(model.name, values, model.spelling)


def _parsed(
    column: NominalColumn, model: NumericColumn, table: Table, notices: list[str]
) -> NumericColumn:
    gaps = set(missing_texts(model))
    used = np.unique(column.codes[column.known]).tolist()
    codes = [code for code in used if column.categories[code] not in gaps]
    texts = [column.categories[code] for code in codes]
    if model.spelling.date:
        numbers, unit = _days(texts, model, notices), ""
    else:
        numbers, unit = _numbers(texts, model, notices)
    if len(unread := np.flatnonzero(~np.isfinite(numbers))):
        text, row = texts[unread[0]], table.row_numbers[column.codes == codes[unread[0]]][0]
        kind = "dates" if model.spelling.date else "numbers"
        in_unit = f" of {quoted(model.spelling.unit)}" if model.spelling.unit else ""
        mend = "Mend the cell, or leave it empty."
        if model.spelling.date and is_date(text):
            mend = "Which is the day, and which the month? Write dates as in 2021-12-31."
        raise InputError(
            f"The model learnt {quoted(model.name)} as {kind}{in_unit}, but row {row} of "
            f"{table.source} holds {quoted(text)}. {mend}"
        )
    by_code = np.full(len(column.categories) + 1, np.nan)
    by_code[codes] = numbers
    return NumericColumn(column.name, by_code[column.codes], replace(model.spelling, unit=unit))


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
    if None not in truths:
        usual = ("true", "false", "1", "0")
        if words := [text for text in texts if text.lower() not in usual]:
            notices.append(
                f"The model learnt {quoted(model.name)} as numbers, and takes {listed(words)} "
                "as 1 for yes and 0 for no."
            )
        return np.array(truths, float), ""
    numbers, unit, guess = numbers_of_texts(texts, model.spelling)
    if guess:
        notices.append(f"Column {quoted(model.name)} {guess}")
    return numbers, unit


def _check_meaning(
    column: NumericColumn, model: NumericColumn, table: Table, notices: list[str]
) -> None:
    learnt, given = model.spelling, column.spelling
    about = f"The model learnt {quoted(model.name)}"
    if learnt.date != given.date:
        kinds = ("dates", "numbers") if learnt.date else ("numbers", "dates")
        hint = " Write them as in 2021-12-31." if learnt.date else ""
        raise InputError(f"{about} as {kinds[0]}, but {table.source} holds {kinds[1]}.{hint}")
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
