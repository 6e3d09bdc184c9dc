"""One run of XCS on labelled rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from parsimon.deadline import Deadline
from parsimon.jit.random import new_generator
from parsimon.learners.rule_list.refitting import Codes, Examples, Floats
from parsimon.learners.rule_list.settings import ListSettings
from parsimon.learners.rule_list.supervised import measure_all, new_supervisor, study
from parsimon.models.rules.population import strengths, vote_shares
from parsimon.xcs.conditions import Levels
from parsimon.xcs.learner import Snapshot, new_learner, snapshot
from parsimon.xcs.pacing import Pacer
from parsimon.xcs.prediction import matching_sums, prediction_array
from parsimon.xcs.trials import explore

_TRIALS_A_BATCH = 4096
_LEAST_SHARE = 0.02  # of the supervised trials, for each class


class Evolution:
    def __init__(
        self,
        examples: Examples,
        settings: ListSettings,
        error: float,
        start: Snapshot,
        random: np.random.Generator,
    ) -> None:
        """`error` is the share of the rows that a simple model gets wrong."""
        self._examples, self._settings, self._random = examples, settings, random
        labels, weights = examples.labels[:, 0], examples.weights[:, 0]
        self._supervisor = new_supervisor(examples, 2 + error * float(weights.sum()) ** 0.5)
        if settings.supervised:
            start = start._replace(rules=start.rules.copy())
            measure_all(self._supervisor, start.rules, np.array(start.bits))
            # Such a trial weighs the rows in its counts, and only needs to visit each class enough.
            weights = weights * np.maximum(1, _LEAST_SHARE / examples.priors)[labels]
        self._chances = np.cumsum(weights)
        self._chances /= self._chances[-1]
        features, classes = examples.rows.features, len(examples.priors)
        generator = new_generator(int(random.integers(2**63)))
        own = settings.for_xcs(len(features), classes)
        self._learner = new_learner(features, classes, own, generator, start)

    def run(self, trials: int, deadline: Deadline) -> Iterator[int]:
        """Run trials until they are done or the deadline has passed, and yield their counts."""
        pacer, settings, examples = Pacer(), self._settings, self._examples
        for start in range(0, trials, _TRIALS_A_BATCH):
            draws = self._random.random(min(_TRIALS_A_BATCH, trials - start))
            drawn = np.searchsorted(self._chances, draws, "right")
            for part in pacer.slices(len(draws)):
                inputs = np.ascontiguousarray(examples.rows.levels[:, drawn[part]].T)
                labels = examples.labels[drawn[part], 0]
                if settings.supervised:
                    rate = float(settings.covering_rate)
                    study(self._learner, self._supervisor, inputs, labels, rate)
                else:
                    rewards = labels[:, None] == np.arange(len(examples.priors))
                    explore(self._learner, inputs, rewards.astype(np.float64))
                yield len(labels)
                if deadline.passed:
                    return

    def population(self) -> Snapshot:
        """The living rules, strongest first."""
        found = snapshot(self._learner)
        order = np.argsort(-self._strengths(found.rules), kind="stable")
        return found._replace(rules=found.rules[order], bits=found.bits[order])

    def accuracy(self, inputs: Levels, labels: Codes, weights: Floats) -> float | None:
        """Of the population's vote, as `VotingRules` casts it; None if the rows weigh nothing."""
        if not weights.any():
            return None
        population, conditions = self._learner.population, self._learner.conditions
        if self._settings.supervised:
            values = np.column_stack([self._strengths(population.rules)] * 2)
            votes = matching_sums(population, conditions, inputs, values)[0]
        else:
            votes = np.maximum(prediction_array(population, conditions, inputs), 0)
        right = vote_shares(votes, self._examples.priors).argmax(axis=1) == labels
        return float(np.average(right, weights=weights))

    def size(self) -> dict[str, Any]:
        population = self._learner.population
        rules = int(np.count_nonzero(population.rules["numerosity"]))
        return {"trials": int(population.ledger["trials"]), "rules": rules}

    def _strengths(self, rules: Any) -> Floats:
        return strengths(rules["fitness"], rules["prediction"], self._settings.supervised)
