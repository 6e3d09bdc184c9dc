"""The one table of XCS's parameters: their names, usual values and ranges."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from parsimon.errors import InputError, check_choice, check_flag, check_number, suggestion
from parsimon.xcs.votes import Record

MAX_POPULATION = 10_000_000
MAX_TRIALS = 10**12


@dataclass(frozen=True)
class Settings:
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
    ga_interval: int = 25
    """θ_GA."""
    selection: str = "tournament"
    tournament_share: float = 0.4
    """τ."""
    tournament_size: int | None = None
    """s, which takes the place of τ."""
    crossover_rate: float = 0.8
    """χ."""
    mutation_rate: float = 0.04
    """μ."""
    deletion: str = "vote"
    deletion_experience: int = 20
    """θ_del."""
    weak_fitness: float = 0.1
    """δ."""
    subsumption_experience: int = 20
    """θ_sub."""
    ga_subsumption: bool = True
    action_set_subsumption: bool = False

    def __post_init__(self) -> None:
        check_number("population_size", self.population_size, 1, MAX_POPULATION, whole=True)
        check_number("accuracy_power", self.accuracy_power, 1, 30, whole=True)
        for name in ("learning_rate", "error_threshold", "accuracy_falloff", "tournament_share"):
            check_number(name, getattr(self, name), 0, 1, above=True)
        for name in ("wildcard_rate", "crossover_rate", "mutation_rate", "weak_fitness"):
            check_number(name, getattr(self, name), 0, 1)
        for name in ("ga_interval", "deletion_experience", "subsumption_experience"):
            check_number(name, getattr(self, name), 0, MAX_TRIALS, whole=True)
        if self.tournament_size is not None:
            check_number("tournament_size", self.tournament_size, 1, MAX_TRIALS, whole=True)
        check_choice("selection", self.selection, ("tournament", "roulette"))
        check_choice("deletion", self.deletion, ("vote", "uniform"))
        for name in ("early_averaging", "ga_subsumption", "action_set_subsumption"):
            check_flag(name, getattr(self, name))

    def changed(self, **changes: Any) -> "Settings":
        """These settings with each of `changes` that is not `None`."""
        values = asdict(self)
        for name in changes:
            if name not in values:
                raise InputError(f"XCS has no setting {name!r}.{suggestion(name, values)}")
        return Settings(**values | {k: v for k, v in changes.items() if v is not None})

    def record(self) -> Record:
        """The form that kernels read."""
        values = asdict(self)
        values["roulette"] = self.selection == "roulette"
        values["tournament_size"] = self.tournament_size or 0
        return np.array([tuple(values[name] for name, _ in _RECORD)], _RECORD)[0]


_RECORD = [("roulette", np.int64)] + [
    (field.name, np.float64 if field.type is float else np.int64)
    for field in fields(Settings)
    if field.type is not str
]
