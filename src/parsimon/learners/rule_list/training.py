"""Learn rules from a table: measure its noise, evolve a population, and compact that to a list."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from parsimon.data.columns import choose_columns
from parsimon.data.screening import screened
from parsimon.data.table import Table
from parsimon.deadline import Deadline, Progress, no_progress, working_time
from parsimon.evaluation.splitting import hold_out
from parsimon.learners.row_index import class_counts, new_row_index, rows_of_each
from parsimon.learners.rule_list.evolution import Evolution, Examples
from parsimon.learners.rule_list.listing import ListMaker
from parsimon.learners.rule_list.memory import Memory
from parsimon.learners.rule_list.pilots import Pilot, fly_pilots, held_out_error
from parsimon.learners.rule_list.plan import Plan
from parsimon.learners.rule_list.schema import schema_of
from parsimon.learners.rule_list.state import LearnerState, Noise
from parsimon.learners.rule_list.teaching import Lessons, make_lessons
from parsimon.learners.thresholds import carried_over, with_threshold
from parsimon.models.interruption import Interrupted
from parsimon.models.model import shape_of
from parsimon.models.population import VotingRules
from parsimon.models.rule_list import RuleList, Shrinkage, list_figures
from parsimon.models.rules import RuleModel
from parsimon.xcs.learner import Snapshot, no_rules

_ROUNDS = 20
_ROWS_CHECKED = 500
# Shares of the time limit by which each stage ends. The rest is for compaction.
_PILOTS_END, _TRIALS_END = 0.3, 0.75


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
    plan = Plan.of(options)
    chosen = choose_columns(table, ignore, keep)
    deadline, rows = Deadline(plan.time_limit), screened(table.select(chosen.names))
    training = Training(rows, plan, random_state, None, deadline)
    return training.result(progress, names=table.names, notices=(*rows.notices, *chosen.notices))


def learn_more(
    batch: Table,
    model: RuleModel,
    *,
    random_state: int = 0,
    progress: Progress = no_progress,
    **options: Any,
) -> RuleModel:
    """Go on from the model's population and remembered rows. `batch` has the model's columns."""
    plan = Plan.of({key: options[key] for key in options.keys() - {"ignore", "keep"}})
    training = Training(batch, plan, random_state, model, Deadline(plan.time_limit))
    return training.result(progress, names=model.names, notices=batch.notices)


class Training:
    """One call of `fit` or `partial_fit`."""

    def __init__(
        self, batch: Table, plan: Plan, seed: int, model: RuleModel | None, deadline: Deadline
    ) -> None:
        self._batch, self._plan, self._deadline, began = batch, plan, deadline, working_time()
        old: LearnerState | None = model and model.learning  # type: ignore[assignment]
        self._memory = old.memory if old else Memory(batch.take(slice(0)), 0)
        self._table = table = self._memory.joined(batch)
        self._decision, self._class_weights = plan.decision(table), plan.class_weights(table)
        self._schema = schema_of(table, plan.bins_for(len(table)))
        costs = self._decision.costs(table.classes.categories)
        weights = self._class_weights * (costs if plan.compact else 1)  # a vote is weighed later
        labels = np.array(table.classes.codes, np.int32)
        features, inputs = self._schema.features, self._schema.levels(table)
        self._examples = Examples(features, inputs, labels, weights).weighted(weights)
        self._noise, self._start = Noise(0.0, 0), no_rules(features)
        self._seed, self._earlier_rounds = seed, []
        if old:
            bits = self._schema.translated(old.population.bits, old.schema)
            self._noise, self._start = old.noise, old.population._replace(bits=bits)
            self._seed, self._earlier_rounds = old.seed, old.history
        self._shrinkage = model.shrinkage if isinstance(model, RuleList) else Shrinkage()
        self._random = np.random.default_rng([self._seed, self._start.trials])
        self._pilots: list[Pilot] = []
        self._evolution: Evolution | None = None
        self._rounds: list[dict[str, Any]] = []
        self._complete = True
        # One list is built however late it is, which on a tall table takes as long as all this.
        spare = Deadline(deadline.left - (working_time() - began))
        self._pilots_end, self._trials_end = map(spare.share, (_PILOTS_END, _TRIALS_END))

    def result(self, progress: Progress, **about: Any) -> RuleModel:
        """`about` holds fields of the model."""
        try:
            self._measure_noise(progress)
            self._evolve(progress)
            return replace(self._model(self._deadline), **about)
        except KeyboardInterrupt:
            raise Interrupted(replace(self._model(Deadline(0)), **about)) from None

    def _measure_noise(self, progress: Progress) -> None:
        """When learning goes on, this is done again each time that the rows have doubled."""
        rows = len(self._table)
        if rows >= 2 * self._noise.rows or self._decision.min_recall is not None:
            for pilot in fly_pilots(
                self._examples, self._plan, self._random, self._pilots_end, progress
            ):
                self._pilots.append(pilot)
            self._noise = Noise(held_out_error(self._pilots), rows)
            self._complete = not self._pilots_end.passed

    def _evolve(self, progress: Progress) -> None:
        plan, examples, held_out = self._plan, self._examples, None
        if plan.early_stopping:
            fold = hold_out(examples.labels, plan.validation_fraction, self._random)
            examples, held_out = map(examples.take, fold)
        checked = examples.take(self._random.permutation(len(examples.labels))[:_ROWS_CHECKED])
        evolution = Evolution(examples, plan, self._noise.error, self._start, self._random)
        self._evolution, done = evolution, 0
        trials = plan.trials_for(len(self._batch), len(examples.weights))
        for goal in np.unique(np.linspace(0, trials, _ROUNDS + 1, dtype=np.int64))[1:].tolist():
            for count in evolution.run(goal - done, self._trials_end):
                done += count
                progress(done / trials, f"{done:,} trials")
            validated = held_out and evolution.accuracy(held_out)
            figures = {"accuracy": evolution.accuracy(checked), "validation_accuracy": validated}
            self._rounds.append(evolution.size() | figures)
            if self._trials_end.passed and done < trials:
                self._complete = False
            if self._trials_end.passed or self._has_stalled():
                break

    def _has_stalled(self) -> bool:
        scores = [entry["validation_accuracy"] for entry in self._rounds]
        if None in scores:
            return False
        return len(scores) - 1 - int(np.argmax(scores)) >= self._plan.n_iter_no_change

    def _population(self) -> Snapshot:
        """After an early Ctrl-C, a pilot's rules may be the best that there are."""
        if self._evolution is None and self._pilots and not len(self._start.rules):
            return self._pilots[0].evolution.population()
        return self._evolution.population() if self._evolution else self._start

    def _model(self, deadline: Deadline) -> RuleModel:
        population = self._population()
        model = self._list(population, deadline) if self._plan.compact else self._voters(population)
        memory = self._memory.after(self._batch, self._plan.memory_size, self._seed)
        rounds = self._earlier_rounds + self._rounds
        state = LearnerState(self._schema, population, self._noise, memory, self._seed, rounds)
        return replace(model, complete=self._complete and not deadline.passed, learning=state)

    def _lessons(self, deadline: Deadline) -> Lessons | None:
        if self._evolution is None:
            return None
        known = self._table, self._evolution, self._examples, self._noise.error
        return make_lessons(*known, self._random, deadline.share(0.5))

    def _list(self, population: Snapshot, deadline: Deadline) -> RuleModel:
        maker = ListMaker(
            self._examples,
            population,
            self._pilots,
            self._noise.error,
            self._plan,
            deadline,
            self._shrinkage,
            self._lessons(deadline),
        )
        decision, table = self._decision, self._table
        if decision.min_recall is None or decision.positive is None:
            draft, shrinkage = maker.least_costly()
        else:
            positive = table.classes.categories.index(decision.positive)
            draft, shrinkage = maker.finding(positive, decision.min_recall)
        conditions = tuple(self._schema.describe(bits, table) for bits in draft.bits)
        figures = list_figures(
            conditions, draft.labels, draft.counts, self._class_weights, shrinkage
        )
        return RuleList(**shape_of(table, table.names), **figures, decision=decision)

    def _voters(self, population: Snapshot) -> RuleModel:
        index, table, decision = new_row_index(*self._examples), self._table, self._decision
        counts = class_counts(index, rows_of_each(index, population.bits))
        labels = np.array(population.rules["action"])
        model = VotingRules(
            **shape_of(table, table.names),
            decision=decision,
            conditions=tuple(self._schema.describe(bits, table) for bits in population.bits),
            labels=labels,
            counts=counts,
            precisions=counts[np.arange(len(labels)), labels] / np.maximum(counts.sum(axis=1), 1),
            fitness=np.array(population.rules["fitness"]),
            predictions=np.array(population.rules["prediction"]),
            supervised=self._plan.supervised,
            priors=self._examples.priors(),
        )
        if decision.min_recall is None or not self._pilots:
            return model
        shares = np.vstack([each.shares(rows.inputs) for each, rows in self._pilots])
        true = np.concatenate([rows.labels for _, rows in self._pilots])
        tested = replace(table, target=replace(table.classes, codes=true))
        decision = with_threshold(decision, tested, shares)
        return replace(model, decision=carried_over(decision, shares, model, table))
