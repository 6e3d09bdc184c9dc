"""A whole population of XCS as a model: the rules that match a row vote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Column, Table
from parsimon.data.weights import row_counts
from parsimon.models.conditions import Condition, Mask, Matcher
from parsimon.models.decisions import Probabilities
from parsimon.models.json_data import JsonDict, stored_array
from parsimon.models.rules.rule import RuleModel, checked_rule

WEIGHT_OF_PRIORS = 1e-12  # they count only where no rule speaks


@dataclass(frozen=True, eq=False, kw_only=True)
class VotingRules(RuleModel):
    """Plain XCS keeps rules that foresee a reward and rules that foresee none, so a class gets the
    mean of their predictions. Supervised trials keep only the first kind, and their votes add up.
    """

    kind = "voting rules"
    _how_it_decides = "Those that match vote."

    fitness: NDArray[np.float64]
    predictions: NDArray[np.float64]
    """Shape (rules,); the reward, from 0 to 1, that each rule foresees for its class."""
    supervised: bool
    priors: NDArray[np.float64]
    """The weighted share of each class."""

    def probabilities(self, rows: Table) -> Probabilities:
        votes, fitness = np.zeros((2, len(self.priors), len(rows)))
        matches = map(Matcher(rows), self.conditions)
        for matched, label, vote, weight in zip(
            matches, self.labels, self._worth(), self.fitness, strict=True
        ):
            votes[label] += vote * matched
            if not self.supervised:
                fitness[label] += weight * matched
        if not self.supervised:
            np.divide(votes, fitness, out=votes, where=fitness > 0)
        return vote_shares(np.ascontiguousarray(votes.T), self.priors)

    def acting_on(self, rows: Table) -> Iterator[Mask]:
        """The rows that each rule matches, and whose prediction it backs."""
        passes, predicted = Matcher(rows), self.predict(rows)
        backs = self.predictions >= (0 if self.supervised else 0.5)
        for condition, label, backing in zip(self.conditions, self.labels, backs, strict=True):
            yield passes(condition) & (predicted == label) & backing

    def edited(self, parts: Sequence[Any], rows: Table) -> Self:
        """A new rule gets the mean fitness, and foresees its precision on `rows`."""
        rules = [checked_rule(part, self) for part in parts]
        conditions = tuple(condition for condition, _ in rules)
        labels = np.array([label for _, label in rules], np.int64)
        counts = matched_counts(conditions, rows)
        right, covered = counts[np.arange(len(rules)), labels], counts.sum(axis=1)
        old = {rule: at for at, rule in enumerate(zip(self.conditions, self.labels, strict=True))}
        places = np.array([old.get(rule, -1) for rule in rules], np.intp)
        foreseen = np.append(self.predictions, 0)[places]
        return replace(
            self,
            conditions=conditions,
            given_labels=labels,
            counts=counts,
            fitness=np.append(self.fitness, self.fitness.mean() if len(old) else 1)[places],
            predictions=np.where(places >= 0, foreseen, (right + 1) / (covered + 2)),
        )

    def _worth(self) -> NDArray[np.float64]:
        return strengths(self.fitness, self.predictions, self.supervised)

    def _own_to_dict(self) -> JsonDict:
        own = ("fitness", "predictions", "supervised", "priors")
        return super()._own_to_dict() | {name: getattr(self, name) for name in own}

    @classmethod
    def _own_from_dict(cls, stored: JsonDict, columns: dict[str, Column], target: Any) -> JsonDict:
        fields = super()._own_from_dict(stored, columns, target)
        rules, classes = fields["counts"].shape
        return fields | {
            "fitness": stored_array(stored, "fitness", (rules,), 0, 1e12),
            "predictions": stored_array(stored, "predictions", (rules,), 0, 1e12),
            "supervised": bool(stored["supervised"]),
            "priors": stored_array(stored, "priors", (classes,), 1e-200, 1),
        }


def matched_counts(conditions: Sequence[Condition], rows: Table) -> NDArray[np.float64]:
    """Shape (conditions, classes); the rows that each matches, by their weights."""
    codes, weights, classes = rows.classes.codes, row_counts(rows), len(rows.classes.categories)
    matches = map(Matcher(rows), conditions)
    counts = [np.bincount(codes[each], weights[each], classes) for each in matches]
    return np.array(counts, float).reshape(-1, classes)


def strengths(fitness: Any, predictions: Any, supervised: bool) -> NDArray[np.float64]:
    """How much each rule speaks for its class."""
    if not supervised:
        return fitness * predictions
    precision = np.clip(predictions, 0.505, 1 - 1e-9)
    return fitness * np.log(precision / (1 - precision))


def vote_shares(votes: NDArray[np.float64], priors: NDArray[np.float64]) -> Probabilities:
    """From votes of shape (rows, classes). A row that no rule speaks for gets the `priors`."""
    scores = votes + WEIGHT_OF_PRIORS * priors
    return scores / scores.sum(axis=1, keepdims=True)
