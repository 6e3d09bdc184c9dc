"""`parsimon takeover figures`."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from string import ascii_lowercase
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.commands.takeover.options import RunOptions
from parsimon.cli.groups import JsonFlag
from parsimon.cli.progress import progress_bar
from parsimon.cli.terminal import (
    INTERRUPTED,
    print_json,
    print_lines,
    print_notices,
)
from parsimon.errors import InputError
from parsimon.storage.atomic import naming_write_errors

if TYPE_CHECKING:
    from parsimon.takeover.breeding import Trace
    from parsimon.takeover.experiment import Experiment
    from parsimon.takeover.paper import Curve, PaperFigure


def figures(
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to; made if need be.")],
    running: RunOptions,
    cluster: ClusterOptions,
    json: JsonFlag = False,
) -> None:
    """Redraw the paper's six figures from new experiments.

    Writes figure-1.png to figure-6.png, each with its data in a CSV file. The paper is
    Orriols-Puig et al., "Modeling Selection Pressure in XCS for Proportionate and Tournament
    Selection" (GECCO 2007).
    """
    from parsimon.takeover.contest import Contest
    from parsimon.takeover.experiment import Experiment
    from parsimon.takeover.paper import FIGURES

    Experiment(Contest(), **running.keywords())  # a bad option must leave no folder behind
    if out.is_file():
        raise InputError(f"Cannot write into {out}: it is a file. Name a folder.")
    written = []
    with cluster.connected(), suppress(KeyboardInterrupt):
        with naming_write_errors(out):
            out.mkdir(parents=True, exist_ok=True)
        for layout, panels in _reproduce_all(running):
            written.append(_write(out, layout, panels, running.deletion))
    complete = len(written) == len(FIGURES)
    if json:
        print_json({"figures": written, "complete": complete})
    else:
        print_lines(f"Wrote {each['plot']} and {each['data']}: {each['title']}" for each in written)
    if not complete:
        print_notices([f"Interrupted: only {len(written)} of {len(FIGURES)} figures were drawn."])
        raise Exit(INTERRUPTED)


def _reproduce_all(running: RunOptions) -> Iterator[tuple["PaperFigure", list[list["Curve"]]]]:
    from parsimon.takeover.paper import FIGURES, reproduce

    total = running.runs * sum(len(panel.contests) for each in FIGURES for panel in each.panels)
    ended = count(1)
    with progress_bar("Simulating") as show:

        def run(experiment: "Experiment") -> Iterator["Trace"]:
            for trace in experiment.traces(running.jobs):
                show(next(ended) / total, "")
                yield trace

        for layout in FIGURES:
            yield layout, reproduce(layout, run, **running.keywords())


def _write(
    folder: Path, layout: "PaperFigure", panels: list[list["Curve"]], deletion: str
) -> dict[str, Any]:
    from parsimon.io.writing import write_records
    from parsimon.report.figures import save_figure
    from parsimon.report.takeover_plots import paper_figure

    plot, data = (folder / f"figure-{layout.number}.{suffix}" for suffix in ("png", "csv"))
    save_figure(paper_figure(layout, panels, deletion), plot)
    rows = [
        {"panel": letter, **row}
        for letter, curves in zip(ascii_lowercase, panels, strict=False)
        for curve in curves
        for row in curve.rows()
    ]
    write_records(data, rows)
    return {"number": layout.number, "title": layout.title, "plot": str(plot), "data": str(data)}
