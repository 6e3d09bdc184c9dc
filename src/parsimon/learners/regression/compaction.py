"""From a population's conditions to a few rules: add the best, improve the others, and repeat."""

from collections.abc import Iterator

import numpy as np

from parsimon.learners.regression.encoding import Accepted
from parsimon.learners.regression.mixture import Mixture, fitted, settled
from parsimon.learners.regression.prices import condition_prices
from parsimon.learners.regression.refining import Refiner
from parsimon.learners.regression.sharpening import sharpened

_CANDIDATES = 200
_FROM_POPULATION, _FROM_NOTHING = 2, 2
"""How many conditions of each origin are refined for each new rule."""
_FITTED = 2
"""How many of those are tried with all the formulas fitted again."""
_REVISITED = 2
_PATIENCE = 2
"""A rule may pay only once another joins it, so this many steps in a row may fail."""


def compact(start: Mixture, evolved: Accepted, max_rules: int, max_tests: int) -> Iterator[Mixture]:
    """Yields the best mixture so far after each step, so that the caller may stop at any."""
    sample = start.sample
    pool = evolved[sample.tested(evolved).sum(axis=1) <= max_tests][:_CANDIDATES]
    matched, prices = sample.matches(pool).astype(np.float64), condition_prices(sample, pool)
    best = mixture = start
    yield best
    failures = turn = 0
    while len(mixture) < max_rules and failures < _PATIENCE:
        refiner = Refiner(mixture, max_tests)
        promising = np.argsort(prices - refiner.gains(matched), kind="stable")[:_FROM_POPULATION]
        grown = _grown(mixture, refiner, pool[promising])
        if grown is None:
            break
        mixture = _revised(grown, len(grown) - 1, max_tests, may_drop=False)
        for _ in range(min(_REVISITED, len(mixture) - 2)):
            turn += 1
            mixture = _revised(mixture, 1 + turn % max(len(mixture) - 2, 1), max_tests)
        mixture = settled(mixture)
        failures = 0 if mixture.score < best.score - 1 else failures + 1
        yield (best := best if failures else mixture)
    for rule in range(len(best) - 1, 0, -1):
        yield (best := _revised(best, rule, max_tests))
    if not best.matched[0].any():  # the ELSE rule is idle, and may do another's work
        fewer = (settled(_without(best, rule)) for rule in range(1, len(best)))
        yield min(best, *fewer, key=lambda each: each.score)


def _grown(mixture: Mixture, refiner: Refiner, starts: Accepted) -> Mixture | None:
    """With the best new rule, if any is possible."""
    single = refiner.neighbours(mixture.sample.everything())[:_FROM_NOTHING]
    proposals = map(refiner.refined, [*starts, *(each.condition for each in single)])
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
    gain, condition = Refiner(mixture, max_tests, rule).refined(mixture.conditions[rule])
    if gain <= 0 and may_drop:
        return _without(mixture, rule)
    if _is_new(condition, mixture):
        conditions = mixture.conditions.copy()
        conditions[rule] = condition
        mixture = fitted(mixture.sample, conditions, mixture.ridge)
    return sharpened(mixture, rule)


def _without(mixture: Mixture, rule: int) -> Mixture:
    return fitted(mixture.sample, np.delete(mixture.conditions, rule, axis=0), mixture.ridge)


def _is_new(condition: Accepted, mixture: Mixture) -> bool:
    return not (mixture.conditions == condition).all(axis=1).any()
