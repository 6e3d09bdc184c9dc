"""How the solution of a single-step problem is shown."""

from collections.abc import Iterator
from typing import Any

from parsimon.cli.commands.solve.common import population_lines, run_keys, speed_line
from parsimon.wording import percent
from parsimon.xcs.single_step.solver import Solution


def keys(solution: Solution) -> dict[str, Any]:
    return run_keys(solution)


def lines(solution: Solution) -> Iterator[str]:
    if solution.solved_at:
        yield f"Solved {solution.problem} in {solution.solved_at:,} explore trials."
    else:
        last = f": {percent(solution.curve[-1].accuracy)} right" if solution.curve else ""
        yield f"Did not solve {solution.problem} in {solution.trials:,} explore trials{last}."
    yield speed_line(solution.trials, "trial", solution.seconds)
    yield from population_lines(solution.population)


def figure(solution: Solution) -> Any:
    from parsimon.report.learning_curve import learning_curve

    return learning_curve(solution)
