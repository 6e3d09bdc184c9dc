"""A population's rules as the literature prints them, such as 01#1##."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import unpack
from parsimon.xcs.conditions import Features, level_count
from parsimon.xcs.learner import Learner, snapshot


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


def rule_count(learner: Learner) -> int:
    """The number of macro-classifiers."""
    return int(np.bitwise_count(learner.population.alive).sum())


def classifiers(learner: Learner, lowest: float, spread: float) -> list[Classifier]:
    """The rules, those with the most copies first. A payoff p is shown as lowest + spread × p."""
    rules, bits, _ = snapshot(learner)
    features = learner.conditions.features
    accepted = unpack(bits, level_count(features))
    return [
        Classifier(
            _ternary(accepted[at], features),
            int(rules["action"][at]),
            float(lowest + spread * rules["prediction"][at]),
            float(spread * rules["error"][at]),
            *rules[["fitness", "numerosity", "experience"]][at].item(),
        )
        for at in np.argsort(-rules["numerosity"], kind="stable")
    ]


def _ternary(accepted: NDArray[np.bool_], features: Features) -> str:
    symbols = []
    for first, missing in features[["first", "missing"]].tolist():
        values = ",".join(map(str, np.flatnonzero(accepted[first:missing])))
        symbols.append(
            "#" if accepted[missing] else values if len(values) == 1 else f"{{{values}}}"
        )
    return "".join(symbols)
