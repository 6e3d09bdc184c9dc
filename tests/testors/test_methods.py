import json
import math
import os
import sys
from functools import partial
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon import minimal_hitting_sets
from parsimon.testors import problem
from parsimon.testors.published.walk import walk_published
from parsimon.testors.running.jobs import METHODS
from parsimon.testors.search.walk import walk
from tests.programs import start
from tests.testors import oracle
from tests.testors.matrices import random_family, walked

WALKS = {"auto": walk} | {method: partial(walk_published, method) for method in METHODS[1:]}
every_method = pytest.mark.parametrize("method", METHODS)
max_sizes = st.none() | st.integers(1, 5)


@every_method
@given(oracle.families(), max_sizes)
def test_agrees_with_brute_force(method, family, max_size):
    found = minimal_hitting_sets(family, method=method, max_size=max_size, n_jobs=1)
    expected = oracle.hitting_sets(family, max_size=max_size)
    assert sorted(found) == expected
    assert minimal_hitting_sets(family, method=method, max_size=max_size).count() == len(expected)


@every_method
@given(st.integers(0, 999), st.integers(1, 40), st.sampled_from([1, 200, 3000]), max_sizes)
def test_stopping_anywhere_loses_and_repeats_nothing(method, seed, rows, budget, max_size):
    family = random_family(rows, 9, 0.45, seed) or [{0}]
    sets = walked(WALKS[method], family, budget, room=3, max_size=max_size)
    assert sets == oracle.hitting_sets(family, max_size=max_size)


@pytest.mark.parametrize("columns", [63, 64, 65, 127, 128, 129])
def test_methods_agree_around_word_ends(columns):
    family = random_family(9, columns, 0.7, seed=columns)
    family[0] |= set(range(columns)) - set().union(*family)
    first, *others = (sorted(minimal_hitting_sets(family, method=each)) for each in METHODS)
    assert any(columns - 1 in each for each in first)
    assert all(sets == first for sets in others)


@pytest.mark.parametrize(
    ("rows", "columns", "density", "max_size"),
    [
        (700, 22, 0.3, None),
        (1500, 24, 0.6, None),
        (40, 32, 0.15, 9),
        (70, 90, 0.6, 4),
        (30, 300, 0.6, 2),
    ],
)
def test_every_kernel_agrees_with_br(rows, columns, density, max_size):
    family = random_family(rows, columns, density)
    expected = walked(WALKS["br"], family, 10**9, room=10**5, max_size=max_size)
    assert expected
    for budget in (20_000, 10**9):
        assert walked(walk, family, budget, max_size=max_size) == expected


@pytest.mark.parametrize(
    ("rows", "columns", "density"), [(12, 300, 0.8), (70, 140, 0.9), (4, 700, 0.05)]
)
def test_leaves_of_many_words_agree_with_br(rows, columns, density):
    family = random_family(rows, columns, density)
    expected = walked(WALKS["br"], family, 10**9, room=10**5, max_size=3)
    assert expected
    assert walked(walk, family, 20_000, max_size=3) == expected


def test_structured_families_that_absorption_shortens():
    triples = [set(each) for each in combinations(range(13), 4)]
    assert sorted(minimal_hitting_sets(triples)) == list(combinations(range(13), 10))
    pairs = [(2 * pair, 2 * pair + 1) for pair in range(10)]
    assert sorted(minimal_hitting_sets(product(*pairs))) == pairs


def test_forced_columns_across_words(monkeypatch):
    threshold = [{low, high} for high in range(2, 141, 2) for low in range(1, high)]
    monkeypatch.setattr(problem, "_ROWS_TO_A_COLUMN_OF_A_GRAPH", math.inf)
    sets = list(minimal_hitting_sets(threshold))
    assert len(set(sets)) == len(sets) == 71
    assert sorted(minimal_hitting_sets(sets)) == sorted(tuple(sorted(row)) for row in threshold)


@given(oracle.families(), st.integers(2, 3), st.none() | st.integers(2, 7))
def test_margin_agrees_with_brute_force(family, margin, max_size):
    family = [row | {(max(row) + 2) % 9, (min(row) + 5) % 9} for row in family]
    expected = oracle.hitting_sets(family, margin, max_size)
    found = minimal_hitting_sets(family, margin=margin, max_size=max_size)
    assert sorted(found) == expected
    assert walked(walk, family, 1, margin=margin, max_size=max_size) == expected
    assert minimal_hitting_sets(family, margin=margin, max_size=max_size).count() == len(expected)


def test_margin_across_words():
    assert minimal_hitting_sets([range(70)], margin=3).count() == 70 * 69 * 68 // 6


@pytest.mark.parametrize("margin", [3, 10**12])
def test_a_margin_that_a_set_cannot_meet(margin):
    found = minimal_hitting_sets([{"a", "b"}, {"b", "c", "d"}], margin=margin)
    assert (found.count(), found.complete) == (0, True)
    assert "only 2 items, 'a' and 'b'" in found.notices[0]


def test_a_processor_with_fewer_lanes_finds_the_same():
    """The width of a vector decides how the leaves lay out their tables."""
    shapes = [(40, 36, 0.35), (20, 150, 0.75)]
    families = [[list(map(int, row)) for row in random_family(*each)] for each in shapes]
    program = (
        "from parsimon import minimal_hitting_sets as sets\n"
        f"print([sets(each, n_jobs=1).count() for each in {families}])"
    )
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    with start("-c", program, program=[sys.executable], env=plain) as process:
        counts = json.loads(process.communicate()[0])
    assert counts == [minimal_hitting_sets(each, method="br").count() for each in families]
