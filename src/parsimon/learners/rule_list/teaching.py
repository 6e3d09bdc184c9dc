"""Made-up rows for a list to learn from, where the real ones are few and noisy.

A greedy list chases the mistakes in its training rows, and runs out of rows after a few rules. A
scorecard and the population's vote together predict better, and can label any number of rows.
These are made by mixing real ones, as in Buciluă, Caruana and Niculescu-Mizil's model compression.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Table
from parsimon.deadline import Deadline
from parsimon.learners.rule_list.evolution import Evolution, Examples
from parsimon.xcs.conditions import Levels

_ROWS_EACH, _MOST_ROWS = 20, 3000
_MOST_REAL_ROWS, _LEAST_ERROR = 2000, 0.06
_SHARE_SWAPPED = 0.3
_SHARE_OF_THE_VOTE = 0.25


class Lessons(NamedTuple):
    inputs: Levels
    worth: NDArray[np.float64]
    """Shape (rows, classes); each class's probability times its weight."""

    def beside(self, real: Examples, emphasis: NDArray[np.float64] | float) -> Examples:
        """Each made-up row with its worthiest class, and as many copies of `real` rows, which keep
        a poor teacher from misleading the list. All together weigh as much as the real ones.
        """
        weights = real.weights[real.labels]
        ends = np.round(np.cumsum(weights) * len(self.inputs) / len(weights)).astype(np.intp)
        copies = real.take(np.repeat(np.arange(len(weights)), np.diff(ends, prepend=0)))
        labels = np.append((self.worth * emphasis).argmax(axis=1), copies.labels).astype(np.int32)
        each = np.full(len(real.weights), len(weights) / len(labels))
        return Examples(real.features, np.vstack([self.inputs, copies.inputs]), labels, each)


def make_lessons(
    table: Table,
    voters: Evolution,
    real: Examples,
    error: float,
    random: np.random.Generator,
    deadline: Deadline,
) -> Lessons | None:
    """`real` are the rows of `table`, and `error` is that of a population on held-out rows.

    None if the table needs no teaching, or if a scorecard cannot even fit it that well.
    """
    if len(table) > _MOST_REAL_ROWS or error < _LEAST_ERROR or deadline.passed:
        return None
    from parsimon.learners.scorecard.training import learn_scorecard

    card = learn_scorecard(table, keep=table.names, time_limit=deadline.as_limit())
    if not card.complete or np.mean(card.predict(table) != real.labels) > error:
        return None
    sources = _sources(real.labels, len(table.features), random)
    inputs = np.take_along_axis(real.inputs, sources, axis=0)
    columns = tuple(each.take(rows) for each, rows in zip(table.features, sources.T, strict=True))
    made_up = replace(table, features=columns, target=None, row_numbers=np.arange(len(inputs)))
    worth = card.probabilities(made_up) * real.weights
    worth /= worth.sum(axis=1, keepdims=True) + 1e-300
    return Lessons(inputs, worth + _SHARE_OF_THE_VOTE * (voters.shares(inputs) - worth))


def _sources(
    labels: NDArray[np.int32], columns: int, random: np.random.Generator
) -> NDArray[np.intp]:
    """Shape (made-up rows, columns); the real row that each cell is copied from.

    Each row takes some cells from a mate, which is of its own class half of the time.
    """
    count = min(_ROWS_EACH * len(labels), _MOST_ROWS)
    own = np.resize(random.permutation(len(labels)), count)
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    kin = by_class[(np.cumsum(sizes) - sizes)[labels[own]] + random.integers(sizes[labels[own]])]
    mates = np.where(random.random(count) < 0.5, kin, random.integers(len(labels), size=count))
    return np.where(random.random((count, columns)) < _SHARE_SWAPPED, mates[:, None], own[:, None])
