"""How features are chosen from a table, within budgets of work that a seed makes repeatable."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer_names
from sklearn.utils import check_random_state

from parsimon.analysis.choosing.design import labels_of
from parsimon.analysis.choosing.pooling import pooled
from parsimon.analysis.folds import Rows, sample_rows
from parsimon.errors import InputError, check_choice, check_number
from parsimon.tables.encoded import EncodedTable
from parsimon.tables.encoding import encode_table
from parsimon.tables.table import Table
from parsimon.testors.selection.budget import Budget
from parsimon.testors.selection.pairs import count_pairs
from parsimon.testors.selection.separation import CurvePoint, FeatureSet, Separation
from parsimon.testors.selection.terms import check_terms

_WORK_PER_POINT = 5_000_000
_WORK_PER_RANKING = 300_000_000
# A curve is traced for every fold, so each gets few pairs: about this many words of them.
_WORDS_OF_PAIRS = 400_000
_MOST_PAIRS = 100_000
_FEWEST_PAIRS = 5_000
_MOST_ROWS = 5_000


@dataclass(frozen=True)
class Recipe:
    """How features are chosen: all that has to be repeated inside each fold."""

    encoding: Mapping[str, Any] = field(default_factory=dict)
    """Keywords of `encode_table`."""
    costs: Mapping[str, float] | None = None
    require: Iterable[str] = ()
    forbid: Iterable[str] = ()
    pool: bool | str = "auto"
    """Whether like values are pooled. "auto" means no, unless cross-validation calls for it."""
    classifier: Any = None
    scoring: Any = "accuracy"
    folds: int = 5
    max_size: int = 30
    effort: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        check_number("The number of folds", self.folds, 2, whole=True)
        check_number("max_features", self.max_size, 1, whole=True)
        check_number("effort", self.effort, 0.01, 1_000)
        check_number("The seed", self.seed, 0, 2**32 - 1, whole=True)
        if self.pool not in (True, False, "auto"):
            raise InputError(f'pool must be True, False or "auto"; got {self.pool!r}.')
        if not callable(self.scoring):
            check_choice("scoring", self.scoring, get_scorer_names())
        if self.classifier is not None and not hasattr(self.classifier, "predict"):
            raise InputError(f"The estimator must be a classifier; got {self.classifier!r}.")

    @property
    def pools(self) -> bool:
        return self.pool not in (False, "auto")

    def encode(self, table: Table) -> EncodedTable:
        return encode_table(table, **self.encoding)

    def settled(self, encoded: EncodedTable) -> "Recipe":
        """The same, with the columns in use fixed: a few rows alone may look like identifiers."""
        return replace(
            self, encoding={**self.encoding, "ignore": encoded.ignored, "keep": encoded.names}
        )

    def sample(self, table: Table) -> Rows:
        """The rows to train classifiers on: all of them, unless the table is tall."""
        return sample_rows(labels_of(table), round(self.effort * _MOST_ROWS), self.seed)

    def separation(self, table: Table, encoded: EncodedTable) -> Separation:
        terms = check_terms(table, encoded, self.costs, self.require, self.forbid)
        pairs = np.clip(64 * _WORDS_OF_PAIRS // len(encoded.features), _FEWEST_PAIRS, _MOST_PAIRS)
        compared = pooled(encoded) if self.pools else encoded
        return count_pairs(compared, terms, max(1, round(self.effort * pairs)), self.seed)

    def curve(self, separation: Separation, seconds: float | None) -> list[CurvePoint]:
        return separation.curve(self.effort * _WORK_PER_POINT, seconds, self.max_size)

    def best_sets(
        self, separation: Separation, share: float, top: int
    ) -> tuple[list[FeatureSet], bool]:
        """The cheapest sets that separate `share` of the pairs, and whether that is proven."""
        ranking = separation.ranking(share, top)
        ranking.search(Budget(work=self.effort * _WORK_PER_RANKING))
        sets = [separation.describe(columns) for columns in ranking.sets]
        return sets, ranking.proven and not separation.sampled


def encoding_of(estimator: Any) -> dict[str, Any]:
    """The keywords of `encode_table` among an estimator's parameters."""
    names = ("strict", "missing", "bins", "tolerance", "ignore", "keep")
    return {name: getattr(estimator, name) for name in names}


def seed_from(random_state: Any) -> int:
    """A whole number stays as it is, so that it means the same as `--seed`."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
