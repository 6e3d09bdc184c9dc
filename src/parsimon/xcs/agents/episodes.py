"""Play episodes without learning, to see what a policy earns."""

from collections.abc import Callable, Iterator
from itertools import count, islice
from statistics import fmean
from typing import Any, NamedTuple

from parsimon.xcs.agents.spaces import Spaces

Choice = Callable[[list[float]], int]
"""From the numbers of an observation to the code of an action."""

ENDLESS = 100_000
"""The steps after which an episode is taken to have no end, unless `max_steps` is more."""


class Episode(NamedTuple):
    total: float
    """Its return, with no discount."""
    observations: list[list[float]]
    cut: bool
    """Whether the player ended it, and not the environment."""


class Earnings(NamedTuple):
    mean_return: float
    episodes: int
    notices: list[str]


class Player(NamedTuple):
    env: Any
    spaces: Spaces
    max_steps: int

    def episodes(self, choose: Choice, seed: int | None) -> Iterator[Episode]:
        """Without end."""
        for number in count():
            observation, _ = self.env.reset(seed=None if number else seed)
            total, over, seen = 0.0, False, list[list[float]]()
            while not over and len(seen) < self.max_steps:
                seen.append(self.spaces.numbers(observation))
                action = self.spaces.first_action + choose(seen[-1])
                observation, reward, terminated, truncated, _ = self.env.step(action)
                total, over = total + float(reward), terminated or truncated
            yield Episode(total, seen, not over)

    def earnings(
        self, choose: Choice, seed: int | None, most: int, steps: float = 1e99
    ) -> Earnings:
        """Over `most` whole episodes; or over 100, once they hold so many `steps`."""
        patient, totals = self._replace(max_steps=max(self.max_steps, ENDLESS)), []
        for episode in islice(enough(patient.episodes(choose, seed), 100, steps), most):
            totals.append(episode.total)
            if episode.cut:
                notice = (
                    f"Episode {len(totals):,} had not ended after {patient.max_steps:,} steps, so "
                    "the mean return stops there. Give the environment a time limit."
                )
                return Earnings(fmean(totals), len(totals), [notice])
        return Earnings(fmean(totals), len(totals), [])


def enough(episodes: Iterator[Episode], fewest: int, steps: float) -> Iterator[Episode]:
    """The `fewest` episodes, and more until they hold so many `steps`."""
    for number, episode in enumerate(episodes, 1):
        yield episode
        steps -= len(episode.observations)
        if number >= fewest and steps <= 0:
            return
