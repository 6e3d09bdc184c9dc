from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon import InputError, fuzzy_testors, typical_testors
from tests.testors import oracle

number = st.none() | st.integers(0, 4)
objects = st.tuples(number, number, st.none() | st.sampled_from("pqr"), st.sampled_from("abc"))


def dissimilarity(a, b, missing):
    if a is None or b is None:
        return {"ignore": 0, "differs": 1, "value": int(a is not b)}[missing]
    return int(a != b) if isinstance(a, str) else Fraction(abs(a - b), 4)


@given(st.lists(objects, max_size=6), st.sampled_from(["ignore", "value", "differs"]))
def test_agrees_with_brute_force(more, missing):
    table = [(0, 4, "p", "a"), (4, 0, "q", "b"), *more]
    rows = [
        [dissimilarity(table[a][j], table[b][j], missing) for j in range(3)]
        for a, b in oracle.rival_pairs([row[-1] for row in table])
    ]
    frame = pd.DataFrame(table, columns=list("uvwy")).astype({"u": float, "v": float})
    frame["u"] /= 10  # tenths are not exact in binary
    found = fuzzy_testors(frame, "y", missing=missing)
    degrees = sorted(tuple(testor.get(name, 0) for name in "uvw") for testor in found)
    assert degrees == oracle.fuzzy_testors([row for row in rows if any(row)])
    assert found.complete


def test_on_categories_they_are_the_typical_testors():
    cells = np.random.default_rng(0).choice(list("pqr"), (20, 7))
    labels = np.arange(20) % 2
    fuzzy = list(fuzzy_testors(cells, labels))
    assert sorted(map(tuple, fuzzy)) == sorted(typical_testors(cells, labels))
    assert {degree for testor in fuzzy for degree in testor.values()} == {1}


def test_a_limit_is_partial():
    found = fuzzy_testors(np.random.default_rng(0).random((12, 4)), np.arange(12) % 2, limit=3)
    with pytest.warns(UserWarning, match="partial"):
        assert found.count() == 3
    assert not found.complete


def test_too_many_pairs_are_refused():
    with pytest.raises(InputError, match="limited to 2,000,000"):
        fuzzy_testors(np.random.default_rng(0).random((3000, 2)), np.arange(3000) % 2)


@pytest.mark.parametrize("offset", [0, 20_000, 1e9])
def test_equal_differences_of_large_numbers_are_one_degree(offset):
    rows = [[offset + x, flag] for x, flag in [(0.4, 1), (0.3, 1), (0.5, 1), (0.6, 0), (0.2, 0)]]
    assert list(fuzzy_testors(rows, list("pqpqq"))) == [{"x0": 0.25}]


def test_iteration_warns_when_time_ran_out():
    cells = np.random.default_rng(0).integers(0, 4, (24, 30)) / 2
    with pytest.warns(UserWarning, match="some sets are missing"):
        list(fuzzy_testors(cells, [0, 1] * 12, time_limit=0))
