"""The options that the takeover commands share."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from parsimon.takeover.contest import Contest

Selection = Annotated[
    str | None,
    Option(
        metavar="roulette|tournament",
        help="How parents are chosen. By default a tournament if --s is given, else roulette.",
    ),
]
Goal = Annotated[
    float, Option("--p", help="The share that counts as takeover, of all best rules together.")
]


@dataclass(frozen=True)
class ContestOptions:
    n: Annotated[
        int,
        Option("--n", help="The niche's size; with several niches, the population they share."),
    ] = 1000
    p0: Annotated[float, Option(help="The share that each best rule starts with.")] = 0.01
    rho: Annotated[float, Option(help="The rival's accuracy divided by the best rule's.")] = 0.5
    s: Annotated[float | None, Option("--s", help="The tournament size.  [default: 2]")] = None
    rho_m: Annotated[
        float, Option(help="The chance that the rival matches when the best rule does.")
    ] = 1.0
    niches: Annotated[int, Option(help="The number of niches that the rival overlaps.")] = 1
    corrected: Annotated[
        bool,
        Option(
            "--corrected",
            help="Model the fitness that the best rule gains while it matches alone "
            "(roulette, with --rho-m below 1).",
        ),
    ] = False

    def contest(self, selection: str | None) -> "Contest":
        from parsimon.takeover.contest import Contest

        return Contest.from_arguments(selection, **asdict(self))


@dataclass(frozen=True)
class RunOptions:
    runs: Annotated[int, Option(help="The number of runs behind each curve.")] = 50
    deletion: Annotated[
        str, Option(metavar="uniform|vote", help="Delete at random, or by XCS's deletion vote.")
    ] = "uniform"
    seed: Annotated[int, Option(help="The same seed gives the same result, on any cores.")] = 0
    jobs: Annotated[int | None, Option(min=1, help="The cores to use.  [default: all]")] = None

    def keywords(self) -> dict[str, Any]:
        """The settings of an `Experiment`."""
        return {"runs": self.runs, "deletion": self.deletion, "seed": self.seed}
