"""`parsimon takeover compare`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from parsimon.cli.commands.takeover.options import ContestOptions, Goal
from parsimon.cli.commands.takeover.wording import offspring, percent, setting
from parsimon.cli.groups import JsonFlag
from parsimon.cli.terminal import aligned, print_json, print_lines, print_notices

if TYPE_CHECKING:
    from parsimon.takeover.advice import Comparison, Prospect


def compare(
    options: ContestOptions,
    p: Goal = 0.99,
    risk: Annotated[
        float, Option(help="The chance of losing a best rule that you accept, from 0 to 1.")
    ] = 0.01,
    json: JsonFlag = False,
) -> None:
    """Compare the two schemes, and find safe settings.

    Names the smallest tournament and the smallest population that keep the risk of losing the
    best rule within --risk, both by the model and in runs of the real operators.
    """
    from parsimon.takeover import advice

    contest = options.contest(None)
    comparison = advice.compare(contest, p, risk)
    if json:
        settings = {**asdict(contest), "p": p, "risk": risk}
        del settings["selection"]
        print_json(
            {
                "roulette": _keys(comparison.roulette),
                "tournament": _keys(comparison.tournament),
                "smallest_tournament": comparison.smallest_tournament,
                "exact": contest.niches == 1,
                "notices": comparison.notices,
                "settings": settings,
            }
        )
    else:
        print_lines([*setting(contest), "", *_table(comparison, p), "", *_advice(comparison, risk)])
    print_notices(comparison.notices)


def _keys(prospect: "Prospect") -> dict[str, Any]:
    return {
        "time": prospect.time,
        "risk": prospect.risk,
        "runs_lost": prospect.runs[0],
        "runs": prospect.runs[1],
        "smallest_population": prospect.smallest_population,
        "reasons": {"time": prospect.reason} if prospect.reason else {},
    }


def _table(comparison: "Comparison", p: float) -> list[str]:
    both = comparison.roulette, comparison.tournament
    rows = [
        ["", *(each.contest.scheme for each in both)],
        [f"Time to reach {percent(p)}", *(offspring(each.time) for each in both)],
        ["Risk of losing a best rule", *(percent(each.risk) for each in both)],
        ["Lost by the real operators", *("{:,} of {:,}".format(*each.runs) for each in both)],
    ]
    reasons = dict.fromkeys(each.reason for each in both if each.reason)
    return aligned(rows, "<>>") + (["", *reasons] if reasons else [])


def _advice(comparison: "Comparison", risk: float) -> Iterator[str]:
    from parsimon.takeover.advice import LARGEST_POPULATION

    contest, size = comparison.tournament.contest, comparison.smallest_tournament
    room = "niche" if contest.niches == 1 else "population"
    yield f"To keep the risk within {percent(risk)}:"
    advice = f"use a tournament of at least {size:,}" if size else "no tournament is enough"
    yield f"  In a {room} of {contest.n:,}, {advice}."
    for prospect in (comparison.tournament, comparison.roulette):
        scheme = "roulette" if prospect is comparison.roulette else f"a {contest.scheme}"
        if n := prospect.smallest_population:
            copies = round(contest.p0 * n)
            advice = f"use a {room} of at least {n:,} (starting copies: {copies:,})"
        else:
            advice = f"no {room} up to {LARGEST_POPULATION:,} is enough"
        yield f"  With {scheme}, {advice}."
    yield "`parsimon takeover simulate` tries a setting on the real XCS operators."
