"""How features are chosen from a table, within budgets of work that a seed makes repeatable."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.binning import bin_labels, quantile_cuts
from parsimon.data.columns import ColumnChoice, choose_columns
from parsimon.data.encoded import EncodedTable
from parsimon.data.encoding import encode_table
from parsimon.data.table import NominalColumn, NumericColumn, Table
from parsimon.errors import InputError, check_flag, check_number
from parsimon.evaluation.roles import with_roles
from parsimon.evaluation.splitting import Fold, Rows, sample_rows, targets_of
from parsimon.testors.selection.covering.ranking import improve
from parsimon.testors.selection.pairs import count_pairs
from parsimon.testors.selection.separation import FeatureSet, Separation
from parsimon.testors.selection.terms import Costs, Terms, check_terms
from parsimon.wording import as_names, option, quoted

OWN_SCORINGS = ("accuracy", "balanced_accuracy", "roc_auc", "neg_log_loss", "r2")
_SCORINGS_ALSO_CALLED = {None: "accuracy", "auc": "roc_auc", "log_loss": "neg_log_loss"}

_WORK_PER_RANKING = 300_000_000
_WORDS_OF_PAIRS = 400_000
_MOST_PAIRS = 100_000
_FEWEST_PAIRS = 5_000
_MOST_ROWS = 5_000
_MOST_OUTPUTS = 100_000
"""Rows times classes."""
_TARGET_BINS = 5


@dataclass(frozen=True, eq=False)
class SelectionSettings:
    """How features are chosen: all that has to be repeated inside each fold."""

    encoding: Mapping[str, Any] = field(default_factory=dict)
    """Keywords of `encode_table`."""
    costs: Costs | None = None
    default_cost: float | None = None
    require: Iterable[str] = ()
    forbid: Iterable[str] = ()
    pool: bool = False
    """Whether like values are pooled before pairs are counted."""
    estimator: Any = None
    scoring: Any = "accuracy"
    labels: NDArray[Any] | None = None
    """Each class as the user gave it, for the estimator and the scorer. By default its text."""
    folds: int | Sequence[Fold] = 5
    size: int | None = None
    """A fixed size, in place of the smallest that is good enough."""
    max_size: int = 30
    max_loss: float | None = None
    effort: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.folds, list):
            check_number("The number of folds", self.folds, 2, whole=True)
        check_number("max_features", self.max_size, 1, whole=True)
        check_number("effort", self.effort, 0.01, 1_000)
        check_number("The seed", self.seed, 0, 2**32 - 1, whole=True)
        if self.max_loss is not None:
            check_number(option("max_loss"), self.max_loss, 0)
        check_flag("pool", self.pool)
        if self.estimator is not None and not hasattr(self.estimator, "predict"):
            raise InputError(
                f"The estimator must be a classifier or a regressor; got {self.estimator!r}."
            )

    @property
    def is_linear(self) -> bool:
        """Whether our own regression scores the sets, with no need of scikit-learn."""
        return self.estimator is None and self.scoring in OWN_SCORINGS

    @property
    def priced(self) -> bool:
        return self.costs is not None or self.default_cost is not None

    @property
    def most(self) -> int:
        """The largest size to try."""
        return int(self.size or self.max_size)

    def encode(self, table: Table) -> EncodedTable:
        """For counting pairs, in which the quantile bins of a numeric target stand for classes."""
        if isinstance(target := table.target, NumericColumn):
            cuts = quantile_cuts(target.values, _TARGET_BINS)
            if not len(cuts):
                raise InputError(
                    f"The target {quoted(target.name)} of {table.source} is the same in every "
                    "row, so there is nothing to predict."
                )
            codes = cuts.searchsorted(target.values).astype(np.int32)
            binned = NominalColumn(target.name, codes, tuple(bin_labels(cuts.tolist())))
            table = replace(table, target=binned)
        return encode_table(table, **self.encoding)

    def columns(self, table: Table) -> ColumnChoice:
        """Those that `encode` would use. A column with its own bins or tolerance is kept."""
        given = self.encoding.get
        ignore, options = as_names(given("ignore", ())), (given("bins"), given("tolerance"))
        own = {name for each in options if isinstance(each, Mapping) for name in each}
        keep = (*as_names(given("keep", ())), *own.intersection(table.names).difference(ignore))
        return choose_columns(table, ignore, keep, strict=given("strict", False))

    def with_roles(self, table: Table, group: Any = None, **others: Any) -> Table:
        """`roles.with_roles`. A column that the settings ask for is not taken to name subjects."""
        given = self.encoding.get
        if group is None and given("strict"):
            group = False
        keep = (*as_names(given("keep", ())), *as_names(self.require))
        ignore = as_names(given("ignore", ()))
        keep = tuple(name for name in keep if name in table.names and name not in ignore)
        return with_roles(table, group, **others, ignore=ignore, keep=keep)

    def terms(self, table: Table, columns: ColumnChoice | EncodedTable) -> Terms:
        terms = check_terms(
            table, columns, self.costs, self.require, self.forbid, self.default_cost
        )
        if len(terms.required) > self.most:
            raise InputError(
                f"More features are required than the {self.most} that a set may hold."
            )
        return terms

    def settled(self, table: Table) -> "SelectionSettings":
        """With the scoring checked, and the columns fixed: few rows may look like identifiers."""
        columns = self.columns(table)
        encoding = {**self.encoding, "ignore": columns.ignored, "keep": columns.names}
        return replace(self, encoding=encoding, scoring=_checked_scoring(self.scoring, table))

    def within(self, names: Collection[str]) -> "SelectionSettings":
        """For a table that has only these features left."""
        encoding = {
            option: {name: each for name, each in value.items() if name in names}
            if isinstance(value, Mapping)
            else value
            for option, value in self.encoding.items()
        }
        return replace(self, encoding=encoding | {"ignore": (), "keep": tuple(names)})

    def sample(self, table: Table) -> Rows:
        """The rows to learn from: all of them, unless the table is tall."""
        classes = 1 if isinstance(table.target, NumericColumn) else len(table.classes.categories)
        most = self.effort * min(_MOST_ROWS, _MOST_OUTPUTS / classes)
        return sample_rows(targets_of(table), round(most), self.seed)

    def separation(self, encoded: EncodedTable, terms: Terms) -> Separation:
        if self.pool:
            from parsimon.feature_selection.pooling import pooled

            encoded = pooled(encoded)
        pairs = np.clip(64 * _WORDS_OF_PAIRS // len(encoded.features), _FEWEST_PAIRS, _MOST_PAIRS)
        return count_pairs(encoded, terms, max(1, round(self.effort * pairs)), self.seed)

    def best_sets(
        self, separation: Separation, share: float, top: int
    ) -> tuple[list[FeatureSet], bool]:
        """The cheapest sets that separate `share` of the pairs, and whether that is proven."""
        best = separation.shortlist(share, top)
        list(improve(best, work=self.effort * _WORK_PER_RANKING))
        sets = [separation.describe(columns) for columns in best.sets]
        return sets, best.is_optimal and not separation.sampled


def _checked_scoring(scoring: Any, table: Table) -> Any:
    """Its name in scikit-learn. For a number, the default means R²."""
    if callable(scoring):
        return scoring
    scoring = (
        _SCORINGS_ALSO_CALLED.get(scoring, scoring) if isinstance(scoring, str | None) else scoring
    )
    if scoring not in OWN_SCORINGS:
        from sklearn.metrics import get_scorer_names

        if scoring not in get_scorer_names():
            raise InputError(
                f"{option('scoring')} must be accuracy, balanced_accuracy, auc, log_loss, r2 or "
                f"another scorer of scikit-learn; got {scoring!r}."
            )
        return scoring
    numeric = isinstance(table.target, NumericColumn)
    scoring = "r2" if numeric and scoring == "accuracy" else scoring
    if numeric != (scoring == "r2"):
        raise InputError(
            f"{option('scoring', scoring)} does not suit a target that is a "
            f"{'number' if numeric else 'class'}. {option('task')} says which it is."
        )
    return scoring


def encoding_of(estimator: Any) -> dict[str, Any]:
    """The keywords of `encode_table` among an estimator's parameters."""
    names = ("strict", "missing", "bins", "tolerance", "ignore", "keep")
    return {name: getattr(estimator, name) for name in names}
