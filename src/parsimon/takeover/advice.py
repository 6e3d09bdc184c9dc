"""Forecast a contest with every model, and find the settings that keep its best rule."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from parsimon.errors import InputError, check_number
from parsimon.takeover import chain, mean_field
from parsimon.takeover.contest import Contest

LARGEST_POPULATION = 1_000_000
"""No larger population is recommended."""

_LEAST_LEAD = 50  # of n(1 − ρ); below it, simulated tournaments lose markedly more than the chain


class Forecast(NamedTuple):
    """Each value is None where it is infinite or undefined, and `reasons` then says why."""

    time: float | None
    extinction_probability: float | None
    expected_time: float | None
    reasons: dict[str, str]
    notices: list[str]


class Prospect(NamedTuple):
    """How one selection scheme fares."""

    contest: Contest
    time: float | None
    reason: str | None
    """Why `time` is None."""
    risk: float
    smallest_population: int | None


class Comparison(NamedTuple):
    roulette: Prospect
    tournament: Prospect
    smallest_tournament: int | None
    notices: list[str]


def forecast(contest: Contest, p: float) -> Forecast:
    time, reason = _time_or_reason(contest, p)
    reasons = {"time": reason} if reason else {}
    if refusal := chain.refusal(contest):
        reasons |= {"extinction_probability": refusal, "expected_time": refusal}
        return Forecast(time, None, None, reasons, [])
    if contest.copies == 0:
        reasons["expected_time"] = "p0 × n rounds to 0 copies, so there is no best rule to spread."
        return Forecast(time, 1.0, None, reasons, [])
    risk, mean_time = chain.extinction_probability(contest, p), chain.expected_time(contest, p)
    return Forecast(time, risk, mean_time, reasons, _cautions(contest))


def compare(contest: Contest, p: float, risk: float) -> Comparison:
    """Both schemes in `contest`, and what keeps the chance of losing a best rule within `risk`."""
    contest.check_goal(p)
    check_number("n", contest.n, 2, LARGEST_POPULATION)
    check_number("risk", risk, 0, 1, above=True)
    contest.check_copies()
    if contest.copies >= chain.goal_copies(contest, p):
        raise InputError("The best rule starts at its goal. Lower p0, or raise p or n.")
    roulette, tournament = (
        _prospect(replace(contest, selection=selection), p, risk)
        for selection in ("roulette", "tournament")
    )
    size = _first(lambda s: _is_safe(replace(tournament.contest, s=s), p, risk), contest.n)
    smallest = min(contest.n, tournament.smallest_population or contest.n)
    return Comparison(
        roulette, tournament, size, _cautions(replace(tournament.contest, n=smallest))
    )


def _cautions(contest: Contest) -> list[str]:
    """Where the chain is known to differ from the real operators."""
    cautions = []
    if contest.niches > 1:
        cautions.append("With several niches the risks are estimates, not exact.")
    similar = 0.5 < contest.rho < 1 and contest.n * (1 - contest.rho) < _LEAST_LEAD
    if similar and contest.selection == "tournament":
        cautions.append(
            f"At n = {contest.n:,}, fitness lags too much to rank such similar rules reliably: "
            "a real tournament is slower and riskier than its model."
        )
    if 0 < contest.rho_m < 1:
        cautions.append(
            "XCS breeds in pairs and the model one at a time. With rho_m below 1, a small risk "
            "can really be several times higher."
        )
    return cautions


def _time_or_reason(contest: Contest, p: float) -> tuple[float | None, str | None]:
    time = mean_field.takeover_time(contest, p)
    return (time, None) if math.isfinite(time) else (None, mean_field.obstacle(contest, p))


def _prospect(contest: Contest, p: float, risk: float) -> Prospect:
    return Prospect(
        contest,
        *_time_or_reason(contest, p),
        chain.risk_of_loss(contest, p),
        _smallest_population(contest, p, risk),
    )


def _smallest_population(contest: Contest, p: float, risk: float) -> int | None:
    """The risk is a sawtooth in n: it drops with each starting copy, and may rise in between.

    So the search is first over copies, and then over the sizes that have one copy fewer.
    """
    sizes = range(LARGEST_POPULATION)

    def first_size(copies: int) -> int:
        return bisect_left(sizes, copies, lo=2, key=lambda n: round(contest.p0 * n))

    def is_safe(n: int) -> bool:
        return _is_safe(replace(contest, n=n), p, risk)

    most = round(contest.p0 * LARGEST_POPULATION)
    copies = _first(lambda copies: is_safe(first_size(copies)), most)
    if copies is None:
        return None
    return bisect_left(sizes, True, first_size(copies - 1), first_size(copies), key=is_safe)


def _is_safe(contest: Contest, p: float, risk: float) -> bool:
    has_room = contest.copies < chain.goal_copies(contest, p)  # else rounding alone would win
    return has_room and chain.risk_of_loss(contest, p) <= risk


def _first(holds: Callable[[int], bool], limit: int) -> int | None:
    """The least number from 1 to `limit` for which `holds`, which then holds for all above it."""
    low, high = 1, 1
    while not holds(high):
        if high >= limit:
            return None
        low, high = high + 1, min(2 * high, limit)
    return bisect_left(range(high), True, lo=low, key=holds)
