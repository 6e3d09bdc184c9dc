"""`parsimon predict`: apply a saved model to new rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parsimon.cli.applying import ModelArgument, model_notices, read_for
from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.progress import progress_bar
from parsimon.cli.table_options import ReadOptions, TableArgument
from parsimon.cli.terminal import aligned, print_json, print_lines, print_notices
from parsimon.deadline import Progress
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
    *,
    reading: ReadOptions,
    json: JsonFlag = False,
) -> None:
    """Predict each row with a saved model. Only the columns that it reads are needed, by name."""
    from parsimon.evaluation.predicting import predict_table
    from parsimon.models.files import read_model

    check_output(out, [model, table])
    loaded = read_model(model).model
    rows = read_for(loaded, table, reading)
    with progress_bar("Predicting") as progress:
        found = predict_table(loaded, rows.table, explain, progress)
    if out:
        with progress_bar("Writing") as progress:
            _write(out, loaded, rows, found, progress)
    notices = [*found.notices, *model_notices(loaded)]
    print_notices(notices)
    if json:
        print_json(_keys(loaded, rows, found) | {"notices": notices})
    else:
        print_lines(_lines(loaded, rows, found, out))


def _keys(model: "Model", rows: "NewRows", found: "Predictions") -> dict[str, Any]:
    keys = {"predictions": found.values, "rows": rows.table.row_numbers.tolist()}
    if found.by_class:
        keys |= {"probabilities": found.probabilities, "class_probabilities": found.by_class}
    if found.reasons is not None:
        keys["explanations"] = [[part.text for part in each] for each in found.reasons]
    return keys | {
        "accuracy" if found.by_class else "mae": found.score,
        "target": model.target.name,
    }


def _write(
    path: Path, model: "Model", rows: "NewRows", found: "Predictions", progress: Progress
) -> None:
    from parsimon.io.assembly import distinct_names
    from parsimon.io.writing import write_csv

    others = [(name, rows.written(name)) for name in rows.unread]
    learnt = set(model.names).difference(model.ignored)
    columns: list[tuple[str, Any]] = [each for each in others if each[0] not in learnt]
    columns = columns or [("row", rows.table.row_numbers.tolist())]
    columns.append(("prediction", found.values))
    if found.by_class:
        columns.append(("probability", _rounded(found.probabilities)))
    if found.reasons is not None:
        columns.append((model.noun, (_reason(model, each) for each in found.reasons)))
    columns += [(f"probability_{name}", _rounded(each)) for name, each in found.by_class.items()]
    columns += [each for each in others if each[0] in learnt]
    names, cells = zip(*columns, strict=True)

    def lines() -> Iterator[tuple[Any, ...]]:
        for number, line in enumerate(zip(*cells, strict=True)):
            if number % _ROWS_A_STEP == 0:
                progress(number / len(found.values), f"{number:,} rows")
            yield line

    write_csv(path, distinct_names(list(names), []), lines())


def _rounded(probabilities: list[float]) -> Iterator[float]:
    return (round(each, 4) for each in probabilities)


def _lines(
    model: "Model", rows: "NewRows", found: "Predictions", out: Path | None
) -> Iterator[str]:
    if out:
        yield f"Wrote {counted(len(found.values), 'prediction')} to {out}."
    else:
        columns = [(">", ["row", *map(str, rows.table.row_numbers)])]
        if found.by_class:
            columns.append(("<", ["prediction", *map(str, found.values)]))
            columns.append((">", ["probability", *map(percent, found.probabilities)]))
        else:
            columns.append((">", ["prediction", *(f"{each:.6g}" for each in found.values)]))
        if found.reasons is not None:
            columns.append(("<", [model.noun, *(_reason(model, each) for each in found.reasons)]))
        sides, cells = zip(*columns, strict=True)
        yield from aligned(list(zip(*cells, strict=True)), "".join(sides))
    if found.score is not None and found.by_class:
        yield (
            f"{percent(found.score)} right on the rows whose class the table gives. "
            "`parsimon evaluate` shows which errors it makes."
        )
    elif found.score is not None:
        yield f"Off by {amount(found.score)} on average on the rows whose target the table gives."


def _reason(model: "Model", parts: tuple[Any, ...]) -> str:
    """Every term of a sum, but only the strongest of many rules."""
    shown = parts[:_VOTERS_SHOWN] if model.noun == "rule" else parts
    more = [f"and {len(parts) - len(shown):,} more"] * (len(parts) > len(shown))
    return "; ".join([*(part.text for part in shown), *more]) or f"no {model.noun} matches"
