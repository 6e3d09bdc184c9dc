"""The takeover commands' settings and results, in words."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from parsimon.takeover.contest import Contest


def setting(contest: "Contest") -> list[str]:
    """Two sentences that say what is modelled."""
    matches = "always matches"
    if contest.rho_m < 1:
        matches = f"matches {percent(contest.rho_m)} of the time"
    if contest.niches == 1:
        start = f"In a niche of {contest.n:,}, the best rule"
    else:
        start = (
            f"In a population of {contest.n:,}, the best rule of each of {contest.niches:,} niches"
        )
    return [
        f"{start} starts at {percent(contest.p0)}.",
        f"The rival is {contest.rho:g} times as accurate, and {matches}.",
    ]


def offspring(time: float | None) -> str:
    return "never" if time is None else f"{time:,.0f} offspring"


def percent(share: float) -> str:
    """Three digits, or as many more as keep a share that is nearly 1 from reading as 100%."""
    return f"{100 * share:.{6 if share > 0.999 else 3}g}%"
