import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score

from parsimon import InputError, VotingTestorClassifier
from tests.testors.selection.oracle import differences, names_of, ranked_sets, tables


def naive_shares(X, y, testors, new, allowed):
    votes = np.zeros(len(np.unique(y)))
    while not votes.any():
        for testor in map(list, testors):
            near = (X[:, testor] != new[testor]).sum(axis=1) <= allowed
            votes += [near[y == label].mean() for label in np.unique(y)]
        allowed += 1
    return votes / votes.sum()


@given(tables(), st.integers(0, 2), st.sampled_from([1, 3, 200]))
def test_votes_are_those_of_the_definition(table, allowed, count):
    X, y, costs = table
    X, y = X.to_numpy().repeat(9, axis=0), y.repeat(9)  # a class then spans several words
    every = ranked_sets(differences(X[::9], y[::9]), [1] * len(costs))
    model = VotingTestorClassifier(count, mismatches=allowed, random_state=0).fit(X, y)
    testors = [each for each in every if names_of(each) in model.testors_]
    assert model.testors_ == [names_of(each) for each in testors]
    assert len(testors) == min(count, len(every))
    new = np.random.default_rng(0).integers(4, size=(5, X.shape[1]))
    expected = [naive_shares(X, y, testors, row, allowed) for row in new]
    np.testing.assert_allclose(model.predict_proba(new), expected)


def test_it_classifies_binned_measurements():
    X, y = load_wine(return_X_y=True)
    assert cross_val_score(VotingTestorClassifier(), X, y).mean() > 0.9


@pytest.mark.parametrize(("missing", "of_b"), [("value", 1), ("ignore", 0.5), ("differs", 0.5)])
def test_missing_cells_agree_only_as_a_value(missing, of_b):
    X = pd.DataFrame({"colour": ["red", "blue", None]})
    model = VotingTestorClassifier(missing=missing).fit(X, ["a", "b", "b"])
    assert model.predict_proba(X)[:, 1].tolist() == [0, 1, of_b]


def test_numbers_agree_within_their_tolerance():
    model = VotingTestorClassifier(tolerance=0.1).fit([[1.0], [2.0]], ["low", "high"])
    assert model.predict_proba([[1.1], [1.5], [1.9]])[:, 0].tolist() == [0, 0.5, 1]


@pytest.mark.parametrize("bad", [{"n_testors": 0}, {"mismatches": -1}, {"separate": 2}])
def test_bad_parameters_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        VotingTestorClassifier(**bad).fit([[0], [1]], [0, 1])
