"""The situation that every model and experiment describes: a best rule against one rival."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from parsimon.errors import InputError, check_choice, check_number

LEARNING_RATE = 0.2
"""β, the step of the fitness update."""

DEFAULT_GOAL = 0.99
"""The share at which the best rule has taken over, unless the user names another."""

_LARGEST = 10**12


@dataclass(frozen=True)
class Contest:
    """Each of `niches` niches has its own best rule, and one rival belongs to them all.

    The fields are the public arguments, which the package's docstring describes.
    """

    selection: str = "roulette"
    n: int = 1000
    p0: float = 0.01
    rho: float = 0.5
    s: float = 2
    rho_m: float = 1.0
    niches: int = 1
    corrected: bool = False

    def __post_init__(self) -> None:
        check_choice("selection", self.selection, ("roulette", "tournament"))
        check_number("n", self.n, 2, _LARGEST, whole=True)
        check_number("p0", self.p0, 1 / _LARGEST, 1)
        check_number("rho", self.rho, 0, 1)
        check_number("s", self.s, 1, _LARGEST)
        check_number("rho_m", self.rho_m, 0, 1)
        check_number("niches", self.niches, 1, _LARGEST, whole=True)
        if self.corrected not in (True, False):
            raise InputError(f"corrected must be True or False; got {self.corrected!r}.")
        if self.start > 1:
            raise InputError(
                f"p0 is the share of each niche's best rule, so with {self.niches:,} niches it "
                f"must be at most {1 / self.niches:.6g}; got {self.p0!r}."
            )

    @classmethod
    def from_arguments(cls, selection: str | None = None, **settings: Any) -> "Contest":
        """A contest from what a user gave: a size implies a tournament, and 1e4 is a count."""
        if selection is None:
            selection = "roulette" if settings.get("s") is None else "tournament"
        if settings.get("s") is None:
            settings["s"] = cls.s
        for name in ("n", "niches"):
            if isinstance(settings.get(name), float) and settings[name].is_integer():
                settings[name] = int(settings[name])
        return cls(selection, **settings)

    @property
    def start(self) -> float:
        """The share of all best rules together at time 0."""
        return self.niches * self.p0

    @property
    def copies(self) -> int:
        """The numerosity of each best rule at time 0."""
        return round(self.p0 * self.n)

    @property
    def draws(self) -> float:
        """The tournament size in effect: between equally accurate rules the first draw wins."""
        return self.s if self.rho < 1 else 1

    @property
    def climb(self) -> float:
        """The correction c: how far the best rule's fitness nears 1 while it matches alone."""
        return (1 - LEARNING_RATE) * (1 - self.rho_m) if self.corrected else 0

    @property
    def scheme(self) -> str:
        return "roulette" if self.selection == "roulette" else f"tournament of {self.s:g}"

    def check_goal(self, p: float) -> None:
        check_number("p", p, 0, 1, above=True)
        if p < self.start:
            start = "p0" if self.niches == 1 else "niches × p0"
            raise InputError(f"p must be at least {start}, which is {self.start:g}; got {p!r}.")

    def check_copies(self) -> None:
        """Refuse shares that make no whole population."""
        if self.copies == 0:
            raise InputError(
                f"p0 × n is {self.p0 * self.n:g}, which rounds to no copy of the best rule. "
                "Raise p0 or n."
            )
        if self.niches * self.copies > self.n:
            raise InputError(
                f"The best rules need {self.niches * self.copies:,} copies, but n is {self.n:,}. "
                "Lower p0 or niches."
            )

    def birth_chances(self, best: Any, rival: Any) -> tuple[Any, Any]:
        """The chances that an offspring is a best rule (S) and that it is the rival (1 − S).

        `best` and `rival` are shares of the population, numbers or arrays, that add up to 1.
        Neither result is found by subtraction from 1, so each keeps its digits when it is tiny.
        """
        odds = best / (self.niches * rival)  # within one niche
        if self.selection == "tournament":
            exponent = -self.draws * np.log1p(odds)
            wins, loses = -np.expm1(exponent), np.exp(exponent)
        else:
            weight = odds + self.climb * self.rho
            wins, loses = weight / (weight + self.rho), self.rho / (weight + self.rho)
        return self.rho_m * wins + (1 - self.rho_m), self.rho_m * loses
