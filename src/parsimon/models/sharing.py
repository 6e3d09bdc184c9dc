"""Cut a model down to what it prints, or needs in order to predict.

Every file, pickle and export is made from `shareable(model)`, so a learner may keep what it likes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from parsimon.data.table import Column, NominalColumn
from parsimon.data.texts import find_categories
from parsimon.models.conditions import membership
from parsimon.models.json_data import JsonDict, json_data
from parsimon.models.model import Model
from parsimon.wording import quoted

_QUOTED = re.compile(r"""(?<!\w)(['"])(?:\\.|(?!\1)[^\\])*\1""")  # as `repr` quotes

AnyModel = TypeVar("AnyModel", bound=Model)


def shareable(model: AnyModel) -> AnyModel:
    """It prints and predicts the same, without rows, notices, unread columns or rare values."""
    own, tests = json_data(model._own_to_dict()), defaultdict(list)
    for test in _tests_of_categories(own):
        tests[test["feature"]].append(test)
    columns: dict[str, Column] = {}
    for column in model.reads:
        if isinstance(column, NominalColumn):
            histogram = model.histograms.get(column.name)
            common = histogram.categories if histogram else column.categories
            column = _without_rare(column, set(common), tests[column.name])
        columns[column.name] = column
    unread = [column.name for column in model.columns if column.name not in columns]
    return replace(
        model,
        columns=tuple(columns.values()),
        dropped=(*model.dropped, *unread),
        histograms={name: each for name, each in model.histograms.items() if name in columns},
        notices=(),
        learning=None,
        **model._own_from_dict(own, columns, model.target),
    )


def without_cells(
    notices: Iterable[str], names: Iterable[str], classes: Iterable[str]
) -> list[str]:
    """The notices with `…` for each quoted text that is neither a column's name nor a class."""
    public = set(map(quoted, (*names, *classes)))
    hidden = (_QUOTED.sub(lambda at: at[0] if at[0] in public else "…", each) for each in notices)
    return list(dict.fromkeys(hidden))


def _tests_of_categories(data: Any) -> Iterator[JsonDict]:
    """Wherever they stand in a model's stored form."""
    if isinstance(data, dict) and data.keys() == {"feature", "missing", "categories"}:
        yield data
    elif isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _tests_of_categories(each)


def _without_rare(column: NominalColumn, kept: set[str], tests: list[JsonDict]) -> NominalColumn:
    """Drop the other categories, from `tests` too, where they could as well be missing."""
    whole = [membership(column, test["categories"], test["missing"]) for test in tests]
    for test in whole:
        kept.update(test.others if test.missing else test.categories, test.printed)
    # Without its own entry, a rare spelling would be taken for the common one.
    matches = find_categories(column.categories, sorted(kept))
    kept.update(each for each, at in zip(column.categories, matches, strict=True) if at is not None)
    short = replace(column, categories=tuple(each for each in column.categories if each in kept))
    cut = [membership(short, kept.intersection(test.categories), test.missing) for test in whole]
    if list(map(str, cut)) != list(map(str, whole)):
        return column
    for stored, test in zip(tests, cut, strict=True):
        stored["categories"] = list(test.categories)
    return short
