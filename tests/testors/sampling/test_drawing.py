from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from parsimon import InputError, minimal_hitting_sets
from tests.testors import oracle
from tests.testors.matrices import random_family


@given(oracle.families(), st.integers(1, 2), st.none() | st.integers(1, 4), st.integers(1, 9))
def test_draws_are_different_minimal_sets(family, margin, max_size, number):
    every = oracle.hitting_sets(family, margin, max_size)
    drawn = minimal_hitting_sets(family, margin=margin, max_size=max_size).sample(number)
    assert len(set(drawn) & set(every)) == len(drawn) == min(number, len(every))


def test_a_short_list_is_drawn_from_uniformly():
    found = minimal_hitting_sets(random_family(5, 9, 0.4))
    drawn = Counter(each for seed in range(300) for each in found.sample(3, random_state=seed))
    assert len(drawn) == found.count() > 9
    assert chisquare([*drawn.values()]).pvalue > 0.001


def test_draws_from_passes_have_the_weights_and_sizes_of_all():
    family = random_family(60, 45, 0.4)
    found = minimal_hitting_sets(family)
    drawn, truth = found.sample(1500, random_state=0), found.summary()
    assert len(set(drawn)) == 1500
    for chosen in map(set, drawn[:100]):
        assert all(row & chosen for row in family)
        assert all(any(row & chosen == {item} for row in family) for item in chosen)
    seen = Counter(item for each in drawn for item in each)
    shares = np.array([*truth.weights.values()])
    squares = (np.array([seen[item] for item in truth.weights]) - 1500 * shares) ** 2
    assert np.mean(squares / (1500 * shares * (1 - shares))) < 1.7
    assert np.mean([*map(len, drawn)]) == pytest.approx(shares.sum(), abs=0.06)
    assert found.sample(5, random_state=1) == found.sample(5, random_state=1)


@pytest.mark.parametrize("number", [0, 1.5, 10**6])
def test_a_bad_number_is_refused(number):
    with pytest.raises(InputError, match="whole number"):
        minimal_hitting_sets([{1}]).sample(number)
