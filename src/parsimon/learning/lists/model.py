"""What was learnt from a table, and how it decides. Nothing here changes a model."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, unpack
from parsimon.learning.lists.schema import Schema
from parsimon.learning.row_index import new_row_index, rows_of_each
from parsimon.models.rules import Rule
from parsimon.xcs.conditions import Conditions, Levels, new_conditions
from parsimon.xcs.learner import Snapshot
from parsimon.xcs.population import Population, Rules, new_population
from parsimon.xcs.prediction import matching_sums, prediction_array

_ROWS_A_STEP = 4096


class RuleSet(NamedTuple):
    """The rules that predict: an ordered list, or the whole population."""

    bits: Words
    labels: NDArray[np.int64]
    counts: NDArray[np.int64]
    """Shape (rules, classes); the training rows that each rule covers."""


class Noise(NamedTuple):
    """The error of a short run on rows that it had not seen."""

    error: float
    rows: int
    """The size of the table when this was measured."""


@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    population: Snapshot
    rule_set: RuleSet
    ordered: bool
    """Whether `rule_set` is a compacted list."""
    supervised: bool
    class_weights: NDArray[np.float64]
    priors: NDArray[np.float64]
    """The weighted share of each class."""
    noise: Noise

    def probabilities(self, inputs: Levels) -> NDArray[np.float64]:
        if self.ordered:
            return self._rule_probabilities()[self._deciders(inputs)]
        rules = self.population.rules
        population = new_population(rules, actions=len(self.priors))
        slots = len(population.rules)
        conditions = new_conditions(self.schema.features, self.population.bits, slots)
        return class_shares(population, conditions, inputs, self.supervised, self.priors)

    def reasons(self, inputs: Levels) -> list[list[int]]:
        """For each input, the places in `rule_set` of the rules behind its prediction."""
        if self.ordered:
            return self._deciders(inputs)[:, None].tolist()
        predicted = self.probabilities(inputs).argmax(axis=1)
        backs = self.population.rules["prediction"] >= (0 if self.supervised else 0.5)
        reasons = []
        for start in range(0, len(inputs), _ROWS_A_STEP):
            part = slice(start, start + _ROWS_A_STEP)
            agrees = backs & (self.rule_set.labels == predicted[part, None])
            reasons += [
                np.flatnonzero(row).tolist() for row in self._matches(inputs[part]) & agrees
            ]
        return reasons

    def rules(self, classes: list[Any]) -> list[Rule]:
        rules = []
        for bits, label, counts in zip(*self.rule_set, strict=True):
            coverage = int(counts.sum())
            precision = int(counts[label]) / coverage if coverage else None
            rules.append(Rule(self.schema.describe(bits), classes[label], coverage, precision))
        return rules

    def _matches(self, inputs: Levels) -> NDArray[np.bool_]:
        """Shape (inputs, rules)."""
        one_class = np.zeros(len(inputs), np.int32)
        index = new_row_index(self.schema.features, inputs, one_class, np.ones(1))
        return unpack(rows_of_each(index, self.rule_set.bits), len(inputs)).T

    def _deciders(self, inputs: Levels) -> NDArray[np.intp]:
        parts = np.split(inputs, range(_ROWS_A_STEP, len(inputs), _ROWS_A_STEP))
        return np.concatenate([self._matches(part).argmax(axis=1) for part in parts])

    def _rule_probabilities(self) -> NDArray[np.float64]:
        """The weighted classes of each rule's rows, with one more row shared among all classes."""
        shares = self.rule_set.counts * self.class_weights + 1 / len(self.priors)
        shares[np.arange(len(shares)), self.rule_set.labels] *= 1 + 1e-9  # to settle a tie
        return shares / shares.sum(axis=1, keepdims=True)


def strengths(rules: Rules, supervised: bool) -> NDArray[np.float64]:
    """How much each rule speaks for its class."""
    if not supervised:
        return rules["fitness"] * rules["prediction"]
    precision = np.clip(rules["prediction"], 0.505, 1 - 1e-9)
    return rules["fitness"] * np.log(precision / (1 - precision))


def class_shares(
    population: Population,
    conditions: Conditions,
    inputs: Levels,
    supervised: bool,
    priors: NDArray[np.float64],
) -> NDArray[np.float64]:
    """Shape (inputs, classes). An input that no rule speaks for gets the `priors`.

    Plain XCS reads its prediction array. That is an average over rules that foresee a reward and
    rules that foresee none; supervised trials keep only the first kind, so their votes are summed.
    """
    if supervised:
        votes = strengths(population.rules, supervised)
        scores = matching_sums(population, conditions, inputs, np.column_stack([votes, votes]))[0]
    else:
        scores = np.maximum(prediction_array(population, conditions, inputs), 0)
    scores = scores + 1e-12 * priors
    return scores / scores.sum(axis=1, keepdims=True)
