"""Forecast a contest with every model, and find the settings that keep its best rule.

The chain proposes a setting, and runs of the real operators must bear it out. They lose more best
rules than the chain where fitness lags behind numerosity, and because they breed in pairs.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from parsimon.errors import InputError, check_number
from parsimon.takeover import chain, mean_field
from parsimon.takeover.contest import Contest

LARGEST_POPULATION = 1_000_000
"""No larger population is recommended."""

_LOSSES_EXPECTED = 400  # in the runs of one setting, at the risk that is asked for
_MOST_EVENTS = 2_000_000  # of those runs together, so that advice takes seconds
_GROWTH = 1.2  # from a setting that failed to the next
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
    runs: tuple[int, int]
    """Those of the real operators that lost a best rule, and all."""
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
    sizes = (replace(tournament.contest, s=s) for s in _growing(size, contest.n))
    found = next((each for each in sizes if _is_borne_out(each, p, risk)), None)
    advised = [
        replace(each.contest, n=n)
        for each in (roulette, tournament)
        if (n := each.smallest_population)
    ]
    notices = ["With several niches the risks are estimates, not exact."] * (contest.niches > 1)
    unchecked = (e for e in (found, *advised) if e and not _chain_holds(e))
    if any(risk * _runs(each, p, risk)[1] < 3 for each in unchecked):
        notices.append("Too few runs were made to show so small a risk. It is the chain's.")
    return Comparison(roulette, tournament, int(found.s) if found else None, notices)


def _cautions(contest: Contest) -> list[str]:
    """Where the chain is known to differ from the real operators."""
    cautions = []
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
        _runs(contest, p, risk),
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
    least = bisect_left(sizes, True, first_size(copies - 1), first_size(copies), key=is_safe)
    larger = map(first_size, _growing(round(contest.p0 * least) + 1, most))
    borne_out = (n for n in (least, *larger) if _is_borne_out(replace(contest, n=n), p, risk))
    return next(borne_out, None)


def _growing(start: int | None, limit: int) -> Iterator[int]:
    while start and start <= limit:
        yield start
        start = math.ceil(_GROWTH * start)


def _chain_holds(contest: Contest) -> bool:
    """Roulette reads F itself, and one niche that always matches gains nothing from pairs."""
    return contest.selection == "roulette" and contest.rho_m == contest.niches == 1


def _is_borne_out(contest: Contest, p: float, risk: float) -> bool:
    """Whether the runs lose less than `risk`, by two standard errors."""
    if not _is_safe(contest, p, risk) or _chain_holds(contest):
        return _is_safe(contest, p, risk)
    lost, runs = _runs(contest, p, risk)
    return lost + 2 * math.sqrt(lost) <= risk * runs or risk == 1


@lru_cache(64)
def _runs(contest: Contest, p: float, risk: float) -> tuple[int, int]:
    """A run ends well beyond the copies from which the chain sees a hundredth of `risk`."""
    from parsimon.takeover.breeding import losses

    def is_out_of_danger(copies: int) -> bool:
        start = min(max(copies, contest.copies) / contest.n, 1 / contest.niches)
        return chain.risk_of_loss(replace(contest, p0=start), p) <= risk / 100

    goal = chain.goal_copies(contest, p)
    copies = max(_first(is_out_of_danger, goal) or goal, contest.copies + 1)
    safe = contest.niches * min(max(2 * copies, 20), (copies + goal) // 2)
    runs = min(math.ceil(_LOSSES_EXPECTED / risk), _MOST_EVENTS)
    return losses(replace(contest, s=math.floor(contest.s)), safe, runs, _MOST_EVENTS)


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
