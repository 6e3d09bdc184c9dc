"""A population as the literature shows it: rules such as 01#1##, and its size and generality."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.xcs.learner import Learner, snapshot

COPIED_FIELDS = ["fitness", "numerosity", "experience", "niche_size", "time_stamp"]
"""Those that every kind of rule ends with. They have no unit."""


class Classifier(NamedTuple):
    """One rule of the population. Its prediction and error are in the units of the reward."""

    condition: str
    """A character for each feature: its value, or # for any. Several values are in braces."""
    action: int
    prediction: float
    error: float
    fitness: float
    numerosity: int
    experience: int
    niche_size: float
    """Its estimate of the micro-classifiers in its action sets."""
    time_stamp: int
    """The explore trial at which the GA last ran in one of them."""


def classifiers(learner: Learner, lowest: float, spread: float) -> list[Classifier]:
    """The rules, those with the most copies first. A payoff p is shown as lowest + spread × p."""
    rules, bits, _ = snapshot(learner)
    rules["prediction"] = lowest + spread * rules["prediction"]
    rules["error"] *= spread
    order = np.argsort(-rules["numerosity"], kind="stable")
    fields = rules[["action", "prediction", "error", *COPIED_FIELDS]][order].tolist()
    places = learner.conditions.features[["first", "missing"]].tolist()
    masks = (int.from_bytes(each.tobytes(), "little") for each in bits[order].astype("<u8"))
    return [
        Classifier("".join(_symbol(mask >> a & (2 << b - a) - 1, b - a) for a, b in places), *rest)
        for mask, rest in zip(masks, fields, strict=True)
    ]


@lru_cache(4096)
def _symbol(accepted: int, values: int) -> str:
    """`accepted` has a bit for each value, and then one for a missing value."""
    listed = ",".join(str(value) for value in range(values) if accepted >> value & 1)
    return "#" if accepted >> values else listed if len(listed) == 1 else f"{{{listed}}}"


def census(learner: Learner) -> dict[str, Any]:
    """The macro- and micro-classifiers, and the mean share of # in the latter.

    An interval or a set of values counts as the part of a # that it accepts.
    """
    copies, features = learner.population.rules["numerosity"], learner.conditions.features
    total, most = int(copies.sum()), int(features["missing"][-1]) + 1 - len(features)
    return {
        "rules": int(np.count_nonzero(copies)),
        "numerosity": total,
        "generality": 1 - int(copies @ rejected_levels(learner)) / (most * total or 1),
    }


def rejected_levels(learner: Learner) -> NDArray[np.int64]:
    """Shape (slots,)."""
    return np.einsum("ij->i", np.bitwise_count(~learner.conditions.bits), dtype=np.int64)
