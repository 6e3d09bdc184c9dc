"""The objective against a naive count, and the search on rows whose true rules are known."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon.deadline import NEVER
from parsimon.jit.bits import pack, unpack
from parsimon.jit.random import new_generator
from parsimon.learners.row_index import new_row_index
from parsimon.learners.rule_list.objective import Penalties, improve, score_offers
from parsimon.learners.rule_list.refitting import describe, new_examples
from parsimon.learners.rule_list.search import ListSearch
from parsimon.learners.rule_list.supervised import cover, new_supervisor
from parsimon.xcs.conditions import level_count, new_features, wildcards
from parsimon.xcs.operators import variation
from tests.xcs.test_conditions import assert_well_formed, layouts, random_inputs, seeds

PENALTIES = Penalties(rule=2.0, nat=0.5, most_tests=100, prior_strength=1.0)


def matches(conditions, features, inputs):
    return unpack(conditions, level_count(features))[:, inputs].all(axis=2)


def naive_objective(rules, examples, inputs):
    features = examples.rows.features
    conditions = np.vstack([rules, wildcards(features, 1)])
    deciders, total = matches(conditions, features, inputs).argmax(axis=0), 0.0
    for place, condition in enumerate(conditions):
        labels, weights = examples.labels[deciders == place], examples.weights[deciders == place]
        counts = np.bincount(labels.ravel(), weights.ravel(), len(examples.priors))
        total -= counts @ np.log((counts + examples.priors) / (counts.sum() + 1))
        total += PENALTIES.rule + PENALTIES.nat * describe(condition, features)[1]
    return total


@given(layouts, seeds, st.integers(1, 2))
def test_a_gain_is_the_fall_of_the_objective_at_the_best_place(features, seed, parts):
    random, generator = np.random.default_rng(seed), new_generator(seed)
    inputs, drawn = random_inputs(features, 70, random), wildcards(features, 4)
    labels, weights = random.integers(0, 3, (70, parts)), random.uniform(0.5, 3, (70, parts))
    examples = new_examples(new_row_index(features, inputs), labels, weights, 3)
    for condition, levels in zip(drawn, inputs, strict=False):
        variation.cover(condition, features, levels, 0.5, generator)
    rules, new, gains = drawn[:3], drawn[3], np.zeros(1)
    scored = ListSearch(examples, PENALTIES, 10, rules).best
    assert scored.objective == pytest.approx(naive_objective(rules, examples, inputs))

    def gain_at(place):
        longer = np.insert(rules, place, new, axis=0)
        return scored.objective - naive_objective(longer, examples, inputs)

    score_offers(examples, scored.draft, drawn[3:], PENALTIES, gains)
    last = scored.draft.deciders[matches(drawn[3:], features, inputs)[0]].max()
    assert gains[0] == pytest.approx(max(map(gain_at, range(last + 1))), abs=1e-5)
    gain, place = improve(examples, scored.draft, new, PENALTIES)
    assert gains[0] - 1e-6 <= gain == pytest.approx(gain_at(place), abs=1e-5)


@given(layouts, seeds)
def test_covering_keeps_its_row_and_is_no_worse_than_no_test(features, seed):
    random = np.random.default_rng(seed)
    features["has_missing"] = False
    inputs = np.unique(random_inputs(features, 60, random), axis=0)
    labels, [condition] = random.integers(0, 2, len(inputs)), wildcards(features, 1)
    examples = new_examples(new_row_index(features, inputs), labels, np.ones(len(labels)), 2)
    cover(new_supervisor(examples, 0.0), condition, inputs[0], labels[0], new_generator(seed))
    assert_well_formed(condition, features, inputs[0])
    right = labels == labels[0]
    assert right[matches(condition[None], features, inputs)[0]].mean() >= right.mean() - 1e-9


BITS = np.array(list(product([0, 1], repeat=5)) * 10)
FEATURES = new_features([2] * 5, False, False)
LEVELS = (FEATURES["first"] + BITS).astype(np.int32)
LABELS = BITS[:, 0] & BITS[:, 1] | BITS[:, 2] & BITS[:, 3]


def searched(labels, max_rules=100, most_tests=5):
    """The size of the list made of one rule for each distinct row, and what it predicts."""
    rejected = np.ones((32, level_count(FEATURES)), bool)
    np.put_along_axis(rejected, LEVELS[:32], False, axis=1)
    examples = new_examples(new_row_index(FEATURES, LEVELS), labels, np.ones(len(labels)), 2)
    penalties = PENALTIES._replace(most_tests=most_tests)
    search = ListSearch(examples, penalties, max_rules, wildcards(FEATURES, 0))
    search.offer(~pack(rejected))
    search.grow(NEVER)
    search.revise(2, NEVER)
    draft = search.best.draft
    assert max(describe(each, FEATURES)[0] for each in draft.conditions) <= most_tests
    return len(draft.conditions), draft.totals.argmax(axis=1)[draft.deciders]


@pytest.mark.parametrize("wrong", [slice(0), slice(5, None, 23)])
def test_specific_rules_become_the_two_true_ones_whatever_the_scattered_mistakes(wrong):
    labels = LABELS.copy()
    labels[wrong] ^= 1
    size, predicted = searched(labels)
    assert (size, predicted.tolist()) == (3, LABELS.tolist())


def test_a_limit_keeps_the_rules_that_gain_most():
    size, predicted = searched(LABELS, max_rules=2)
    assert (size, np.mean(predicted == LABELS)) == (2, 13 / 16)


def test_rules_of_one_test_cannot_say_and():
    size, predicted = searched(LABELS, most_tests=1)
    assert size > 1
    assert 9 / 16 < np.mean(predicted == LABELS) < 1
