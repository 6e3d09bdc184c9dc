"""What a table holds and how its features are compared, as plain data."""

from typing import Any

import numpy as np

from parsimon.data.encoded import EncodedFeature
from parsimon.data.encoding import NothingToSeparateError, encode_table
from parsimon.data.table import Column, NominalColumn, Table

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
            _contents(column) | _comparison(in_use.get(column.name), bins)
            for column in table.features
        ],
        "ignored": [name for name in table.names if name not in in_use],
        "bins": bins,
        "notices": list(notices),
    }


def _contents(column: Column) -> dict[str, Any]:
    counts = {"name": column.name, "missing": int(np.count_nonzero(~column.known))}
    if isinstance(column, NominalColumn):
        shown = list(column.categories[:_MOST_CATEGORIES])
        return counts | {
            "type": "categorical",
            "distinct": len(column.categories),
            "categories": shown,
        }
    levels = np.unique(column.values[column.known])
    ends = levels[[0, -1]].tolist() if len(levels) else None
    return counts | {"type": "numeric", "distinct": len(levels), "range": ends}


def _comparison(feature: EncodedFeature | None, bins: dict[str, list[float]]) -> dict[str, Any]:
    if feature is None:
        return {"compared": None}
    if feature.name in bins:
        return {"compared": "bins", "cuts": bins[feature.name]}
    if feature.tolerance is not None:
        return {"compared": "tolerance", "tolerance": feature.tolerance}
    return {"compared": "equality"}
