"""What an agent earned as it learnt."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from parsimon.agents.solver import GymSolution
from parsimon.report.figures import GREY, new_figure


def return_curve(solution: GymSolution) -> Figure:
    steps = [point.trials for point in solution.agent.curve_]
    returns = [point.mean_return for point in solution.agent.curve_]
    with new_figure() as (figure, [axes]):
        axes.plot(steps, returns, ".", label="each check")
        axes.step(
            steps, np.maximum.accumulate(returns), where="post", label="the best, which is kept"
        )
        if solution.goal is not None:
            axes.axhline(solution.goal, color=GREY, linestyle="--", zorder=1, label="goal")
        axes.set(xlabel="Explore steps", ylabel="Mean return")
        axes.set_xlim(left=0)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.set_title(f"{solution.problem}: {solution.mean_return:.4g} on new episodes")
        figure.legend(loc="outside lower center", ncols=3)
    return figure
