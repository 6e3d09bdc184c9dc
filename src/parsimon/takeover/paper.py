"""Figures 1 to 6 of Orriols-Puig et al. (GECCO 2007), as experiments.

The paper states neither N nor P0. N = 1000 and P0 = 0.01 are inferred from its remark that
roulette at ρ = 0.9 reaches 5% after 16,000 activations; its two-niche results need P0 = 0.1.
"""

from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from parsimon.takeover.breeding import Trace
from parsimon.takeover.contest import Contest
from parsimon.takeover.experiment import DECIMALS, Experiment, Series, Simulation
from parsimon.takeover.mean_field import share_over_time

Runner = Callable[[Experiment], Iterable[Trace]]


class Panel(NamedTuple):
    title: str
    offspring: int
    contests: list[Contest]


class PaperFigure(NamedTuple):
    number: int
    title: str
    panels: list[Panel]


class Curve(NamedTuple):
    """With several niches, shares and offspring are those of one niche, as in the paper."""

    contest: Contest
    simulation: Simulation
    paper: Series
    """The share by the paper's own equations, which know of one niche and no correction."""

    def rows(self) -> list[dict[str, Any]]:
        settings = asdict(self.contest)
        if self.contest.selection == "roulette":
            settings["s"] = None
        pairs = zip(self.simulation.rows(), self.paper.round(DECIMALS).tolist(), strict=True)
        return [{**settings, **row, "paper": share} for row, share in pairs]


def _roulettes(*ratios: float, **settings: Any) -> list[Contest]:
    return [Contest("roulette", rho=rho, corrected=True, **settings) for rho in ratios]


def _tournaments(*sizes: int, rho: float = 0.01, **settings: Any) -> list[Contest]:
    return [Contest("tournament", s=s, rho=rho, **settings) for s in sizes]


def _both_schemes(rho: float) -> list[Contest]:
    return _roulettes(rho) + _tournaments(2, 3, 9, rho=rho)


FIGURES = (
    PaperFigure(1, "One niche", [Panel("ρ = 0.01", 10_000, _both_schemes(0.01))]),
    PaperFigure(
        2,
        "One niche, with a rival that is nearly as accurate",
        [
            Panel("(a) ρ = 0.5", 16_000, _both_schemes(0.5)),
            Panel("(b) ρ = 0.9", 100_000, _both_schemes(0.9)),
        ],
    ),
    PaperFigure(
        3,
        "Two niches, roulette",
        [
            Panel("(a) A weak rival", 12_000, _roulettes(0.01, 0.2, niches=2, p0=0.1)),
            Panel("(b) A stronger rival", 32_000, _roulettes(0.3, 0.4, niches=2, p0=0.1)),
        ],
    ),
    PaperFigure(
        4,
        "Two niches, tournament, ρ = 0.01",
        [
            Panel("(a) A large tournament", 12_000, _tournaments(9, niches=2, p0=0.1)),
            Panel("(b) Small tournaments", 32_000, _tournaments(2, 3, niches=2, p0=0.1)),
        ],
    ),
    PaperFigure(
        5,
        "A less general rival, roulette",
        [
            Panel("(a) ρm = 0.1", 6_000, _roulettes(0.01, 0.5, 0.9, rho_m=0.1)),
            Panel("(b) ρm = 0.9", 30_000, _roulettes(0.01, 0.5, 0.9, rho_m=0.9)),
        ],
    ),
    PaperFigure(
        6,
        "A less general rival, tournament, ρ = 0.01",
        [
            Panel("(a) ρm = 0.1", 6_000, _tournaments(2, 3, 9, rho_m=0.1)),
            Panel("(b) ρm = 0.9", 8_000, _tournaments(2, 3, 9, rho_m=0.9)),
        ],
    ),
)


def reproduce(figure: PaperFigure, run: Runner, **settings: Any) -> list[list[Curve]]:
    """The curves of each panel. `run` carries out an `Experiment`, made with `settings`."""
    return [
        [
            curve(Experiment(each, offspring=panel.offspring, **settings), run)
            for each in panel.contests
        ]
        for panel in figure.panels
    ]


def curve(experiment: Experiment, run: Runner = Experiment.traces) -> Curve:
    simulation = experiment.summary(run(experiment), per_niche=True)
    alone = replace(experiment.contest, niches=1, p0=simulation.model[0], corrected=False)
    return Curve(experiment.contest, simulation, share_over_time(alone, simulation.offspring))
