"""`parsimon evaluate`: how a saved model does on rows whose target is known."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from parsimon.cli.applying import ModelArgument, model_notices, read_for
from parsimon.cli.decision_options import CostOptions
from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.table_options import ReadOptions, TableArgument
from parsimon.cli.terminal import aligned, grid_lines, print_json, print_lines, print_notices
from parsimon.errors import InputError
from parsimon.evaluation.measures import interval_text, score_grids
from parsimon.models.display import amount
from parsimon.storage.atomic import check_output
from parsimon.wording import counted, percent, quoted

if TYPE_CHECKING:
    from parsimon.evaluation.model_scores import Evaluation, PartScore
    from parsimon.models.decisions import Decision
    from parsimon.models.model import Model

_PARTS_SHOWN = 100


def evaluate(
    model: ModelArgument,
    table: TableArgument,
    plot: Annotated[
        Path | None, takes("FILE", "Draw the confusion, ROC and calibration, as PNG, SVG or PDF.")
    ] = None,
    *,
    pricing: CostOptions,
    reading: ReadOptions,
    json: JsonFlag = False,
) -> None:
    """Score a saved model, and each of its rules or terms, on rows whose target is known."""
    from parsimon.evaluation.model_scores import evaluate_model
    from parsimon.models.files import read_model

    check_output(plot, [model, table])
    loaded = read_model(model).model
    decision, rows = _decision(loaded, pricing), read_for(loaded, table, reading).table
    if rows.target is None:
        raise InputError(
            f"There is no column {quoted(reading.target or loaded.target.name)} in {rows.source}, "
            "to score the predictions by. Name it with --target."
        )
    found = evaluate_model(loaded, rows, decision)
    if plot:
        from parsimon.report.figures import save_figure
        from parsimon.report.score_plots import score_figure

        save_figure(score_figure(found.scores, loaded.target.name), plot)
    notices = [*found.notices, *model_notices(loaded)]
    if pricing.error_cost:
        notices.append("--error-cost prices the errors here. The model predicts as it was learnt.")
    print_notices(notices)
    if json:
        parts = [_part_keys(each, "precision" if decision else "mae") for each in found.parts]
        about = {"target": loaded.target.name, f"{loaded.noun}s": parts, "notices": notices}
        print_json(found.scores.to_dict() | about)
    else:
        print_lines(
            [*_lines(loaded, rows.source, found, decision), *[f"Wrote {plot}"] * bool(plot)]
        )


def _decision(model: "Model", pricing: CostOptions) -> "Decision | None":
    """The model's own, but for what the options say. None for a model of a number."""
    import numpy as np

    from parsimon.models.model import ClassModel

    if not isinstance(model, ClassModel):
        if pricing != CostOptions():
            raise InputError("--positive and --error-cost need classes, and this model has none.")
        return None
    own = model.decision
    given = own.checked(model.target.categories, np.ones(len(model.classes)), **pricing.keywords())
    positive = own.positive if given.positive is None else given.positive
    return replace(own, positive=positive, error_costs=given.error_costs or own.error_costs)


def _part_keys(found: "PartScore", figure: str) -> dict[str, Any]:
    result = found.result
    return {
        "text": found.part.text,
        "rows": found.rows,
        figure: result and result.value,
        "interval": result and [result.low, result.high],
    }


def _lines(
    model: "Model", source: str, found: "Evaluation", decision: "Decision | None"
) -> Iterator[str]:
    heading = f"{counted(found.scores.rows, 'row')} of {source}, for {quoted(model.target.name)}."
    yield " ".join([heading, *(decision.sentences() if decision else ())])
    yield from ("", *grid_lines(score_grids(found.scores)), "")
    show, figure = (percent, "precision") if decision else (amount, "mean error")
    rows = [("rows", figure, "95% interval", model.noun)]
    for part, count, result in found.parts[:_PARTS_SHOWN]:
        figures = (show(result.value), interval_text(result, show)) if result else ("", "")
        rows.append((f"{count:,}", *figures, part.text))
    yield from aligned(rows, ">><<")
    if len(found.parts) > _PARTS_SHOWN:
        yield f"  and {len(found.parts) - _PARTS_SHOWN:,} more, which --json lists"
