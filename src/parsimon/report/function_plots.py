"""A run of XCSF: how its error fell, and the boxes that its rules cover."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from parsimon.report.figures import COLORS, new_figure
from parsimon.xcs.functions.solver import FunctionSolution

_BOXES_DRAWN = 200
_PIXELS = 200


def function_figure(solution: FunctionSolution) -> Figure:
    """For a function of two inputs."""
    with new_figure(2, 2, size=(9.0, 7.4)) as (figure, [errors, rules, boxes, residuals]):
        _draw_curves(errors, rules, solution)
        _draw_maps(boxes, residuals, solution)
        _draw_boxes(boxes, solution)
        figure.suptitle(
            f"{solution.problem}, {solution.function_settings.update.upper()}, "
            f"N = {solution.settings.population_size:,}: mean absolute error {solution.mae:.2g}"
        )
    return figure


def _draw_curves(errors: Axes, rules: Axes, solution: FunctionSolution) -> None:
    trials = [point.trials for point in solution.curve]
    marker = "." if len(trials) < 30 else None
    errors.plot(trials, [point.mae for point in solution.curve], marker=marker)
    errors.set(ylabel="Mean absolute error", ylim=(0, None))
    rules.plot(trials, [point.rules for point in solution.curve], color=COLORS[1], marker=marker)
    rules.set(ylabel="Distinct rules", ylim=(0, None))
    for axes in (errors, rules):
        axes.set(xlabel="Trials", xlim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _draw_maps(predictions: Axes, residuals: Axes, solution: FunctionSolution) -> None:
    function = solution.function
    (left, right), (bottom, top) = function.bounds.tolist()
    sides = np.linspace(left, right, _PIXELS), np.linspace(bottom, top, _PIXELS)
    grid = np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, 2)
    predicted = solution.predict(grid)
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


def _draw_boxes(axes: Axes, solution: FunctionSolution) -> None:
    population = solution.population
    rectangles = [
        Rectangle((left, bottom), right - left, top - bottom)
        for (left, right), (bottom, top) in (box.bounds for box in population[:_BOXES_DRAWN])
    ]
    outlines = PatchCollection(rectangles, facecolor="none", edgecolor="white", linewidth=0.4)
    axes.add_collection(outlines, autolim=False)
    which = "its" if len(population) == len(rectangles) else f"the {len(rectangles)} most copied"
    axes.set_title(f"Prediction, and {which} rules")
