import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsimon.evaluation.splitting import folds_of, sample_rows, split_off
from tests.evaluation.tables import table_of


def test_each_row_is_tested_once():
    rng = np.random.default_rng(0)
    table = table_of(rng.integers(3, size=90), groups=rng.integers(20, size=90))
    assert sorted(np.concatenate([fold.test for fold in folds_of(table, 5, 0)])) == list(range(90))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(1, 60), st.integers(0, 30), st.integers(0, 30), st.integers(0, 99))
def test_no_fold_parts_a_group_or_learns_from_its_future(rows, subjects, times, seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(subjects, size=rows) if subjects else None
    order = rng.integers(times, size=rows).astype(float) if times else None
    table = table_of(rng.integers(2, size=rows), groups=groups, order=order)
    folds = folds_of(table, 5, seed)
    tested = [row for fold in folds for row in fold.test]
    assert len(tested) == len(set(tested))
    for train, test in [*folds, split_off(table, 0.3, seed)]:
        assert set(train).isdisjoint(test)
        assert groups is None or set(groups[train]).isdisjoint(groups[test])
        assert order is None or (order[train][:, None] < order[test]).all()


def test_folds_in_time_test_the_later_half_and_the_latest_first():
    table = table_of(np.arange(100) % 2, order=np.arange(100.0))
    spans = [(len(train), test[0], test[-1]) for train, test in folds_of(table, 5, 0)]
    assert spans == [(start, start, start + 9) for start in (90, 80, 70, 60, 50)]
    assert split_off(table, 0.25, 0).test.tolist() == list(range(75, 100))


def test_subjects_that_are_followed_all_the_time_still_give_folds():
    rows = np.arange(200)
    table = table_of(rows % 2, groups=rows % 20, order=rows // 20 * 1.0)
    assert [tuple(map(len, fold)) for fold in folds_of(table, 5, 0)] == [(80, 20)] * 5
    assert tuple(map(len, split_off(table, 0.2, 0))) == (128, 8)


def test_no_fold_trains_on_a_single_class():
    folds = folds_of(table_of([0] * 9 + [1]), 5, seed=0)
    assert len(folds) == 4
    assert all(9 in fold.train for fold in folds)


def test_a_sample_keeps_proportions_and_enough_of_a_rare_class():
    labels = np.repeat([0, 1, 2], [7_000, 2_970, 30])
    assert np.bincount(labels[sample_rows(labels, 1_000, seed=0)]).tolist() == [700, 297, 25]


@pytest.mark.parametrize(("size", "scale"), [(0, 1), (2, 1), (2, 50)])
def test_every_fold_has_its_share_of_each_class(size, scale):
    labels = np.repeat([0, 1, 2], np.array([200, 80, 20]) * scale)
    groups = np.arange(len(labels)) // size if size else None
    for fold in folds_of(table_of(labels, groups=groups), 5, seed=1):
        assert np.bincount(labels[fold.test]) / scale == pytest.approx([40, 16, 4], abs=0.1)


def test_a_number_is_stratified_by_its_quantiles():
    numbers = np.random.default_rng(0).lognormal(size=500)
    for fold in folds_of(table_of(numbers), 5, seed=0):
        assert (numbers[fold.test] > np.quantile(numbers, 0.9)).sum() == 10


def test_a_share_of_each_class_is_held_out_rounded_down():
    labels = np.repeat([0, 1, 2], [50, 14, 4])
    train, test = split_off(table_of(labels), 0.2, seed=0)
    assert np.bincount(labels[test], minlength=3).tolist() == [10, 2, 0]
    assert sorted([*train, *test]) == list(range(68))
