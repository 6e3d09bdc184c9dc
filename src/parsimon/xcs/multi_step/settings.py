"""The parameters that multi-step learning adds to those of XCS."""

from dataclasses import dataclass

from parsimon.xcs.settings import MAX_TRIALS, Settings


@dataclass(frozen=True)
class EpisodeSettings(Settings):
    discount: float = 0.7
    """γ."""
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
    """The steps after which an episode is cut short while learning."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check(0, 1, "discount", above=True)
        self._check(1, 16, "fitness_power", whole=True)
        self._check(0, MAX_TRIALS, "teleport_interval", whole=True)
        self._check(1, MAX_TRIALS, "max_steps", whole=True)
