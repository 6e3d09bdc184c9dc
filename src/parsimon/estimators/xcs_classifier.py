"""XCS as a scikit-learn classifier that answers with a short list of rules."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from parsimon.deadline import Progress, no_progress
from parsimon.errors import InputError
from parsimon.estimators.inputs import has_names, sorted_classes, with_labels
from parsimon.estimators.modelling import PARTS, ClassModelMixin
from parsimon.io.frames import as_table
from parsimon.learners.rule_list.state import LearnerState
from parsimon.learners.rule_list.training import learn_more, learn_rule_list
from parsimon.models.json_data import JsonDict


@dataclass(repr=False, eq=False, kw_only=True)
class XCSClassifier(ClassModelMixin, ClassifierMixin, BaseEstimator):
    """Learn IF-THEN rules from a raw table, with text columns and missing values as they are.

    A parameter left at None is derived from the table.

    Args:
        compact: Reduce the population to a short ordered list, which then predicts.
        max_rules: The most rules in that list, the default rule included.
        max_tests: The most tests in one of its rules.
        positive: The class to look for. Of two, by default the costlier to miss, or the rarer.
        error_cost: By class, what it costs to miss one of its rows; 1 by default.
        min_recall: The share of the positive class that should be found among new rows.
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
            Change the list, and the model changes with it.
        history_: For each round, the `trials` so far, and the population's `rules`, `accuracy`
            and `validation_accuracy`.
        complete_, target_, ignored_, notices_, feature_importances_: See `ModelMixin`.
        classes_, n_features_in_, feature_names_in_: As in scikit-learn.
    """

    compact: bool = True
    max_rules: int | None = None
    max_tests: int | None = None
    positive: Any = None
    error_cost: Mapping[Any, float] | None = None
    min_recall: float | None = None
    update: str = "supervised"
    trials: int | None = None
    covering_rate: float = 0.05
    bins: int | None = None
    class_weight: Mapping[Any, float] | str | None = None
    ignore: Iterable[str] = ()
    keep: Iterable[str] = ()
    early_stopping: bool = False
    validation_fraction: float = 0.1
    n_iter_no_change: int = 5
    time_limit: float | None = None
    memory_size: int = 5000
    random_state: Any = None
    population_size: int | None = None
    learning_rate: float = 0.2
    early_averaging: bool = True
    error_threshold: float | None = None
    accuracy_falloff: float = 0.1
    accuracy_power: int | None = None
    wildcard_rate: float | None = None
    exploration_rate: float = 1.0
    ga_interval: int = 25
    selection: str = "tournament"
    tournament_share: float = 0.4
    tournament_size: int | None = None
    crossover: str = "uniform"
    crossover_rate: float = 0.8
    mutation: str = "niche"
    mutation_rate: float | None = None
    deletion: str = "vote"
    deletion_experience: int = 20
    weak_fitness: float = 0.1
    subsumption_experience: int | None = None
    ga_subsumption: bool = True
    action_set_subsumption: bool = False

    rules_ = PARTS

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        order_by: Any = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn afresh. `y` may name a column of `X`, and a `Table` needs none.

        A whole weight counts as that many copies of its row. `groups` gives each row's subject and
        `order_by` its time. All three may name columns of `X`.
        `progress` is called with the share done and a few words. After Ctrl-C, the estimator
        holds the model so far.
        """
        self._forget()
        table, self.classes_ = self._training_table(X, y)
        return self._learn(
            learn_rule_list,
            table,
            groups,
            order_by,
            sample_weight,
            progress=progress or no_progress,
        )

    def partial_fit(
        self, X: Any, y: Any = None, classes: Any = None, sample_weight: Any = None
    ) -> Self:
        """Go on learning, from these rows and a sample of the earlier ones.

        The first call needs all the `classes`, unless `y` holds them.
        """
        rows, labels = self._split(X, y)
        self._in_batches = True
        if self.__sklearn_is_fitted__():
            if classes is not None and not np.array_equal(sorted_classes(classes), self.classes_):
                raise InputError(f"classes must stay {self.classes_.tolist()}; got {classes!r}.")
            self._recall_columns(rows if has_names(X) else X)
            model = self._unedited()
            table = self._new_table(rows, {column.name for column in model.columns}, extend=True)
            batch = with_labels(table, labels, self.classes_, model.target.name)
            return self._learn(partial(learn_more, model=model), batch, False, None, sample_weight)
        self.classes_ = sorted_classes(labels if classes is None else classes)
        if len(self.classes_) < 2:
            raise InputError("There is only one class so far. Name them all in `classes`.")
        table = with_labels(as_table(rows), labels, self.classes_, getattr(y, "name", None))
        self._remember_columns(table, named=has_names(X))
        return self._learn(learn_rule_list, table, weights=sample_weight)

    @property
    def history_(self) -> list[dict[str, Any]]:
        state = self._current().learning
        return state.history if state else []

    @classmethod
    def _holding(cls, model: Any, learning: JsonDict | None = None) -> Self:
        state = None if learning is None else LearnerState.from_dict(learning, model)
        return super()._holding(replace(model, learning=state))
