"""XCS as a scikit-learn classifier that answers with a short list of rules."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from parsimon.deadline import Progress
from parsimon.errors import InputError, check_number
from parsimon.estimators.inputs import TableInputMixin, has_names, sorted_classes, with_labels
from parsimon.estimators.xcs_files import read_model, write_model
from parsimon.estimators.xcs_rows import Memory, class_weights, columns_in_use
from parsimon.learning.lists.model import Model
from parsimon.learning.lists.plan import Plan
from parsimon.learning.lists.training import Training
from parsimon.models.rules import Rule
from parsimon.storage.atomic import PathLike
from parsimon.tables.frames import as_table
from parsimon.tables.table import Table
from parsimon.xcs.conditions import Levels
from parsimon.xcs.settings import Settings


class XCSClassifier(TableInputMixin, ClassifierMixin, BaseEstimator):
    """Learn IF-THEN rules from a raw table, with text columns and missing values as they are.

    A parameter left at None is derived from the table.

    Args:
        compact: Reduce the population to a short ordered list, which then predicts.
        max_rules: The most rules in that list, the default rule included.
        update: "supervised" counts each rule's record on the rows and guides covering by them.
            "reward" is plain XCS, which tries one class a trial.
        trials: The trials of one call of `fit` or `partial_fit`.
        covering_rate: The share of supervised trials that cover a row which has rules already.
        bins: The most bins of a numeric column. Their edges are the thresholds that rules use.
        class_weight: "balanced", or a weight by class.
        ignore: Columns to set aside.
        keep: Columns to use though they look like identifiers.
        early_stopping: Hold out `validation_fraction` of the rows, and stop once the accuracy on
            them has not risen for `n_iter_no_change` of the 20 rounds.
        time_limit: Seconds after which learning stops, with a warning and `complete_` False.
        memory_size: The most rows remembered for a later `partial_fit`.
        random_state: Fixes the result.

    The others are XCS's own, from `population_size` (N) on: see `parsimon.xcs.settings.Settings`.

    Attributes:
        rules_: The rules that predict: the ordered list, or the population, strongest first.
        history_: For each round, the `trials` so far, and the population's `rules`, `accuracy`
            and `validation_accuracy`.
        complete_: False if the time limit or Ctrl-C cut the learning short.
        target_: The name of the class column.
        ignored_: The columns set aside.
        classes_, n_features_in_, feature_names_in_: As in scikit-learn.
    """

    rules_: list[Rule]
    _model: Model
    _memory: Memory
    _seed: int

    def __init__(
        self,
        *,
        compact: bool = True,
        max_rules: int | None = None,
        update: str = "supervised",
        trials: int | None = None,
        covering_rate: float = 0.05,
        bins: int | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        ignore: Iterable[str] = (),
        keep: Iterable[str] = (),
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        time_limit: float | None = None,
        memory_size: int = 5000,
        random_state: Any = None,
        population_size: int | None = None,
        learning_rate: float = 0.2,
        early_averaging: bool = True,
        error_threshold: float | None = None,
        accuracy_falloff: float = 0.1,
        accuracy_power: int | None = None,
        wildcard_rate: float | None = None,
        ga_interval: int = 25,
        selection: str = "tournament",
        tournament_share: float = 0.4,
        tournament_size: int | None = None,
        crossover_rate: float = 0.8,
        mutation_rate: float | None = None,
        deletion: str = "vote",
        deletion_experience: int = 20,
        weak_fitness: float = 0.1,
        subsumption_experience: int | None = None,
        ga_subsumption: bool = True,
        action_set_subsumption: bool = False,
    ) -> None:
        self.compact = compact
        self.max_rules = max_rules
        self.update = update
        self.trials = trials
        self.covering_rate = covering_rate
        self.bins = bins
        self.class_weight = class_weight
        self.ignore = ignore
        self.keep = keep
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.time_limit = time_limit
        self.memory_size = memory_size
        self.random_state = random_state
        self.population_size = population_size
        self.learning_rate = learning_rate
        self.early_averaging = early_averaging
        self.error_threshold = error_threshold
        self.accuracy_falloff = accuracy_falloff
        self.accuracy_power = accuracy_power
        self.wildcard_rate = wildcard_rate
        self.ga_interval = ga_interval
        self.selection = selection
        self.tournament_share = tournament_share
        self.tournament_size = tournament_size
        self.crossover_rate = crossover_rate
        self.mutation_rate = mutation_rate
        self.deletion = deletion
        self.deletion_experience = deletion_experience
        self.weak_fitness = weak_fitness
        self.subsumption_experience = subsumption_experience
        self.ga_subsumption = ga_subsumption
        self.action_set_subsumption = action_set_subsumption

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def fit(self, X: Any, y: Any = None, *, progress: Progress | None = None) -> Self:
        """Learn afresh. `y` may name a column of `X`, and a `Table` needs none.

        `progress` is called with the share done and a few words. After Ctrl-C, the estimator
        holds the model so far.
        """
        plan = self._plan()
        if self.__sklearn_is_fitted__():
            del self._model
        table, self.classes_ = self._training_table(X, y)
        return self._learn(self._begin(table), plan, progress)

    def partial_fit(self, X: Any, y: Any = None, classes: Any = None) -> Self:
        """Go on learning, from these rows and a sample of the earlier ones.

        The first call needs all the `classes`, unless `y` holds them.
        """
        plan = self._plan()
        rows, labels = self._split(X, y)
        if self.__sklearn_is_fitted__():
            if classes is not None and not np.array_equal(sorted_classes(classes), self.classes_):
                raise InputError(f"classes must stay {self.classes_.tolist()}; got {classes!r}.")
            table = self._new_table(rows, self._model.schema.names, extend=True)
            return self._learn(with_labels(table, labels, self.classes_, y), plan, None)
        self.classes_ = sorted_classes(labels if classes is None else classes)
        if len(self.classes_) < 2:
            raise InputError("There is only one class so far. Name them all in `classes`.")
        table = with_labels(as_table(rows), labels, self.classes_, y)
        self._remember_columns(table, named=has_names(X))
        return self._learn(self._begin(table), plan, None)

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The classes of the deciding rule's training rows, or the shares of the rules' votes."""
        levels = self._levels(X)
        return self._model.probabilities(levels)

    def explain(self, X: Any) -> list[tuple[Rule, ...]]:
        """The rules behind each prediction: the one that decided, or those that voted for it."""
        levels, rules = self._levels(X), self.rules_
        return [tuple(rules[at] for at in places) for places in self._model.reasons(levels)]

    @property
    def target_(self) -> str:
        check_is_fitted(self)
        assert self._memory.table.target is not None
        return self._memory.table.target.name

    @property
    def ignored_(self) -> tuple[str, ...]:
        check_is_fitted(self)
        used = set(self._model.schema.names)
        return tuple(column.name for column in self._columns if column.name not in used)

    def save(self, path: PathLike, *, rows: bool = True) -> None:
        """Write the model as JSON, for `load_model`.

        The file holds the training rows remembered for `partial_fit`, unless `rows` is False.
        """
        check_is_fitted(self)
        write_model(path, self, rows)

    def _plan(self) -> Plan:
        check_number("memory_size", self.memory_size, 0, whole=True)
        given = self.get_params()
        own = {each.name: given[each.name] for each in fields(Plan) if each.name in given}
        return Plan(**own, changes={each.name: given[each.name] for each in fields(Settings)})

    def _begin(self, table: Table) -> Table:
        """Forget what was learnt, and return the columns to learn from."""
        try:
            self._seed = int(check_random_state(self.random_state).randint(2**31))
        except ValueError as error:
            raise InputError(f"random_state is not a seed: {error}.") from error
        named = hasattr(self, "feature_names_in_")
        table = table.select(columns_in_use(table, self.ignore, self.keep, named))
        self._memory = Memory(table.take(slice(0)), 0)
        self.history_: list[dict[str, Any]] = []
        return table

    def _learn(self, batch: Table, plan: Plan, progress: Progress | None) -> Self:
        table = self._memory.joined(batch)
        weights = class_weights(self.class_weight, self.classes_, table)
        training = Training(table, weights, plan, self._seed, vars(self).get("_model"))
        try:
            training.run(plan.trials_for(len(batch), len(weights)), progress)
            self._keep(training.model(), training, batch, training.complete)
        except KeyboardInterrupt:
            self._keep(training.model(hurried=True), training, batch, False)
            raise
        if not self.complete_:
            message = (
                f"The time limit of {plan.time_limit:g} s cut learning short: the model is partial."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self

    def _keep(self, model: Model, training: Training, batch: Table, complete: bool) -> None:
        self.rules_ = model.rules(self.classes_.tolist())
        self._model, self.complete_ = model, complete
        self.history_ = self.history_ + training.history
        self._memory = self._memory.after(batch, self.memory_size, self._seed)
        grown = {column.name: column for column in batch.take(slice(0)).features}
        self._columns = tuple(grown.get(column.name, column) for column in self._columns)

    def _levels(self, X: Any) -> Levels:
        check_is_fitted(self)
        return self._model.schema.levels(self._new_table(X, self._model.schema.names))


def load_model(path: PathLike) -> XCSClassifier:
    """Read what `XCSClassifier.save` wrote. The file is plain data, and no code in it runs."""
    return read_model(path, XCSClassifier)
