from itertools import combinations

import numpy as np
import pytest

from parsimon.deadline import Deadline
from parsimon.learners.interactions import scan_interactions


def parity(columns, members, rows=1600, seed=0):
    random = np.random.default_rng(seed)
    codes = random.binomial(2, 0.5, (columns, rows))
    return codes, (codes[members].sum(axis=0) % 2 ^ (random.random(rows) < 0.2)).astype(float)


def scan(codes, target, **options):
    return scan_interactions(codes, [True] * len(codes), target, **options)


@pytest.mark.parametrize(("columns", "members"), [(300, [7, 250]), (40, [0, 18, 39])])
def test_a_pure_parity_is_found_with_the_cuts_that_show_it(columns, members):
    [found], _ = scan(*parity(columns, members), most_columns=len(members))
    assert found.columns == tuple(members)
    assert [split.tolist() for split in found.splits] == [[False, True, False]] * len(members)
    assert len(list(found.conjunctions())) == 2 ** len(members) - 1


@pytest.mark.parametrize("size", [2, 3, 4])
def test_every_set_is_reached(size):
    for members in combinations(range(6), size):
        found, notices = scan(*parity(6, list(members), rows=900), most_columns=4)
        assert (found[0].columns, notices) == (members, ())


def test_noise_and_columns_that_only_add_up_give_nothing():
    for seed in range(10):
        random = np.random.default_rng(seed)
        codes = random.integers(0, 20, (15, 1000))
        assert not scan(codes, 1.0 * (random.random(1000) < 0.03)).found
        assert not scan(codes, codes[:4].sum(axis=0) + random.normal(size=1000)).found


def test_an_interaction_is_seen_beside_strong_columns_and_among_classes():
    random = np.random.default_rng(0)
    codes = random.integers(0, 32, (30, 2000))
    classes = np.where(codes[0] < 12, 2, (codes[5] < 16) ^ (codes[9] < 16))
    found = scan(codes, np.eye(3)[classes]).found[0]
    assert found.columns == (5, 9)
    assert all(abs(split.sum() - 16) <= 1 for split in found.splits)


def test_weights_count_as_copies():
    codes, target = parity(5, [1, 3], rows=30)
    copies = scan(np.repeat(codes, 20, axis=1), np.repeat(target, 20)).found
    weighted = scan(codes, target, weights=np.full(30, 20.0)).found
    assert not scan(codes, target).found
    assert weighted[0].columns == copies[0].columns
    assert weighted[0].evidence == pytest.approx(copies[0].evidence)


def test_it_says_what_the_budget_or_the_time_left_out():
    codes, target = parity(60, [1, 2])
    found, [notice] = scan(codes, target, budget=2e6)
    assert found[0].columns == (1, 2)
    assert notice.startswith("Of the 60 columns, the triples of only 28 were scanned")
    assert len(scan(codes, target, deadline=Deadline(0)).notices) == 2


def test_constant_columns_and_targets():
    codes, target = parity(3, [0, 1], rows=200)
    assert scan(codes, 0 * target) == ((), ())
    assert scan(codes * [[1], [0], [0]], target) == ((), ())
