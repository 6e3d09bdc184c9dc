"""The sets of features that some rows propose, by rising size or cost."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

import numpy as np

from parsimon.data.table import NominalColumn, NumericColumn, Table
from parsimon.deadline import Deadline
from parsimon.evaluation.splitting import Rows
from parsimon.feature_selection.design import Cells, Design, Features
from parsimon.feature_selection.search import FrontSearch, Prices
from parsimon.feature_selection.settings import SelectionSettings
from parsimon.feature_selection.subsets import SubsetModel
from parsimon.learners.linear import Floats
from parsimon.testors.selection.terms import Terms

_BEYOND_THE_BEST = 2
"""Sizes that are tried though the search expects nothing of them, to show where the gain ends."""
_MOST_MEMBERS, _MOST_CELLS = 6, 64
"""Past that many cells, each member is only cut in two. A fit is then several times as fast."""
_LEAST_SHARE = 0.05
"""Of the loss without any feature: what an interaction must explain."""
_TIMES_ALONE = 4
"""A feature is hidden if it brings this many times more in company than alone."""
_MARGIN = 5.0
"""In nats, beyond what the luckiest of all the features would bring."""


@dataclass(frozen=True, eq=False)
class Question:
    """Which features of this table to use? `settings` are settled on it."""

    table: Table
    """With only the features in use, which are those of `terms`."""
    terms: Terms
    settings: SelectionSettings

    @cached_property
    def design(self) -> Design:
        return Design(self.table)

    @cached_property
    def weights(self) -> Floats:
        """Of the rows in a regression, with a mean of 1."""
        weights = self.table.row_weights
        if self.settings.scoring == "balanced_accuracy":
            labels = self.table.classes.codes
            weights = weights / np.bincount(labels, weights)[labels]
        return weights / weights.mean()

    @cached_property
    def allowed(self) -> Features:
        return tuple(sorted([*self.terms.required, *self.terms.free]))

    @cached_property
    def prices(self) -> Prices:
        """A fixed size asks for the best set of that size, whatever it costs."""
        count, terms = len(self.terms.names), self.terms
        if self.settings.size is not None:
            terms = replace(terms, costs=(Decimal(1),) * count, panels=tuple(range(count)))
        return Prices(terms)

    def model(self, rows: Rows, design: Design | None = None) -> SubsetModel:
        return SubsetModel(design or self.design, rows, self.weights)


class Proposals:
    """The search on some rows. It runs again if it has missed features that matter only together.

    With `binned`, every number is offered in bins too, for an estimator that is not linear.
    """

    def __init__(
        self, question: Question, rows: Rows, deadline: Deadline, *, binned: bool, scans: bool
    ) -> None:
        self._question, self.binned = question, binned
        self.notices: tuple[str, ...] = ()
        settings, design = question.settings, question.design
        design = design.with_cells(list(self._bins())) if binned else design
        self.search = self._searched(rows, design, deadline)
        hidden = list(self._hidden(deadline.share(0.5))) if scans and not deadline.passed else []
        if hidden:
            self.search = self._searched(rows, design.with_cells(hidden), deadline)
        self.has_hidden = bool(hidden)
        if every_size := settings.size or (not settings.priced and design.numbers.any()):
            beyond = _BEYOND_THE_BEST if settings.is_linear and not settings.size else settings.most
            self.search.fill(len(self.search.best.features) + beyond)
        if settings.size is None and settings.priced:
            self.search.refine(settings.effort)
        fits = self.search.front()
        if every_size:
            fits = list({len(fit.features): fit for fit in self.search.by_price()[::-1]}.values())
        sets = sorted((fit.features for fit in fits if fit.features), key=question.prices.of)
        self.sets = sets or [self.search.first_step().features if design.numbers.any() else ()]
        """The empty set stands only where every feature is constant."""

    def within(self, limit: Features) -> Features:
        """The last set that is no dearer than `limit`; failing that, the required features."""
        prices = self._question.prices
        most = prices.of(limit) + prices.least_step / 2
        return [prices.terms.required, *(e for e in self.sets if prices.of(e) <= most)][-1]

    def _searched(self, rows: Rows, design: Design, deadline: Deadline) -> FrontSearch:
        question = self._question
        model = question.model(rows, design)
        return FrontSearch(model, question.prices.terms, question.settings.most, deadline)

    def _bins(self) -> Iterator[Cells]:
        design = self._question.design
        for at in self._question.allowed:
            if isinstance(design.table.features[at], NumericColumn):
                yield (at,), design.codes[at].astype(np.intp)

    def _hidden(self, deadline: Deadline) -> Iterator[Cells]:
        """The bends and interactions that explain much, by a feature that seemed to say little."""
        from parsimon.learners.interactions import BUDGET, scan_interactions  # it loads Numba

        question, model = self._question, self.search.model
        allowed = np.array(question.allowed, np.intp)
        best, start = model.linear(self.search.best), model.fit(question.terms.required)
        (_, residuals, curvature), noise = best.at, model.noise(best)
        least = max(
            _LEAST_SHARE * model.linear(start).at.total / noise, np.log(len(allowed)) + _MARGIN
        )
        if best.at.total / noise < least:
            return
        codes = question.design.codes
        alone = -self.search.changes(start)[-1] * model.noise(model.linear(start)) / noise
        weights = model.loss.weights
        found, self.notices = scan_interactions(
            codes[allowed][:, model.rows],
            [not isinstance(question.table.features[at], NominalColumn) for at in allowed],
            (residuals / weights).T,
            weights,
            most_columns=min(_MOST_MEMBERS, question.settings.most),
            budget=question.settings.effort * BUDGET,
            deadline=deadline,
        )
        offers = [] if self.binned else list(self._bins())
        for each in found:
            members, cells = allowed[list(each.columns)], np.zeros(codes.shape[1], np.intp)
            is_small = math.prod(groups.max() + 1 for groups in each.groups) <= _MOST_CELLS
            for at, groups in zip(members, each.groups if is_small else each.splits, strict=True):
                cells = cells * (groups.max() + 1) + groups.take(codes[at], mode="clip")
            offers.append((tuple(members.tolist()), cells))
        for features, cells in offers:
            sums, sizes = (
                np.array([np.bincount(cells[model.rows], row) for row in each])
                for each in (residuals, curvature)
            )
            gain = ((sums**2 / (2 * noise) - sizes) / (sizes + 1)).sum()
            if gain > max(least, _TIMES_ALONE * alone[list(features)].min()):
                yield features, cells
