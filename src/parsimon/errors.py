"""The one error that bad input raises, and the checks that most parameters need."""

import math
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any


class InputError(ValueError):
    """Input that cannot be used. The message names the cause, the place and the mend."""


def check_number(
    name: str,
    value: object,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    whole: bool = False,
    above: bool = False,
) -> None:
    """Refuse anything but a finite number from `low` (or `above` it) up to `high`."""
    if isinstance(value, Integral if whole else Real) and not isinstance(value, bool):
        number = float(value)
        if math.isfinite(number) and (number > low if above else number >= low) and number <= high:
            return
    bounds = []
    if low > -math.inf:
        bounds.append(f"above {low:,}" if above else f"at least {low:,}")
    if high < math.inf:
        bounds.append(f"at most {high:,}")
    wanted = ", ".join(["a whole number" if whole else "a number", *bounds])
    raise InputError(f"{name} must be {wanted}; got {value!r}.")


def with_python_scalars(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """A grid hands over NumPy's scalars, which overflow, and lack some methods of Python's."""
    return {
        name: value.item() if getattr(value, "ndim", None) == 0 else value
        for name, value in keywords.items()
    }


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    """Refuse anything but one of `choices`."""
    choices = list(choices)
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; got {value!r}.")


def check_flag(name: str, value: object) -> None:
    """Refuse anything but True or False, NumPy's too."""
    if type(value).__name__ != "bool":
        raise InputError(f"{name} must be True or False; got {value!r}.")


def suggestion(typed: str, names: Iterable[str]) -> str:
    """A sentence to append to a message, with the name nearest to `typed`; empty if none is."""
    by_folded = {name.casefold(): name for name in names}
    nearest = get_close_matches(typed.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
