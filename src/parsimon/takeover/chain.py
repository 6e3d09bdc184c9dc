"""The birth and death chain of the best rule's numerosity, solved without the mean field.

A step is one offspring and one deletion. The chain ends at 0 copies or at the goal. With w(j) the
product of down/up over the states 1 to j, both answers are sums of positive terms in w, so even
a chance of 1e-200 keeps its digits.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_banded

from parsimon.errors import InputError
from parsimon.takeover.contest import Contest

LARGEST_CHAIN = 5_000_000
"""The largest n. The chain holds several numbers for each of its states."""


def refusal(contest: Contest) -> str | None:
    """Why there is no exact chain for `contest`, as a sentence; None if there is one."""
    if contest.niches > 1:
        return "The exact chain describes one niche, so niches must be 1."
    if contest.n > LARGEST_CHAIN:
        return f"The exact chain needs n to be at most {LARGEST_CHAIN:,}."
    return None


def extinction_probability(contest: Contest, p: float) -> float:
    """The chance that the best rule is lost before it reaches the share `p`."""
    _check(contest, p)
    return risk_of_loss(contest, p)


def risk_of_loss(contest: Contest, p: float) -> float:
    """The chance that some niche loses its best rule. Exact for one niche, else an estimate.

    The estimate follows one niche and supposes that the others hold as many copies as it does.
    In truth the others keep growing while it falls, which weakens the rival, so it errs high.
    """
    if contest.copies == 0:
        return 1.0
    if contest.copies >= goal_copies(contest, p):
        return 0.0
    up, down = _transitions(contest, p)
    weights = _weights(down / up)
    one_niche = min(float(weights[contest.copies :].sum() / weights.sum()), 1.0)
    if contest.niches == 1 or one_niche == 1:
        return one_niche
    return -math.expm1(contest.niches * math.log1p(-one_niche))


def expected_time(contest: Contest, p: float) -> float:
    """The mean number of offspring until the share `p`, over the runs that reach it."""
    _check(contest, p)
    start = contest.copies
    if start == 0:
        return math.inf
    if start >= goal_copies(contest, p):
        return 0.0
    up, down = _transitions(contest, p)
    ratios = down / up
    weights = _weights(ratios)
    survival = np.cumsum(weights) / weights.sum()  # from 1, 2, ... copies
    tails = _relative_tails(ratios)
    steps = survival[:-1] * tails / up  # spent in each state by a run that passes through it
    if start > 1:  # only a run that first falls to a lower state spends any time there
        below = slice(start - 1)
        falls = np.cumprod(ratios[start - 1 : 0 : -1])[::-1] * tails[start - 1] / tails[below]
        steps[below] *= falls * survival[below] / survival[start - 1]
    return float(steps.sum())


def goal_copies(contest: Contest, p: float) -> int:
    """The numerosity of each best rule when together they hold the share `p`."""
    return round(p * contest.n / contest.niches)


def _check(contest: Contest, p: float) -> None:
    contest.check_goal(p)
    if reason := refusal(contest):
        raise InputError(reason)


def _transitions(contest: Contest, p: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The chances of gaining and of losing a copy, in each state from 1 to just below the goal."""
    n, niches = contest.n, contest.niches
    copies = np.arange(1, goal_copies(contest, p))
    best_born, rival_born = contest.birth_chances(niches * copies / n, (n - niches * copies) / n)
    born = best_born / niches
    other_born = rival_born + (niches - 1) * born
    return born * (n - copies) / n, other_born * copies / n


def _weights(ratios: NDArray[np.float64]) -> NDArray[np.float64]:
    """w(0), w(1), ..., scaled so that the largest is 1."""
    with np.errstate(divide="ignore"):
        logarithms = np.append(0.0, np.cumsum(np.log(ratios)))
    return np.exp(logarithms - logarithms.max())


def _relative_tails(ratios: NDArray[np.float64]) -> NDArray[np.float64]:
    """(w(j) + w(j+1) + ...)/w(j) for j from 1, by a recurrence that holds where w underflows."""
    ones = np.ones_like(ratios)
    return solve_banded((0, 1), np.stack([-ratios, ones]), ones)
