"""Grow a few rules: add the best one, improve the others, and repeat while that pays."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from parsimon.learners.regression.mixture import Mixture, fitted, settled
from parsimon.learners.regression.refining import ConditionScorer
from parsimon.learners.regression.sample import Accepted
from parsimon.learners.stepwise import stepwise

_REFINED = 3
"""How many single conditions are refined for each new rule."""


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

    def objective(self, mixture: Mixture) -> float:
        return mixture.score

    def moves(self, mixture: Mixture) -> Iterator[Mixture]:
        if len(mixture) < self.max_rules and (grown := _grown(mixture, self.max_tests)):
            yield settled(_revised(grown, len(grown) - 1, self.max_tests, may_drop=False))


def _grown(mixture: Mixture, max_tests: int) -> Mixture | None:
    """With the best new rule, if any is possible."""

    def with_rule(condition: Accepted) -> Mixture:
        return fitted(mixture.sample, np.vstack([mixture.conditions, condition]), mixture.ridge)

    scorer = ConditionScorer(mixture, max_tests)
    single = scorer.neighbours(mixture.sample.everything())[:_REFINED]
    refined = sorted((scorer.refined(each.condition) for each in single), key=lambda e: -e.gain)
    best = [each for gain, each in refined if gain > -np.inf and _is_new(each, mixture)][:1]
    if len(mixture) > 1:
        return with_rule(*best) if best else None
    # Refining holds the ELSE rule still, and so misses a bend that both sides must move for.
    best += [split] if _is_new(split := scorer.best_split(), mixture) else []
    trials = (settled(with_rule(each)) for each in best)  # the noise may fall by far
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
