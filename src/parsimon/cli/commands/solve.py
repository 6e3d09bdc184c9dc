"""`parsimon solve`: plain XCS on a benchmark problem."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parsimon.cli.groups import JsonFlag
from parsimon.cli.progress import duration, progress_bar
from parsimon.cli.terminal import (
    INTERRUPTED,
    aligned,
    announcing_compilation,
    print_json,
    print_lines,
    print_notices,
)
from parsimon.cli.xcs_options import EvolutionOptions
from parsimon.wording import percent

if TYPE_CHECKING:
    from parsimon.xcs.solving import Solution

_RULES_SHOWN = 8


def solve(
    problem: Annotated[
        str,
        typer.Argument(
            metavar="PROBLEM",
            help="multiplexer:20, parity:6 or count-ones:7. In parity:3/20, 3 of 20 bits count.",
        ),
    ],
    evolution: EvolutionOptions,
    noise: Annotated[
        float,
        typer.Option(
            metavar="SD", help="Normal noise on each reward, where a right answer earns 1."
        ),
    ] = 0.0,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Run all the trials, even once solved.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the learning curve: PNG, SVG or PDF.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Run plain XCS on a benchmark problem until it makes no error."""
    from parsimon.xcs.single_step.problems import named_problem
    from parsimon.xcs.solving import Solver

    if plot:
        from parsimon.report.figures import check_figure_path

        check_figure_path(plot)
    interrupted = False
    with announcing_compilation(), progress_bar("Solving") as progress:
        solver = Solver(named_problem(problem), noise, evolution.seed, evolution.settings())
        try:
            solver.run(evolution.trials, not keep_going, progress)
        except KeyboardInterrupt:
            interrupted = True
    solution = solver.solution()
    if plot:
        _draw(solution, plot)
    if interrupted:
        print_notices(["Interrupted: this is the run so far."])
    if json:
        print_json(_keys(solution) | {"complete": not interrupted})
    else:
        print_lines(_lines(solution))
    if interrupted:
        raise typer.Exit(INTERRUPTED)


def _draw(solution: "Solution", path: Path) -> None:
    from parsimon.report.figures import save_figure
    from parsimon.report.learning_curve import learning_curve

    save_figure(learning_curve(solution), path)


def _keys(solution: "Solution") -> dict[str, Any]:
    return {
        "problem": solution.problem,
        "solved_at": solution.solved_at,
        "trials": solution.trials,
        "seconds": solution.seconds,
        "settings": asdict(solution.settings),
        "curve": [point._asdict() for point in solution.curve],
    }


def _lines(solution: "Solution") -> Iterator[str]:
    if solution.solved_at:
        yield f"Solved {solution.problem} in {solution.solved_at:,} explore trials."
    else:
        last = f": {percent(solution.curve[-1].accuracy)} right" if solution.curve else ""
        yield f"Did not solve {solution.problem} in {solution.trials:,} explore trials{last}."
    if not solution.trials:
        return
    rate = solution.trials / solution.seconds
    yield f"{solution.trials:,} trials took {duration(solution.seconds)}, at {rate:,.0f} a second."
    population = solution.population
    yield ""
    yield f"The population has {len(population):,} rules. Those with the most copies:"
    rows = [
        (
            each.condition,
            str(each.action),
            f"{each.prediction:.2f}",
            f"{each.error:.3f}",
            f"{each.numerosity:,}",
        )
        for each in population[:_RULES_SHOWN]
    ]
    yield from aligned([("condition", "action", "prediction", "error", "copies"), *rows], "<>>>>")
