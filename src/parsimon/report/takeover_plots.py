"""The best rule's share over time: experiments as dots in their band, and theory as lines."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from parsimon.report.figures import COLORS, GREY, new_figure
from parsimon.takeover.contest import Contest
from parsimon.takeover.experiment import Experiment, Simulation
from parsimon.takeover.observation import Observation
from parsimon.takeover.paper import Curve, PaperFigure

_MARKERS = "os^D"
_DOTS: dict[str, Any] = {"linestyle": "none", "markersize": 3.5}
_LINE: dict[str, Any] = {"linewidth": 1.2}
_DASHES: dict[str, Any] = {**_LINE, "linestyle": "--"}
_VISIBLE_GAP = 0.005


def simulation_figure(experiment: Experiment, simulation: Simulation) -> Figure:
    contest = experiment.contest
    runs = f"{simulation.runs:,}"
    if simulation.runs < experiment.runs:
        runs = f"only {runs} of {experiment.runs:,}"
    with new_figure() as (figure, [axes]):
        _draw_runs(axes, simulation, 0, f"mean of {runs} runs, with its 95% band")
        axes.plot(simulation.offspring, simulation.model, color=COLORS[0], label="model", **_LINE)
        axes.plot(
            simulation.offspring,
            simulation.lost,
            color=COLORS[1],
            label="runs that lost a best rule",
            **_DASHES,
        )
        _frame(axes, "Offspring", "Share")
        axes.set_title(
            f"{contest.scheme.capitalize()}, {experiment.deletion} deletion\n"
            f"n = {contest.n:,}, P0 = {contest.p0:g}, ρ = {contest.rho:g}, "
            f"ρm = {contest.rho_m:g}, niches = {contest.niches:,}"
        )
        figure.legend(loc="outside lower center", ncols=3)
    return figure


def observation_figure(title: str, observations: Sequence[Observation]) -> Figure:
    with new_figure(size=(6.4, 4.2)) as (figure, [axes]):
        for place, seen in enumerate(observations):
            scheme, n, rho = seen.contest.scheme, seen.contest.n, seen.contest.rho
            _draw_runs(axes, seen, place, f"{scheme}: {seen.lasted:,} rules, 95% band")
            label = f"its model, at n = {n:,} and ρ = {rho:.2g}"
            axes.plot(seen.offspring, seen.model, color=COLORS[place], label=label, **_LINE)
        _frame(axes, "Offspring in the niche since the rule's birth", "Its share of the niche")
        axes.set_title(f"The best rules in whole runs: {title}")
        figure.legend(loc="outside lower center", ncols=2)
    return figure


def paper_figure(layout: PaperFigure, panels: Sequence[Sequence[Curve]], deletion: str) -> Figure:
    contest, simulation, _ = panels[0][0]
    size = (2.4 + 3.4 * len(panels), 3.9)
    with new_figure(1, len(panels), size=size, sharey=True) as (figure, all_axes):
        for axes, panel, curves in zip(all_axes, layout.panels, panels, strict=True):
            _draw_panel(axes, curves)
            axes.set_title(panel.title)
        figure.suptitle(
            f"Figure {layout.number}. {layout.title}\n"
            f"N = {contest.n:,}, P0 = {contest.p0:g}, {deletion} deletion"
        )
        key = [
            Line2D(
                [], [], marker="o", label=f"mean of {simulation.runs:,} runs, 95% band", **_DOTS
            ),
            Line2D([], [], label="the paper's model", **_LINE),
        ]
        if any(_models_differ(curve) for curves in panels for curve in curves):
            name = "overlapping niches" if contest.niches > 1 else "corrected generality"
            key.append(Line2D([], [], label=f"model of {name}", **_DASHES))
        for line in key:
            line.set_color(GREY)
        figure.legend(handles=key, loc="outside lower center", ncols=len(key))
    return figure


def _draw_panel(axes: Axes, curves: Sequence[Curve]) -> None:
    for place, curve in enumerate(curves):
        contest, simulation, paper = curve
        _draw_runs(axes, simulation, place, _label(contest, simulation))
        axes.plot(simulation.offspring, paper, color=COLORS[place], **_LINE)
        if _models_differ(curve):
            axes.plot(simulation.offspring, simulation.model, color=COLORS[place], **_DASHES)
    _frame(axes, "Offspring in the niche", "The best rule's share of its niche")
    axes.label_outer()
    axes.legend(loc="lower right")


def _draw_runs(axes: Axes, simulation: Simulation | Observation, place: int, label: str) -> None:
    """`place` picks the colour and marker, and staggers the dots so that none hides another."""
    times, color = simulation.offspring, COLORS[place]
    axes.fill_between(times, simulation.low, simulation.high, color=color, alpha=0.2, linewidth=0)
    axes.plot(
        times,
        simulation.mean,
        color=color,
        marker=_MARKERS[place],
        markevery=(place, len(_MARKERS)),
        label=label,
        **_DOTS,
    )


def _frame(axes: Axes, xlabel: str, ylabel: str) -> None:
    axes.set(xlabel=xlabel, ylabel=ylabel, xmargin=0, ylim=(-0.02, 1.02))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 4, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _label(contest: Contest, simulation: Simulation) -> str:
    name = f"roulette, ρ = {contest.rho:g}" if contest.selection == "roulette" else contest.scheme
    return f"{name}\n(lost in {simulation.lost[-1]:.0%})" if simulation.lost[-1] else name


def _models_differ(curve: Curve) -> bool:
    return bool(np.abs(curve.paper - curve.simulation.model).max() > _VISIBLE_GAP)
