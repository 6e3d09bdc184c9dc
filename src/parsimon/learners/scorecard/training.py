"""From a table to a scorecard."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from parsimon.data.columns import choose_columns
from parsimon.data.screening import best_columns
from parsimon.data.table import Table
from parsimon.deadline import Deadline, Progress, no_progress
from parsimon.errors import check_number
from parsimon.evaluation.splitting import make_folds
from parsimon.learners.scorecard.candidates import Candidates
from parsimon.learners.scorecard.levels import Levels, scale_of
from parsimon.learners.scorecard.logistic import Floats, Outcomes, intercepts_only
from parsimon.learners.scorecard.rounding import rounded_terms
from parsimon.learners.scorecard.sampling import (
    capped_rows,
    checked_weights,
    distinct_rows,
)
from parsimon.learners.scorecard.search import Search
from parsimon.learners.thresholds import with_threshold
from parsimon.models.decisions import Decision
from parsimon.models.interruption import Interrupted
from parsimon.models.model import shape_of
from parsimon.models.points import leads
from parsimon.models.scorecard import Scorecard
from parsimon.models.terms import Term
from parsimon.wording import option

_FOLDS = 5
_MAY_BE_CHANCE = (
    "The best terms gain little more than terms picked from noise would. The columns may say "
    "nothing of the class, or the rows may be too few to tell."
)
_MOST_COLUMNS = 400
_COST_POWER = 0.5


def learn_scorecard(
    table: Table,
    *,
    max_terms: int | None = None,
    max_tests: int = 3,
    positive: Any = None,
    error_cost: Mapping[Any, float] | None = None,
    min_recall: float | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    time_limit: float | None = None,
    random_state: int = 0,
    sample_weight: Any = None,
    progress: Progress = no_progress,
) -> Scorecard:
    """The keywords are those of `ScorecardClassifier`. Ctrl-C raises `Interrupted`."""
    if max_terms is not None:
        check_number(option("max_terms"), max_terms, 1, whole=True)
    check_number(option("max_tests"), max_tests, 1, whole=True)
    if time_limit is not None:
        check_number(option("time_limit"), time_limit, 0, above=True)
    deadline, weights = Deadline(time_limit), checked_weights(sample_weight, len(table))
    if not weights.all():
        table, weights = table.take(weights > 0), weights[weights > 0]
    classes = table.classes.categories
    sizes = np.bincount(table.classes.codes, weights, len(classes))
    decision = Decision.checked(classes, sizes, positive, error_cost, min_recall)
    used, _, notices = choose_columns(table, ignore, keep)
    blank = Scorecard(
        **shape_of(table, used),
        notices=(*table.notices, *notices),
        decision=decision,
        terms=(),
        base=np.zeros(len(classes), np.int64),
        positive=decision.positive_code(classes, sizes),
    )
    table = table.select(used)
    rows, weights = distinct_rows(table, weights)
    learner = _Learner(blank, int(max_terms or _usual_terms(len(classes))), int(max_tests))
    if decision.min_recall is None:
        return learner.learn(table.take(rows), weights, deadline, progress)
    return learner.learn_with_threshold(table.take(rows), weights, random_state, deadline, progress)


def _usual_terms(classes: int) -> int:
    return 20 if classes == 2 else max(min(8 * classes, 80), min(classes, 300))


def _most_rows(classes: int) -> int:
    return max(20_000, 200_000 // classes)


@dataclass(frozen=True)
class _Learner:
    blank: Scorecard
    """With no term yet."""
    max_terms: int
    max_tests: int

    def learn(
        self, table: Table, weights: Floats, deadline: Deadline, progress: Progress
    ) -> Scorecard:
        """From distinct rows."""
        everyone = Outcomes(table.classes.codes.astype(np.intp), weights, len(self.blank.base))
        rows = capped_rows(everyone.labels, _most_rows(everyone.classes))
        sample = table if len(rows) == len(table) else table.take(rows)
        outcomes = self._emphasised(
            Outcomes(everyone.labels[rows], weights[rows], everyone.classes)
        )
        columns, complete = best_columns(
            sample.features, outcomes, _MOST_COLUMNS, deadline.share(0.4)
        )
        columns = [column for column in columns if column.known.any()]
        scales = [
            scale_of(each, outcomes) for each in deadline.share(0.5).while_time_lasts(columns, 1)
        ]
        if not scales:
            return self._finished([], np.zeros(everyone.classes), table, everyone)
        candidates = Candidates(Levels(scales), outcomes, self.max_tests, len(table.features))
        search = Search(candidates, intercepts_only(outcomes), self.max_terms, deadline.share(0.9))
        interrupted = False
        try:
            complete &= search.run(progress) and len(scales) == len(columns)
        except KeyboardInterrupt:
            interrupted = True
        card = self._finished(*rounded_terms(search.draft, candidates), table, everyone)
        notices = (*card.notices, _MAY_BE_CHANCE) if search.may_be_chance else card.notices
        card = replace(card, complete=complete and not interrupted, notices=notices)
        if interrupted:
            raise Interrupted(card)
        return card

    def learn_with_threshold(
        self, table: Table, weights: Floats, seed: int, deadline: Deadline, progress: Progress
    ) -> Scorecard:
        """The threshold is set on rows that the card which scores them has not seen.

        A fold that there is no time for is scored by the card itself, which flatters it.
        """
        folds = make_folds(table.classes.codes, None, _FOLDS, seed)
        parts = len(folds) + 1
        card = self.learn(
            table,
            weights,
            deadline.share(2 / (parts + 1)),
            lambda share, state: progress(share / parts, state),
        )
        assert card.positive is not None
        ahead, complete, interrupted = (
            leads(card.totals(table), card.positive),
            card.complete,
            False,
        )
        try:
            for done, (train, test) in enumerate(folds, 1):
                progress(done / parts, "setting the threshold")
                share = deadline.share(1 / (parts - done))
                other = (
                    None
                    if deadline.passed
                    else self.learn(table.take(train), weights[train], share, no_progress)
                )
                if other is not None and other.complete:
                    ahead[test] = leads(other.totals(table.take(test)), card.positive)
                else:
                    complete = False
        except KeyboardInterrupt:
            interrupted = True
        shares = np.broadcast_to(card.scale.share(ahead)[:, None], (len(table), len(card.base)))
        decision = with_threshold(card.decision, table, shares, weights)
        card = replace(card, decision=decision, complete=complete and not interrupted)
        if interrupted:
            raise Interrupted(card)
        return card

    def _emphasised(self, outcomes: Outcomes) -> Outcomes:
        """Rows that are costly to miss weigh more in the search. The base undoes that later."""
        costs = self.blank.decision.costs(self.blank.target.categories)
        if not np.ptp(costs):
            return outcomes
        factors, weights = costs[outcomes.labels] ** _COST_POWER, outcomes.weights
        return outcomes._replace(
            weights=weights * factors * (weights @ factors) / (weights @ factors**2)
        )

    def _finished(
        self, terms: list[Term], base: Floats, table: Table, everyone: Outcomes
    ) -> Scorecard:
        if everyone.classes == 2:
            sign = 1 if self.blank.positive else -1
            terms = [replace(term, points=sign * term.points[1]) for term in terms]
        card = replace(self.blank, terms=tuple(terms), base=base.round().astype(np.int64))
        table = replace(table, weights=everyone.weights)
        return card.calibrated(table, everyone.sizes).counted_on(table)
