"""How to learn from a table: the options beyond XCS's own, and the defaults that a table sets."""

import math
from dataclasses import dataclass, field
from typing import Any

from parsimon.errors import check_choice, check_number
from parsimon.xcs.settings import MAX_TRIALS, Settings, check_flag


@dataclass(frozen=True)
class Plan:
    """`XCSClassifier` describes these."""

    compact: bool = True
    max_rules: int | None = None
    update: str = "supervised"
    trials: int | None = None
    covering_rate: float = 0.05
    bins: int | None = None
    early_stopping: bool = False
    validation_fraction: float = 0.1
    n_iter_no_change: int = 5
    time_limit: float | None = None
    changes: dict[str, Any] = field(default_factory=dict)
    """The user's own `Settings`."""

    def __post_init__(self) -> None:
        check_flag("compact", self.compact)
        check_flag("early_stopping", self.early_stopping)
        check_choice("update", self.update, ("supervised", "reward"))
        check_number("covering_rate", self.covering_rate, 0, 1)
        check_number("validation_fraction", self.validation_fraction, 0, 0.9, above=True)
        check_number("n_iter_no_change", self.n_iter_no_change, 1, whole=True)
        if self.bins is not None:
            check_number("bins", self.bins, 2, 1024, whole=True)
        if self.max_rules is not None:
            check_number("max_rules", self.max_rules, 1, 10_000, whole=True)
        if self.trials is not None:
            check_number("trials", self.trials, 1, MAX_TRIALS, whole=True)
        if self.time_limit is not None:
            check_number("time_limit", self.time_limit, 0, above=True)
        Settings().changed(**self.changes)

    @property
    def supervised(self) -> bool:
        return self.update == "supervised"

    def settings(self, features: int, classes: int) -> Settings:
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
