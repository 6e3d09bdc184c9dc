import numpy as np
import pytest

from parsimon import InputError
from parsimon.analysis.folds import group_codes, make_folds, sample_rows


def test_each_row_is_tested_once_and_no_group_is_split():
    rng = np.random.default_rng(0)
    labels, groups = rng.integers(3, size=90), rng.integers(20, size=90)
    folds = make_folds(labels, groups, 5, seed=0)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(90))
    assert all(set(groups[fold.train]).isdisjoint(groups[fold.test]) for fold in folds)


def test_no_fold_trains_on_a_single_class():
    labels = np.array([0] * 9 + [1])
    folds = make_folds(labels, None, 5, seed=0)
    assert len(folds) == 4
    assert all(9 in fold.train for fold in folds)


def test_a_sample_keeps_proportions_and_enough_of_a_rare_class():
    labels = np.repeat([0, 1, 2], [7_000, 2_970, 30])
    assert np.bincount(labels[sample_rows(labels, 1_000, seed=0)]).tolist() == [700, 297, 25]


def test_a_row_with_no_subject_is_a_group_of_its_own():
    assert group_codes(["a", None, "b", "a", None], 5).tolist() == [0, 2, 1, 0, 3]
    with pytest.raises(InputError, match="same group"):
        group_codes(["a", "a"], 2)
