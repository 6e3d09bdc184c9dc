"""The parameters that multi-step learning adds to those of XCS."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from parsimon.errors import check_flag, check_number
from parsimon.xcs.settings import Settings, check_setting_names, setting_option
from parsimon.xcs.votes import Record

_LONGEST_EPISODE = 100_000

_RECORD = [
    ("discount", np.float64),
    ("exploration_rate", np.float64),
    ("gradient", np.int64),
    ("teleport_interval", np.int64),
    ("fitness_power", np.int64),
    ("max_steps", np.int64),
]


@dataclass(frozen=True)
class EpisodeSettings:
    discount: float = 0.7
    """γ."""
    exploration_rate: float = 1.0
    """The share of an explore episode's actions that are random. The others are the best known."""
    gradient: bool = False
    """Whether a rule's prediction moves in proportion to its share of the set's fitness."""
    fitness_power: int = 1
    """The power of its fitness that weighs a rule in the prediction array.

    A newborn rule may bring a large prediction to a state that is worth little. At the published
    power of 1, even its small weight hides the differences between the actions there.
    """
    teleport_interval: int = 0
    """The steps after which exploration goes on from a new start; 0 for never."""
    max_steps: int = 1500
    """The steps after which an episode is cut short."""

    def __post_init__(self) -> None:
        check_number(setting_option("discount"), self.discount, 0, 1, above=True)
        check_number(setting_option("exploration_rate"), self.exploration_rate, 0, 1)
        check_flag(setting_option("gradient"), self.gradient)
        check_number(setting_option("fitness_power"), self.fitness_power, 1, 16, whole=True)
        for name, least in (("teleport_interval", 0), ("max_steps", 1)):
            check_number(
                setting_option(name), getattr(self, name), least, _LONGEST_EPISODE, whole=True
            )

    def record(self) -> Record:
        """The form that kernels read."""
        return np.array([tuple(getattr(self, name) for name, _ in _RECORD)], _RECORD)[0]


def split_settings(changes: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those of `changes` that are not `None`, checked: for `Settings`, and `EpisodeSettings`."""
    episodic = asdict(EpisodeSettings())
    check_setting_names(changes, [*asdict(Settings()), *episodic])
    given = {name: value for name, value in changes.items() if value is not None}
    for_episodes = {name: given.pop(name) for name in episodic if name in given}
    Settings(**given)
    EpisodeSettings(**for_episodes)
    return given, for_episodes
