"""The models as users call them: with numbers, or with arrays that broadcast together."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parsimon.errors import InputError, check_number
from parsimon.takeover import chain, equivalence, mean_field
from parsimon.takeover.contest import DEFAULT_GOAL, Contest

Values = float | NDArray[np.float64]


class Thresholds(NamedTuple):
    """Where overlapping niches begin to lose their best rules."""

    rho: Values
    """Roulette loses them at accuracy ratios above this."""
    s: Values
    """A tournament larger than this lets them grow from any share."""
    share: Values
    """The share that they need, all together, to grow under the given tournament."""


def time(
    selection: str | None = None,
    *,
    n: ArrayLike = Contest.n,
    p0: ArrayLike = Contest.p0,
    p: ArrayLike = DEFAULT_GOAL,
    rho: ArrayLike = Contest.rho,
    s: ArrayLike | None = None,
    rho_m: ArrayLike = Contest.rho_m,
    niches: ArrayLike = Contest.niches,
    corrected: bool = False,
) -> Values:
    """The offspring until the best rule holds the share `p`; infinite if it never does.

    These are equations 6, 8, 12 and 13. `help(parsimon.takeover)` describes the arguments.
    """
    return _for_each_contest(mean_field.takeover_time, locals())


def share(
    t: ArrayLike,
    selection: str | None = None,
    *,
    n: ArrayLike = Contest.n,
    p0: ArrayLike = Contest.p0,
    rho: ArrayLike = Contest.rho,
    s: ArrayLike | None = None,
    rho_m: ArrayLike = Contest.rho_m,
    niches: ArrayLike = Contest.niches,
    corrected: bool = False,
) -> Values:
    """The share of the best rule (with several niches, of all of them) after `t` offspring."""
    shape, cases = _broadcast(locals())
    times = np.empty(len(cases))
    places = defaultdict(list)
    for place, case in enumerate(cases):
        t = case.pop("t")
        contest = Contest.from_arguments(**case)
        check_number("t", t, 0, 10**9 * contest.n)
        times[place] = t
        places[contest].append(place)
    shares = np.empty(len(cases))
    for contest, its_places in places.items():  # one integration serves all of a contest's times
        shares[its_places] = mean_field.share_over_time(contest, times[its_places])
    return _shaped(shares, shape)


def extinction_probability(
    selection: str | None = None,
    *,
    n: ArrayLike = Contest.n,
    p0: ArrayLike = Contest.p0,
    p: ArrayLike = DEFAULT_GOAL,
    rho: ArrayLike = Contest.rho,
    s: ArrayLike | None = None,
    rho_m: ArrayLike = Contest.rho_m,
    niches: ArrayLike = Contest.niches,
    corrected: bool = False,
) -> Values:
    """The exact chance that round(p0·n) copies fall to none before they reach round(p·n)."""
    return _for_each_contest(chain.extinction_probability, locals())


def expected_time(
    selection: str | None = None,
    *,
    n: ArrayLike = Contest.n,
    p0: ArrayLike = Contest.p0,
    p: ArrayLike = DEFAULT_GOAL,
    rho: ArrayLike = Contest.rho,
    s: ArrayLike | None = None,
    rho_m: ArrayLike = Contest.rho_m,
    niches: ArrayLike = Contest.niches,
    corrected: bool = False,
) -> Values:
    """The exact mean offspring from round(p0·n) to round(p·n) copies, in runs that get there."""
    return _for_each_contest(chain.expected_time, locals())


def thresholds(niches: ArrayLike, *, s: ArrayLike = Contest.s) -> Thresholds:
    """The limits of both schemes when the rival always matches in each of `niches` niches."""
    shape, cases = _broadcast(locals())
    contests = [Contest.from_arguments("tournament", p0=1e-12, **case) for case in cases]
    return Thresholds(
        rho=_shaped([1 / contest.niches for contest in contests], shape),
        s=_shaped([contest.niches for contest in contests], shape),
        share=_shaped([mean_field.threshold_share(contest) for contest in contests], shape),
    )


def size_for_growth(rho: ArrayLike, *, p0: ArrayLike = Contest.p0) -> Values:
    """The tournament size under which the best rule first grows as under roulette (equation 9)."""
    return _for_each(equivalence.size_for_growth, locals())


def size_for_time(
    rho: ArrayLike, *, p0: ArrayLike = Contest.p0, p: ArrayLike = DEFAULT_GOAL, exact: bool = True
) -> Values:
    """The tournament size with roulette's takeover time. `exact=False` gives equation 10."""
    return _for_each(equivalence.size_for_time, locals())


def error_for_ratio(
    rho: ArrayLike, *, error_threshold: ArrayLike = 10.0, alpha: ArrayLike = 0.1, nu: ArrayLike = 5
) -> Values:
    """The prediction error that gives a rule the accuracy `rho` (equation 11, corrected).

    `error_threshold` is ε0. Every error below it gives the accuracy 1, for which 0 is returned.
    """
    return _for_each(equivalence.error_for_ratio, locals())


def _for_each_contest(
    model: Callable[[Contest, float], float], arguments: dict[str, Any]
) -> Values:
    return _for_each(lambda p, **settings: model(Contest.from_arguments(**settings), p), arguments)


def _for_each(model: Callable[..., float], arguments: dict[str, Any]) -> Values:
    shape, cases = _broadcast(arguments)
    return _shaped([model(**case) for case in cases], shape)


def _broadcast(arguments: dict[str, Any]) -> tuple[tuple[int, ...], list[dict[str, Any]]]:
    """The arguments' common shape, and one set of plain arguments for each element of it."""
    arrays = {name: np.asarray(value, dtype=object) for name, value in arguments.items()}
    try:
        together = np.broadcast(*arrays.values())
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items() if array.ndim)
        raise InputError(f"These shapes do not broadcast together: {shapes}.") from None
    return together.shape, [dict(zip(arrays, values, strict=True)) for values in together]


def _shaped(results: ArrayLike, shape: tuple[int, ...]) -> Values:
    array = np.array(results, dtype=float).reshape(shape)
    return array if shape else float(array)
