"""What an agent adds to the settings of XCS, and the values that suit an environment."""

from dataclasses import dataclass
from typing import Any

from parsimon.xcs.agents.spaces import Spaces
from parsimon.xcs.multi_step.settings import EpisodeSettings
from parsimon.xcs.settings import MAX_POPULATION, MAX_TRIALS

_MOST_REMEMBERED = 10_000_000  # numbers of observations


@dataclass(frozen=True)
class AgentSettings(EpisodeSettings):
    bins: int = 16
    """About the most even bins of each number of a box. Wider ones are added on both sides."""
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
        super().__post_init__()
        self._check(2, 256, "bins", whole=True)
        self._check(1, 10**6, "random_steps", whole=True)
        self._check(0, 1000, "replays", whole=True)
        self._check(1, 10**7, "memory_size", whole=True)
        self._check(1, 1000, "cover_depth", whole=True)
        self._check(0, 0.99, "action_gap")
        self._check(0, 1, "cover_spread")


def agent_settings(spaces: Spaces, env: Any, changes: dict[str, Any]) -> AgentSettings:
    """Those that suit the spaces and the length of an episode, with the user's `changes`."""
    own_limit = getattr(getattr(env, "spec", None), "max_episode_steps", None)
    usual = AgentSettings(
        population_size=min(4000 * len(spaces.actions), 40_000),
        learning_rate=0.1,
        accuracy_power=1,
        wildcard_rate=max(0.0, 1 - 5 / len(spaces.features)),
        # A rule that is too wide still agrees with the predictions that it learns from, so
        # error does not weed it out. Only crossover varies the boxes, which keeps them small.
        mutation_rate=0.0,
        ga_interval=5000,
        ga_subsumption=False,
        discount=0.99,
        exploration_rate=0.4,
        max_steps=max(AgentSettings.max_steps, own_limit or 0),
    )
    if spaces.numbered:
        size = min((len(spaces.features[0].values) + 1) * len(spaces.actions), MAX_POPULATION)
        usual = usual.changed(
            population_size=size, learning_rate=0.02, ga_interval=MAX_TRIALS, cover_depth=1
        )
    settings, most = usual.changed(**changes), _MOST_REMEMBERED // len(spaces.features)
    return settings.changed(memory_size=min(settings.memory_size, most))
