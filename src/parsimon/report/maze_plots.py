"""A run of XCS in a maze: how it learnt, and the move that it makes in each cell."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from parsimon.report.figures import COLORS, GREY, new_figure
from parsimon.xcs.multi_step.maze import DIRECTIONS, FOOD
from parsimon.xcs.multi_step.solver import MazeSolution


def maze_figure(solution: MazeSolution) -> Figure:
    with new_figure(1, 2, size=(9.0, 4.0)) as (figure, [curve, grid]):
        _draw_curve(curve, solution)
        _draw_policy(grid, solution)
        settings = solution.settings
        figure.suptitle(
            f"{solution.problem}, {settings.selection}, N = {settings.population_size:,}"
        )
    return figure


def _draw_curve(axes: Axes, solution: MazeSolution) -> None:
    episodes = [point.episodes for point in solution.curve]
    steps = [point.mean_steps for point in solution.curve]
    axes.plot(episodes, steps, marker="." if len(steps) < 30 else None, label="XCS")
    axes.axhline(solution.optimum, color=GREY, linestyle="--", zorder=1, label="optimum")
    if solution.solved_at:
        axes.axvline(solution.solved_at, color=GREY, linestyle=":", label="solved")
    axes.set(xlabel="Explore episodes", ylabel="Mean steps to food", yscale="log")
    axes.set_title(f"{solution.mean_steps:.2f} steps, against an optimum of {solution.optimum:.2f}")
    axes.set_xlim(left=0)
    axes.legend(loc="upper right")


def _draw_policy(axes: Axes, solution: MazeSolution) -> None:
    maze = solution.maze
    squares = (maze.grid != ".").astype(int) + np.isin(maze.grid, list(FOOD))
    axes.imshow(squares, cmap=ListedColormap(["white", "#9ca3af", COLORS[2]]), vmin=0, vmax=2)
    moves = np.array(list(DIRECTIONS.values()))[solution.policy]
    down, right = 0.7 * moves.T / np.hypot(*moves.T)
    shortest = maze.shortest_moves[np.arange(len(moves)), solution.policy]
    axes.quiver(
        *maze.cells.T[::-1],
        right,
        down,
        color=np.where(shortest, COLORS[0], COLORS[1]),
        angles="xy",
        pivot="middle",
        units="xy",
        scale=1,
        width=0.07,
    )
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(True)
    axes.set_title("Moves to the green food" + ("" if shortest.all() else "; orange is a detour"))
