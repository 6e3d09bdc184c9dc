"""Problems for plain XCS: where states come from, and what each action earns in them."""

import re
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.errors import InputError, suggestion
from parsimon.xcs.runs import Draw
from parsimon.xcs.settings import Settings

States = NDArray[np.integer]
"""Shape (states, features); whole numbers from 0."""

ANY = 2
"""Stands for # in a condition on bits."""

_MULTIPLEXERS = {address + 2**address: address for address in range(1, 8)}
_NAMES = ("multiplexer", "parity", "count-ones")
_MOST_BITS, _MOST_BITS_LISTED = 1000, 12
_MOST_VALUES = 10_000

# The longest multiplexers take the settings of Nakata's XCS-Theory code. A rule there is tried so
# rarely that it must keep what it inherited, and needs long to prove itself accurate.
_PATIENT = {
    "early_averaging": False,
    "wildcard_rate": 1.0,
    "mutation_rate": 0.01,
    "action_set_subsumption": True,
}

# By the number of address bits.
_MULTIPLEXER_SETTINGS: dict[int, dict[str, Any]] = {
    1: {"population_size": 400},
    2: {"population_size": 400},
    3: {"population_size": 1000},
    4: {"population_size": 2500},
    5: {"population_size": 8000},
    6: {
        **_PATIENT,
        "population_size": 30_000,
        "learning_rate": 0.0474,
        "error_threshold": 0.0154,
        "subsumption_experience": 127,
    },
    7: {
        **_PATIENT,
        "population_size": 35_000,
        "learning_rate": 0.0269,
        "error_threshold": 0.00775,
        "subsumption_experience": 255,
    },
}


@dataclass(frozen=True)
class Problem:
    name: str
    draw: Draw
    """Gives states, and their rewards in shape (states, actions)."""
    settings: Settings | None = None
    """What suits the problem, if that is known."""
    optimal: States | None = None
    """Shape (conditions, bits). With each action, these are the optimal population."""
    whole: tuple[States, NDArray[np.float64]] | None = None
    """All states and their rewards, if they are listed."""
    every: int = 1000
    """The trials between checks."""


def usual_settings(features: int, **changes: Any) -> Settings:
    """Covering tests about seven features, and mutation spares most children."""
    usual = Settings(
        wildcard_rate=max(0.5, 1 - 7 / features), mutation_rate=min(0.04, 0.4 / features)
    )
    return usual.changed(**changes)


def named_problem(name: str) -> Problem:
    """Such as "multiplexer:20", "parity:6", or "count-ones:5/20", where 5 of 20 bits count."""
    parts = re.fullmatch(r"([^:]*)(?::([0-9]{1,9})(?:/([0-9]{1,9}))?)?", name)
    if not parts or parts[1] not in _NAMES or not parts[2]:
        hint = suggestion(parts[1], _NAMES) if parts and parts[1] not in _NAMES else ""
        raise InputError(
            f"There is no problem {name!r}. Write multiplexer:20, parity:6 or count-ones:7, with "
            f"the number of bits.{hint}"
        )
    kind, used, bits = parts[1], int(parts[2]), int(parts[3] or parts[2])
    if kind == "multiplexer" and used not in _MULTIPLEXERS:
        sizes = ", ".join(map(str, _MULTIPLEXERS))
        raise InputError(f"A multiplexer has k + 2^k bits, one of {sizes}; got {used}.")
    if not 1 <= used <= bits <= _MOST_BITS:
        raise InputError(f"{name} needs from 1 to {_MOST_BITS} bits, and no more that count.")
    if kind == "multiplexer":
        changes = _MULTIPLEXER_SETTINGS[_MULTIPLEXERS[used]]
    else:  # every one of the 2^bits patterns may need rules of its own
        changes = {"population_size": min(max(1000, 60 * 2**used), 100_000)}

    def draw(random: np.random.Generator, count: int) -> tuple[States, NDArray[np.float64]]:
        states = random.integers(0, 2, (count, bits), np.bool_).view(np.int8)
        return states, np.eye(2).take(_answers(kind, states[:, :used]), axis=0)

    every = 10_000 if kind == "multiplexer" and used >= 70 else Problem.every  # saves a quarter
    settings = usual_settings(bits, **changes)
    return Problem(name, draw, settings, _optimal(kind, used, bits), every=every)


def _optimal(kind: str, used: int, bits: int) -> States | None:
    """The most general conditions within which the answer is the same."""
    if kind == "multiplexer":
        width = _MULTIPLEXERS[used]
        rows = [
            [*address, *[ANY] * at, value]
            for at, address in enumerate(product((0, 1), repeat=width))
            for value in (0, 1)
        ]
    elif used > _MOST_BITS_LISTED:
        return None
    elif kind == "parity":
        rows = [list(row) for row in product((0, 1), repeat=used)]
    else:
        rows = [
            [value if at in places else ANY for at in range(used)]
            for value, needed in ((1, used // 2 + 1), (0, (used + 1) // 2))
            for places in combinations(range(used), needed)
        ]
    return np.array([row + [ANY] * (bits - len(row)) for row in rows], np.int8)


def _answers(kind: str, states: States) -> NDArray[np.integer]:
    if kind == "multiplexer":
        width = _MULTIPLEXERS[states.shape[1]]
        address = states[:, :width] @ (1 << np.arange(width)[::-1])
        return states[np.arange(len(states)), width + address]
    ones = states.sum(axis=1)
    return ones % 2 if kind == "parity" else (2 * ones > states.shape[1]).astype(np.int8)


def own_problem(states: Any, rewards: Any) -> Problem:
    """See `solve`."""
    if rewards is None or (callable(states) and not callable(rewards)):
        raise InputError(
            "Your own states need rewards: a function of the states or, if the states are an "
            "array, an array with a row for each."
        )
    if callable(states):
        return Problem(
            "your problem", lambda random, count: _checked(states(random, count), rewards)
        )
    pool, earned = _checked(states, rewards)

    def draw(random: np.random.Generator, count: int) -> tuple[States, NDArray[np.float64]]:
        rows = random.integers(len(pool), size=count)
        return pool[rows], _checked(pool[rows], rewards)[1] if callable(rewards) else earned[rows]

    return Problem("your problem", draw, whole=(pool, earned))


def _checked(states: Any, rewards: Any) -> tuple[States, NDArray[np.float64]]:
    values = _matrix("states", states, "feature")
    if ((values != values.round()) | (values < 0) | (values >= _MOST_VALUES)).any():
        raise InputError(
            f"states must hold whole numbers from 0 to {_MOST_VALUES - 1:,}. For measurements and "
            "text, use XCSClassifier."
        )
    whole = values.astype(np.int32)
    earned = _matrix("rewards", rewards(whole) if callable(rewards) else rewards, "action")
    if len(earned) != len(whole):
        raise InputError(f"There are {len(whole):,} states but {len(earned):,} rows of rewards.")
    return whole, earned


def _matrix(name: str, given: Any, column: str) -> NDArray[np.float64]:
    message = (
        f"{name} must be finite numbers, with a row for each state and a column for each {column}."
    )
    try:
        values = np.asarray(given, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(message) from error
    if values.ndim != 2 or not values.size or not np.isfinite(values).all():
        raise InputError(message)
    return values
