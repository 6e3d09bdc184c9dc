"""Learn rules from a table: evolve a population, and search for the list that it suggests."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from parsimon.data.bin_mapper import BinMapper, without_rare_categories
from parsimon.data.columns import choose_columns
from parsimon.data.screening import screened
from parsimon.data.table import Table
from parsimon.data.weights import design_effect, row_counts
from parsimon.deadline import Deadline, Progress, no_progress
from parsimon.evaluation.splitting import split_off
from parsimon.evaluation.thresholds import with_min_recall
from parsimon.learners.rows import distinct_rows
from parsimon.learners.rule_list.encoding import Encoding
from parsimon.learners.rule_list.evolution import Evolution
from parsimon.learners.rule_list.listing import ListMaker
from parsimon.learners.rule_list.refitting import Floats
from parsimon.learners.rule_list.settings import ListSettings
from parsimon.learners.rule_list.state import LearnerState
from parsimon.models.model import Interrupted, shape_of
from parsimon.models.rules.population import VotingRules, matched_counts
from parsimon.models.rules.rule import RuleModel
from parsimon.models.rules.rule_list import RuleList, list_figures

_ROUNDS = 20
_IDLE_ROUNDS = 3  # in which the list gains nothing by the population
_ROWS_CHECKED = 500
_SHARE_FOR_TRIALS = 0.7  # of a time limit


def learn_rule_list(
    table: Table,
    *,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    random_state: int = 0,
    progress: Progress = no_progress,
    **options: Any,
) -> RuleModel:
    """The keywords are those of `XCSClassifier`. With `compact=False` the population votes."""
    settings, chosen = ListSettings.of(options), choose_columns(table, ignore, keep)
    rows = screened(table.select(chosen.names))
    rows = replace(rows, notices=(*rows.notices, *chosen.notices))
    return _learnt(rows, table.names, settings, LearnerState.before(rows, random_state), progress)


def learn_more(
    batch: Table,
    model: RuleModel,
    *,
    random_state: int = 0,
    progress: Progress = no_progress,
    **options: Any,
) -> RuleModel:
    """Go on from the model's population and remembered rows. `batch` has the model's columns."""
    settings = ListSettings.of({key: options[key] for key in options.keys() - {"ignore", "keep"}})
    state = model.learning or LearnerState.before(batch, random_state)
    return _learnt(batch, model.names, settings, state, progress)


def _learnt(
    batch: Table,
    names: tuple[str, ...],
    settings: ListSettings,
    state: LearnerState,
    progress: Progress,
) -> RuleModel:
    def learn(rows: Table, deadline: Deadline) -> RuleModel:
        fresh = LearnerState.before(rows, state.seed)
        return Training(rows, names, settings, fresh, deadline).result(no_progress)

    deadline = Deadline(settings.time_limit)
    own = deadline.share(1 if settings.min_recall is None else 0.5)
    training = Training(batch, names, settings, state, own)
    return with_min_recall(
        training.result(progress), learn, training.table, state.seed, deadline, progress
    )


def _with_classes_weighted(rows: Table, class_weights: Floats) -> Table:
    """The new weights add up to the number of equal rows that would hold as much evidence."""
    stresses = class_weights[rows.classes.codes]
    weights = rows.row_weights * stresses
    weights *= weights.sum() / (weights @ stresses)
    return replace(rows, weights=weights).take(np.flatnonzero(weights))


class Training:
    """One call of `fit` or `partial_fit`."""

    def __init__(
        self,
        batch: Table,
        names: tuple[str, ...],
        settings: ListSettings,
        earlier: LearnerState,
        deadline: Deadline,
    ) -> None:
        self.settings, self.earlier, self._batch, self._names = settings, earlier, batch, names
        self.table, self._deadline = earlier.memory.joined(batch), deadline
        self._decision = settings.decision(self.table)
        self._class_weights = settings.class_weights(self.table)
        self._random = np.random.default_rng([earlier.seed, earlier.population.trials])
        self._rows = without_rare_categories(replace(self.table, weights=row_counts(self.table)))
        rows = distinct_rows(self._rows)
        effect = design_effect(rows)
        rows = replace(rows, weights=rows.row_weights / effect)
        self._encoding = Encoding(BinMapper.fit(rows, settings.bins_for(len(rows))))
        self._design_effect = max(self._rows.row_weights.sum() / rows.row_weights.sum(), 1)
        rows = _with_classes_weighted(rows, self._class_weights)
        self._held_out = rows.take(slice(0))
        if settings.early_stopping:
            fold = split_off(rows, settings.validation_fraction, self._random)
            rows, self._held_out = map(rows.take, fold)
        self._checked = rows.take(slice(_ROWS_CHECKED))
        self._examples = examples = self._encoding.examples(rows)
        start = self._encoding.carried_over(earlier.population, earlier.mapper)
        begun = deadline.share(_SHARE_FOR_TRIALS)
        self._maker = ListMaker(examples, self._encoding, settings, begun)
        self._evolution = Evolution(examples, settings, self._maker.error, start, self._random)
        self._rounds: list[dict[str, Any]] = []

    def result(self, progress: Progress) -> RuleModel:
        """Ctrl-C raises `Interrupted`."""
        deadline, compact = self._deadline, self.settings.compact
        try:
            if compact:
                self._maker.scan(deadline.share(_SHARE_FOR_TRIALS))
            complete = self._evolve(deadline.share(_SHARE_FOR_TRIALS if compact else 1), progress)
            if compact:
                self._maker.finish(self._evolution.population(), self._random, deadline)
        except KeyboardInterrupt:
            raise Interrupted(self._model(complete=False)) from None
        return self._model(complete and not deadline.passed)

    def _evolve(self, deadline: Deadline, progress: Progress) -> bool:
        """Returns whether the time was enough."""
        evolution, settings, done, idle = self._evolution, self.settings, 0, 0
        fresh = round(row_counts(self._batch).sum())
        trials = settings.trials_for(fresh, len(self._class_weights))
        checks = [(self._encoding.levels(each), each) for each in (self._checked, self._held_out)]
        for goal in np.unique(np.linspace(0, trials, _ROUNDS + 1, dtype=np.int64))[1:].tolist():
            for count in evolution.run(goal - done, deadline):
                done += count
                progress(done / trials, f"{done:,} trials")
            accuracy, validated = (
                evolution.accuracy(levels, rows.classes.codes, rows.row_weights)
                for levels, rows in checks
            )
            self._rounds.append(
                evolution.size() | {"accuracy": accuracy, "validation_accuracy": validated}
            )
            if settings.compact:
                gained = self._maker.gains_by(evolution.population().bits, deadline)
                idle = 0 if gained else idle + 1
            if deadline.passed:
                return False
            is_idle = idle == _IDLE_ROUNDS and settings.trials is None
            if self._has_stalled() or (is_idle and not self._maker.prolong(deadline)):
                break
        return True

    def _has_stalled(self) -> bool:
        scores = [entry["validation_accuracy"] for entry in self._rounds]
        if None in scores:
            return False
        return len(scores) - 1 - int(np.argmax(scores)) >= self.settings.n_iter_no_change

    def _model(self, complete: bool) -> RuleModel:
        earlier, population = self.earlier, self._evolution.population()
        rounds, mapper = earlier.history + self._rounds, self._encoding.mapper
        memory = earlier.memory.after(self._batch, self.settings.memory_size, earlier.seed)
        shared: dict[str, Any] = {
            **shape_of(self._rows, self._rows.names),
            "names": self._names,
            "decision": self._decision,
            "complete": complete,
            "notices": (*self._rows.notices, *self._maker.notices),
            "learning": LearnerState(mapper, population, memory, earlier.seed, rounds),
        }
        if self.settings.compact:
            conditions = tuple(map(self._encoding.decoded, self._maker.conditions))
            totals, stresses = self._maker.totals, self._class_weights
            distilled = totals / stresses if totals is not None and stresses.all() else None
            figures = list_figures(conditions, self.table, self._design_effect, distilled)
            return RuleList(**shared, **figures, class_weights=self._class_weights)
        conditions = tuple(map(self._encoding.decoded, population.bits))
        return VotingRules(
            **shared,
            conditions=conditions,
            given_labels=np.array(population.rules["action"]),
            counts=matched_counts(conditions, self.table),
            fitness=np.array(population.rules["fitness"]),
            predictions=np.array(population.rules["prediction"]),
            supervised=self.settings.supervised,
            priors=self._examples.priors,
        )
