"""`parsimon evaluate`: how a saved model does on rows whose target is known."""

from pathlib import Path
from typing import Annotated

import typer

from parsimon.cli.applying import ModelArgument, model_notices, read_for
from parsimon.cli.decision_options import CostOptions
from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.role_options import RoleOptions
from parsimon.cli.table_options import ReadOptions, TableArgument
from parsimon.cli.terminal import grid_lines, print_json, print_lines, print_notices
from parsimon.errors import InputError
from parsimon.storage.atomic import check_output
from parsimon.wording import quoted


def evaluate(
    model: ModelArgument,
    table: TableArgument,
    plot: Annotated[
        Path | None,
        takes("FILE", "Draw the confusion, ROC, calibration and gains: PNG, SVG or PDF."),
    ] = None,
    top: Annotated[
        float | None, takes("SHARE", "The lift among so many rows, ranked highest. By default 0.1.")
    ] = None,
    group: Annotated[
        str | None, takes("NAME", "The column of subjects, whose rows are not independent.")
    ] = None,
    no_group: Annotated[bool, typer.Option("--no-group", help="Look for no such column.")] = False,
    weights: Annotated[str | None, takes("NAME", "The column of how much each row counts.")] = None,
    *,
    pricing: CostOptions,
    reading: ReadOptions,
    json: JsonFlag = False,
) -> None:
    """Score a saved model, and each of its rules or terms, on rows whose target is known."""
    from parsimon.evaluation.model_scores import evaluate_model
    from parsimon.evaluation.roles import with_roles_among
    from parsimon.io.frames import as_table
    from parsimon.models.files import read_model

    check_output(plot, [model, table])
    loaded = read_model(model).model
    new = read_for(loaded, table, reading)
    if new.table.target is None:
        raise InputError(
            f"There is no column {quoted(reading.target or loaded.target.name)} in "
            f"{new.table.source}, to score the predictions by. Name it with --target."
        )
    roles = RoleOptions(group, no_group).roles()
    rows = with_roles_among(
        new.table,
        new.names,
        lambda name: as_table({name: new.written(name)}).features[0],
        roles["group"],
        weights,
    )
    found = evaluate_model(loaded, rows, top, **pricing.keywords())
    if plot:
        from parsimon.report.figures import save_figure
        from parsimon.report.score_plots import score_figure

        save_figure(score_figure(found.scores, loaded.target.name, gains=found.gains), plot)
    notices = [*found.notices, *model_notices(loaded)]
    print_notices(notices)
    if json:
        print_json(found.to_dict() | {"notices": notices})
    else:
        print_lines([*grid_lines(found.grids()), *[f"Wrote {plot}"] * bool(plot)])
