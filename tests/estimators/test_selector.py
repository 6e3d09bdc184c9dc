import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from parsimon import (
    InputError,
    TypicalTestorSelector,
    VotingTestorClassifier,
    read_table,
    select_features,
)
from parsimon.feature_selection import settings as settings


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


def test_auto_predicts_about_as_well_as_the_best_set_and_a_seed_fixes_it():
    X, y = load_wine(return_X_y=True)
    selector, again = (TypicalTestorSelector(random_state=3).fit(X, y) for _ in range(2))
    scores, sets = selector.cv_scores_.mean(axis=0), [each.features for each in selector.curve_]
    assert scores[sets.index(selector.features_)] >= scores.max() - 0.02
    assert 1 < len(selector.features_) < len(selector.curve_)
    np.testing.assert_array_equal(again.cv_scores_, selector.cv_scores_)


def test_max_loss_takes_the_smallest_set_that_gives_up_no_more():
    selector = TypicalTestorSelector(max_loss=0.08, random_state=0).fit(*load_wine(return_X_y=True))
    scores = selector.cv_scores_.mean(axis=0)
    assert selector.features_ == selector.curve_[np.argmax(scores >= scores.max() - 0.08)].features
    assert len(selector.features_) <= 3


@pytest.mark.parametrize("size", ["auto", 1])
def test_a_weak_test_with_gaps_beats_varied_noise_and_many_categories(size):
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame(rng.normal(size=(300, 20))).add_prefix("x"), rng.integers(2, size=300)
    X["x7"] = np.where(rng.random(300) < 0.3, np.nan, y ^ (rng.random(300) < 0.15))
    X["town"] = rng.integers(120, size=300).astype(str).astype(object) + "th"
    selector = TypicalTestorSelector(size, random_state=0, cv=3).fit(X, y)
    assert selector.features_ == ("x7",)


@pytest.mark.parametrize("size", ["auto", 3])
def test_a_noisy_parity_of_three_among_a_hundred_is_found_and_its_judge_named(size):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(600, 100))
    y = X[:, [11, 47, 83]].sum(axis=1) % 2 ^ (rng.random(600) < 0.05)
    selector = TypicalTestorSelector(size, random_state=0).fit(X, y)
    assert selector.features_ == ("x11", "x47", "x83")
    assert "with the combinations of values of 'x11', 'x47' and 'x83'" in selector.judge_
    assert any("only together" in notice for notice in selector.notices_)


@pytest.fixture(scope="module")
def laboratory():
    """A dear test that is nearly perfect, a cheap one that is fair, and two that come together."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=500)
    strengths = {"dear": 4, "cheap": 1, "salt": 1.6, "sugar": 1.6, "noise": 0}
    return pd.DataFrame({name: by * y + rng.normal(size=500) for name, by in strengths.items()}), y


def test_the_curve_holds_the_best_set_at_each_budget_and_a_panel_is_paid_once(laboratory):
    costs = {"dear": 50, "cheap": 1, ("salt", "sugar"): 10}
    selector = TypicalTestorSelector(costs=costs, default_cost=0, random_state=0).fit(*laboratory)
    offers = {point.features: point.cost for point in selector.curve_}
    assert {("cheap",): 1, ("salt", "sugar"): 10, ("dear",): 50}.items() <= offers.items()


def test_the_curve_on_sick_offers_t3_alone(data):
    costs = {"TSH": 22.78, "T3": 11.41, "TT4": 14.51, "T4U": 11.41, "FTI": 25.92}
    selector = TypicalTestorSelector(costs=costs, default_cost=0, random_state=0)
    curve = selector.fit(read_table(data / "classification/sick.arff")).curve_
    assert (("T3",), 11.41) in [(point.features, point.cost) for point in curve]


@pytest.mark.parametrize(
    "options",
    [
        *({"scoring": name} for name in (None, "balanced_accuracy", "auc", "log_loss", "f1_macro")),
        {"scoring": make_scorer(f1_score, pos_label="ill")},
        {"estimator": LogisticRegression(class_weight={"ill": 5})},
        {"cv": StratifiedKFold(3)},
        {"n_features_to_select": np.int64(1), "cv": np.int32(3), "max_features": np.int64(2)},
    ],
    ids=lambda options: next(iter(options)),
)
def test_any_scorer_splitter_or_estimator_works_on_the_users_labels(laboratory, options):
    X, y = laboratory
    X = X.rename(columns={"dear": "class"})
    selector = TypicalTestorSelector(random_state=0, **options).fit(X, np.where(y, "ill", "well"))
    assert "class" in selector.features_
    assert "noise" not in selector.features_


def test_folds_may_be_masks_or_places_from_either_end(laboratory):
    fold = np.arange(500) % 3
    masks = [(fold != each, fold == each) for each in range(3)]
    places = [tuple(map(np.flatnonzero, pair)) for pair in masks]
    negative = [(train - 500, list(test - 500)) for train, test in places]
    first, *others = (
        TypicalTestorSelector(cv=cv, random_state=0).fit(*laboratory).cv_scores_.tolist()
        for cv in (places, masks, negative)
    )
    assert others == [first, first]
    with pytest.raises(InputError, match="cv cannot split"):
        TypicalTestorSelector(cv=[(fold[:9] > 0, fold[:9] == 0)]).fit(*laboratory)


def test_recall_is_that_of_the_label_1_and_not_of_the_second_class():
    X, y = np.arange(100)[:, None] % 2, np.where(np.arange(100) < 90, 1, 2)
    assert TypicalTestorSelector(scoring="recall").fit(X, y).cv_scores_.min() == 1


def test_a_number_gets_the_features_of_its_formula():
    X = np.random.default_rng(0).normal(size=(200, 8))
    selector = TypicalTestorSelector(random_state=0).fit(X[:, :7], 3 * X[:, 1] - X[:, 4] + X[:, 7])
    assert (selector.features_, selector.judge_) == (("x1", "x4"), "linear regression")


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
    selector = TypicalTestorSelector(estimator=DecisionTreeClassifier(), random_state=0)
    assert selector.fit(X, y, groups=False).cv_scores_.mean() > 0.95
    assert selector.fit(X, y).cv_scores_.mean() < 0.7  # they are copies
    assert selector.fit(X, y, groups=subjects).cv_scores_.mean() < 0.7


def test_samples_of_a_tall_table_are_told(monkeypatch):
    monkeypatch.setattr(settings, "_MOST_ROWS", 90)
    monkeypatch.setattr(settings, "_MOST_PAIRS", 5_000)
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
