"""Settings that match each other: Orriols-Puig et al. (GECCO 2007), equations 9 to 11."""

import math

from scipy.optimize import brentq

from parsimon.errors import InputError, check_number
from parsimon.takeover.contest import Contest
from parsimon.takeover.mean_field import roulette_delay, tournament_delay


def size_for_growth(rho: float, p0: float) -> float:
    """Equation 9."""
    _check_shares(rho, p0, 1)
    if rho == 0:
        return math.inf
    return 1 - math.log1p(p0 * (1 - rho) / rho) / math.log1p(-p0)


def size_for_time(rho: float, p0: float, p: float, exact: bool) -> float:
    """The root of equation 6 = equation 8, or its approximation in equation 10."""
    _check_shares(rho, p0, p)
    if rho == 0:
        return math.inf
    if rho == 1 or p == 1:
        return 1.0
    delay = roulette_delay(p0, p, rho, 1)
    if not exact:
        return 1 + math.log(p / p0) / delay
    # The root is sought in ln(s − 1), where one bracket serves every input.
    return 1 + math.exp(brentq(lambda x: tournament_delay(p0, p, math.exp(x), 1) - delay, -99, 99))


def error_for_ratio(rho: float, error_threshold: float, alpha: float, nu: float) -> float:
    """Equation 11, with its exponent corrected from ν to −1/ν."""
    check_number("rho", rho, 0, 1)
    check_number("error_threshold", error_threshold, 0, above=True)
    check_number("alpha", alpha, 0, 1, above=True)
    check_number("nu", nu, 0, above=True)
    if rho == 1:
        return 0.0
    if rho > alpha:
        raise InputError(
            f"No error gives rho = {rho:g}: accuracy drops from 1 straight to alpha, {alpha:g}. "
            "rho must be 1, or at most alpha."
        )
    try:
        return error_threshold * (rho / alpha) ** (-1 / nu)
    except (ZeroDivisionError, OverflowError):
        return math.inf


def _check_shares(rho: float, p0: float, p: float) -> None:
    Contest(rho=rho, p0=p0).check_goal(p)
    if p0 == p:
        raise InputError(f"p0 must be below {p:g}, or the best rule has no room to grow.")
