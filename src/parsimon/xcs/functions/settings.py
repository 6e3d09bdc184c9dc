"""The settings that XCSF adds to those of XCS, and the usual values of both."""

import math
from dataclasses import dataclass
from typing import Any

from parsimon.errors import InputError, check_choice
from parsimon.xcs.settings import Settings, setting_option

_COVERED = 0.02
_MOST_BYTES = 2**31


@dataclass(frozen=True)
class FunctionSettings(Settings):
    update: str = "rls"
    """How a rule learns its line: by recursive least squares, or normalised least mean squares."""
    nlms_rate: float = 0.5
    """η."""
    cover_radius: float = 0.15
    """r0, the farthest that a new box reaches from its input, as a share of each input's range."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice(setting_option("update"), self.update, ("rls", "nlms"))
        self._check(0, 1, "nlms_rate", above=True)
        self._check(0, 100, "cover_radius", above=True)
        if self.exploration_rate != 1:
            raise InputError(f"A function has no actions for {setting_option('exploration_rate')}.")


def function_settings(inputs: int, changes: dict[str, Any]) -> FunctionSettings:
    settings = FunctionSettings(
        learning_rate=0.1,
        error_threshold=0.002,
        accuracy_falloff=1.0,
        ga_interval=100,
        mutation_rate=0.1,
        cover_radius=_usual_radius(inputs),
    ).changed(**changes)
    if settings.population_size > (most := _MOST_BYTES // (8 * (1 + inputs) ** 2)):
        raise InputError(
            f"With {inputs} inputs, {setting_option('population_size')} must be at most {most:,}, "
            "or the rules would take more than 2 GB."
        )
    return settings


def _usual_radius(inputs: int) -> float:
    """That with which a new box holds the share `_COVERED` of the space, on average.

    With much smaller boxes, rules would be deleted before they were ever matched again.
    """
    side = _COVERED ** (1 / inputs)
    # Cut off at the bounds, a side's mean is r - r²/3 up to r = 1, and 1 - 1/(3r) from there on.
    radius = 1.5 - math.sqrt(2.25 - 3 * side) if side < 2 / 3 else 1 / (3 - 3 * side)
    return round(radius, 2)
