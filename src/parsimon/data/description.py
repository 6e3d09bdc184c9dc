"""What a table holds and how its features are compared, as plain data."""

from typing import Any

import numpy as np

from parsimon.data.encoded import EncodedFeature
from parsimon.data.encoding import NothingToSeparateError, encode_table
from parsimon.data.table import Column, NominalColumn, NumericColumn, Table

_MOST_CATEGORIES = 100


def describe(table: Table, **options: Any) -> dict[str, Any]:
    """`options` are those of `encode_table`. A table that cannot be searched gets a notice."""
    assert table.target is not None
    try:
        encoded = encode_table(table, **options)
        in_use = {feature.name: feature for feature in encoded.features}
        bins, notices = encoded.bins, encoded.notices
    except NothingToSeparateError as error:
        in_use, bins, notices = {}, {}, (*table.notices, str(error))
    sizes = np.bincount(table.classes.codes).tolist()
    return {
        "rows": len(table),
        "columns": len(table.features) + 1,
        "target": table.target.name,
        "classes": dict(zip(table.classes.categories, sizes, strict=True)),
        "features": [
            _contents(column) | _comparison(column, in_use.get(column.name), bins)
            for column in table.features
        ],
        "ignored": [name for name in table.names if name not in in_use],
        "bins": bins,
        "notices": list(notices),
    }


def _contents(column: Column) -> dict[str, Any]:
    scale = column.spelling.scale
    about: dict[str, Any] = {"name": column.name, "missing": int(np.count_nonzero(~column.known))}
    about |= {"scale": scale} if scale else {}
    if isinstance(column, NominalColumn) or scale == "rank":
        categories = column.categories
        shown = list(categories[:_MOST_CATEGORIES])
        return about | {"type": "categorical", "distinct": len(categories), "categories": shown}
    levels = np.unique(column.values[column.known])
    ends = levels[[0, -1]].tolist() if len(levels) else None
    about |= {"type": "numeric", "distinct": len(levels), "range": ends}
    return about | ({"range_text": list(map(column.show, ends))} if scale and ends else {})


def _comparison(
    column: Column, feature: EncodedFeature | None, bins: dict[str, list[float]]
) -> dict[str, Any]:
    if feature is None:
        return {"compared": None}
    if isinstance(column, NumericColumn) and (cuts := bins.get(feature.name)) is not None:
        return {"compared": "bins", "cuts": cuts, "cuts_text": list(map(column.show, cuts))}
    if feature.tolerance is not None:
        return {"compared": "tolerance", "tolerance": feature.tolerance}
    return {"compared": "equality"}
