"""`parsimon solve`: XCS on a benchmark problem, a maze, an environment or a function."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.progress import progress_bar
from parsimon.cli.terminal import INTERRUPTED, placed, print_json, print_lines, print_notices
from parsimon.cli.xcs_options import EvolutionOptions
from parsimon.errors import InputError
from parsimon.storage.atomic import check_output

_PROBLEMS = (
    "multiplexer:20, parity:6 or count-ones:7 (in parity:3/20, 3 of 20 bits count); maze:FILE; "
    "gym:CartPole-v1; function:crossed-ridge or function:sine."
)


@dataclass(frozen=True)
class LimitOptions:
    episodes: Annotated[int | None, takes("N", "The most explore episodes.")] = None
    time_limit: Annotated[float | None, takes("SECONDS", "Stop a run after this time.")] = None
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Run all the trials, even once solved.")
    ] = False
    condense: Annotated[
        int, takes("N", "End with N more trials that make no new rules, to leave few.")
    ] = 0
    every: Annotated[
        int | None, takes("N", "The trials between the curve's points; in a maze, the episodes.")
    ] = None


def solve(
    problem: Annotated[str, typer.Argument(metavar="PROBLEM", help=_PROBLEMS)],
    evolution: EvolutionOptions,
    ends: LimitOptions,
    cluster: ClusterOptions,
    noise: Annotated[
        float, takes("SD", "Normal noise on each reward, where a right answer earns 1.")
    ] = 0.0,
    runs: Annotated[int | None, takes("N", "Run N seeds, and give their mean curves.")] = None,
    jobs: Annotated[int | None, takes("N", "The cores for those runs; by default all.")] = None,
    checkpoint: Annotated[
        Path | None,
        takes("PATH", "Keep the run in this file, and go on from it. With --runs, a folder."),
    ] = None,
    plot: Annotated[Path | None, takes("FILE", "Draw the learning curve: PNG, SVG or PDF.")] = None,
    out: Annotated[
        Path | None, takes("FILE", "Write the curves to FILE.csv, or else save an agent.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Run XCS on a benchmark problem, a maze, an environment or a function.

    To compare values side by side, list them: --set crossover=uniform,two-point or
    --set noise=0,0.2.
    """
    from parsimon.cli.commands.solve.text import described
    from parsimon.io.writing import is_for_spreadsheets
    from parsimon.xcs.checkpoints import go_with_checkpoint
    from parsimon.xcs.experiments import RunSet, asks_for_several
    from parsimon.xcs.runs import RunLimits
    from parsimon.xcs.solving import run_maker

    changes, make = {"noise": noise} | evolution.given(), run_maker(problem)
    several, saves_agent = asks_for_several(runs, changes), out and not is_for_spreadsheets(out)
    if saves_agent and (several or not problem.startswith("gym:")):
        raise InputError(
            "--out saves an agent from one run on a problem such as gym:CartPole-v1. For the "
            "curves, name a .csv file."
        )
    if not several and (cluster.scheduler or jobs):
        raise InputError("--jobs and --scheduler share out several runs. Add --runs N.")
    check_output(out, [checkpoint, plot])
    if plot:
        from parsimon.report.figures import check_figure_path

        check_figure_path(plot)
    stops = not ends.keep_going
    limits = RunLimits(
        evolution.trials, ends.episodes, ends.time_limit, stops, ends.condense, ends.every
    )
    found: Any = (
        RunSet(make, changes, runs, evolution.seed) if several else make(evolution.seed, changes)
    )
    interrupted = True
    with cluster.connected(), suppress(KeyboardInterrupt), progress_bar("Solving") as progress:
        if several:
            found.go(limits, checkpoint, jobs, progress)
        else:
            go_with_checkpoint(found, checkpoint, limits, None, progress)
        interrupted = False
    _write(found, out, plot)
    keys, lines, notices = described(found)
    if not found.complete:
        notices.append(
            f"{'Interrupted' if interrupted else 'Out of time'}: this is the run so far."
        )
    print_notices(notices)
    if json:
        print_json(keys | {"complete": found.complete})
    else:
        print_lines(lines)
    if interrupted:
        raise typer.Exit(INTERRUPTED)


def _write(found: Any, out: Path | None, plot: Path | None) -> None:
    from parsimon.io.writing import is_for_spreadsheets, write_records
    from parsimon.xcs.experiments import tidy_rows, variants_of

    rows = [row for each in variants_of(found) for row in tidy_rows(each)] if out or plot else []
    if out and not is_for_spreadsheets(out):
        found.agent.save(placed(out, found.complete))
    elif out and rows:
        write_records(placed(out, found.complete, by_name=True), rows)
    if plot and rows:
        from parsimon.report.figures import save_figure
        from parsimon.report.run_plots import run_figure

        save_figure(run_figure(found), placed(plot, found.complete), complete=found.complete)
    if not rows and (plot or (out and is_for_spreadsheets(out))):
        print_notices(["There is no curve yet, so none was written."])
