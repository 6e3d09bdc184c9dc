"""The sets of features that each method proposes from some rows, by rising size or cost."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

import numpy as np

from parsimon.data.table import NumericColumn, Table
from parsimon.deadline import Deadline
from parsimon.evaluation.splitting import Groups, Rows, groups_of
from parsimon.feature_selection.cautious import cautious_steps
from parsimon.feature_selection.design import Design, Features, Interaction
from parsimon.feature_selection.interactions import InteractionSearch
from parsimon.feature_selection.linear import Fit, LinearModel
from parsimon.feature_selection.losses import LogLoss, Loss, SquaredLoss
from parsimon.feature_selection.recipe import Recipe
from parsimon.feature_selection.stepwise import Stepwise
from parsimon.testors.selection.terms import Terms

STEPWISE, BINNED, TESTORS = "stepwise", "binned", "testors"
INTERACTIONS = "interactions"

_LITTLE_EXPLAINED = 0.1
_MOST_FOR_TESTORS = 200
_ROWS_PER_CELL = 6
_BINS = 5
_LUCK_IF_TALL = 0.5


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

    @cached_property
    def alike_in_price(self) -> bool:
        """Whether the price of a set follows from its size."""
        terms = self.search_terms
        return len(set(terms.costs)) == 1 and len(set(terms.panels)) == len(terms.names)

    def price(self, features: Features) -> tuple[float, int]:
        """What the sets of a curve are ordered by."""
        return self.search_terms.cost(features), len(features)

    def loss_of(self, fit: Fit) -> float:
        """Errors are what accuracy counts, and the log loss is the steadier guide to them."""
        by_accuracy = self.recipe.scoring in ("accuracy", "balanced_accuracy")
        return fit.loss / 2 + fit.error if by_accuracy else fit.loss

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
        wanted = {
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
        """It ends at the fixed size, if there is one. The empty set stands only for want of any."""
        question, size = self._question, self._question.recipe.size
        fits = self._best_of_each_size(search) if question.alike_in_price else search.front()
        if size is None:
            further = cautious_steps(search.model, fits[-1], question.allowed, question.recipe.most)
            fits += self._deadline.while_time_lasts(further, at_least=not fits[-1].features)
        return [fit.features for fit in fits if fit.features] or [()]

    def _best_of_each_size(self, search: Stepwise) -> list[Fit]:
        """The cautious set, unless the search beat it by more than the luck of many tries."""
        question, model = self._question, search.model
        most = question.recipe.size or len(search.front()[-1].features)
        most = min(most, len(question.allowed))
        steps = cautious_steps(model, search.start, question.allowed, most)
        cautious = {len(fit.features): fit.features for fit in steps}
        fits, loss, count = [search.start], question.loss_of, len(question.allowed)
        luck = np.log(count) * (1 if count > len(self._train) else _LUCK_IF_TALL)
        for size in range(len(search.start.features) + 1, most + 1):
            best = min(search.of_size(size), key=loss)
            rival = model.fit(cautious.get(size, best.features))
            picked = len(set(best.features).difference(rival.features))
            margin = picked * luck * model.loss.noise(best.loss)
            fits.append(best if loss(best) < loss(rival) - margin else rival)
        return fits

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
