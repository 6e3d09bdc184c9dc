"""`parsimon predict`: apply a saved model to new rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parsimon.cli.groups import JsonFlag
from parsimon.cli.table_options import ReadOptions, TableArgument
from parsimon.cli.terminal import (
    aligned,
    announcing_compilation,
    print_json,
    print_lines,
    print_notices,
)
from parsimon.storage.atomic import check_output
from parsimon.wording import counted, percent

if TYPE_CHECKING:
    from parsimon.estimators.xcs_tables import Predictions
    from parsimon.models.rules import Rule
    from parsimon.tables.table import Table

_REASONS_SHOWN = 3


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `rules --out`.")],
    table: TableArgument,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write CSV, with the columns that the model does not read."
        ),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Name the rules behind each prediction.")
    ] = False,
    *,
    reading: ReadOptions,
    json: JsonFlag = False,
) -> None:
    """Predict the class of each row. Columns are matched by name."""
    from parsimon.estimators.inputs import nominal_names
    from parsimon.estimators.xcs_classifier import load_model
    from parsimon.estimators.xcs_tables import predict_table

    check_output(out, [model, table])
    loaded = load_model(model)
    rows = reading.read(
        table, labelled=False, target=None, prefer_categorical=nominal_names(loaded)
    )
    with announcing_compilation():
        found = predict_table(loaded, rows, reading.target or loaded.target_, explain)
    notices = list(found.notices)
    if not loaded.complete_:
        notices.append("The model is partial: its learning was cut short.")
    if out:
        _write(out, rows, found)
    print_notices(notices)
    if json:
        print_json(_keys(rows, found) | {"target": loaded.target_, "notices": notices})
    else:
        print_lines(_lines(rows, found, out))


def _keys(rows: "Table", found: "Predictions") -> dict[str, Any]:
    keys = {
        "predictions": found.labels,
        "probabilities": found.probabilities,
        "rows": rows.row_numbers.tolist(),
        "accuracy": found.accuracy,
    }
    if found.reasons is not None:
        keys["explanations"] = [[rule.text for rule in each] for each in found.reasons]
    return keys


def _write(path: Path, rows: "Table", found: "Predictions") -> None:
    from parsimon.tables.assembly import distinct_names
    from parsimon.tables.writing import write_csv

    columns: list[tuple[str, Any]] = [(column.name, column.texts()) for column in found.unread]
    columns = columns or [("row", rows.row_numbers.tolist())]
    columns += [
        ("prediction", found.labels),
        ("probability", [round(p, 4) for p in found.probabilities]),
    ]
    if found.reasons is not None:
        columns.append(("rule", map(_reason, found.reasons)))
    names, cells = zip(*columns, strict=True)
    write_csv(path, distinct_names(list(names), []), zip(*cells, strict=True))


def _lines(rows: "Table", found: "Predictions", out: Path | None) -> Iterator[str]:
    if out:
        yield f"Wrote {counted(len(rows), 'prediction')} to {out}."
    else:
        columns = [
            ["row", *map(str, rows.row_numbers)],
            ["prediction", *map(str, found.labels)],
            ["probability", *map(percent, found.probabilities)],
        ]
        if found.reasons is not None:
            columns.append(["rule", *map(_reason, found.reasons)])
        yield from aligned(list(zip(*columns, strict=True)), "><><"[: len(columns)])
    if found.accuracy is not None:
        yield f"{percent(found.accuracy)} right on the rows whose class the table gives."


def _reason(rules: tuple["Rule", ...]) -> str:
    more = len(rules) - _REASONS_SHOWN
    texts = [rule.text for rule in rules[:_REASONS_SHOWN]] + [f"and {more:,} more"] * (more > 0)
    return "; ".join(texts) or "no rule matches"
