"""Zhuravlev's voting algorithm (ALVOT), with typical testors as its support sets."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from parsimon.data.encoded import EncodedTable
from parsimon.data.table import Column, NominalColumn, Table
from parsimon.errors import check_number
from parsimon.estimators.inputs import TableInputMixin
from parsimon.estimators.modelling import seed_of
from parsimon.feature_selection.settings import SelectionSettings, encoding_of
from parsimon.jit.bits import Words, pack, words_for
from parsimon.testors.api import hitting_sets_of
from parsimon.testors.sampling.drawing import MOST_DRAWS

_PAIRS_AT_ONCE = 4_000_000


class _Feature(NamedTuple):
    """How a feature is compared, and its cells in the training objects, in order of class."""

    cuts: list[float] | None
    tolerance: float
    cells: NDArray[np.float64]


@dataclass(repr=False, eq=False)
class VotingTestorClassifier(TableInputMixin, ClassifierMixin, BaseEstimator):
    """Each pair of a testor and a training object votes for that object's class, if the new object
    agrees with it on the testor. A class's votes are divided by its size. A missing cell agrees
    with nothing, or under `missing="value"` with another missing cell.

    Args:
        n_testors: How many testors vote, at most 100,000. Of more, they are drawn at random.
        mismatches: On how many features of a testor the objects may differ (ε). For an object
            that gets no vote, it is raised until there is one.
        separate: The share of the pairs that each testor must separate. Below 1, the
            smallest such sets vote.
        effort: Multiplies the work of the search, and the pairs sampled from a tall table.
        strict, missing, bins, tolerance, ignore, keep: As for `typical_testors`.
        random_state: Seeds the draw of testors, and the sample of pairs.

    Attributes:
        testors_: The support sets, as tuples of names, smallest first.
        notices_: What was done to the table, and what was sampled or left unproven.
    """

    n_testors: int = 200
    _: KW_ONLY
    mismatches: int = 0
    separate: float = 1.0
    effort: float = 1.0
    strict: bool = False
    missing: str | None = None
    bins: Any = None
    tolerance: Any = None
    ignore: Iterable[str] = ()
    keep: Iterable[str] = ()
    random_state: Any = None

    def fit(self, X: Any, y: Any = None) -> Self:
        check_number("n_testors", self.n_testors, 1, whole=True)
        check_number("mismatches", self.mismatches, 0, whole=True)
        check_number("separate", self.separate, 0, 1, above=True)
        settings = SelectionSettings(
            encoding=encoding_of(self), effort=self.effort, seed=seed_of(self.random_state)
        )
        table, self.classes_ = self._training_table(X, y)
        encoded = settings.encode(table)
        separation = settings.separation(encoded, settings.terms(table, encoded))
        self.notices_ = [*encoded.notices, *separation.notices]
        if self.separate == 1 and len(separation.rows):
            found = hitting_sets_of(separation.rows, encoded.names)
            drawn = found.sample(min(self.n_testors, MOST_DRAWS), random_state=settings.seed)
            self.testors_ = sorted(
                (tuple(map(str, each)) for each in drawn),
                key=lambda each: (len(each), [*map(encoded.names.index, each)]),
            )
        else:
            sets, proven = settings.best_sets(separation, self.separate, self.n_testors)
            self.testors_ = [each.features for each in sets]
            if not proven:
                self.notices_.append("The testors are the smallest found, not proven the smallest.")
        self._features = _features_of(table, encoded, set().union(*self.testors_))
        self._class_sizes = np.bincount(encoded.labels)
        self._missing_agrees = encoded.missing == "value"
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's share of the votes."""
        table = self._new_table(X, getattr(self, "_features", None))
        step = max(1, _PAIRS_AT_ONCE // self._class_sizes.sum())
        batches = (table.take(slice(start, start + step)) for start in range(0, len(table), step))
        scores = np.concatenate([self._votes(batch) for batch in batches]) / self._class_sizes
        return scores / scores.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> NDArray[Any]:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]

    def _shared_columns(self) -> Iterable[Column]:
        return [each for each in self._columns if each.name in getattr(self, "_features", ())]

    def _votes(self, table: Table) -> NDArray[np.int64]:
        """Shape (rows, classes). Training objects are bits, each class in words of its own."""
        everyone = self._packed(np.ones((1, self._class_sizes.sum()), np.bool_))
        first_words = np.cumsum([0, *map(words_for, self._class_sizes[:-1])])
        agreeing = {column.name: self._agreeing(column) for column in table.features}
        votes = np.zeros((len(table), len(self.classes_)), np.int64)
        rows, allowed = np.arange(len(table)), min(self.mismatches, max(map(len, self.testors_)))
        while len(rows):
            by_word = np.zeros((len(rows), everyone.shape[1]), np.int64)
            for testor in self.testors_:
                by_word += np.bitwise_count(
                    _within(map(agreeing.__getitem__, testor), allowed, everyone)
                )
            votes[rows] = np.add.reduceat(by_word, first_words, axis=1)
            unvoted = ~by_word.any(axis=1)
            agreeing = {name: objects[unvoted] for name, objects in agreeing.items()}
            rows, allowed = rows[unvoted], allowed + 1
        return votes

    def _agreeing(self, column: Column) -> Words:
        """Shape (rows, words); the training objects that agree with each row on this column."""
        cuts, tolerance, known = self._features[column.name]
        values, value_of_row = np.unique(_cells(column, cuts), return_inverse=True)
        new = values[:, None]
        # 1.1 - 1.0 exceeds 0.1 in binary; the slack covers that rounding.
        slack = 2 * np.spacing(np.abs(new) + tolerance) if tolerance else 0.0
        agrees = np.abs(new - known) <= tolerance + slack
        if self._missing_agrees:
            agrees |= np.isnan(new) & np.isnan(known)
        return self._packed(agrees)[value_of_row]

    def _packed(self, flags: NDArray[np.bool_]) -> Words:
        by_class = np.split(flags, np.cumsum(self._class_sizes[:-1]), axis=1)
        return np.hstack([pack(each) for each in by_class])


def _features_of(table: Table, encoded: EncodedTable, used: set[str]) -> dict[str, _Feature]:
    by_class = np.argsort(encoded.labels, kind="stable")
    tolerances = {each.name: each.tolerance or 0.0 for each in encoded.features}
    features = {}
    for column in table.features:
        if column.name in used:
            cuts = encoded.bins.get(column.name)
            cells = _cells(column, cuts)[by_class]
            features[column.name] = _Feature(cuts, tolerances[column.name], cells)
    return features


def _cells(column: Column, cuts: list[float] | None) -> NDArray[np.float64]:
    """A bin, a category's code or a number for each row; NaN where the cell is missing."""
    values = column.codes if isinstance(column, NominalColumn) else column.values
    return np.where(column.known, values if cuts is None else np.searchsorted(cuts, values), np.nan)


def _within(agreements: Iterable[Words], allowed: int, everyone: Words) -> Words:
    """The objects that are missing from at most `allowed` of `agreements`."""
    at_most = [everyone] * (allowed + 1)
    for agrees in agreements:
        for count in range(allowed, 0, -1):
            at_most[count] = at_most[count] & agrees | at_most[count - 1]
        at_most[0] = at_most[0] & agrees
    return at_most[allowed]
