"""XCSF on rows that are all known, so that a rule's line and error are fitted when it is born.

The rest is XCS: a trial takes one row, shares fitness among its matching rules by their
accuracy, and lets them breed. The error includes the penalty of the rule, since a line through a
few rows always fits them well.
"""

import math
from typing import NamedTuple

import numpy as np

from parsimon.deadline import Deadline, Progress
from parsimon.jit.bits import ONE, Words, trailing_zeros, unpack
from parsimon.jit.kernel import kernel
from parsimon.jit.random import below, new_generator, uniform
from parsimon.learners.regression.mixture import Mixture
from parsimon.learners.regression.moments import (
    COUNT,
    SQUARES,
    Floats,
    add_to,
    eliminate,
    row_moments,
)
from parsimon.learners.regression.sample import Accepted
from parsimon.learners.row_index import RowIndex, find_rows, new_row_index
from parsimon.xcs.conditions import Levels, is_tested, level_count, new_features
from parsimon.xcs.learner import Learner, new_learner, no_rules, snapshot, start_rule, trim
from parsimon.xcs.operators.genetic import breed, insert
from parsimon.xcs.operators.variation import cover
from parsimon.xcs.pacing import Pacer
from parsimon.xcs.settings import Settings
from parsimon.xcs.trials import decide, update

_COVERING_RATE = 0.2
# A population can afford rules that a short list cannot, so these penalties are lower.
_DETERMINANT_PENALTY, _TEST_PENALTY, _RULE_PENALTY = 0.3, 1.0, 2.0


class Evolved(NamedTuple):
    """The rules of the population that have tests, the fittest first."""

    conditions: Accepted
    fitness: Floats
    errors: Floats
    trials: int


class _Rows(NamedTuple):
    by_level: RowIndex
    levels: Levels
    moments: Floats
    """Shape (rows, moments)."""
    ridge: Floats
    noise: float
    matched: Words
    """Room for the rows of one rule."""
    totals: Floats
    """Room for their moments."""
    column: Floats
    """The same memory, in the shape (moments, 1)."""


def settings_for(features: int, population_size: int) -> Settings:
    """A random rule has about two tests, and a child differs from its parents in about one."""
    return Settings(
        population_size=population_size,
        learning_rate=0.05,
        error_threshold=1e-6,
        wildcard_rate=max(0.4, 1 - 2 / features),
        mutation_rate=min(0.3, 1 / features),
        ga_interval=10,
        selection="roulette",
        subsumption_experience=0,
    )


def evolve(
    linear: Mixture,
    population_size: int,
    trials: int,
    seed: int,
    deadline: Deadline,
    progress: Progress,
) -> Evolved:
    """Each rule's line is drawn towards that of `linear`, which has one rule."""
    sample = linear.sample
    features = new_features(
        *zip(*((e.size, e.ordered, e.has_missing) for e in sample.bins), strict=True)
    )
    settings = settings_for(len(features), population_size)
    learner = new_learner(features, 1, settings, new_generator(seed), no_rules(features))
    index = new_row_index(features, sample.codes)
    ones = np.ones((len(sample), 1))
    moments = row_moments(sample.design, linear.residuals, sample.weights, ones)
    totals = np.zeros(moments.shape[1])
    room = np.zeros_like(index.everyone), totals, totals.reshape(-1, 1)
    rows = _Rows(index, sample.codes, moments, linear.ridge, linear.noise, *room)
    for part in deadline.while_time_lasts(Pacer().slices(trials)):
        _run_trials(learner, rows, part.stop - part.start)
        progress(part.stop / trials, f"{part.stop:,} trials")
    rules, bits, done = snapshot(learner)
    conditions = unpack(bits, level_count(features))
    order = np.argsort(-rules["fitness"], kind="stable")
    order = order[~conditions[order].all(axis=1)]
    return Evolved(conditions[order], rules["fitness"][order], rules["error"][order], done)


@kernel
def _run_trials(learner: Learner, rows: _Rows, trials: int) -> None:
    population, settings, room = learner.population, learner.settings, learner.members[0]
    features, generator = learner.conditions.features, learner.generator
    for _ in range(trials):
        levels = rows.levels[below(generator, len(rows.levels))]
        count = decide(learner, levels, np.int64(0))
        if count == 0 or uniform(generator) < _COVERING_RATE:
            cover(learner.newborn_bits[0], features, levels, settings.wildcard_rate, generator)
            start_rule(learner.newborn[0], np.int64(0), population.ledger.trials)
            count = _fit_and_insert(learner, rows, np.int64(0), count)
        count = update(learner, room[:count])
        if breed(learner, room[:count], levels, settings.mutation_rate):
            for child in range(2):
                count = _fit_and_insert(learner, rows, child, count)
        trim(learner)


@kernel
def _fit_and_insert(learner: Learner, rows: _Rows, child: int, count: int) -> int:
    """With errors known from birth, any more general rule that is better may subsume a child."""
    condition, totals = learner.newborn_bits[child], rows.totals
    find_rows(rows.by_level, condition, rows.by_level.everyone, rows.matched)
    for at in range(len(totals)):
        totals[at] = 0.0
    for word, members in enumerate(rows.matched):
        while members:
            add_to(totals, rows.moments[64 * word + trailing_zeros(members)])
            members &= members - ONE
    eliminate(rows.column, rows.ridge, _DETERMINANT_PENALTY * rows.noise)
    penalty = _RULE_PENALTY
    for feature in rows.by_level.features:
        penalty += _TEST_PENALTY * is_tested(condition, feature)
    error = math.sqrt((max(totals[SQUARES], 0.0) + penalty * rows.noise) / totals[COUNT])
    learner.newborn[child].error = error
    return insert(learner, child, learner.members[0], count, error)
