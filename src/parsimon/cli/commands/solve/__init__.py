"""`parsimon solve`: XCS on a benchmark problem, a maze, an environment or a function.

Each kind of problem has a file here, with the `keys`, `lines` and `figure` of its solution.
"""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.progress import progress_bar
from parsimon.cli.terminal import (
    INTERRUPTED,
    announcing_compilation,
    placed,
    print_json,
    print_lines,
    print_notices,
)
from parsimon.cli.xcs_options import EvolutionOptions
from parsimon.errors import InputError
from parsimon.storage.atomic import check_output

_FILES = {"function": "function", "gym": "gym", "maze": "maze"}

_PROBLEMS = (
    "multiplexer:20, parity:6 or count-ones:7 (in parity:3/20, 3 of 20 bits count); maze:FILE; "
    "gym:CartPole-v1; function:crossed-ridge or function:sine."
)


def solve(
    problem: Annotated[str, typer.Argument(metavar="PROBLEM", help=_PROBLEMS)],
    evolution: EvolutionOptions,
    episodes: Annotated[int | None, takes("N", "The most explore episodes.")] = None,
    time_limit: Annotated[float | None, takes("SECONDS", "Stop learning after this time.")] = None,
    noise: Annotated[
        float, takes("SD", "Normal noise on each reward, where a right answer earns 1.")
    ] = 0.0,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Run all the trials, even once solved.")
    ] = False,
    condense: Annotated[
        int, takes("N", "End with N more trials that make no new rules, to leave few.")
    ] = 0,
    plot: Annotated[Path | None, takes("FILE", "Draw the learning curve: PNG, SVG or PDF.")] = None,
    out: Annotated[Path | None, takes("FILE", "Save the agent of an environment.")] = None,
    json: JsonFlag = False,
) -> None:
    """Run XCS on a benchmark problem, a maze, an environment or a function."""
    from parsimon.xcs.limits import Limits

    kind = problem.partition(":")[0]
    if out and kind != "gym":
        raise InputError("--out saves an agent, so it needs a problem such as gym:CartPole-v1.")
    check_output(out)
    if plot:
        from parsimon.report.figures import check_figure_path, save_figure

        check_figure_path(plot)
    limits = Limits(evolution.trials, episodes, time_limit, not keep_going, condense)
    interrupted = False
    with announcing_compilation(), progress_bar("Solving") as progress:
        solver = _solver(problem, noise, evolution)
        try:
            solver.run(limits, progress)
        except KeyboardInterrupt:
            interrupted = True
        solution = solver.solution()
    shown = import_module(f"{__name__}.{_FILES.get(kind, 'single_step')}")
    complete = solution.complete and not interrupted
    if out:
        solution.agent.save(placed(out, complete))
    if plot:
        save_figure(shown.figure(solution), placed(plot, complete), complete=complete)
    print_notices(getattr(solution, "notices", ()))
    if not complete:
        print_notices(
            [f"{'Interrupted' if interrupted else 'Out of time'}: this is the run so far."]
        )
    if json:
        print_json(shown.keys(solution) | {"complete": complete})
    else:
        print_lines(shown.lines(solution))
    if interrupted:
        raise typer.Exit(INTERRUPTED)


def _solver(problem: str, noise: float, evolution: EvolutionOptions) -> Any:
    kind, _, name = problem.partition(":")
    if kind != "gym":
        from parsimon.xcs.solving import new_solver

        return new_solver(problem, noise=noise, seed=evolution.seed, changes=evolution.given())
    from parsimon.agents.solver import GymSolver

    if noise:
        raise InputError("--noise does not apply to an environment.")
    return GymSolver(name, evolution.seed, evolution.given())
