"""An environment's spaces as named features and actions.

Spaces are known by their attributes, so that a stored agent can act without Gymnasium.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import MISSING, Column, NominalColumn, NumericColumn
from parsimon.errors import InputError
from parsimon.models.json_data import JsonDict, require
from parsimon.wording import counted

MOST_FEATURES, MOST_VALUES, MOST_ACTIONS = 1000, 10_000, 1000

_NAMES = {
    "Acrobot": (
        "cos_angle_1 sin_angle_1 cos_angle_2 sin_angle_2 angular_velocity_1 angular_velocity_2",
        "negative_torque no_torque positive_torque",
    ),
    "Blackjack": ("player_sum dealer_card usable_ace", "stick hit"),
    "CartPole": ("cart_position cart_velocity pole_angle pole_velocity", "left right"),
    "CliffWalking": ("cell", "up right down left"),
    "FrozenLake": ("cell", "left down right up"),
    "FrozenLake8x8": ("cell", "left down right up"),
    "MountainCar": ("position velocity", "left coast right"),
    "Taxi": ("state", "south north east west pick_up drop_off"),
}
"""For the observations and actions of Gymnasium's own environments, which declare none."""


class Feature(NamedTuple):
    """One number of an observation."""

    name: str
    low: float
    high: float
    discrete: bool
    """Whether its whole numbers are categories, with no order."""

    @property
    def values(self) -> range:
        return range(int(self.low), int(self.high) + 1)

    def column(self, values: NDArray[Any]) -> Column:
        if not self.discrete:
            finite = np.where(np.isfinite(values), values, np.nan)
            return NumericColumn(self.name, finite.astype(float))
        codes = np.where(np.isin(values, self.values), values - self.low, MISSING)
        return NominalColumn(self.name, codes.astype(np.int32), tuple(map(str, self.values)))


@dataclass(frozen=True)
class Spaces:
    features: tuple[Feature, ...]
    actions: tuple[str, ...]
    first_action: int

    @classmethod
    def of(cls, env: Any, observation_names: Any = None, action_names: Any = None) -> Self:
        if not hasattr(env, "observation_space") or not hasattr(env, "action_space"):
            raise InputError(
                f"Expected an environment, such as gymnasium.make('CartPole-v1'); got {env!r}."
            )
        space, features = env.action_space, tuple(_features(env.observation_space, ""))
        if _kind(space) != "Discrete":
            fault = "continuous" if _kind(space) == "Box" else "not one choice"
            raise InputError(
                f"XCS needs Discrete actions, and the action space {space} is {fault}."
            )
        _check_size(space.n, MOST_ACTIONS, "action")
        first = int(space.start)
        spaces = cls(features, tuple(map(str, range(first, first + int(space.n)))), first)
        name = getattr(getattr(env, "spec", None), "name", "")
        known_features, known_actions = map(str.split, _NAMES.get(name, ("", "")))
        if (len(known_features), len(known_actions)) == (len(features), len(spaces.actions)):
            spaces = spaces._renamed(known_features, known_actions)
        return spaces._renamed(observation_names, action_names)

    @property
    def numbered(self) -> bool:
        """Whether states are only numbered, and so have no features to generalise over."""
        return len(self.features) == 1 and self.features[0].discrete

    def check_fits(self, env: Any) -> None:
        other = self.of(env)
        if self._shape() != other._shape():
            raise InputError(
                f"This agent has {counted(len(self.features), 'observation')} and "
                f"{counted(len(self.actions), 'action')}, and its spaces are not those of this "
                f"environment: {env.observation_space} and {env.action_space}."
            )

    def numbers(self, observation: Any) -> list[float]:
        """One for each feature."""
        try:
            numbers = _flat(observation)
        except (TypeError, ValueError):
            numbers = []
        if len(numbers) != len(self.features):
            raise InputError(
                f"An observation must hold {counted(len(self.features), 'number')}; got "
                f"{observation!r}. Note that env.reset() returns an observation and more."
            )
        return numbers

    def action_code(self, action: Any) -> int:
        if action not in range(self.first_action, self.first_action + len(self.actions)):
            raise InputError(f"{action!r} is not one of the {len(self.actions)} actions.")
        return int(action) - self.first_action

    def to_dict(self) -> JsonDict:
        """JSON has no infinity, so the bounds are text."""
        features = [(name, str(low), str(high), kind) for name, low, high, kind in self.features]
        return {"features": features, "actions": self.actions, "first_action": self.first_action}

    @classmethod
    def from_dict(cls, stored: JsonDict) -> Self:
        features = tuple(
            Feature(str(name), float(low), float(high), bool(discrete))
            for name, low, high, discrete in stored["features"]
        )
        sizes = [len(each.values) for each in features if each.discrete]
        require(0 < len(features) <= MOST_FEATURES, "features")
        require(all(0 < size <= MOST_VALUES for size in sizes), "features")
        require(0 < len(stored["actions"]) <= MOST_ACTIONS, "actions")
        return cls(features, tuple(map(str, stored["actions"])), int(stored["first_action"]))

    def _renamed(self, features: Sequence[str] | None, actions: Sequence[str] | None) -> Self:
        names = _names(features, [each.name for each in self.features], "observation_names")
        renamed = (e._replace(name=name) for e, name in zip(self.features, names, strict=True))
        return replace(
            self, features=tuple(renamed), actions=_names(actions, self.actions, "action_names")
        )

    def _shape(self) -> tuple[Any, ...]:
        kinds = [each.discrete and each.values for each in self.features]
        return kinds, len(self.actions), self.first_action


def _names(given: Sequence[str] | None, usual: Sequence[str], keyword: str) -> tuple[str, ...]:
    names = tuple(map(str, usual if given is None else given))
    if not len(names) == len(set(names)) == len(usual):
        raise InputError(f"{keyword} must be {counted(len(usual), 'different name')}; got {given}.")
    return names


def _kind(space: Any) -> str:
    """The name of the Gymnasium class that it is, or derives from."""
    kinds = (each for each in type(space).__mro__ if each.__module__.startswith("gym"))
    return next(kinds, type(space)).__name__


def _features(space: Any, name: str) -> Iterator[Feature]:
    """In the order of `_flat`."""
    kind = _kind(space)
    if kind in ("Dict", "Tuple"):
        parts = sorted(space.spaces.items()) if kind == "Dict" else enumerate(space.spaces)
        for key, part in parts:
            own = f"{name}.{key}" if name else str(key) if kind == "Dict" else f"x{key}"
            yield from _features(part, own)
        return
    lows, highs = _bounds(space, kind)
    _check_size(len(lows), MOST_FEATURES, "number")
    for at, (low, high) in enumerate(zip(lows.tolist(), highs.tolist(), strict=True)):
        if kind != "Box":
            _check_size(high - low + 1, MOST_VALUES, "value")
        own = (name or "state") if len(lows) == 1 else f"{name or 'x'}{at}"
        yield Feature(own, low, high, kind != "Box")


def _bounds(space: Any, kind: str) -> NDArray[np.float64]:
    """Shape (2, features)."""
    if kind == "Box":
        bounds = np.array([space.low, space.high], np.float64).reshape(2, -1)
        return np.where(abs(bounds) > 1e30, np.copysign(math.inf, bounds), bounds)
    if kind == "MultiBinary":
        return np.repeat([[0.0], [1.0]], math.prod(space.shape), axis=1)
    if kind in ("Discrete", "MultiDiscrete"):
        sizes = space.n if kind == "Discrete" else space.nvec
        return np.array([space.start, space.start + sizes - 1], np.float64).reshape(2, -1)
    raise InputError(f"XCS needs discrete or box observations, and cannot read the space {space}.")


def _check_size(size: float, most: int, noun: str) -> None:
    if size > most:
        raise InputError(f"A space may have {most:,} {noun}s at most, and this has {size:,.0f}.")


def _flat(observation: Any) -> list[float]:
    if isinstance(observation, Mapping):
        observation = [observation[key] for key in sorted(observation)]
    if isinstance(observation, tuple | list):
        return [number for part in observation for number in _flat(part)]
    return np.asarray(observation, np.float64).ravel().tolist()
