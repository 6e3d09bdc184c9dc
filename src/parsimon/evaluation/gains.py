"""What a campaign finds if it takes the rows that a model ranks highest."""

from typing import Any, NamedTuple, Self

import numpy as np

from parsimon.evaluation.intervals import Floats
from parsimon.models.display import Grid
from parsimon.wording import percent, quoted

_TENTHS = [at / 10 for at in range(1, 11)]


class GainsCurve(NamedTuple):
    """Rows of equal probability are taken at random, so the curve is straight across them."""

    positive: str
    taken: Floats
    """The share of all rows, at each threshold."""
    found: Floats
    """The share of the positive rows that are among those."""
    rate: float
    """The share of all rows that are positive."""
    ks: float
    """The Kolmogorov–Smirnov figure: the widest gap between the positives and negatives taken."""
    top: float
    """The share of the rows that the campaign takes."""

    @classmethod
    def of(cls, positive: str, roc: tuple[Floats, Floats], rate: float, top: float) -> Self:
        alarms, found = roc
        taken = rate * found + (1 - rate) * alarms
        return cls(positive, taken, found, rate, float(np.abs(found - alarms).max()), top)

    def at(self, share: float) -> dict[str, float]:
        found = round(float(np.interp(share, self.taken, self.found)), 12)
        precision = round(found / share * self.rate, 9)
        return {"top": share, "found": found, "precision": precision, "lift": found / share}

    def to_dict(self) -> dict[str, Any]:
        gains = list(map(self.at, sorted({*_TENTHS, self.top})))
        return {"top": self.top, "lift": self.at(self.top)["lift"], "gains": gains, "ks": self.ks}

    def grid(self) -> Grid:
        own = self.at(self.top)
        caption = (
            f"The top {percent(self.top)} of the rows hold {percent(own['found'])} of "
            f"{quoted(self.positive)}: a lift of {own['lift']:.2f}. "
            f"Kolmogorov–Smirnov is {self.ks:.3f}."
        )
        rows = [
            (*map(percent, shares), f"{lift:.2f}")
            for *shares, lift in map(dict.values, self.to_dict()["gains"])
        ]
        return Grid(caption, tuple(own), rows, ">>>>")
