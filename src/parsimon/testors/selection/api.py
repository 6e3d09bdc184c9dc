"""`select_features`, and what it returns."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from parsimon.data.encoded import EncodedTable
from parsimon.deadline import Deadline, Progress
from parsimon.errors import check_number
from parsimon.testors.matrix.numeric_targets import encode_for_testors
from parsimon.testors.selection.budget import Budget
from parsimon.testors.selection.pairs import Matrix, counted_matrix, exact_matrix, with_counts
from parsimon.testors.selection.separation import CurvePoint, FeatureSet, Member, Separation
from parsimon.testors.selection.terms import Costs, Terms, check_terms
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
    """The `top` cheapest typical testors of a table. Ties go by size, then by column order.

    Args:
        X: A data frame, an array or a `Table`.
        y: The labels, or the name of their column; none for a `Table`.
        costs: By name, for each feature that may be chosen. By default each costs 1. A tuple of
            names is a panel, which has one price and is taken whole.
        default_cost: The cost of each feature that `costs` does not list.
        require: Features that every set holds. No other member can go.
        forbid: Features that no set holds. The pairs that they separate still count.
        separate: The share that a set must separate, of the pairs that all features separate.
        target_tolerance: Take the target as a number. Two rows must then be told apart if their
            targets differ by more than this.
        time_limit: Seconds after which the best sets so far are returned, as not `optimal`.
        n_jobs: Threads for comparing the objects. By default every core.
        **encoding: `strict`, `missing`, `bins`, `tolerance`, `criteria`, `ignore` and `keep`, as
            for `typical_testors`.
    """
    from parsimon.io.frames import as_table  # pandas is slow to load

    deadline, table = deadline_after(time_limit), as_table(X, y)
    encoded = encode_for_testors(table, target_tolerance, **encoding)
    terms = check_terms(table, encoded, costs, require, forbid, default_cost)
    search = Search(encoded, terms, top, separate, deadline, n_jobs)
    search.run()
    return search.result()


@dataclass(frozen=True, eq=False)
class Selection:
    """The best sets of features, and what can be asked about them."""

    best: list[FeatureSet]
    """Best first. Fewer than `top` if no more exist, or if time ran out."""
    optimal: bool
    """It is proven that these are the best sets, in order."""
    lower_bound: float
    """It is proven that no set costs less."""
    notices: tuple[str, ...] = field(repr=False)
    _encoded: EncodedTable = field(repr=False)
    _matrix: Matrix = field(repr=False)
    _separate: float = field(repr=False)

    @property
    def sampled(self) -> bool:
        """Whether the shares of `curve` and `alternatives` are estimates from a sample of pairs."""
        return self._pairs.sampled

    def curve(self, time_limit: float | None = None) -> list[CurvePoint]:
        """For each size, or each step in cost, the set that separates the most pairs.

        Each point gets about a second's work, and says whether that was enough to prove it.
        """
        return self._pairs.curve(_WORK_PER_POINT, deadline_after(time_limit), max_size=None)

    def alternatives(self, features: Iterable[str] | None = None) -> list[Member]:
        """What losing each of `features` costs, and what can stand in. By default the best set."""
        names = self._encoded.names
        chosen = self.best[0].features if features is None else features
        places = tuple(map(names.index, check_names(chosen, names, "the features in use")))
        return self._pairs.members(places, self._pairs.slack(self._separate))

    @cached_property
    def _pairs(self) -> Separation:
        return with_counts(self._encoded, self._matrix)


class Search:
    """One selection under way. It has a result at any moment, so it can be interrupted."""

    def __init__(
        self,
        encoded: EncodedTable,
        terms: Terms,
        top: int,
        separate: float,
        deadline: Deadline,
        n_jobs: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        check_number(option("top"), top, 1, _MOST_SETS, whole=True)
        check_number(option("separate"), separate, 0, 1, above=True)
        self._encoded, self._separate = encoded, separate
        self._progress, self._deadline = progress, deadline
        if separate == 1:
            self._matrix = exact_matrix(encoded, terms, deadline, n_jobs, progress)
        else:
            self._matrix = counted_matrix(encoded, terms, deadline)
        rows = self._matrix.separation
        if rows.lost:  # so that a refusal can say what share is within reach
            with_counts(encoded, self._matrix).check_reachable(separate)
        self._ranking = rows.ranking(separate, top)

    def run(self) -> None:
        seconds = self._deadline.left
        for _ in self._ranking.searching(Budget(self._deadline)):
            if self._progress:
                share = 1 - self._deadline.left / seconds if math.isfinite(seconds) else 0
                self._progress(min(share, 1), self._state())

    def result(self) -> Selection:
        rows, ranking = self._matrix.separation, self._ranking
        exact = self._separate == 1
        return Selection(
            best=[rows.describe(columns, 0 if exact else None) for columns in ranking.sets],
            optimal=ranking.proven and not rows.sampled,
            # A sample of the pairs bounds the cost of separating them all, but not of a share.
            lower_bound=rows.terms.cost_at(ranking.floor if exact or not rows.sampled else 0),
            notices=(*self._encoded.notices, *self._matrix.notices),
            _encoded=self._encoded,
            _matrix=self._matrix,
            _separate=self._separate,
        )

    def _state(self) -> str:
        rows, ranking = self._matrix.separation, self._ranking
        best = rows.describe(ranking.sets[0], 0).cost
        return f"best so far {best:,.10g}, none below {rows.terms.cost_at(ranking.floor):,.10g}"


def deadline_after(seconds: float | None) -> Deadline:
    if seconds is not None:
        check_number(option("time_limit"), seconds, 0, above=True)
    return Deadline(seconds)
