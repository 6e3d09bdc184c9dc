"""Grow a few rules: add the best one, improve the others, and repeat while that pays."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from parsimon.learners.regression.mixture import Mixture, fitted, settled
from parsimon.learners.regression.refining import ConditionScorer
from parsimon.learners.regression.sample import Accepted
from parsimon.learners.stepwise import stepwise

_REFINED = 3
"""How many single conditions are refined for each new rule."""
_FITTED = 2
"""How many of those are tried with all the formulas fitted again."""
_REVISITED = 2
_PATIENCE = 2
"""A rule may pay only once another joins it, so a move may add this many."""


def few_rules(start: Mixture, max_rules: int, max_tests: int) -> Iterator[Mixture]:
    """Yields the best mixture so far after each step, so that the caller may stop at any."""
    for best in stepwise(_Growth(max_rules, max_tests), start, least_gain=1):
        yield best
    for rule in range(len(best) - 1, 0, -1):
        yield (best := _revised(best, rule, max_tests))
    if not best.matched[0].any():  # the ELSE rule is idle, and may do another's work
        fewer = (settled(_without(best, rule)) for rule in range(1, len(best)))
        yield min(best, *fewer, key=lambda each: each.score)


@dataclass(frozen=True)
class _Growth:
    """The problem of which rules to have."""

    max_rules: int
    max_tests: int
    turns: Iterator[int] = field(default_factory=count)

    def objective(self, mixture: Mixture) -> float:
        return mixture.score

    def moves(self, mixture: Mixture) -> Iterator[Mixture]:
        for _ in range(min(_PATIENCE, self.max_rules - len(mixture))):
            if (grown := _grown(mixture, ConditionScorer(mixture, self.max_tests))) is None:
                return
            mixture = _revised(grown, len(grown) - 1, self.max_tests, may_drop=False)
            for _ in range(min(_REVISITED, len(mixture) - 2)):
                rule = 1 + next(self.turns) % max(len(mixture) - 2, 1)
                mixture = _revised(mixture, rule, self.max_tests)
            yield (mixture := settled(mixture))


def _grown(mixture: Mixture, refiner: ConditionScorer) -> Mixture | None:
    """With the best new rule, if any is possible."""
    single = refiner.neighbours(mixture.sample.everything())[:_REFINED]
    proposals = (refiner.refined(each.condition) for each in single)
    distinct = {
        each.condition.tobytes(): each
        for each in proposals
        if each.gain > -np.inf and _is_new(each.condition, mixture)
    }
    best = [e.condition for e in sorted(distinct.values(), key=lambda each: -each.gain)[:_FITTED]]
    # Refining holds the ELSE rule still, and so misses a bend that both sides must move for.
    if len(mixture) == 1 and _is_new(split := refiner.best_split(), mixture):
        best.append(split)
    trials: Iterator[Mixture] = (
        fitted(mixture.sample, np.vstack([mixture.conditions, each]), mixture.ridge)
        for each in best
    )
    trials = map(settled, trials) if len(mixture) == 1 else trials  # the noise may fall by far
    return min(trials, key=lambda each: each.score, default=None)


def _revised(mixture: Mixture, rule: int, max_tests: int, may_drop: bool = True) -> Mixture:
    """With one rule's condition refined, or without the rule if it no longer pays."""
    gain, condition = ConditionScorer(mixture, max_tests, rule).refined(mixture.conditions[rule])
    if gain <= 0 and may_drop:
        return _without(mixture, rule)
    if _is_new(condition, mixture):
        conditions = mixture.conditions.copy()
        conditions[rule] = condition
        mixture = fitted(mixture.sample, conditions, mixture.ridge)
    return mixture


def _without(mixture: Mixture, rule: int) -> Mixture:
    return fitted(mixture.sample, np.delete(mixture.conditions, rule, axis=0), mixture.ridge)


def _is_new(condition: Accepted, mixture: Mixture) -> bool:
    return not (mixture.conditions == condition).all(axis=1).any()
