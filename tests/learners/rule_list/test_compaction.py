"""A population to a short list, on rows whose true rules are known."""

from itertools import product

import numpy as np

from parsimon.deadline import NEVER
from parsimon.jit.bits import pack, unpack
from parsimon.learners.row_index import new_row_index
from parsimon.learners.rule_list.compaction import Compactor
from parsimon.learners.rule_list.guidance import new_guide
from parsimon.xcs.conditions import level_count, new_features
from parsimon.xcs.learner import Snapshot
from parsimon.xcs.population import new_rules

BITS = np.array(list(product([0, 1], repeat=5)) * 10)
FEATURES = new_features([2] * 5, False, False)
LEVELS = (FEATURES["first"] + BITS).astype(np.int32)
LABELS = (BITS[:, 0] & BITS[:, 1] | BITS[:, 2] & BITS[:, 3]).astype(np.int32)


def compacted(labels, max_rules=100, max_tests=None, noise=0.0):
    """The list made of one rule for each distinct row, and what it predicts."""
    rejected = np.ones((32, level_count(FEATURES)), bool)
    np.put_along_axis(rejected, LEVELS[:32], False, axis=1)
    rules = new_rules(32)
    rules["action"] = labels[:32]
    guide = new_guide(new_row_index(FEATURES, LEVELS, labels, np.ones(2)), 2 + noise)
    compactor = Compactor(guide, Snapshot(rules, ~pack(rejected), 0), noise, max_rules, max_tests)
    bits, classes, *_ = compactor.best(NEVER)[1]
    matches = unpack(bits, level_count(FEATURES))[:, LEVELS].all(axis=2)
    assert matches[-1].all()
    return len(classes), classes[matches.argmax(axis=0)]


def test_specific_rules_become_the_two_true_ones_and_a_default():
    size, predicted = compacted(LABELS)
    assert size == 3
    assert predicted.tolist() == LABELS.tolist()


def test_scattered_wrong_labels_get_no_rules():
    noisy = LABELS.copy()
    noisy[5::23] ^= 1
    size, predicted = compacted(noisy, noise=1.0)
    assert size == 3
    assert predicted.tolist() == LABELS.tolist()


def test_a_limit_keeps_the_rules_that_gain_most():
    size, predicted = compacted(LABELS, max_rules=2)
    assert size == 2
    assert np.mean(predicted == LABELS) == 13 / 16


def test_rules_of_one_test_cannot_say_and():
    size, predicted = compacted(LABELS, max_tests=1)
    assert size > 1
    assert 9 / 16 < np.mean(predicted == LABELS) < 1
