"""The one table of XCS's parameters: their names, usual values and ranges."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from parsimon.errors import InputError, check_choice, check_flag, check_number, suggestion
from parsimon.wording import option
from parsimon.xcs.votes import Record

MAX_POPULATION = 10_000_000
MAX_TRIALS = 10**12

Operator = str | Callable[..., Any]
"""The name of a built-in operator, or the user's own function."""

OPERATORS = {
    "selection": ("tournament", "roulette"),
    "crossover": ("uniform", "one-point", "two-point"),
    "mutation": ("niche", "free"),
    "deletion": ("vote", "uniform"),
}
"""The built-in ones, the default first."""

_WITH_FLAGS = ("population_size", "selection", "tournament_size")


@dataclass(frozen=True)
class Settings:
    """Those of every XCS. A kind of problem may add its own in a subclass."""

    population_size: int = 2000
    """N, the most micro-classifiers."""
    learning_rate: float = 0.2
    """β."""
    early_averaging: bool = True
    """Whether a rule's first 1/β rewards are averaged, in place of what it inherited."""
    error_threshold: float = 0.01
    """ε0, as a share of the range of the rewards."""
    accuracy_falloff: float = 0.1
    """α."""
    accuracy_power: int = 5
    """ν."""
    wildcard_rate: float = 0.5
    """P#."""
    exploration_rate: float = 1.0
    """The ε of ε-greedy: the share of explore actions that are random, and not the best known."""
    ga_interval: int = 25
    """θ_GA."""
    selection: Operator = "tournament"
    tournament_share: float = 0.4
    """τ."""
    tournament_size: int | None = None
    """s, which takes the place of τ."""
    crossover: Operator = "uniform"
    crossover_rate: float = 0.8
    """χ."""
    mutation: Operator = "niche"
    """After a niche mutation a child still matches the input. After a free one it may not."""
    mutation_rate: float = 0.04
    """μ."""
    deletion: Operator = "vote"
    deletion_experience: int = 20
    """θ_del."""
    weak_fitness: float = 0.1
    """δ."""
    subsumption_experience: int = 20
    """θ_sub."""
    ga_subsumption: bool = True
    action_set_subsumption: bool = False

    def __post_init__(self) -> None:
        self._check(1, MAX_POPULATION, "population_size", whole=True)
        self._check(1, 30, "accuracy_power", whole=True)
        counts = "ga_interval", "deletion_experience", "subsumption_experience"
        self._check(0, MAX_TRIALS, *counts, whole=True)
        if self.tournament_size is not None:
            self._check(1, MAX_TRIALS, "tournament_size", whole=True)
        self._check(0, 1, "learning_rate", "error_threshold", above=True)
        self._check(0, 1, "accuracy_falloff", "tournament_share", above=True)
        self._check(0, 1, "wildcard_rate", "exploration_rate", "weak_fitness")
        self._check(0, 1, "crossover_rate", "mutation_rate")
        for name in OPERATORS.keys() - self.own_operators.keys():
            check_choice(setting_option(name), getattr(self, name), OPERATORS[name])
        for name in (each.name for each in fields(self) if each.type is bool):
            check_flag(setting_option(name), getattr(self, name))

    @property
    def own_operators(self) -> dict[str, Callable[..., Any]]:
        return {name: each for name in OPERATORS if callable(each := getattr(self, name))}

    def changed(self, **changes: Any) -> Self:
        """These settings with each of `changes` that is not `None`."""
        for name in changes:
            if name not in vars(self):
                raise InputError(f"XCS has no setting {name!r}.{suggestion(name, vars(self))}")
        return replace(self, **{k: v for k, v in changes.items() if v is not None})

    def to_dict(self) -> dict[str, Any]:
        """With the name of each own operator in its place."""
        return vars(self) | {name: value_text(own) for name, own in self.own_operators.items()}

    def record(self) -> Record:
        """The form that kernels read. `own_selection` and the like are left for addresses."""
        values = vars(self) | {
            "tournament_size": self.tournament_size or 0,
            "roulette": self.selection == "roulette",
            "crossover_points": {"one-point": 1, "two-point": 2}.get(str(self.crossover), 0),
            "free_mutation": self.mutation == "free",
        }
        return self._record({name: values.get(name, 0) for name in _RECORD})

    def own_record(self) -> Record:
        """The same for the fields that a subclass adds, which must be numbers."""
        return self._record({k: v for k, v in vars(self).items() if k not in vars(Settings)})

    def _record(self, values: dict[str, Any]) -> Record:
        floats = {field.name for field in fields(self) if field.type is float}
        types = [(name, np.float64 if name in floats else np.int64) for name in values]
        return np.array([tuple(values.values())], types)[0]

    def _check(self, low: float, high: float, *names: str, **kind: bool) -> None:
        for name in names:
            check_number(setting_option(name), getattr(self, name), low, high, **kind)


def setting_option(name: str) -> str:
    """A setting as its user writes it. On the command line, most are given through --set."""
    return option(name) if name in _WITH_FLAGS else option(name, flag=f"--set {name}")


def value_text(value: Any) -> str:
    """The value of a setting, or the name of the function that it is."""
    return getattr(value, "__name__", str(value))


_RECORD = (
    *(field.name for field in fields(Settings) if field.name not in OPERATORS),
    *("roulette", "crossover_points", "free_mutation", *(f"own_{name}" for name in OPERATORS)),
)
