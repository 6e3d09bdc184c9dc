"""The one table of XCS's parameters: their names, usual values and ranges."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from parsimon.errors import InputError, check_choice, check_flag, check_number, suggestion
from parsimon.wording import option
from parsimon.xcs.votes import Record

MAX_POPULATION = 10_000_000
MAX_TRIALS = 10**12

_WITH_FLAGS = ("population_size", "selection", "tournament_size")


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
        whole = {"population_size": (1, MAX_POPULATION), "accuracy_power": (1, 30)}
        for name in ("ga_interval", "deletion_experience", "subsumption_experience"):
            whole[name] = (0, MAX_TRIALS)
        if self.tournament_size is not None:
            whole["tournament_size"] = (1, MAX_TRIALS)
        for name, bounds in whole.items():
            check_number(setting_option(name), getattr(self, name), *bounds, whole=True)
        for name in ("learning_rate", "error_threshold", "accuracy_falloff", "tournament_share"):
            check_number(setting_option(name), getattr(self, name), 0, 1, above=True)
        for name in ("wildcard_rate", "crossover_rate", "mutation_rate", "weak_fitness"):
            check_number(setting_option(name), getattr(self, name), 0, 1)
        check_choice(setting_option("selection"), self.selection, ("tournament", "roulette"))
        check_choice(setting_option("deletion"), self.deletion, ("vote", "uniform"))
        for name in ("early_averaging", "ga_subsumption", "action_set_subsumption"):
            check_flag(setting_option(name), getattr(self, name))

    def changed(self, **changes: Any) -> "Settings":
        """These settings with each of `changes` that is not `None`."""
        values = asdict(self)
        check_setting_names(changes, values)
        return Settings(**values | {k: v for k, v in changes.items() if v is not None})

    def record(self) -> Record:
        """The form that kernels read."""
        values = asdict(self)
        values["roulette"] = self.selection == "roulette"
        values["tournament_size"] = self.tournament_size or 0
        return np.array([tuple(values[name] for name, _ in _RECORD)], _RECORD)[0]


def setting_option(name: str) -> str:
    """A setting as its user writes it. On the command line, most are given through --set."""
    return option(name) if name in _WITH_FLAGS else option(name, flag=f"--set {name}")


def check_setting_names(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"XCS has no setting {name!r}.{suggestion(name, known)}")


_RECORD = [("roulette", np.int64)] + [
    (field.name, np.float64 if field.type is float else np.int64)
    for field in fields(Settings)
    if field.type is not str
]
