"""Trials of XCS on labelled rows, where the reward of every action is known.

They differ from plain XCS in three ways. The action set is that of the row's own class, so every
class has its niches, however rare it is. A rule's error is counted on all the rows when it is born:
it is the share of its class's surprise that the rule leaves. And covering fits its condition to
the rows, instead of drawing it at random.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ALL, Words, pack, popcount
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit
from parsimon.jit.random import Generator, below, uniform
from parsimon.learners.row_index import find_rows
from parsimon.learners.rule_list.refitting import (
    TINY,
    Codes,
    Examples,
    Floats,
    fit_test,
    value_rows,
)
from parsimon.xcs.conditions import Levels, drop_test, is_tested
from parsimon.xcs.learner import Learner, start_rule, trim
from parsimon.xcs.operators.genetic import breed, insert
from parsimon.xcs.population import Rules
from parsimon.xcs.trials import decide, update
from parsimon.xcs.votes import Record

_ROUNDING = 1e-12
_ROWS_A_TEST: Any = np.int64(400)  # that covering looks at


class Supervisor(NamedTuple):
    examples: Examples
    """Each row has one class."""
    prior_strength: float
    """So many rows of no pattern are added to a rule's own, which favours wide rules."""
    members: Words
    """Shape (classes, words); the rows of each class."""
    uneven: Words
    """The rows whose weight is not 1. The others are counted a word at a time."""
    room: Words
    groups: Codes
    """All 0: see `value_rows`."""
    worth: Floats
    """Shape (1, classes); room."""


def new_supervisor(examples: Examples, prior_strength: float) -> Supervisor:
    groups, worth = np.zeros(len(examples.labels), np.int32), np.zeros((1, len(examples.priors)))
    members = pack(examples.labels[:, 0] == np.arange(len(examples.priors))[:, None])
    uneven = pack(examples.weights[:, 0] != 1)
    return Supervisor(examples, prior_strength, members, uneven, uneven.copy(), groups, worth)


@kernel
def study(
    learner: Learner,
    supervisor: Supervisor,
    inputs: Levels,
    labels: NDArray[np.int32],
    covering_rate: float,
) -> None:
    """Run one trial on each row. Covering runs for an empty action set, and at `covering_rate`."""
    population, settings, room = learner.population, learner.settings, learner.members[0]
    for trial in range(len(inputs)):
        levels, label = inputs[trial], np.int64(labels[trial])
        count = decide(learner, levels, label)
        if count == 0 or uniform(learner.generator) < covering_rate:
            cover(supervisor, learner.newborn_bits[0], levels, label, learner.generator)
            start_rule(learner.newborn[0], label, population.ledger.trials)
            count = _measure_and_insert(learner, supervisor, np.int64(0), count)
        count = update(learner, room[:count])
        if breed(learner, room[:count], levels, settings.mutation_rate):
            for child in range(2):
                count = _measure_and_insert(learner, supervisor, child, count)
        trim(learner)


@kernel
def measure_all(supervisor: Supervisor, rules: Rules, conditions: Words) -> None:
    """Count each rule's record anew. One that matches none of the rows keeps its old record."""
    for at in range(len(rules)):
        _measure(supervisor, rules[at], conditions[at])


@kernel(inline=True)
def _measure_and_insert(learner: Learner, supervisor: Supervisor, child: int, count: int) -> int:
    """With errors known from birth, any more general rule that is no worse may subsume a child."""
    rule = learner.newborn[child]
    _measure(supervisor, rule, learner.newborn_bits[child])
    return insert(learner, child, learner.members[0], count, rule.error + _ROUNDING)


@kernel
def _measure(supervisor: Supervisor, rule: Record, condition: Words) -> None:
    right, total = _record(supervisor, condition, rule.action)
    if total > 0:
        added, prior = supervisor.prior_strength, supervisor.examples.priors[rule.action]
        rule.prediction = (right + added / 2) / (total + added)
        rule.error = math.log((right + added * prior) / (total + added)) / math.log(prior)


@kernel
def _record(supervisor: Supervisor, condition: Words, label: int) -> tuple[float, float]:
    """Find the rows that match. Returns the weight of those that have `label`, and of them all."""
    examples, members, hits, count = supervisor.examples, supervisor.members[label], 0, 0
    find_rows(examples.rows, condition, examples.rows.everyone, examples.matched)
    for word in range(len(members)):
        hits += popcount(examples.matched[word] & members[word])
        count += popcount(examples.matched[word])
        supervisor.room[word] = examples.matched[word] & supervisor.uneven[word]
    right, total = float(hits), float(count)
    for row in each_bit(supervisor.room):
        total += examples.weights[row, 0] - 1
        right += (examples.weights[row, 0] - 1) * (examples.labels[row, 0] == label)
    return right, total


@kernel
def cover(
    supervisor: Supervisor, condition: Words, levels: Levels, label: int, generator: Generator
) -> None:
    """Write a condition that matches the input, and few rows of other classes.

    Each step adds or narrows the best test among √features random ones, so that rules differ.
    Then each test is fitted again beside the others, which drops those that have become idle.
    """
    examples, features = supervisor.examples, supervisor.examples.rows.features
    tries, added = math.ceil(math.sqrt(len(features))), supervisor.prior_strength
    condition[:], draft = ALL, examples.drafts[0]
    while True:
        right, total = _record(supervisor, condition, label)
        if total - right <= TINY:
            break
        count = _value_above(supervisor, label, right / total)
        best, chosen, column = TINY, -1, 0
        for attempt in range(tries + len(features)):  # past `tries`, the first that gains
            column += below(generator, len(features)) if attempt < tries else 1
            column %= len(features)
            gain = fit_test(examples, count, draft, column, np.int64(levels[column]), 0.0)
            if gain > best:
                best, chosen = gain, column
            if chosen >= 0 and attempt + 1 >= tries:
                break
        if chosen < 0:
            break
        draft[:] = ALL
        fit_test(examples, count, draft, chosen, np.int64(levels[chosen]), 0.0)
        for word in range(len(condition)):
            condition[word] &= draft[word]
    for column in range(len(features)):
        if is_tested(condition, features[column]):
            right, total = _record(supervisor, condition, label)
            drop_test(condition, features[column])
            find_rows(examples.rows, condition, examples.rows.everyone, examples.matched)
            share = (right + added * examples.priors[label]) / (total + added)
            count = _value_above(supervisor, label, share)
            if fit_test(examples, count, condition, column, np.int64(levels[column]), 0.0) <= TINY:
                drop_test(condition, features[column])


@kernel(inline=True)
def _value_above(supervisor: Supervisor, label: int, share: float) -> int:
    """Value the matched rows so that a group is worth having if over `share` of it has `label`."""
    supervisor.worth[0] = -share
    supervisor.worth[0, label] += 1
    return value_rows(supervisor.examples, supervisor.groups, supervisor.worth, _ROWS_A_TEST)
