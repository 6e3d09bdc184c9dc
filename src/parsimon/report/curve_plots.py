"""The two plots of the report: separation and accuracy against size or cost."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from parsimon.analysis.choosing.recommending import Recommendation
from parsimon.report.figures import COLORS, figure_svg, new_figure

# Narrow enough for its labels to be read on a phone.
_SIZE = (3.5, 2.3)


def separation_plot(found: Recommendation, priced: bool) -> str:
    with new_figure(size=_SIZE) as (figure, [axes]):
        _draw(axes, found, [point.separated for point in found.curve], priced)
    return figure_svg(figure)


def accuracy_plot(found: Recommendation, priced: bool) -> str:
    with new_figure(size=_SIZE) as (figure, [axes]):
        low, high = found.means - found.errors, found.means + found.errors
        steps = _draw(axes, found, found.means, priced)
        axes.fill_between(steps, low, high.clip(max=1), color=COLORS[0], alpha=0.15, linewidth=0)
    return figure_svg(figure)


def _draw(axes: Axes, found: Recommendation, shares: Any, priced: bool) -> Sequence[float]:
    steps = [point.cost if priced else len(point.features) for point in found.curve]
    chosen = found.curve.index(found.chosen)
    axes.plot(steps, shares, marker="o", markersize=3.5)
    axes.plot(steps[chosen], shares[chosen], "o", color=COLORS[1], markersize=8)
    axes.set_xlabel("Total cost" if priced else "Number of features")
    axes.xaxis.set_major_locator(
        MaxNLocator(6, steps=[1, 2, 5, 10], integer=not priced, min_n_ticks=1)
    )
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.6g}%")
    axes.set_yticks([tick for tick in axes.get_yticks() if 0 <= tick <= 1 + 1e-9])
    return steps
