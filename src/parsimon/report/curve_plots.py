"""The report's plot of what is gained or lost with other numbers or costs of features."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from parsimon.feature_selection.choosing import Step
from parsimon.report.figures import COLORS, GREY, figure_svg, new_figure

# Narrow enough for its labels to be read on a phone.
_SIZE = (4.6, 2.4)


def curve_plot(steps: Sequence[Step], chosen: int, measure: str, priced: bool) -> str:
    """Scores are drawn as differences from the chosen step's, with one standard error."""
    in_points = measure.endswith("accuracy")
    places = [step.cost if priced else len(step.features) for step in steps]
    scores, errors = np.array([step[2:] for step in steps]).T * (100 if in_points else 1)
    changes = scores - scores[chosen]
    with new_figure(size=_SIZE) as (figure, [axes]):
        axes.axhline(0, color=GREY, linestyle=":")
        axes.fill_between(places, changes - errors, changes + errors, alpha=0.15, linewidth=0)
        axes.plot(places, changes, marker="o", markersize=3.5)
        axes.plot(places[chosen], 0, "o", color=COLORS[1], markersize=8)
        axes.set_xlabel("Total cost" if priced else "Number of features")
        axes.set_ylabel(f"Points of {measure}" if in_points else f"Gain in {measure}")
        axes.xaxis.set_major_locator(
            MaxNLocator(8, steps=[1, 2, 5, 10], integer=not priced, min_n_ticks=1)
        )
    return figure_svg(figure)
