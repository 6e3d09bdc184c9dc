"""The learning curves of one run of XCS or of many, and what one run has found."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from parsimon.report.figures import COLORS, GREY, new_figure
from parsimon.wording import counted
from parsimon.xcs.experiments import SHARES, RunSet, Variant, variants_of

if TYPE_CHECKING:  # a run loads the kernels of its own kind alone
    from parsimon.xcs.functions.run import FunctionRun
    from parsimon.xcs.multi_step.run import MazeRun

_PANELS = {
    "accuracy": "Exploit trials right",
    "mean_steps": "Mean steps to food",
    "mean_return": "Mean return",
    "system_error": "System error",
    "optimal": "Optimal rules found",
    "rules": "Macro-classifiers",
    "numerosity": "Micro-classifiers",
    "generality": "Generality",
}
_LINE_STYLES = ("-", "--", ":", "-.")
_BOXES_DRAWN = 200
_PIXELS = 200


def run_figure(found: Any) -> Figure:
    """`found` is a `RunSet` or one run, and has a curve. A function must have two inputs."""
    variants = [each for each in variants_of(found) if each.curve]
    kind = "several" if isinstance(found, RunSet) else found.problem.partition(":")[0]
    names = [name for name in _PANELS if name in variants[0].curve[0]]
    count = len(names) + {"maze": 1, "function": 2}.get(kind, 0)
    columns = 2 if count == 4 else 3
    with new_figure(2, columns, size=(3.5 * columns, 6.0)) as (figure, panels):
        by_name, spare = dict(zip(names, panels, strict=False)), panels[len(names) :]
        _draw_curves(by_name, variants)
        for axes in panels[count:]:
            axes.remove()
        if kind == "several":
            figure.suptitle(f"{found.problem}: mean of {_runs(variants)}, with its 95% band")
            if variants[0].name:
                entries = panels[0].get_legend_handles_labels()
                figure.legend(*entries, loc="outside lower center", ncols=columns)
            return figure
        outcome = "not solved" if found.solved_at is None else f"solved at {found.solved_at:,}"
        if kind == "maze":
            panels[0].axhline(found.optimum, color=GREY, linestyle="--", zorder=1)
            outcome = f"{found.mean_steps:.2f} steps, against an optimum of {found.optimum:.2f}"
            _draw_policy(spare[0], found)
        elif kind == "function":
            outcome = f"mean absolute error {found.mae:.2g}"
            _draw_maps(spare[0], spare[1], found)
            _draw_boxes(spare[0], found)
        elif kind == "gym":
            best = max(point.mean_return for point in found.curve)
            outcome = f"kept the policy that earned {best:.4g}"
            if found.goal is not None:
                panels[0].axhline(found.goal, color=GREY, linestyle="--", zorder=1)
        settings = found.settings
        figure.suptitle(
            f"{found.problem}, {settings.selection}, N = {settings.population_size:,}: {outcome}"
        )
    return figure


def _runs(variants: Sequence[Variant]) -> str:
    fewest, most = (pick(len(each.runs) for each in variants) for pick in (min, max))
    return (f"{fewest} to " if fewest < most else "") + counted(most, "run")


def _draw_curves(panels: dict[str, Axes], variants: Sequence[Variant]) -> None:
    clock = "episodes" if "mean_steps" in panels else "trials"
    for at, variant in enumerate(variants):
        curve, (turn, color) = variant.curve, divmod(at, len(COLORS))
        style = _LINE_STYLES[turn % len(_LINE_STYLES)] + "." * (len(curve) < 30)
        for name, axes in panels.items():
            keys = clock, name, f"{name}_low", f"{name}_high"
            times, mean, low, high = ([point[key] for point in curve] for key in keys)
            axes.plot(times, mean, style, color=COLORS[color], label=variant.name)
            axes.fill_between(times, low, high, color=COLORS[color], alpha=0.2, linewidth=0)
    for name, axes in panels.items():
        axes.set(xlabel=f"Explore {clock}", title=_PANELS[name], xlim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if name in SHARES:
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        elif name == "mean_steps":
            axes.set_yscale("log")
        elif name != "mean_return":
            axes.set_ylim(0, 1.03 * axes.get_ylim()[1])


def _draw_policy(axes: Axes, run: "MazeRun") -> None:
    from parsimon.xcs.multi_step.maze import DIRECTIONS, FOOD

    maze = run.maze
    squares = (maze.grid != ".").astype(int) + np.isin(maze.grid, list(FOOD))
    axes.imshow(squares, cmap=ListedColormap(["white", "#9ca3af", COLORS[2]]), vmin=0, vmax=2)
    moves = np.array(list(DIRECTIONS.values()))[run.policy]
    down, right = 0.7 * moves.T / np.hypot(*moves.T)
    shortest = maze.shortest_moves[np.arange(len(moves)), run.policy]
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


def _draw_maps(predictions: Axes, residuals: Axes, run: "FunctionRun") -> None:
    function = run.function
    (left, right), (bottom, top) = function.bounds.tolist()
    sides = np.linspace(left, right, _PIXELS), np.linspace(bottom, top, _PIXELS)
    grid = np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, 2)
    predicted = run.predict(grid)
    errors = abs(predicted - function.compute(grid))
    for axes, values, colors in ((predictions, predicted, "viridis"), (residuals, errors, "Reds")):
        image = axes.imshow(
            values.reshape(_PIXELS, _PIXELS),
            colors,
            origin="lower",
            extent=(left, right, bottom, top),
            aspect="auto",
        )
        axes.figure.colorbar(image)
        axes.set(xlabel="x", ylabel="y")
        axes.grid(False)
    residuals.set_title("Absolute error")


def _draw_boxes(axes: Axes, run: "FunctionRun") -> None:
    population = run.population
    rectangles = [
        Rectangle((left, bottom), right - left, top - bottom)
        for (left, right), (bottom, top) in (box.bounds for box in population[:_BOXES_DRAWN])
    ]
    outlines = PatchCollection(rectangles, facecolor="none", edgecolor="white", linewidth=0.4)
    axes.add_collection(outlines, autolim=False)
    which = "its" if len(population) == len(rectangles) else f"the {len(rectangles)} most copied"
    axes.set_title(f"Prediction, and {which} rules")
