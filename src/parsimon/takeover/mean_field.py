"""The mean field dP/dt = (S − P)/n of Orriols-Puig et al. (GECCO 2007), sections 3 and 7."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import quad, solve_ivp
from scipy.optimize import brentq
from scipy.special import expit, logit

from parsimon.takeover.contest import Contest

_LOG_ODDS_LIMIT = 300.0  # past it nothing changes but the risk of underflow


def takeover_time(contest: Contest, p: float) -> float:
    """The offspring it takes the best rules to reach the share `p`; infinite if they never do."""
    contest.check_goal(p)
    if p == contest.start:
        return 0.0
    if obstacle(contest, p):
        return math.inf
    start, ratio = contest.start, contest.niches * contest.rho
    if contest.selection == "tournament" and contest.niches == 1:
        delay = tournament_delay(start, p, contest.draws - 1, contest.rho_m)
    elif contest.selection == "roulette" and ratio <= 1 and contest.climb == 0:
        delay = roulette_delay(start, p, ratio, contest.rho_m)
    else:
        integral = quad(lambda x: 1 / _growth(contest, x), logit(start), logit(p), epsrel=1e-10)
        return contest.n * integral[0]
    return contest.n * (_replacement_time(start, p) + delay)


def obstacle(contest: Contest, p: float) -> str | None:
    """Why the best rules never reach the share `p`, as a sentence; None if they do."""
    if p == contest.start:
        return None
    tournament = contest.selection == "tournament"
    if contest.rho_m == 1:
        if contest.niches == 1 and contest.rho == 1:
            return "The two rules are equally accurate and equally general, so neither gains."
        if tournament and contest.draws == 1:
            return "This tournament picks at random, since s or rho is 1."
        if not tournament and contest.niches * contest.rho >= 1:
            return (
                f"The rival breeds in all {contest.niches:,} niches, so roulette needs rho "
                f"below {1 / contest.niches:.4g}."
            )
    if contest.niches > 1 and _stalls(contest, p):
        if tournament and contest.rho_m == 1:
            return (
                f"The rival breeds in all {contest.niches:,} niches, so s must be above "
                f"{contest.niches:,}, or the best rules must start with more than "
                f"{threshold_share(contest):.4%} of the population."
            )
        return "The best rules and the rival settle into a balance below the share p."
    return "The share approaches 1 but never reaches it." if p == 1 else None


def share_over_time(contest: Contest, times: NDArray[np.float64]) -> NDArray[np.float64]:
    """The share of all best rules after each of `times` offspring."""
    if contest.start == 1:
        return np.full(times.shape, float(contest.start))
    turnovers, places = np.unique(times / contest.n, return_inverse=True)
    solution = solve_ivp(
        lambda _time, log_odds: [_growth(contest, log_odds[0])],
        (0, max(turnovers[-1], 1)),  # the solver stalls on a span of next to nothing
        [logit(contest.start)],
        method="LSODA",
        t_eval=turnovers,
        rtol=1e-12,
        atol=1e-12 + 1e-15 * turnovers[-1],  # rounding adds up over a very long span
    )
    return expit(solution.y[0])[places]


def threshold_share(contest: Contest) -> float:
    """The share of all best rules below which a tournament loses them, when rho_m is 1."""
    if contest.draws == 1:
        return 1.0
    if contest.draws >= contest.niches:
        return 0.0
    weakest = logit(_weakest_share(contest))
    if _growth(contest, weakest) >= 0:  # s is within rounding of the number of niches
        return 0.0
    if _growth(contest, _LOG_ODDS_LIMIT) <= 0:
        return 1.0
    return float(expit(brentq(lambda x: _growth(contest, x), weakest, _LOG_ODDS_LIMIT)))


def roulette_delay(p0: float, p: float, rho: float, rho_m: float) -> float:
    """Equations 6 and 12, per unit of n, less the time of a selection that never errs."""
    gain = math.log1p((1 - rho) * (p - p0) / ((1 - rho) * p0 + rho * (1 - rho_m)))
    return rho * rho_m / (1 - rho * rho_m) * (_replacement_time(p0, p) + gain)


def tournament_delay(p0: float, p: float, extra_draws: float, rho_m: float) -> float:
    """The second term of equations 8 and 13, per unit of n. `extra_draws` is s − 1."""
    if extra_draws == 0:
        return rho_m / (1 - rho_m) * _replacement_time(p0, p)
    log_missed = extra_draws * math.log1p(-p0)
    rise = -rho_m * math.exp(log_missed) * math.expm1(-extra_draws * _replacement_time(p0, p))
    return math.log1p(rise / (1 - rho_m - rho_m * math.expm1(log_missed))) / extra_draws


def _replacement_time(p0: float, p: float) -> float:
    """The time per unit of n when every offspring is the best rule: ln((1 − p0)/(1 − p))."""
    return math.log1p((p - p0) / (1 - p))


def _growth(contest: Contest, log_odds: float) -> float:
    """The rise of the best rules' log odds per n offspring. Unlike dP/dt, it has no flat tails."""
    log_odds = min(max(log_odds, -_LOG_ODDS_LIMIT), _LOG_ODDS_LIMIT)
    best, rival = expit(log_odds), expit(-log_odds)
    best_born, rival_born = contest.birth_chances(best, rival)
    return best_born / best - rival_born / rival


def _weakest_share(contest: Contest) -> float:
    """The share of the best rules at which each copy of the rival breeds fastest."""
    if contest.selection == "roulette":
        return 1.0
    return 1 - (contest.draws - 1) / (contest.niches - 1)


def _stalls(contest: Contest, p: float) -> bool:
    weakest = min(max(_weakest_share(contest), contest.start), p)
    return _growth(contest, logit(weakest)) <= 0
