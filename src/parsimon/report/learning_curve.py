"""The learning curve of a run of XCS."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from parsimon.report.figures import COLORS, GREY, new_figure
from parsimon.xcs.single_step.solver import Solution


def learning_curve(solution: Solution) -> Figure:
    """Accuracy above, and the size of the population below, against explore trials."""
    trials = [point.trials for point in solution.curve]
    marker = "." if len(trials) < 30 else None
    with new_figure(2, size=(6.4, 4.6), sharex=True) as (figure, [above, below]):
        above.plot(trials, [point.accuracy for point in solution.curve], marker=marker)
        above.set_ylabel("Exploit trials right")
        above.yaxis.set_major_formatter(PercentFormatter(1))
        below.plot(
            trials, [point.rules for point in solution.curve], color=COLORS[1], marker=marker
        )
        below.set(xlabel="Explore trials", ylabel="Distinct rules")
        below.set_xlim(left=0)
        below.set_ylim(bottom=0)
        below.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        for axis in (below.xaxis, below.yaxis):
            axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        outcome = "not solved"
        if solution.solved_at:
            outcome = f"solved at {solution.solved_at:,} trials"
            for axes in (above, below):
                axes.axvline(solution.solved_at, color=GREY, linestyle=":")
        settings = solution.settings
        above.set_title(
            f"{solution.problem}, {settings.selection}, N = {settings.population_size:,}: {outcome}"
        )
    return figure
