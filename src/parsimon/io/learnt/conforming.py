"""Give new rows the columns that a model learnt from: the same kinds and the same codes.

A column's kind is judged from its cells, so a few new rows can look different: the `doors` of
cars are categories when "5more" is among them, and numbers when it is not.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parsimon.data.dates import day_comes_first, day_number, is_date
from parsimon.data.durations import time_unit
from parsimon.data.table import (
    MISSING,
    PLAIN,
    Column,
    NominalColumn,
    NumericColumn,
    Spelling,
    Table,
)
from parsimon.data.texts import (
    MISSING_AMONG_NUMBERS,
    find_among,
    find_categories,
    loose_name,
    truth_in,
)
from parsimon.errors import InputError, suggestion
from parsimon.io.kinds.numbers import NumberReader
from parsimon.io.kinds.ordered import values_on
from parsimon.io.learnt.stored import missing_numbers, missing_texts
from parsimon.io.strings import Texts
from parsimon.wording import listed, named, quoted


def conform(table: Table, like: Sequence[Column], *, extend: bool = False) -> Table:
    """`table` with the columns of `like`, found by name.

    An unseen category becomes missing or, with `extend`, gets the next code.
    """
    notices = list(table.notices)
    positions = find_columns(like, table.names, table.source, notices)
    features = tuple(
        conform_column(table.features[at], model, table, notices, extend=extend)
        for at, model in zip(positions, like, strict=True)
    )
    return replace(table, features=features, notices=tuple(notices))


def conform_column(
    column: Column, model: Column, table: Table, notices: list[str], *, extend: bool = False
) -> Column:
    """A feature or the labels of `table`, with the name, the kind and the codes of `model`."""
    if isinstance(model, NumericColumn):
        return _numbers_like(column, model, table, notices)
    return _recoded(column.as_categories(), model, notices, extend)


def find_columns(
    like: Sequence[Column], names: Sequence[str], source: str, notices: list[str]
) -> list[int]:
    """Where each column of `like` is among `names`, whatever their case and punctuation."""
    wanted = [column.name for column in like]
    found = find_among(wanted, names, [loose_name])
    exact = set(wanted).intersection(names)
    positions, absent = [], []
    for name, at in zip(wanted, found, strict=True):
        if at is None or (name not in exact and (names[at] in exact or found.count(at) > 1)):
            absent.append(name)
        else:
            positions.append(at)
    if absent:
        raise InputError(
            f"The model needs the {named('column', absent)}, which {source} lacks."
            f"{suggestion(absent[0], set(names) - exact)}"
        )
    pairs = zip(wanted, positions, strict=True)
    if renamed := {names[at]: name for name, at in pairs if name not in exact}:
        notices.append(
            f"Took the {named('column', list(renamed))} for the model's "
            f"{listed(list(renamed.values()))}."
        )
    return positions


def _recoded(
    column: NominalColumn, model: NominalColumn, notices: list[str], extend: bool
) -> NominalColumn:
    if column.categories == model.categories:
        return replace(model, codes=column.codes)
    used = np.unique(column.codes[column.known]).tolist()
    texts = [column.categories[code] for code in used]
    missing = {*(model.spelling.na or ()), *(() if extend else MISSING_AMONG_NUMBERS)}
    codes = np.full(len(column.categories) + 1, MISSING, np.int32)
    unseen: list[str] = []
    for code, text, at in zip(used, texts, find_categories(texts, model.categories), strict=True):
        if at is not None:
            codes[code] = at
        elif text not in missing:
            codes[code] = len(model.categories) + len(unseen) if extend else MISSING
            unseen.append(text)
    if extend:
        model = replace(model, categories=(*model.categories, *unseen))
    elif unseen:
        notices.append(
            f"The model never saw {listed(unseen)} in {quoted(model.name)}, or too seldom, and "
            f"takes {'it' if len(unseen) == 1 else 'them'} as missing."
        )
    recoded = replace(model, codes=codes[column.codes])
    return recoded if extend else _noting_lost_marker(recoded, len(unseen), notices)


def _noting_lost_marker(column: NominalColumn, unseen: int, notices: list[str]) -> NominalColumn:
    """Other programs turn a category such as NA or None into an empty cell."""
    if not unseen and not column.known.all():
        for code, text in enumerate(column.categories):
            if text in MISSING_AMONG_NUMBERS and code not in column.codes:
                notices.append(
                    f"The model learnt {quoted(text)} as a category of {quoted(column.name)}, "
                    f"which a missing cell is not. If that is what one means, write {quoted(text)}."
                )
    return column


def _numbers_like(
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
    if marks := missing_numbers(model):
        values = np.where(np.isin(values, marks), np.nan, values)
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
    missing = set(missing_texts(model)).difference(learnt.number_of)
    used = np.unique(column.codes[column.known]).tolist()
    codes = [code for code in used if column.categories[code] not in missing]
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
    mend = "Write dates as in 2021-12-31." if learnt.date else "Mend the cell, or leave it empty."
    if learnt.date and is_date(text):
        mend = f"Which is the day, and which the month? {mend}"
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
    numbers, spelling, guess, _ = NumberReader().numbers(Texts.of(texts), model.spelling)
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
    if given.unit == "%" and not learnt.literal:
        raise InputError(
            f"{about} as bare numbers, but {table.source} gives it in %. Write 20% as the model "
            "learnt it, as 20 or as 0.2."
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
