"""`parsimon predict`: apply a saved model to new rows."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parsimon.cli.applying import ModelArgument, model_notices, read_for
from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.progress import progress_bar
from parsimon.cli.table_options import ReadOptions, TableArgument
from parsimon.cli.terminal import aligned, print_json, print_lines, print_notices
from parsimon.deadline import Progress
from parsimon.errors import InputError
from parsimon.models.display import amount
from parsimon.storage.atomic import check_output
from parsimon.wording import counted, percent

if TYPE_CHECKING:
    from parsimon.evaluation.predicting import Predictions
    from parsimon.io.learnt.new_rows import NewRows
    from parsimon.models.model import Model

_VOTERS_SHOWN = 3
_ROWS_A_STEP = 20_000


def predict(
    model: ModelArgument,
    table: TableArgument,
    out: Annotated[
        Path | None, takes("FILE", "Write CSV, with the columns that the model does not read.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Name the rules or terms behind each prediction.")
    ] = False,
    reasons: Annotated[
        int | None, takes("N", "Name up to so many columns that cost each row most.")
    ] = None,
    positive: Annotated[
        str | None, takes("CLASS", "The class that --reasons lead to. By default the model's.")
    ] = None,
    interval: Annotated[
        float | None,
        takes("SHARE", "Give a number's interval, which holds this share, such as 0.9."),
    ] = None,
    *,
    reading: ReadOptions,
    json: JsonFlag = False,
) -> None:
    """Predict each row with a saved model. Only the columns that it reads are needed, by name."""
    from parsimon.evaluation.predicting import Asked, predict_table
    from parsimon.models.files import read_model

    check_output(out, [model, table])
    if positive is not None and reasons is None:
        raise InputError("--positive goes with --reasons. It changes no prediction.")
    asked = Asked(explain, reasons, positive, interval)
    loaded = read_model(model).model
    rows = read_for(loaded, table, reading)
    with progress_bar("Predicting") as progress:
        found = predict_table(loaded, rows.table, asked, progress)
    if out:
        with progress_bar("Writing") as progress:
            _write(out, loaded, rows, _columns(loaded, found, reasons or 0), progress)
    notices = [*found.notices, *model_notices(loaded)]
    print_notices(notices)
    if json:
        print_json(_keys(loaded, rows, found) | {"notices": notices})
    else:
        print_lines(_lines(loaded, rows, found, out))


def _keys(model: "Model", rows: "NewRows", found: "Predictions") -> dict[str, Any]:
    keys: dict[str, Any] = found.columns | {"rows": rows.table.row_numbers.tolist()}
    if shares := keys.get("class_probabilities"):
        keys["class_probabilities"] = _by_class(model, "", shares)
    return keys | {"accuracy" if shares else "mae": found.score, "target": model.target.name}


def _columns(model: "Model", found: "Predictions", reasons: int) -> dict[str, Any]:
    """Those of the CSV file, in order."""
    given, columns = found.columns, {"prediction": found.columns["predictions"]}
    shares = given.get("class_probabilities")
    if shares:
        columns["probability"] = _rounded(given["probabilities"])
    if "explanations" in given:
        columns[model.noun] = [_joined(model, each) for each in given["explanations"]]
    if shares:
        by_class = _by_class(model, "probability_", shares)
        columns |= {name: _rounded(each) for name, each in by_class.items()}
    if points := given.get("points"):
        is_one = isinstance(points[0], int)
        columns |= {"points": points} if is_one else _by_class(model, "points_", points)
    if "rule_numbers" in given:
        columns["rule_number"] = given["rule_numbers"]
    if "intervals" in given:
        columns["low"], columns["high"] = map(list, zip(*given["intervals"], strict=True))
    for at in range(min(reasons, len(model.names))):
        columns[f"reason_{at + 1}"] = ["".join(each[at : at + 1]) for each in given["reasons"]]
    return columns


def _by_class(model: "Model", prefix: str, rows: list[list[Any]]) -> dict[str, Any]:
    names = (prefix + name for name in model.target.categories)
    return dict(zip(names, zip(*rows, strict=True), strict=True))


def _rounded(probabilities: list[float]) -> list[float]:
    return [round(each, 4) for each in probabilities]


def _write(
    path: Path, model: "Model", rows: "NewRows", found: dict[str, Any], progress: Progress
) -> None:
    from parsimon.io.assembly import distinct_names
    from parsimon.io.writing import write_csv

    others = [(name, rows.written(name)) for name in rows.unread]
    learnt = set(model.names).difference(model.ignored)
    first: list[tuple[str, Any]] = [each for each in others if each[0] not in learnt]
    first = first or [("row", rows.table.row_numbers.tolist())]
    last = [each for each in others if each[0] in learnt]
    names, cells = zip(*first, *found.items(), *last, strict=True)

    def lines() -> Iterator[tuple[Any, ...]]:
        for number, line in enumerate(zip(*cells, strict=True)):
            if number % _ROWS_A_STEP == 0:
                progress(number / len(rows.table), f"{number:,} rows")
            yield line

    write_csv(path, distinct_names(list(names), []), lines())


def _lines(
    model: "Model", rows: "NewRows", found: "Predictions", out: Path | None
) -> Iterator[str]:
    has_classes = "probabilities" in found.columns
    if out:
        yield f"Wrote {counted(len(rows.table), 'prediction')} to {out}."
    else:
        shown: dict[str, tuple[str, str, Callable[[Any], str]]] = {
            "predictions": ("prediction", "<", str)
            if has_classes
            else ("prediction", ">", "{:.6g}".format),
            "probabilities": ("probability", ">", percent),
            "points": ("points", ">", lambda each: str(each).strip("[]")),
            "rule_numbers": ("rule no.", ">", str),
            "intervals": ("interval", ">", lambda ends: "{:.6g} to {:.6g}".format(*ends)),
            "reasons": ("reasons", "<", "; ".join),
            "explanations": (model.noun, "<", lambda each: _joined(model, each)),
        }
        columns = [(">", ["row", *map(str, rows.table.row_numbers)])] + [
            (side, [title, *map(show, found.columns[key])])
            for key, (title, side, show) in shown.items()
            if key in found.columns
        ]
        sides, cells = zip(*columns, strict=True)
        yield from aligned(list(zip(*cells, strict=True)), "".join(sides))
    if found.score is not None and has_classes:
        yield (
            f"{percent(found.score)} right on the rows whose class the table gives. "
            "`parsimon evaluate` shows which errors it makes."
        )
    elif found.score is not None:
        yield f"Off by {amount(found.score)} on average on the rows whose target the table gives."


def _joined(model: "Model", texts: list[str]) -> str:
    """Every term of a sum, but only the strongest of many rules."""
    shown = texts[:_VOTERS_SHOWN] if model.noun == "rule" else texts
    more = [f"and {len(texts) - len(shown):,} more"] * (len(texts) > len(shown))
    return "; ".join([*shown, *more]) or f"no {model.noun} matches"
