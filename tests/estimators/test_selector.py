import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_wine
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from parsimon import InputError, TypicalTestorSelector, VotingTestorClassifier, select_features
from parsimon.analysis.choosing import recipe


@pytest.fixture(scope="module")
def patients():
    """Ill when both `rash` and a high `fever` are there; the other columns are of no use."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "patient_id": [f"P{number}" for number in range(200)],
            "weight": np.where(rng.random(200) < 0.1, np.nan, rng.normal(70, 9, 200)),
            "rash": rng.choice(["yes", "no"], 200, p=[0.7, 0.3]),
            "ward": pd.Categorical(rng.choice([1, 2, 3], 200)),
            "fever": rng.choice([36.5, 39.5], 200, p=[0.3, 0.7]),
        }
    )
    return X, np.where((X.rash == "yes") & (X.fever > 38), "ill", "well")


def test_a_raw_frame_gives_the_features_that_matter(patients):
    X, y = patients
    selector = TypicalTestorSelector(random_state=0).fit(X, y)
    assert selector.get_feature_names_out().tolist() == ["rash", "fever"]
    assert selector.get_support().tolist() == [False, False, True, False, True]
    pd.testing.assert_frame_equal(selector.transform(X.iloc[:, ::-1]), X[["rash", "fever"]])
    only_rash = ((X.rash == "no") & (X.fever > 38)).sum() + (
        (X.rash == "no") & (X.fever < 38)
    ).sum() / 2
    share = only_rash / (y == "well").sum()
    np.testing.assert_allclose(selector.feature_importances_, [0, 0, share, 0, 1 - share])
    with pytest.raises(InputError, match="no column 'fever'"):
        selector.transform(X.drop(columns="fever"))


def test_it_works_in_a_pipeline_and_with_other_frames(patients):
    X, y = patients
    pipeline = make_pipeline(TypicalTestorSelector(2), VotingTestorClassifier())
    assert pipeline.fit(X, y).score(X, y) == 1
    polars = pl.from_pandas(X.drop(columns="ward"))
    assert TypicalTestorSelector(2).fit_transform(polars, y).columns == ["rash", "fever"]
    numbers, labels = load_wine(return_X_y=True)
    selector = TypicalTestorSelector(2).set_output(transform="pandas")
    assert tuple(selector.fit_transform(numbers, labels).columns) == selector.features_


def test_auto_takes_the_smallest_size_within_one_standard_error_and_a_seed_fixes_it():
    X, y = load_wine(return_X_y=True)
    selector, again = (TypicalTestorSelector(random_state=3).fit(X, y) for _ in range(2))
    scores = pd.DataFrame(selector.cv_scores_)
    best = scores.mean().idxmax()
    good_enough = scores.mean() >= scores.mean()[best] - scores.sem()[best]
    assert selector.features_ == selector.curve_[good_enough.idxmax()].features
    assert 1 < len(selector.features_) < len(selector.curve_)
    np.testing.assert_array_equal(again.cv_scores_, selector.cv_scores_)


def test_pooling_finds_a_weak_test_that_varied_noise_would_hide():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 20)), rng.integers(2, size=300)
    X[:, 7] = y ^ (rng.random(300) < 0.2)
    selector = TypicalTestorSelector(random_state=0, cv=3).fit(X, y)
    assert (selector.features_, selector.pooled_) == (("x7",), True)
    assert TypicalTestorSelector(1, pool=False).fit(X, y).features_ != ("x7",)


def test_another_classifier_sees_what_logistic_regression_cannot():
    X = np.random.default_rng(0).integers(2, size=(120, 6))
    selector = TypicalTestorSelector(estimator=DecisionTreeClassifier(), random_state=0)
    assert selector.fit(X, X[:, 1] ^ X[:, 4]).features_ == ("x1", "x4")
    assert selector.cv_scores_[:, 1].tolist() == [1] * 5


def test_a_share_gives_what_select_features_does():
    X, y = load_wine(return_X_y=True, as_frame=True)
    terms = {"costs": dict(zip(X, range(13), strict=True)), "forbid": ["ash"], "require": ["hue"]}
    selector = TypicalTestorSelector(separate=0.99, **terms).fit(X, y)
    [best] = select_features(X, y, separate=0.99, **terms).best
    assert (selector.features_, selector.separated_) == (best.features, best.separated)


def test_groups_keep_a_subjects_rows_from_vouching_for_each_other():
    rng = np.random.default_rng(0)
    subjects = np.arange(40).repeat(4)
    X, y = rng.normal(size=(40, 4))[subjects], rng.integers(2, size=40)[subjects]
    selector = TypicalTestorSelector(estimator=DecisionTreeClassifier(), pool=False, random_state=0)
    assert selector.fit(X, y).cv_scores_.mean() > 0.95
    assert selector.fit(X, y, groups=subjects).cv_scores_.mean() < 0.7


def test_samples_of_a_tall_table_are_told(monkeypatch):
    monkeypatch.setattr(recipe, "_MOST_ROWS", 90)
    monkeypatch.setattr(recipe, "_MOST_PAIRS", 5_000)
    notices = TypicalTestorSelector(cv=2).fit(*load_wine(return_X_y=True)).notices_
    assert "a sample of 5,000 pairs" in notices[-2]
    assert "of the 178 rows" in notices[-1]


def test_constant_columns_give_no_feature():
    selector = TypicalTestorSelector().fit(np.ones((10, 2)), [0, 1] * 5)
    assert selector.features_ == ()
    assert selector.feature_importances_.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"n_features_to_select": "best"}, "n_features_to_select"),
        ({"n_features_to_select": 2, "separate": 0.9}, "not both"),
        ({"n_features_to_select": 1, "require": ["rash", "ward"]}, "More features are required"),
        ({"separate": 1, "forbid": ["rash", "weight"]}, "differ only in 'rash'"),
        ({"cv": 1}, "folds"),
        ({"pool": "yes"}, "pool"),
        ({"scoring": "acuracy"}, "scoring"),
        ({"estimator": "tree"}, "must be a classifier"),
    ],
)
def test_bad_parameters_are_named(patients, bad, message):
    with pytest.raises(InputError, match=message):
        TypicalTestorSelector(**bad).fit(*patients)
