"""How the solution of a maze is shown."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from parsimon.cli.commands.solve.common import population_lines, run_keys, speed_line
from parsimon.wording import counted
from parsimon.xcs.multi_step.maze import DIRECTIONS
from parsimon.xcs.multi_step.solver import MazeSolution

_LARGEST_SIDE_SHOWN = 40


def keys(solution: MazeSolution) -> dict[str, Any]:
    return run_keys(solution) | {
        "settings": asdict(solution.settings) | asdict(solution.episode_settings),
        "episodes": solution.episodes,
        "mean_steps": solution.mean_steps,
        "optimum": solution.optimum,
        "policy": solution.maze.drawn(solution.policy),
        "notices": solution.notices,
    }


def lines(solution: MazeSolution) -> Iterator[str]:
    outcome = "Solved" if solution.solved_at else "Did not solve"
    episodes = counted(solution.solved_at or solution.episodes, "explore episode")
    yield f"{outcome} {solution.problem} in {episodes}."
    yield f"Mean steps to food: {solution.mean_steps:.2f}. The optimum is {solution.optimum:.2f}."
    yield speed_line(solution.trials, "step", solution.seconds)
    if max(solution.maze.grid.shape) <= _LARGEST_SIDE_SHOWN:
        yield ""
        yield from (f"  {' '.join(row)}" for row in solution.maze.drawn(solution.policy))
    yield from population_lines(solution.population, list(DIRECTIONS))


def figure(solution: MazeSolution) -> Any:
    from parsimon.report.maze_plots import maze_figure

    return maze_figure(solution)
