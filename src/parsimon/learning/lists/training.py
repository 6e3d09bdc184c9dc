"""Learn a model from labelled rows: measure their noise, run the trials, and compact."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Progress, working_time
from parsimon.errors import InputError
from parsimon.jit.random import new_generator
from parsimon.learning.lists.compaction import compact
from parsimon.learning.lists.guidance import Guide, new_guide
from parsimon.learning.lists.model import Model, Noise, RuleSet, class_shares, strengths
from parsimon.learning.lists.plan import Plan
from parsimon.learning.lists.schema import Schema, schema_of
from parsimon.learning.lists.supervised import study
from parsimon.learning.row_index import class_counts, new_row_index, rows_of_each
from parsimon.tables.table import Table
from parsimon.wording import quoted
from parsimon.xcs.conditions import Levels, level_count
from parsimon.xcs.learner import Learner, Snapshot, new_learner, no_rules, snapshot
from parsimon.xcs.pacing import Pacer
from parsimon.xcs.trials import explore

_ROUNDS = 20
_ROWS_CHECKED = 500
_TRIALS_A_BATCH = 4096
_PILOT_SHARE = 0.3  # of the trials, and of the time
_LEARNING_SHARE = 0.8  # of the time; the rest is for compaction
_MOST_PILOTED = 150_000
_MOST_INDEX_BITS = 2**34


class _Rows(NamedTuple):
    inputs: Levels
    labels: NDArray[np.int32]

    def take(self, indices: Any) -> "_Rows":
        return _Rows(self.inputs[indices], self.labels[indices])


class Training:
    """One call of `fit` or `partial_fit`. After `run`, or part of it, `model` gives the result."""

    def __init__(
        self, table: Table, weights: NDArray[np.float64], plan: Plan, seed: int, old: Model | None
    ) -> None:
        """`weights` has one entry for each class. Learning goes on from the `old` model."""
        self._started, self._plan = working_time(), plan
        labels = np.array(table.classes.codes, np.int32)
        self._schema = schema_of(table, labels, plan.bins_for(len(table)))
        _check_size(self._schema, len(table))
        self._rows = _Rows(self._schema.levels(table), labels)
        self._weights = weights / (weights[labels].mean() or 1)
        sizes = self._weights * np.bincount(labels, minlength=len(weights)) + 1e-9
        self._priors = np.asarray(sizes / sizes.sum(), np.float64)
        self._noise, self._start = Noise(0.0, 0), no_rules(self._schema.features)
        if old is not None:
            bits = self._schema.translated(old.population.bits, old.schema)
            self._noise, self._start = old.noise, old.population._replace(bits=bits)
        self._random = np.random.default_rng([seed, self._start.trials])
        self._learner: Learner | None = None
        self.history: list[dict[str, Any]] = []
        self.complete = True
        """False if the time limit cut the work short."""

    def run(self, trials: int, progress: Progress | None) -> None:
        plan, rows, held_out = self._plan, self._rows, None
        if len(rows.labels) >= 2 * self._noise.rows:
            self._noise = self._measure_noise(progress)
        if plan.early_stopping:
            rows, held_out = self._split(plan.validation_fraction)
        checked = rows.take(self._random.permutation(len(rows.labels))[:_ROWS_CHECKED])
        guide = self._guide(rows)
        start = _remeasured(self._start, guide, self._weights) if plan.supervised else self._start
        self._learner = learner = self._new_learner(start)
        done, order = 0, self._order(rows)
        for goal in np.unique(np.linspace(0, trials, _ROUNDS + 1, dtype=np.int64))[1:].tolist():
            for count in self._learn(learner, guide, rows, order, goal - done, _LEARNING_SHARE):
                done += count
                if progress:
                    progress(done / trials, f"{done:,} trials")
            self._record(learner, checked, held_out)
            if done < goal or self._has_stalled():
                break

    def model(self, hurried: bool = False) -> Model:
        plan, guide = self._plan, self._guide(self._rows)
        population = self._start if self._learner is None else snapshot(self._learner)
        order = np.argsort(-strengths(population.rules, plan.supervised), kind="stable")
        population = Snapshot(population.rules[order], population.bits[order], population.trials)
        bits, labels = population.bits, np.array(population.rules["action"])
        if plan.compact:
            allowed = plan.rules_allowed(len(self._weights))
            bits, labels = compact(
                guide, population, self._noisy_rows(), allowed, lambda: hurried or self._is_late(1)
            )
        rows = rows_of_each(guide.row_index, bits)
        if plan.compact:
            rows[1:] &= ~np.bitwise_or.accumulate(rows)[:-1]
        counts = class_counts(guide.row_index, rows)
        if plan.compact:  # pruning can hand a rule the rows of another class
            weighted = counts * self._weights
            outvoted = weighted[np.arange(len(labels)), labels] < weighted.max(axis=1)
            labels = np.where(outvoted, weighted.argmax(axis=1), labels)
        return Model(
            self._schema,
            population,
            RuleSet(bits, labels, counts),
            bool(plan.compact),
            plan.supervised,
            self._weights,
            self._priors,
            self._noise,
        )

    def _measure_noise(self, progress: Progress | None) -> Noise:
        rows, held_out = self._split(0.2)
        trials = self._plan.trials_for(len(rows.labels), len(self._weights))
        trials = math.ceil(_PILOT_SHARE * min(trials, _MOST_PILOTED))
        learner, done = self._new_learner(no_rules(self._schema.features)), 0
        if not len(self._start.rules):
            self._learner = learner  # should Ctrl-C come now, its rules are the best there are
        guide, order = self._guide(rows), self._order(rows)
        for count in self._learn(learner, guide, rows, order, trials, _PILOT_SHARE):
            done += count
            if progress:
                progress(done / trials, "measuring the noise")
        accuracy = self._accuracy(learner, held_out)
        return Noise(0.0 if accuracy is None else 1 - accuracy, len(self._rows.labels))

    def _noisy_rows(self) -> float:
        """The size of a pattern that chance alone could make: it grows as √rows."""
        return self._noise.error * math.sqrt(len(self._rows.labels))

    def _guide(self, rows: _Rows) -> Guide:
        index = new_row_index(self._schema.features, *rows, self._weights)
        return new_guide(index, 2 + self._noisy_rows())

    def _new_learner(self, start: Snapshot) -> Learner:
        features, classes = self._schema.features, len(self._weights)
        settings = self._plan.settings(len(features), classes)
        generator = new_generator(int(self._random.integers(2**63)))
        return new_learner(features, classes, settings, generator, start)

    def _split(self, share: float) -> tuple[_Rows, _Rows]:
        """Hold out `share` of each class, rounded down."""
        labels = self._rows.labels
        order = np.lexsort((self._random.random(len(labels)), labels))
        rank = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
        held = rank + 1 <= share * np.bincount(labels)[labels[order]]
        return self._rows.take(order[~held]), self._rows.take(order[held])

    def _order(self, rows: _Rows) -> NDArray[np.float64]:
        """The cumulative chance that each row is drawn for a trial."""
        sizes = np.bincount(rows.labels, minlength=len(self._weights))
        # A supervised trial weighs classes in its counts, and only needs to visit each enough.
        by_class = np.maximum(1, 0.02 * len(rows.labels) / np.maximum(sizes, 1))
        chances = np.cumsum(
            (by_class if self._plan.supervised else self._weights + 1e-9)[rows.labels]
        )
        return chances / chances[-1]

    def _learn(
        self,
        learner: Learner,
        guide: Guide,
        rows: _Rows,
        order: NDArray[np.float64],
        trials: int,
        time_share: float,
    ) -> Iterator[int]:
        """Run `trials` trials until `time_share` of the limit, and yield their counts."""
        pacer = Pacer()
        for start in range(0, trials, _TRIALS_A_BATCH):
            draws = self._random.random(min(_TRIALS_A_BATCH, trials - start))
            batch = rows.take(np.searchsorted(order, draws, "right"))
            for part in pacer.slices(len(draws)):
                inputs, labels = batch.take(part)
                if self._plan.supervised:
                    study(learner, guide, inputs, labels, float(self._plan.covering_rate))
                else:
                    rewards = labels[:, None] == np.arange(len(self._weights))
                    explore(learner, inputs, rewards.astype(np.float64))
                yield len(labels)
                if self._is_late(time_share):
                    return

    def _is_late(self, share: float) -> bool:
        limit = self._plan.time_limit
        late = limit is not None and working_time() - self._started > share * limit
        self.complete &= not late
        return late

    def _accuracy(self, learner: Learner, rows: _Rows) -> float | None:
        """The population's accuracy with classes weighted; None if the rows weigh nothing."""
        weights = self._weights[rows.labels]
        if not weights.any():
            return None
        shares = class_shares(
            learner.population, learner.conditions, rows.inputs, self._plan.supervised, self._priors
        )
        return float(np.average(shares.argmax(axis=1) == rows.labels, weights=weights))

    def _record(self, learner: Learner, checked: _Rows, held_out: _Rows | None) -> None:
        self.history.append(
            {
                "trials": int(learner.population.ledger["trials"]),
                "rules": int(np.count_nonzero(learner.population.rules["numerosity"])),
                "accuracy": self._accuracy(learner, checked),
                "validation_accuracy": held_out and self._accuracy(learner, held_out),
            }
        )

    def _has_stalled(self) -> bool:
        scores = [entry["validation_accuracy"] for entry in self.history]
        if None in scores:
            return False
        return len(scores) - 1 - int(np.argmax(scores)) >= self._plan.n_iter_no_change


def _remeasured(start: Snapshot, guide: Guide, weights: NDArray[np.float64]) -> Snapshot:
    """Count each rule's record anew. One that matches none of these rows keeps its old record."""
    counts = class_counts(guide.row_index, rows_of_each(guide.row_index, start.bits)) * weights
    rules, total = start.rules.copy(), counts.sum(axis=1)
    right = counts[np.arange(len(rules)), rules["action"]]
    estimates = (right + guide.prior_strength / 2) / (total + guide.prior_strength)
    rules["prediction"] = np.where(total > 0, estimates, rules["prediction"])
    rules["error"] = 1 - rules["prediction"]
    return start._replace(rules=rules)


def _check_size(schema: Schema, rows: int) -> None:
    if level_count(schema.features) * rows > _MOST_INDEX_BITS:
        widest = max(schema.scales, key=lambda scale: scale.size)
        raise InputError(
            f"The table is too large: an index of its {rows:,} rows by their categories and bins "
            "would pass 2 GB. Learn from fewer rows or bins, or leave out "
            f"columns such as {quoted(widest.name)}, which has {widest.size:,}."
        )
