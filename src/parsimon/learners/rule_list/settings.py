"""How to learn from a table: the options beyond XCS's own, and the defaults that a table sets."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Table
from parsimon.errors import InputError, check_choice, check_flag, check_number
from parsimon.models.decisions import Decision, by_class
from parsimon.wording import option
from parsimon.xcs.settings import MAX_TRIALS, Settings

_LIMITS = {
    "bins": (2, 1024),
    "max_rules": (1, 10_000),
    "max_tests": (1, 10_000),
    "trials": (1, MAX_TRIALS),
}


@dataclass(frozen=True)
class ListSettings:
    """`XCSClassifier` describes these."""

    compact: bool = True
    max_rules: int | None = None
    max_tests: int | None = None
    update: str = "supervised"
    trials: int | None = None
    covering_rate: float = 0.05
    bins: int | None = None
    early_stopping: bool = False
    validation_fraction: float = 0.1
    n_iter_no_change: int = 5
    time_limit: float | None = None
    memory_size: int = 5000
    class_weight: Mapping[Any, float] | str | None = None
    positive: Any = None
    error_cost: Mapping[Any, float] | None = None
    min_recall: float | None = None
    changes: dict[str, Any] = field(default_factory=dict)
    """The user's own `Settings`."""

    def __post_init__(self) -> None:
        check_flag("compact", self.compact)
        check_flag("early_stopping", self.early_stopping)
        check_choice(option("update"), self.update, ("supervised", "reward"))
        check_number("covering_rate", self.covering_rate, 0, 1)
        check_number("validation_fraction", self.validation_fraction, 0, 0.9, above=True)
        check_number("n_iter_no_change", self.n_iter_no_change, 1, whole=True)
        check_number("memory_size", self.memory_size, 0, whole=True)
        for name, limits in _LIMITS.items():
            if getattr(self, name) is not None:
                check_number(option(name), getattr(self, name), *limits, whole=True)
        if self.time_limit is not None:
            check_number(option("time_limit"), self.time_limit, 0, above=True)
        if self.max_tests is not None and not self.compact:
            whole = option("compact", False, flag="--no-compact")
            raise InputError(
                f"{option('max_tests')} limits the short list, so it cannot go with {whole}."
            )
        Settings().changed(**self.changes)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """From keywords among which are those of `Settings`."""
        own = {each.name for each in fields(cls)}
        changes = {name: value for name, value in options.items() if name not in own}
        return cls(**{name: options[name] for name in own & options.keys()}, changes=changes)

    @property
    def supervised(self) -> bool:
        return self.update == "supervised"

    def for_xcs(self, features: int, classes: int) -> Settings:
        """A child differs from its parents in about one test, and a random rule has about three."""
        derived = Settings(
            population_size=max(2000, 100 * classes),
            mutation_rate=min(0.2, 1 / features),
            wildcard_rate=max(0.5, 1 - 3 / features),
        )
        if self.supervised:
            # Counted errors can be told apart however small, and need no time to settle.
            derived = derived.changed(
                error_threshold=1e-6, accuracy_power=2, subsumption_experience=0
            )
        return derived.changed(**self.changes)

    def trials_for(self, rows: int, classes: int) -> int:
        """Bounded, since a supervised trial already takes time in proportion to the rows."""
        usual = min(100 * rows, max(30_000, 1000 * classes))
        return self.trials or (usual if self.supervised else 5 * usual)

    def bins_for(self, rows: int) -> int:
        return self.bins or min(max(32, 2 * math.isqrt(rows)), 128)

    def rules_allowed(self, classes: int) -> int:
        return self.max_rules or max(100, 2 * classes)

    def decision(self, table: Table) -> Decision:
        classes, wishes = (
            table.classes.categories,
            (self.positive, self.error_cost, self.min_recall),
        )
        return Decision.checked(classes, _sizes(table), *wishes)

    def class_weights(self, table: Table) -> NDArray[np.float64]:
        given, classes = self.class_weight, table.classes.categories
        if isinstance(given, str) and given == "balanced":
            return 1 / np.maximum(_sizes(table), 1)
        if not isinstance(given, Mapping | None):
            raise InputError(
                f"class_weight must be None, 'balanced' or a dictionary; got {given!r}."
            )
        weights = np.ones(len(classes))
        for label, weight in by_class(given or {}, classes, "class_weight").items():
            check_number(f"class_weight[{label!r}]", weight, 0)
            weights[classes.index(label)] = weight
        if not weights.any():
            raise InputError("class_weight must give some class a weight above 0.")
        return weights


def _sizes(table: Table) -> NDArray[np.intp]:
    return np.bincount(table.classes.codes, minlength=len(table.classes.categories))
