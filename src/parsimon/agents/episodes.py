"""Play episodes without learning, to see what a policy earns."""

from collections.abc import Callable, Iterator
from itertools import count, islice
from statistics import fmean
from typing import Any, NamedTuple

from parsimon.agents.spaces import Spaces

Choice = Callable[[list[float]], int]
"""From the numbers of an observation to the code of an action."""


class Episode(NamedTuple):
    total: float
    """Its return, with no discount."""
    observations: list[list[float]]


class Player(NamedTuple):
    env: Any
    spaces: Spaces
    max_steps: int

    def episodes(self, choose: Choice, seed: int | None) -> Iterator[Episode]:
        """Without end."""
        for number in count():
            observation, _ = self.env.reset(seed=None if number else seed)
            total, seen, over = 0.0, [], False
            while not over:
                seen.append(self.spaces.numbers(observation))
                action = self.spaces.first_action + choose(seen[-1])
                observation, reward, terminated, truncated, _ = self.env.step(action)
                total += float(reward)
                over = terminated or truncated or len(seen) >= self.max_steps
            yield Episode(total, seen)

    def mean_return(self, choose: Choice, episodes: int, seed: int | None) -> float:
        return fmean(each.total for each in islice(self.episodes(choose, seed), episodes))


def enough(episodes: Iterator[Episode], fewest: int, steps: int) -> Iterator[Episode]:
    """The `fewest` episodes, and more until they hold so many `steps`."""
    for number, episode in enumerate(episodes, 1):
        yield episode
        steps -= len(episode.observations)
        if number >= fewest and steps <= 0:
            return
