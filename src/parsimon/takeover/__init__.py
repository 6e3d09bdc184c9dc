"""How fast, and how surely, the best rule of an XCS niche displaces a less accurate rival.

The models follow Orriols-Puig, Sastry, Lanzi, Goldberg and Bernadó-Mansilla, "Modeling Selection
Pressure in XCS for Proportionate and Tournament Selection" (GECCO 2007). Time counts offspring.
The functions share these arguments, and the models take an array in place of any number:

selection  "roulette" or "tournament". By default a tournament if `s` is given, else roulette.
n          The niche's size in micro-classifiers; with several niches, the population they share.
p0         The best rule's share at the start; with several niches, that of each.
p          The share that counts as takeover; with several niches, that of all best rules.
rho        The rival's accuracy divided by the best rule's (ρ).
s          The tournament size; 2 by default.
rho_m      The chance that the rival matches when the best rule does (ρm).
niches     The number of niches that the rival overlaps (m).
corrected  Under roulette, allow for the fitness that the best rule gains while it matches alone.
"""

from typing import Any

from parsimon.takeover.models import (
    error_for_ratio,
    expected_time,
    extinction_probability,
    share,
    size_for_growth,
    size_for_time,
    thresholds,
    time,
)

__all__ = [
    "error_for_ratio",
    "expected_time",
    "extinction_probability",
    "share",
    "simulate",
    "size_for_growth",
    "size_for_time",
    "thresholds",
    "time",
]


def __getattr__(name: str) -> Any:
    if name == "simulate":  # the models alone need no Numba
        from parsimon.takeover.experiment import simulate

        return simulate
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
