"""Names for the observations and actions of Gymnasium's own environments, which declare none."""

from typing import Any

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


def known_names(env: Any) -> tuple[list[str], list[str]]:
    """Those of its observations and of its actions; empty if the environment is not known."""
    name = getattr(getattr(env, "spec", None), "name", "")
    observations, actions = _NAMES.get(name, ("", ""))
    return observations.split(), actions.split()
