"""How probabilities become a class, when one error costs more than another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.texts import find_categories
from parsimon.errors import InputError, check_number, suggestion
from parsimon.models.json_data import JsonDict
from parsimon.wording import cost_text, listed, option, percent, quoted

Probabilities = NDArray[np.float64]
"""Shape (rows, classes)."""


@dataclass(frozen=True)
class Decision:
    """Classes are named by their text. By default the likeliest one is predicted."""

    positive: str | None = None
    """The class that is looked for."""
    error_costs: Mapping[str, float] = field(default_factory=dict)
    """What it costs to miss a row of each class; 1 for a class that is not named."""
    min_recall: float | None = None
    """The share of the positive rows that must be found."""
    threshold: float | None = None
    """The probability from which a row is called positive. Learning sets it for `min_recall`."""

    @classmethod
    def checked(
        cls,
        classes: Sequence[str],
        sizes: NDArray[Any],
        positive: Any = None,
        error_cost: Mapping[Any, float] | None = None,
        min_recall: float | None = None,
    ) -> Self:
        """From the user's options. `sizes` counts the rows of each of the `classes`."""
        if not isinstance(error_cost, Mapping | None):
            raise InputError(f"error_cost must map classes to costs; got {error_cost!r}.")
        costs = {}
        for name, cost in by_class(error_cost or {}, classes, option("error_cost")).items():
            check_number(f"The {option('error_cost')} of {quoted(name)}", cost, 0, above=True)
            costs[name] = float(cost)
        if positive is not None:
            positive = class_named(positive, classes, option("positive"))
        decision = cls(positive, costs)
        if min_recall is None:
            return decision
        check_number(option("min_recall"), min_recall, 0, 1, above=True)
        code = decision.positive_code(classes, sizes)
        if code is None:
            raise InputError(
                f"{option('min_recall')} needs the class to find: name one of {listed(classes)} "
                f"with {option('positive')}."
            )
        return replace(decision, positive=classes[code], min_recall=float(min_recall))

    def costs(self, classes: Sequence[str]) -> NDArray[np.float64]:
        return np.array([self.error_costs.get(name, 1.0) for name in classes])

    def positive_code(self, classes: Sequence[str], sizes: NDArray[Any]) -> int | None:
        """The positive class. Of two, it is by default the costlier to miss, or else the rarer."""
        if self.positive is not None:
            return classes.index(self.positive)
        if len(classes) != 2:
            return None
        costs = self.costs(classes)
        return int((costs[1], -sizes[1]) >= (costs[0], -sizes[0]))

    def decide(self, probabilities: Probabilities, classes: Sequence[str]) -> NDArray[np.intp]:
        """The code of the class with the least expected cost; the first, on a tie."""
        worth = probabilities * self.costs(classes)
        if self.threshold is not None and self.positive is not None:
            code = classes.index(self.positive)
            worth[:, code] = np.where(probabilities[:, code] >= self.threshold, np.inf, -1)
        return worth.argmax(axis=1)

    def sentences(self) -> list[str]:
        """What the model was asked for, unless that was only the likeliest class."""
        said = [
            f"Missing {quoted(name)} costs {cost_text(cost)}."
            for name, cost in self.error_costs.items()
        ]
        said += ["Any other error costs 1."] * bool(said)
        if self.min_recall is not None and self.positive is not None:
            said.append(f"It aims to find {percent(self.min_recall)} of {quoted(self.positive)}.")
        return said

    @classmethod
    def from_dict(cls, stored: JsonDict, classes: Sequence[str]) -> Self:
        sizes, threshold = np.ones(len(classes)), stored["threshold"]
        options = stored["positive"], stored["error_costs"], stored["min_recall"]
        if threshold is not None:
            check_number("The threshold", threshold, 0, 1)
        return replace(cls.checked(classes, sizes, *options), threshold=threshold)


def by_class(given: Mapping[Any, Any], classes: Sequence[str], given_to: str) -> dict[str, Any]:
    """`given` under the names of its classes.

    As in scikit-learn, it may name a class that these rows lack, as a fold can, if it names all
    that they have. Otherwise such a name is more likely misspelt, and is refused.
    """
    codes = find_categories([str(label).strip() for label in given], classes)
    names_all = len(set(codes) - {None}) == len(classes)
    return {
        class_named(label, classes, given_to): value
        for (label, value), code in zip(given.items(), codes, strict=True)
        if code is not None or not names_all
    }


def class_named(label: Any, classes: Sequence[str], given_to: str) -> str:
    """The class that `label` stands for, however it is spelt."""
    text = str(label).strip()
    [code] = find_categories([text], classes)
    if code is None:
        hint = suggestion(text, classes) or f" The classes are {listed(classes)}."
        raise InputError(f"There is no class {quoted(text)} (given to {given_to}).{hint}")
    return classes[code]
