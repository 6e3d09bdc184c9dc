"""The options that say which errors matter."""

from dataclasses import dataclass
from typing import Annotated, Any

from parsimon.cli.groups import takes
from parsimon.errors import InputError


@dataclass(frozen=True)
class CostOptions:
    positive: Annotated[
        str | None, takes("CLASS", "The class to look for. Of two, by default the rarer.")
    ] = None
    error_cost: Annotated[
        list[str] | None,
        takes("CLASS=COST", "What missing a row of this class costs; 1 by default. Repeatable."),
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Those of `Decision.checked`, and of the classifiers."""
        costs = dict(map(_class_and_cost, self.error_cost or ()))
        return {"positive": self.positive, "error_cost": costs or None}


@dataclass(frozen=True)
class DecisionOptions(CostOptions):
    min_recall: Annotated[
        float | None, takes("SHARE", "Find at least this share of the positive class, such as 0.9.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        return super().keywords() | {"min_recall": self.min_recall}


def _class_and_cost(text: str) -> tuple[str, float]:
    name, equals, cost = text.rpartition("=")
    try:
        return name, float(cost if equals else "")
    except ValueError:
        raise InputError(f"--error-cost takes CLASS=COST, such as bad=5; got {text!r}.") from None
