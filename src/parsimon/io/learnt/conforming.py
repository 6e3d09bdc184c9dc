"""Give new rows the columns that a model learnt from: the same kinds and the same codes.

A column's kind is judged from its cells, so a few new rows can look different: the `doors` of
cars are categories when "5more" is among them, and numbers when it is not.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from parsimon.data.table import MISSING, Column, NominalColumn, NumericColumn, Table
from parsimon.data.texts import (
    MISSING_AMONG_NUMBERS,
    find_among,
    find_categories,
    loose_name,
)
from parsimon.data.texts import number_in as number_in
from parsimon.errors import InputError, suggestion
from parsimon.io.learnt.numbers import numbers_like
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
        return numbers_like(column, model, table, notices)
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
    gaps = {*(model.spelling.na or ()), *(() if extend else MISSING_AMONG_NUMBERS)}
    codes = np.full(len(column.categories) + 1, MISSING, np.int32)
    unseen: list[str] = []
    for code, text, at in zip(used, texts, find_categories(texts, model.categories), strict=True):
        if at is not None:
            codes[code] = at
        elif text not in gaps:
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
