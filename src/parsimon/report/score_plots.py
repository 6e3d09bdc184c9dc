"""Plots of how well predictions did: ROC, calibration, confusion, errors, and gains by size."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from parsimon.evaluation.gains import GainsCurve
from parsimon.evaluation.scores import NumberScores, Scores
from parsimon.report.figures import COLORS, GREY, new_figure
from parsimon.wording import percent, printable, quoted

if TYPE_CHECKING:
    from parsimon.feature_selection.choosing import Step

_PANEL = 3.5
_CURVE_SIZE = (4.6, 2.4)  # narrow enough for its labels to be read on a phone
_CLASSES_NAMED = 12
_CELLS = 28
_SHADES = LinearSegmentedColormap.from_list("rows", ["#a9d1ea", COLORS[0], "#002a42"])


def score_figure(
    scores: Scores | NumberScores,
    target: str,
    *,
    confusion: bool = True,
    gains: GainsCurve | None = None,
) -> Figure:
    """Side by side, each plot that these scores allow."""
    if isinstance(scores, NumberScores):
        with new_figure(1, 2, size=(2 * _PANEL, _PANEL)) as (figure, [left, right]):
            _draw_numbers(left, right, scores, printable(target))
        return figure
    wanted = (
        (_draw_confusion, confusion or None),
        (_draw_roc, scores.roc),
        (_draw_calibration, scores.calibration),
    )
    drawers = [draw for draw, data in wanted if data is not None]
    count = len(drawers) + bool(gains)
    with new_figure(1, count, size=(count * _PANEL, _PANEL)) as (figure, panels):
        for draw, axes in zip(drawers, panels, strict=False):
            draw(axes, scores)
        if gains:
            _draw_gains(panels[-1], gains)
    return figure


def curve_figure(steps: Sequence["Step"], chosen: int, measure: str, priced: bool) -> Figure:
    """Each step's score, as a difference from the chosen step's, with one standard error."""
    in_points = measure.endswith("accuracy")
    places = [step.cost if priced else len(step.features) for step in steps]
    scores, errors = np.array([step[2:] for step in steps]).T * (100 if in_points else 1)
    changes = scores - scores[chosen]
    with new_figure(size=_CURVE_SIZE) as (figure, [axes]):
        axes.axhline(0, color=GREY, linestyle=":")
        axes.fill_between(places, changes - errors, changes + errors, alpha=0.15, linewidth=0)
        axes.plot(places, changes, marker="o", markersize=3.5)
        axes.plot(places[chosen], 0, "o", color=COLORS[1], markersize=8)
        axes.set_xlabel("Total cost" if priced else "Number of features")
        axes.set_ylabel(f"Points of {measure}" if in_points else f"Gain in {measure}")
        axes.xaxis.set_major_locator(
            MaxNLocator(8, steps=[1, 2, 5, 10], integer=not priced, min_n_ticks=1)
        )
    return figure


def _draw_confusion(axes: Axes, scores: Scores) -> None:
    shares = scores.confusion / np.maximum(scores.confusion.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(title="Confusion", xlabel="Predicted", ylabel="True", xticks=[], yticks=[])
    axes.grid(False)
    if len(scores.classes) <= _CLASSES_NAMED:
        names = [quoted(name[:16])[1:-1] for name in scores.classes]
        axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
        axes.set_yticks(range(len(names)), names)
        for (row, column), count in np.ndenumerate(scores.confusion):
            color = "white" if shares[row, column] > 0.6 else "black"
            size = 9 if len(names) <= 6 else 6
            axes.text(column, row, f"{count:,}", ha="center", va="center", color=color, size=size)


def _draw_roc(axes: Axes, scores: Scores) -> None:
    assert scores.roc and scores.auc and scores.positive is not None
    _draw_unit_square(axes)
    axes.plot(*scores.roc)
    chosen = 1 - scores.specificities[scores.positive].value, scores.recalls[scores.positive].value
    axes.plot(*chosen, "o", color=COLORS[1], label="as the model decides")
    axes.legend(loc="lower right")
    axes.set(
        title=f"ROC for {quoted(scores.positive)}: AUC {scores.auc.value:.3f}",
        xlabel="False alarms (1 − specificity)",
        ylabel="Found (recall)",
    )


def _draw_calibration(axes: Axes, scores: Scores) -> None:
    assert scores.calibration is not None
    _draw_unit_square(axes)
    axes.plot(scores.calibration.given, scores.calibration.observed, marker="o", markersize=4)
    subject = "the predicted class" if scores.positive is None else quoted(scores.positive)
    axes.set(
        title=f"Calibration: off by {100 * scores.calibration.error:.1f} points",
        xlabel=f"Probability given to {subject}",
        ylabel="Share that had it",
    )


def _draw_gains(axes: Axes, gains: GainsCurve) -> None:
    own = gains.at(gains.top)
    _draw_unit_square(axes)
    axes.plot(gains.taken, gains.found)
    label = f"top {percent(gains.top)}: lift {own['lift']:.2f}"
    axes.plot(gains.top, own["found"], "o", color=COLORS[1], label=label)
    axes.legend(loc="lower right")
    axes.set(
        title=f"Gains: Kolmogorov–Smirnov {gains.ks:.3f}",
        xlabel="Rows taken, highest ranked first",
        ylabel=f"Share of {quoted(gains.positive)} found",
    )


def _draw_unit_square(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":")
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))


def _draw_numbers(left: Axes, right: Axes, scores: NumberScores, target: str) -> None:
    """As counts in cells: a dot for each row would put the rows' own values into the picture."""
    true, predicted = scores.true, scores.predicted
    cells: dict[str, Any] = {"gridsize": _CELLS, "mincnt": 1, "cmap": _SHADES, "linewidths": 0.1}
    left.hexbin(true, predicted, **cells)
    left.axline((true.mean(), true.mean()), slope=1, color=GREY, linestyle=":")
    fit = "" if scores.r2 is None else f": R² {scores.r2.value:.3f}"
    left.set(title=f"Predicted against actual{fit}", xlabel=f"Actual {target}", ylabel="Predicted")
    right.hexbin(predicted, true - predicted, **cells)
    right.axhline(0, color=GREY, linestyle=":")
    right.set(
        title=f"Errors: {scores.mae.value:,.4g} on average",
        xlabel=f"Predicted {target}",
        ylabel="Actual − predicted",
    )
