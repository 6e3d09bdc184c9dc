"""`parsimon inspect`: how a file was read."""

from typing import Any

from parsimon.cli.groups import JsonFlag
from parsimon.cli.table_options import EncodeOptions, ReadOptions, TableArgument
from parsimon.cli.terminal import aligned, print_json, print_lines, print_notices
from parsimon.wording import counted, number_text

_SHOWN_VALUES = 5
_SHOWN_CLASSES = 10
_SHOWN_LENGTH = 24


def inspect(
    table: TableArgument, reading: ReadOptions, encoding: EncodeOptions, as_json: JsonFlag = False
) -> None:
    """Show how a table is read: its rows, classes, and each column's type, values and bins."""
    from parsimon.data.description import describe
    from parsimon.io.targets import task_of

    rows = reading.read(table)
    description = describe(rows, **encoding.keywords()) | {"task": task_of(rows)}
    print_notices(description["notices"])
    if as_json:
        print_json(description)
    else:
        print_lines(_lines(description))


def _lines(description: dict[str, Any]) -> list[str]:
    features, classes = description["features"], description["classes"]
    in_use = len(features) - len(description["ignored"])
    class_rows = [[label, counted(count, "row")] for label, count in classes.items()]
    if len(classes) > _SHOWN_CLASSES:
        class_rows[_SHOWN_CLASSES:] = [[f"... {len(classes) - _SHOWN_CLASSES:,} more", ""]]
    target = [f"Class: {description['target']}", *aligned(class_rows, "<>")]
    if description["task"] == "regression":
        target = [f"Target: {description['target']}, a number with {len(classes):,} values"]
    heading = ["feature", "type", "missing", "distinct", "values", "compared"]
    return [
        f"{counted(description['rows'], 'row')}, {counted(len(features), 'feature')} "
        f"({in_use:,} in use)",
        "",
        *target,
        "",
        *aligned([heading, *map(_feature_row, features)], "<<>><<"),
    ]


def _feature_row(feature: dict[str, Any]) -> list[str]:
    if feature["type"] == "categorical":
        shown = [_short(text) for text in feature["categories"][:_SHOWN_VALUES]]
        while len(shown) > 1 and len(", ".join(shown)) > _SHOWN_LENGTH:
            shown.pop()
        values = ", ".join(shown + ["..."] * (feature["distinct"] > len(shown)))
    else:
        ends = [f"{end:.10g}" for end in feature["range"] or ()]
        values = " to ".join(feature.get("range_text", ends))
    kind = feature.get("scale", feature["type"]).replace("rank", "ordered")
    counts = (f"{feature[key]:,}" for key in ("missing", "distinct"))
    return [feature["name"], kind, *counts, values, _comparison(feature)]


def _short(text: str) -> str:
    return text if len(text) <= _SHOWN_LENGTH else text[:_SHOWN_LENGTH] + "..."


def _comparison(feature: dict[str, Any]) -> str:
    if feature["compared"] == "bins":
        return f"in bins cut at {', '.join(feature['cuts_text'])}"
    if feature["compared"] == "tolerance":
        return f"within {number_text(feature['tolerance'])}"
    return "by equality" if feature["compared"] else "set aside"
