"""The sets of features that each method proposes from some rows, by rising size or cost."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

import numpy as np

from parsimon.analysis.choosing.design import Design, Features, Interaction
from parsimon.analysis.choosing.interactions import InteractionSearch
from parsimon.analysis.choosing.linear import LinearModel
from parsimon.analysis.choosing.losses import LogLoss, Loss, SquaredLoss
from parsimon.analysis.choosing.recipe import Recipe
from parsimon.analysis.choosing.stepwise import Stepwise
from parsimon.deadline import Deadline
from parsimon.tables.splitting import Groups, Rows, groups_of
from parsimon.tables.table import NumericColumn, Table
from parsimon.testors.selection.terms import Terms

STEPWISE, RANKING, BINNED, TESTORS = "stepwise", "ranking", "binned", "testors"
INTERACTIONS = "interactions"

_LITTLE_EXPLAINED = 0.1
_MOST_FOR_TESTORS = 200
_ROWS_PER_CELL = 6
_ROWS_PER_RANKED = 10
_BINS = 5


@dataclass(frozen=True, eq=False)
class Question:
    """Which features of this table to use? `recipe` is settled on it."""

    table: Table
    """With only the features in use, which are those of `terms`."""
    terms: Terms
    recipe: Recipe
    groups: Groups

    @cached_property
    def loss(self) -> Loss:
        if isinstance(self.table.target, NumericColumn):
            return SquaredLoss(self.table.target.values)
        classes = self.table.classes
        balanced = self.recipe.scoring == "balanced_accuracy"
        return LogLoss(classes.codes, len(classes.categories), balanced=balanced)

    @cached_property
    def allowed(self) -> Features:
        return tuple(sorted([*self.terms.required, *self.terms.free]))

    @cached_property
    def unpriced(self) -> Terms:
        count = len(self.terms.names)
        return replace(self.terms, costs=(Decimal(1),) * count, panels=tuple(range(count)))

    @cached_property
    def search_terms(self) -> Terms:
        """A fixed size asks for the best set of that size, whatever it costs."""
        return self.terms if self.recipe.size is None else self.unpriced

    def price(self, features: Features) -> tuple[float, int]:
        """What the sets of a curve are ordered by."""
        return self.search_terms.cost(features), len(features)

    def model(self, train: Rows, design: Design | None = None) -> LinearModel:
        design = design or Design(self.table.features, train)
        return LinearModel(design, self.loss.take(train), groups_of(self.groups, train))


class Proposals:
    """`like` holds the methods to use. By default they are those that these rows call for."""

    def __init__(
        self, question: Question, train: Rows, deadline: Deadline, like: set[str] | None = None
    ) -> None:
        self._question, self._train, self._deadline = question, train, deadline
        self.hurried = False
        """Whether a search ran out of time."""
        self.search = self._searched(question.model(train), deadline.share(0.6))
        self.methods = self._called_for() if like is None else {*like}
        self.curves = {STEPWISE: self._curve(self.search)}
        if RANKING in self.methods:
            self.curves[RANKING] = self._ranking()
        if TESTORS in self.methods:
            self.curves[TESTORS] = self._testors()
        if INTERACTIONS in self.methods:
            self._try_interactions()

    @property
    def model(self) -> LinearModel:
        return self.search.model

    def _called_for(self) -> set[str]:
        question, recipe = self._question, self._question.recipe
        if self._deadline.passed or not question.terms.free:
            return {STEPWISE}
        explained = 1 - self.search.front()[-1].loss / max(self.model.fit(()).loss, 1e-300)
        stuck = explained < _LITTLE_EXPLAINED and len(question.allowed) <= _MOST_FOR_TESTORS
        wide = _ROWS_PER_RANKED * len(question.allowed) > len(self._train)
        wanted = {
            RANKING: wide and len(set(question.search_terms.costs)) == 1,
            BINNED: recipe.estimator is not None,
            TESTORS: stuck or recipe.pools or recipe.estimator is not None,
        }
        return {STEPWISE, INTERACTIONS, *(method for method in wanted if wanted[method])}

    def _searched(self, model: LinearModel, deadline: Deadline) -> Stepwise:
        search = Stepwise(model, self._question.search_terms, self._question.recipe.most)
        search.run(self._question.recipe.effort, deadline)
        self.hurried |= deadline.passed
        return search

    def _curve(self, search: Stepwise) -> list[Features]:
        """It ends at the fixed size, if there is one. It is never of the empty set alone."""
        curve, size = [fit.features for fit in search.front()], self._question.recipe.size
        if size is not None or not curve[-1]:
            last = min(search.of_size(size or 1), key=lambda fit: fit.error).features
            curve = [*(each for each in curve if len(each) < len(last)), last]
        return [each for each in curve if each] or [()]

    def _ranking(self) -> list[Features]:
        """Features in the order of what each tells alone, which few rows cannot mislead so much."""
        terms = self._question.terms
        changes = self.model.changes(self.search.start).added[terms.free]
        ranked = [
            *terms.required,
            *np.array(terms.free)[np.argsort(changes, kind="stable")].tolist(),
        ]
        sizes = range(max(1, len(terms.required)), min(len(ranked), self._question.recipe.most) + 1)
        return [tuple(sorted(ranked[:size])) for size in sizes]

    def _testors(self) -> list[Features]:
        """The set of each size that separates the most pairs, while its cells hold a few rows."""
        question, recipe = self._question, self._question.recipe
        rows, most = question.table.take(self._train), recipe.most
        if recipe.estimator is None:
            room = int(np.log2(max(2, len(rows) / _ROWS_PER_CELL)))
            most = min(most, room + len(question.terms.required))
        separation = recipe.separation(recipe.encode(rows), question.unpriced)
        curve = recipe.curve(separation, self._deadline.share(0.5), most)
        sets = [tuple(map(question.terms.names.index, point.features)) for point in curve]
        return sorted(sets, key=question.price)

    def _try_interactions(self) -> None:
        question, recipe, design = self._question, self._question.recipe, self.model.design
        search = InteractionSearch(self.model, self.search.front()[-1], question.allowed)
        parities = search.parities(recipe.effort, recipe.seed, self._deadline.share(0.5))
        sets = [each for each in (*parities, *self.curves.get(TESTORS, ())) if each]
        if BINNED in self.methods:
            binned = [
                Interaction((feature,), _BINS)
                for feature in question.allowed
                if isinstance(design.features[feature], NumericColumn)
            ]
            richer = dict.fromkeys([*binned, *search.confirmed(sets, hidden_only=False)])
            self.curves[BINNED] = self._curve(self._searched_with(list(richer), 0.5))
        if hidden := search.confirmed(self._deadline.while_time_lasts(sets), hidden_only=True):
            self.search = self._searched_with(hidden, 1)
            self.curves[STEPWISE] = self._curve(self.search)
        elif BINNED not in self.methods:
            self.methods.remove(INTERACTIONS)

    def _searched_with(self, interactions: list[Interaction], time_share: float) -> Stepwise:
        model = self._question.model(self._train, self.model.design.with_interactions(interactions))
        return self._searched(model, self._deadline.share(time_share))
