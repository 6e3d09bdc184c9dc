"""What an agent adds to the settings of XCS, and the values that suit an environment."""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from parsimon.agents.spaces import Spaces
from parsimon.errors import check_number
from parsimon.xcs.multi_step.settings import EpisodeSettings, split_settings
from parsimon.xcs.settings import (
    MAX_POPULATION,
    MAX_TRIALS,
    Settings,
    check_setting_names,
    setting_option,
)
from parsimon.xcs.votes import Record

_RECORD = [("action_gap", np.float64), ("cover_depth", np.int64), ("cover_spread", np.float64)]


@dataclass(frozen=True)
class ReplaySettings:
    bins: int = 16
    """The quantile bins of each number of a box. Wider ones are added on both sides."""
    random_steps: int = 2000
    """The steps taken at random before learning starts. The bins are fitted to them."""
    replays: int = 8
    """The remembered steps that are learnt again with each new one."""
    memory_size: int = 100_000
    action_gap: float = 0.7
    """The share of its shortfall that is taken from the payoff of an action that is not the best.

    This is advantage learning. It widens the gaps between actions, which wide rules blur.
    """
    cover_depth: int = 5
    """Covering goes on until an action set has this many rules."""
    cover_spread: float = 0.2
    """The farthest that a new rule reaches from its input, as a share of a feature's bins."""

    def __post_init__(self) -> None:
        bounds = {
            "bins": (2, 256),
            "random_steps": (1, 10**6),
            "replays": (0, 1000),
            "memory_size": (1, 10**7),
            "cover_depth": (1, 1000),
        }
        for name, (least, most) in bounds.items():
            check_number(setting_option(name), getattr(self, name), least, most, whole=True)
        check_number(setting_option("action_gap"), self.action_gap, 0, 0.99)
        check_number(setting_option("cover_spread"), self.cover_spread, 0, 1)

    def record(self) -> Record:
        """The form that kernels read."""
        return np.array([tuple(getattr(self, name) for name, _ in _RECORD)], _RECORD)[0]


class AgentSettings(NamedTuple):
    rules: Settings
    episodes: EpisodeSettings
    replay: ReplaySettings

    @classmethod
    def of(cls, spaces: Spaces, changes: dict[str, Any]) -> Self:
        """Those that suit the spaces, with the user's `changes`."""
        rules = Settings(
            population_size=min(4000 * len(spaces.actions), 40_000),
            learning_rate=0.1,
            accuracy_power=1,
            wildcard_rate=max(0.0, 1 - 5 / len(spaces.features)),
            # A rule that is too wide still agrees with the predictions that it learns from, so
            # error does not weed it out. Only crossover varies the boxes, which keeps them small.
            mutation_rate=0.0,
            ga_interval=5000,
            ga_subsumption=False,
        )
        episodes, replay = EpisodeSettings(discount=0.99, exploration_rate=0.4), ReplaySettings()
        if spaces.numbered:
            size = min((len(spaces.features[0].values) + 1) * len(spaces.actions), MAX_POPULATION)
            rules = replace(rules, population_size=size, learning_rate=0.02, ga_interval=MAX_TRIALS)
            replay = replace(replay, cover_depth=1)
        for_rules, for_episodes, for_replay = split_changes(changes)
        return cls(
            replace(rules, **for_rules),
            replace(episodes, **for_episodes),
            replace(replay, **for_replay),
        )

    def as_dict(self) -> dict[str, Any]:
        return asdict(self.rules) | asdict(self.episodes) | asdict(self.replay)


def split_changes(changes: dict[str, Any]) -> tuple[dict[str, Any], ...]:
    """Those that are not `None`, checked, for each field of `AgentSettings`."""
    own = asdict(ReplaySettings())
    check_setting_names(changes, [*asdict(Settings()), *asdict(EpisodeSettings()), *own])
    for_replay = {name: changes[name] for name in own if changes.get(name) is not None}
    ReplaySettings(**for_replay)
    return *split_settings({k: v for k, v in changes.items() if k not in own}), for_replay
