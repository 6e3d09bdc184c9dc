"""The plot of the features' weights, ranked."""

from collections.abc import Hashable, Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from parsimon.report.figures import new_figure
from parsimon.wording import printable

_MOST_BARS, _LONGEST_NAME = 70, 40


def weight_figure(
    weights: Mapping[Hashable, float],
    intervals: Mapping[Hashable, tuple[float, float]],
    title: str,
    member: str,
) -> Figure:
    """Exact weights have no `intervals`."""
    names = sorted(weights, key=lambda name: -weights[name])[:_MOST_BARS]
    shares = np.array([weights[name] for name in names])
    with new_figure(size=(6.4, 1.4 + 0.16 * len(names))) as (figure, [axes]):
        errors = (
            abs(np.array([intervals[name] for name in names]).T - shares) if intervals else None
        )
        axes.barh(range(len(names)), shares, xerr=errors, error_kw={"linewidth": 1})
        axes.set_yticks(range(len(names)), [printable(str(name))[:_LONGEST_NAME] for name in names])
        axes.set_ylim(len(names), -1)
        axes.grid(False, axis="y")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        some = f" (the first {len(names)} of {len(weights):,})" * (len(weights) > len(names))
        marks = ", with 95% intervals" * bool(intervals)
        axes.set_xlabel(f"Share of the sets that hold each {member}{some}{marks}")
        figure.suptitle(title)
    return figure
