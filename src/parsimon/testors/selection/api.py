"""`select_features`, `smallest_hitting_sets`, and what they return."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from parsimon.data.encoded import EncodedTable
from parsimon.deadline import Deadline, Progress
from parsimon.errors import InputError, check_number
from parsimon.io.families import Family, as_family
from parsimon.testors.matrix.absorption import weights_of
from parsimon.testors.matrix.numeric_targets import encode_for_testors
from parsimon.testors.selection.covering.ranking import improve
from parsimon.testors.selection.pairs import Matrix, counted_matrix, exact_matrix
from parsimon.testors.selection.separation import CurvePoint, FeatureSet, Member, Separation
from parsimon.testors.selection.terms import Costs, Terms, check_terms, item_terms
from parsimon.wording import check_names, option

_MOST_SETS = 1_000_000
_WORK_PER_POINT = 300_000_000


def select_features(
    X: Any,
    y: Any = None,
    *,
    top: int = 1,
    costs: Costs | None = None,
    default_cost: float | None = None,
    require: Iterable[str] = (),
    forbid: Iterable[str] = (),
    separate: float = 1.0,
    target_tolerance: float | None = None,
    time_limit: float | None = None,
    n_jobs: int | None = None,
    **encoding: Any,
) -> "Selection":
    """The `top` cheapest typical testors of a table.

    Ties in cost go by size and then by column order, as far as a short further search finds.

    Args:
        X: A data frame, an array or a `Table`.
        y: The labels, or the name of their column; none for a `Table`.
        top: How many sets to give.
        costs: By name, for each feature that may be chosen. By default each costs 1. A tuple of
            names is a panel, which has one price and is taken whole.
        default_cost: The cost of each feature that `costs` does not list.
        require: Features that every set holds. No other member can go.
        forbid: Features that no set holds. The pairs that they separate still count.
        separate: The share that a set must separate, of the pairs that all features separate.
        target_tolerance: Take the target as a number. Two rows must then be told apart if their
            targets differ by more than this.
        time_limit: Seconds after which the best sets so far are returned.
        n_jobs: Threads for comparing the objects. By default every core.
        **encoding: `strict`, `missing`, `bins`, `tolerance`, `criteria`, `ignore` and `keep`, as
            for `typical_testors`.
    """
    from parsimon.io.frames import as_table  # pandas is slow to load

    deadline, table = deadline_after(time_limit), as_table(X, y)
    encoded = encode_for_testors(table, target_tolerance, **encoding)
    terms = check_terms(table, encoded, costs, require, forbid, default_cost)
    return Search.of_table(encoded, terms, top, separate, deadline, n_jobs).run()


def smallest_hitting_sets(
    sets: Iterable[Iterable[Hashable]] | Family,
    *,
    top: int = 1,
    costs: Costs | None = None,
    default_cost: float | None = None,
    time_limit: float | None = None,
) -> "Selection":
    """The `top` smallest or cheapest sets of items that meet each of `sets` with none to spare.

    The result is that of `select_features`, with the items as its `features`.

    Args:
        sets: Sets of any hashable items.
        top: How many hitting sets to give.
        costs: By item. By default each costs 1.
        default_cost: The cost of each item that `costs` does not list.
        time_limit: Seconds after which the best sets so far are returned.
    """
    deadline = deadline_after(time_limit)
    return Search.of_family(as_family(sets), top, costs, default_cost, deadline).run()


@dataclass(frozen=True, eq=False)
class Selection:
    """The best sets of features, and what can be asked about them."""

    best: list[FeatureSet]
    """Best first. Fewer than `top` if no more exist, or if time ran out."""
    optimal: bool
    """It is proven that no other set costs less than one of these."""
    lower_bound: float
    """It is proven that no set costs less."""
    pairs: int
    """How many pairs of objects are to be told apart."""
    unseparated_pairs: int | None
    """How many of them no feature separates, as the features are compared: in bins, for instance.
    Every share is of the others. None if only a sample of the pairs was searched."""
    notices: tuple[str, ...] = field(repr=False)
    _matrix: Matrix = field(repr=False)
    _separate: float = field(repr=False)

    @property
    def sampled(self) -> bool:
        """Whether the shares of `curve` and `alternatives` are estimates from a sample of pairs."""
        return self._matrix.counted.sampled

    def curve(self, time_limit: float | None = None) -> list[CurvePoint]:
        """For each size, or each step in cost, the set that separates the most pairs.

        Each point gets about a second's work, and says whether that was enough to prove it.
        """
        return self._matrix.counted.curve(_WORK_PER_POINT, deadline_after(time_limit), None)

    def alternatives(self, features: Iterable[str] | None = None) -> list[Member]:
        """What losing each of `features` costs, and what can stand in. By default the best set."""
        pairs = self._matrix.counted
        names = pairs.terms.names
        chosen = self.best[0].features if features is None else features
        if features is not None and all(isinstance(name, str) for name in names):
            chosen = check_names(features, names, "the features in use")
        return pairs.members(tuple(map(names.index, chosen)), pairs.slack(self._separate))


class Search:
    """One selection under way. It has a result at any moment, so it can be interrupted."""

    def __init__(self, matrix: Matrix, top: int, separate: float, deadline: Deadline) -> None:
        self._matrix, self._separate, self._deadline = matrix, separate, deadline
        if matrix.separation.lost:  # so that a refusal can say what share is within reach
            matrix.counted.check_reachable(separate)
        self._best = matrix.separation.shortlist(separate, top)

    @classmethod
    def of_table(
        cls,
        encoded: EncodedTable,
        terms: Terms,
        top: int,
        separate: float,
        deadline: Deadline,
        n_jobs: int | None = None,
        progress: Progress | None = None,
    ) -> "Search":
        check_number(option("top"), top, 1, _MOST_SETS, whole=True)
        check_number(option("separate"), separate, 0, 1, above=True)
        if separate == 1:
            return cls(exact_matrix(encoded, terms, deadline, n_jobs, progress), top, 1, deadline)
        return cls(counted_matrix(encoded, terms, deadline), top, separate, deadline)

    @classmethod
    def of_family(
        cls,
        family: Family,
        top: int,
        costs: Costs | None,
        default_cost: float | None,
        deadline: Deadline,
    ) -> "Search":
        """Each set of the family stands where a pair of objects does."""
        check_number(option("top"), top, 1, _MOST_SETS, whole=True)
        if not (count := len(family.rows)):
            raise InputError("There are no sets in the family, so there is nothing to hit.")
        terms = item_terms(family.items, family.costs if costs is None else costs, default_cost)
        rows = family.rows[np.argsort(weights_of(family.rows), kind="stable")]
        separation = Separation(terms, rows, np.ones(count, np.int64))
        return cls(Matrix(separation, family.notices, count, 0), top, 1, deadline)

    def run(self, progress: Progress | None = None) -> Selection:
        seconds = self._deadline.left
        for _ in improve(self._best, self._deadline):
            if progress:
                share = 1 - self._deadline.left / seconds if math.isfinite(seconds) else 0
                progress(min(share, 1), self._state())
        return self.result()

    def result(self) -> Selection:
        matrix, rows, best = self._matrix, self._matrix.separation, self._best
        exact = self._separate == 1
        return Selection(
            best=[rows.describe(columns, 0 if exact else None) for columns in best.sets],
            optimal=best.is_optimal and not rows.sampled,
            # A sample of the pairs bounds the cost of separating them all, but not of a share.
            lower_bound=rows.terms.cost_at(best.floor if exact or not rows.sampled else 0),
            pairs=matrix.pairs,
            unseparated_pairs=matrix.unseparated,
            notices=matrix.notices,
            _matrix=matrix,
            _separate=self._separate,
        )

    def _state(self) -> str:
        cost, floor = map(
            self._matrix.separation.terms.cost_at, (self._best.cost_at(0), self._best.floor)
        )
        return f"best so far {cost:,.10g}, none below {floor:,.10g}"


def deadline_after(seconds: float | None) -> Deadline:
    if seconds is not None:
        check_number(option("time_limit"), seconds, 0, above=True)
    return Deadline(seconds)
