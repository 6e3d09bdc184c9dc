"""Trials on labelled rows, where the reward of every action is known.

They differ from plain XCS in three ways. The action set is that of the row's own class, so no
rule is kept for being reliably wrong. A rule's prediction and error are counted on all the rows
when it is born. And covering fits its condition to the rows, instead of drawing it at random.
"""

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel
from parsimon.jit.random import uniform
from parsimon.learners.row_index import estimate, find_rows, weigh
from parsimon.learners.rule_list.guidance import Guide, grow, polish
from parsimon.xcs.conditions import Levels
from parsimon.xcs.learner import Learner, start_rule, trim
from parsimon.xcs.operators.genetic import breed, insert
from parsimon.xcs.trials import decide, update

_ROUNDING = 1e-12


@kernel
def study(
    learner: Learner, guide: Guide, inputs: Levels, labels: NDArray[np.int32], covering_rate: float
) -> None:
    """Run one trial on each row. Covering runs for an empty action set, and at `covering_rate`."""
    population, settings, room = learner.population, learner.settings, learner.members[0]
    for trial in range(len(inputs)):
        levels, label = inputs[trial], np.int64(labels[trial])
        count = decide(learner, levels, label)
        if count == 0 or uniform(learner.generator) < covering_rate:
            condition = learner.newborn_bits[0]
            grow(guide, condition, levels, label, learner.generator)
            polish(guide, condition, levels, label, guide.row_index.everyone, 0.0, 0.0)
            start_rule(learner.newborn[0], label, population.ledger.trials)
            count = _measure_and_insert(learner, guide, np.int64(0), count)
        count = update(learner, room[:count])
        if breed(learner, room[:count], levels, settings.mutation_rate):
            for child in range(2):
                count = _measure_and_insert(learner, guide, child, count)
        trim(learner)


@kernel(inline=True)
def _measure_and_insert(learner: Learner, guide: Guide, child: int, count: int) -> int:
    """With errors known from birth, any more general rule that is no worse may subsume a child."""
    rule, index = learner.newborn[child], guide.row_index
    find_rows(index, learner.newborn_bits[child], index.everyone, guide.rows)
    right, total = weigh(index, guide.rows, rule.action)
    rule.prediction = estimate(right, total, guide.prior_strength)
    rule.error = 1.0 - rule.prediction
    return insert(learner, child, learner.members[0], count, rule.error + _ROUNDING)
