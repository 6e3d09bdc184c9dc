"""One run of XCS on labelled rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Deadline
from parsimon.jit.random import new_generator
from parsimon.learners.row_index import class_counts, new_row_index, rows_of_each
from parsimon.learners.rule_list.guidance import Guide, new_guide
from parsimon.learners.rule_list.plan import Plan
from parsimon.learners.rule_list.supervised import study
from parsimon.models.population import strengths, vote_shares
from parsimon.xcs.conditions import Features, Levels
from parsimon.xcs.learner import Snapshot, new_learner, snapshot
from parsimon.xcs.pacing import Pacer
from parsimon.xcs.prediction import matching_sums, prediction_array
from parsimon.xcs.trials import explore

_TRIALS_A_BATCH = 4096


class Examples(NamedTuple):
    """Labelled rows as XCS sees them."""

    features: Features
    inputs: Levels
    labels: NDArray[np.int32]
    weights: NDArray[np.float64]
    """What a row of each class counts for; 1 on average."""

    def take(self, indices: Any) -> "Examples":
        return self._replace(inputs=self.inputs[indices], labels=self.labels[indices])

    def weighted(self, weights: NDArray[np.float64]) -> "Examples":
        return self._replace(weights=weights / (weights[self.labels].mean() or 1))

    def priors(self) -> NDArray[np.float64]:
        sizes = self.weights * np.bincount(self.labels, minlength=len(self.weights)) + 1e-9
        return sizes / sizes.sum()

    def chance_size(self, error: float) -> float:
        """The rows of a pattern that chance alone could make, where this share is mispredicted."""
        return error * len(self.labels) ** 0.5

    def guide(self, error: float) -> Guide:
        return new_guide(new_row_index(*self), 2 + self.chance_size(error))


class Evolution:
    def __init__(
        self,
        examples: Examples,
        plan: Plan,
        error: float,
        start: Snapshot,
        random: np.random.Generator,
    ) -> None:
        """`error` is the share of new rows that a population is expected to get wrong."""
        self.examples, self._plan, self._random = examples, plan, random
        self._guide, self._chances = examples.guide(error), _chances(examples, plan.supervised)
        features, classes = examples.features, len(examples.weights)
        self._learner = new_learner(
            features,
            classes,
            plan.settings(len(features), classes),
            new_generator(int(random.integers(2**63))),
            _remeasured(start, self._guide, examples.weights) if plan.supervised else start,
        )

    def run(self, trials: int, deadline: Deadline) -> Iterator[int]:
        """Run trials until they are done or the deadline has passed, and yield their counts."""
        pacer, plan = Pacer(), self._plan
        for start in range(0, trials, _TRIALS_A_BATCH):
            draws = self._random.random(min(_TRIALS_A_BATCH, trials - start))
            batch = self.examples.take(np.searchsorted(self._chances, draws, "right"))
            for part in pacer.slices(len(draws)):
                inputs, labels = batch.inputs[part], batch.labels[part]
                if plan.supervised:
                    study(self._learner, self._guide, inputs, labels, float(plan.covering_rate))
                else:
                    rewards = labels[:, None] == np.arange(len(batch.weights))
                    explore(self._learner, inputs, rewards.astype(np.float64))
                yield len(labels)
                if deadline.passed:
                    return

    def population(self) -> Snapshot:
        """The living rules, strongest first."""
        found = snapshot(self._learner)
        order = np.argsort(-self._strengths(found.rules), kind="stable")
        return found._replace(rules=found.rules[order], bits=found.bits[order])

    def shares(self, inputs: Levels) -> NDArray[np.float64]:
        """Shape (inputs, classes); as `VotingRules` would give them."""
        population, conditions = self._learner.population, self._learner.conditions
        if self._plan.supervised:
            values = np.column_stack([self._strengths(population.rules)] * 2)
            votes = matching_sums(population, conditions, inputs, values)[0]
        else:
            votes = np.maximum(prediction_array(population, conditions, inputs), 0)
        return vote_shares(votes, self.examples.priors())

    def accuracy(self, examples: Examples) -> float | None:
        """With classes weighted; None if the rows weigh nothing."""
        weights = examples.weights[examples.labels]
        if not weights.any():
            return None
        right = self.shares(examples.inputs).argmax(axis=1) == examples.labels
        return float(np.average(right, weights=weights))

    def size(self) -> dict[str, Any]:
        population = self._learner.population
        rules = int(np.count_nonzero(population.rules["numerosity"]))
        return {"trials": int(population.ledger["trials"]), "rules": rules}

    def _strengths(self, rules: Any) -> NDArray[np.float64]:
        return strengths(rules["fitness"], rules["prediction"], self._plan.supervised)


def _chances(examples: Examples, supervised: bool) -> NDArray[np.float64]:
    """The cumulative chance that each row is drawn for a trial."""
    sizes = np.bincount(examples.labels, minlength=len(examples.weights))
    # A supervised trial weighs classes in its counts, and only needs to visit each enough.
    by_class = np.maximum(1, 0.02 * len(examples.labels) / np.maximum(sizes, 1))
    chances = np.cumsum((by_class if supervised else examples.weights + 1e-9)[examples.labels])
    return chances / chances[-1]


def _remeasured(start: Snapshot, guide: Guide, weights: NDArray[np.float64]) -> Snapshot:
    """Count each rule's record anew. One that matches none of these rows keeps its old record."""
    counts = class_counts(guide.row_index, rows_of_each(guide.row_index, start.bits)) * weights
    rules, total = start.rules.copy(), counts.sum(axis=1)
    right = counts[np.arange(len(rules)), rules["action"]]
    estimates = (right + guide.prior_strength / 2) / (total + guide.prior_strength)
    rules["prediction"] = np.where(total > 0, estimates, rules["prediction"])
    rules["error"] = 1 - rules["prediction"]
    return start._replace(rules=rules)
