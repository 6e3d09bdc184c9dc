"""Shares and costs as people read them."""

import math


def percent(share: float) -> str:
    """One decimal, or as many as it takes to show that a share falls short of 100%."""
    if share == 1:
        return "100%"
    places = max(1, math.ceil(-math.log10(1 - share) - 1e-9) - 2)
    return f"{100 * share:.{places}f}%"


def cost_text(cost: float) -> str:
    return f"{cost + 0.0:,.12g}"


def whole_percent(share: float) -> str:
    """Never 0% for a little, nor 100% for nearly all."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
