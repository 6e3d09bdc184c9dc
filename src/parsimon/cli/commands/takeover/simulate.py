"""`parsimon takeover simulate`."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.commands.takeover.options import ContestOptions, RunOptions, Selection
from parsimon.cli.commands.takeover.wording import percent, setting
from parsimon.cli.groups import JsonFlag
from parsimon.cli.progress import progress_bar
from parsimon.cli.terminal import (
    INTERRUPTED,
    aligned,
    placed,
    print_json,
    print_lines,
    print_notices,
)
from parsimon.storage.atomic import check_output

if TYPE_CHECKING:
    from parsimon.takeover.experiment import Experiment, Simulation


def simulate(
    *,
    selection: Selection = None,
    options: ContestOptions,
    offspring: Annotated[
        int | None,
        Option(help="The length of a run.  [default: a little over the model's takeover time]"),
    ] = None,
    running: RunOptions,
    out: Annotated[Path | None, Option(help="Write the curve to this CSV file.")] = None,
    plot: Annotated[Path | None, Option(help="Draw it to this PNG, SVG or PDF file.")] = None,
    cluster: ClusterOptions,
    json: JsonFlag = False,
) -> None:
    """Run one experiment on the real XCS operators.

    Gives the mean share of the best rules with its 95% confidence band, the model's share, and
    the share of runs that lost a best rule. Ctrl-C keeps the runs that have ended.
    """
    from parsimon.io.writing import write_records
    from parsimon.report.figures import check_figure_path, save_figure
    from parsimon.report.takeover_plots import simulation_figure
    from parsimon.takeover.experiment import Experiment

    experiment = Experiment(options.contest(selection), offspring=offspring, **running.keywords())
    check_figure_path(plot)
    check_output(out, [plot])
    with cluster.connected():
        simulation = _run(experiment, running.jobs)
    complete = simulation.runs == experiment.runs
    if out := out and placed(out, complete, by_name=True):
        write_records(out, simulation.rows())
    if plot := plot and placed(plot, complete):
        save_figure(simulation_figure(experiment, simulation), plot, complete=complete)
    if json:
        print_json(_keys(experiment, simulation))
    else:
        print_lines(_lines(experiment, simulation))
        written = [f"Wrote {path}" for path in (out, plot) if path]
        print_lines(written or ["--plot FILE.png draws the curve, and --out FILE.csv writes it."])
    if not complete:
        print_notices(
            [f"Interrupted: this is only {simulation.runs:,} of {experiment.runs:,} runs."]
        )
        raise Exit(INTERRUPTED)


def _run(experiment: "Experiment", jobs: int | None) -> "Simulation":
    traces = []
    with suppress(KeyboardInterrupt), progress_bar("Simulating") as show:
        for trace in experiment.traces(jobs):
            traces.append(trace)
            show(len(traces) / experiment.runs, f"{len(traces):,} runs")
    if len(traces) < 2:
        print_notices(["Interrupted before two runs had ended, so there is no result."])
        raise Exit(INTERRUPTED)
    return experiment.summary(traces)


def _keys(experiment: "Experiment", simulation: "Simulation") -> dict[str, Any]:
    return {
        "runs": simulation.runs,
        "complete": simulation.runs == experiment.runs,
        "lost": simulation.lost[-1],
        "largest_gap": simulation.largest_gap,
        "curve": simulation.rows(),
        "settings": {
            **asdict(experiment.contest),
            "deletion": experiment.deletion,
            "seed": experiment.seed,
        },
    }


def _lines(experiment: "Experiment", simulation: "Simulation") -> list[str]:
    contest = experiment.contest
    rows = [["Offspring", "Share", "95% band", "Model", "Runs lost"]]
    last = len(simulation.offspring) - 1
    for place in sorted({round(last * tenth / 10) for tenth in range(11)}):
        rows.append(
            [
                f"{simulation.offspring[place]:,.0f}",
                f"{simulation.mean[place]:.1%}",
                f"{simulation.low[place]:.1%} to {simulation.high[place]:.1%}",
                f"{simulation.model[place]:.1%}",
                f"{simulation.lost[place]:.1%}",
            ]
        )
    lost = f"{percent(simulation.lost[-1])} of {simulation.runs:,} runs lost"
    if contest.niches == 1:
        outcome = f"{lost} the best rule."
    else:
        kept = f"{simulation.kept[-1]:,.1f} of {contest.niches:,}"
        outcome = f"{lost} a best rule. On average, {kept} niches kept theirs."
    return [
        *setting(contest),
        f"Selection is by {contest.scheme}, with {experiment.deletion} deletion.",
        "",
        *aligned(rows, ">>>>>"),
        "",
        outcome,
        f"The mean share strays from the model by at most {simulation.largest_gap:.3f}.",
    ]
