import numpy as np
import pytest

from parsimon import InputError
from parsimon.evaluation.splitting import group_codes, hold_out, make_folds, sample_rows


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


@pytest.mark.parametrize("grouped", [False, True])
def test_every_fold_has_its_share_of_each_class(grouped):
    labels = np.repeat([0, 1, 2], [200, 80, 20])
    groups = np.arange(300) // 2 if grouped else None
    for fold in make_folds(labels, groups, 5, seed=1):
        assert np.bincount(labels[fold.test]).tolist() == [40, 16, 4]


def test_a_number_is_stratified_by_its_quantiles():
    numbers = np.random.default_rng(0).lognormal(size=500)
    for fold in make_folds(numbers, None, 5, seed=0):
        assert (numbers[fold.test] > np.quantile(numbers, 0.9)).sum() == 10


def test_a_share_of_each_class_is_held_out_rounded_down():
    labels = np.repeat([0, 1, 2], [50, 14, 4])
    train, test = hold_out(labels, 0.2, seed=0)
    assert np.bincount(labels[test], minlength=3).tolist() == [10, 2, 0]
    assert sorted([*train, *test]) == list(range(68))
