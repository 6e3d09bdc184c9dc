"""Rules that promise to lower the loss, grown greedily one test at a time."""

from collections.abc import Collection
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.learners.scorecard.levels import Levels
from parsimon.learners.scorecard.logistic import Fit, Floats
from parsimon.learners.scorecard.splits import Split, Splitter
from parsimon.models.conditions import Condition

_SEEDS = 4
_MOST_SEEDS = 12
_CHILDREN = 2
_BEAM = 8
_TEST_PENALTY = 1.0
_JOIN_PENALTY = 4.0


class LevelTest(NamedTuple):
    column: int
    accepted: bytes
    """A boolean for each of the column's levels."""

    @property
    def mask(self) -> NDArray[np.bool_]:
        return np.frombuffer(self.accepted, np.bool_)


Conjunction = tuple[LevelTest, ...]
Branch = tuple[Conjunction, int]
"""A rule, and the class that it would give points to."""


class Grower:
    def __init__(self, levels: Levels, max_tests: int, column_penalty: float) -> None:
        self._levels, self._splitter, self._max_tests = levels, Splitter(levels), max_tests
        self._test_penalty = _TEST_PENALTY + column_penalty
        self._penalties: dict[LevelTest, float] = {}

    def values(self, rule: Conjunction) -> NDArray[np.bool_]:
        passed = (test.mask[self._levels.scales[test.column].codes] for test in rule)
        return reduce(np.logical_and, passed)

    def penalty(self, rule: Conjunction) -> float:
        """By how much the rule must lower the loss."""
        return sum(self._penalties[test] for test in rule) + _JOIN_PENALTY * (len(rule) - 1)

    def describe(self, rule: Conjunction) -> Condition:
        return tuple(self._levels.scales[test.column].describe(test.mask) for test in rule)

    def promising(
        self, fit: Fit, sums: Floats, ridge: float, stems: list[Branch], held: Collection[object]
    ) -> list[Branch]:
        """The best single tests, and what they and the `stems` grow into.

        `sums` are those of the scored classes' residuals and variances, and `held` is in the model.
        """
        scored, totals = fit.outcomes.scored, fit.variances.sum(axis=1)
        splits = self._splitter.best(sums, totals[scored], ridge, _SEEDS)
        count = np.clip(len(scored), _SEEDS, _MOST_SEEDS)
        found: list[tuple[tuple[LevelTest, ...], int]] = []
        parents = list(stems)
        for split in sorted(splits, key=lambda each: each.penalty - each.gain)[:count]:
            sides = [((test,), int(scored[split.group])) for test in self._sides(split)]
            found.append(sides[int(split.is_larger)])  # so a gap never seen goes with most rows
            parents += sides
        width = max(_BEAM, count)
        for _ in range(1, self._max_tests):
            parents = [each for each in dict.fromkeys(parents) if len(each[0]) < self._max_tests]
            if not parents:
                break
            children = self._children(fit, parents, ridge, held)
            found += children[: 2 * width]
            parents = children[:width]
        return found

    def _children(
        self, fit: Fit, parents: list[Branch], ridge: float, held: Collection[object]
    ) -> list[Branch]:
        """The parents with one more test, the best first."""
        labels = [label for _, label in parents]
        rows = np.array([self.values(rule) for rule, _ in parents])
        residuals, variances = fit.residuals[labels], fit.variances[labels]
        within = np.where([[each in held] for each in parents], variances * rows, variances)
        sums = self._levels.sums(np.concatenate([residuals * rows, variances * rows]))
        worth = {}
        for split in self._splitter.best(
            sums.reshape(2, len(rows), -1), within.sum(axis=1), ridge, _CHILDREN
        ):
            rule, label = parents[split.group]
            if grown := self._joined(rule, self._sides(split)[0]):
                worth[grown, label] = split.gain - self.penalty(grown)
        return sorted(worth, key=worth.__getitem__, reverse=True)

    def _sides(self, split: Split) -> tuple[LevelTest, LevelTest]:
        """The test of a split, and its opposite."""
        filled = self._levels.filled[slice(*self._levels.starts[split.column : split.column + 2])]
        accepted = np.zeros_like(filled)
        accepted[split.levels] = True
        one, other = (
            LevelTest(split.column, each.tobytes()) for each in (accepted, filled ^ accepted)
        )
        for test in (one, other):
            self._penalties.setdefault(test, self._test_penalty + split.penalty)
        return one, other

    def _joined(self, rule: Conjunction, test: LevelTest) -> Conjunction:
        """Two tests of one column become one. Nothing comes back if no level passes both."""
        for old in rule:
            if old.column == test.column:
                both = LevelTest(test.column, (old.mask & test.mask).tobytes())
                self._penalties.setdefault(both, self.penalty((old, test)))
                return tuple(both if each is old else each for each in rule) * any(both.accepted)
        return tuple(sorted((*rule, test)))
