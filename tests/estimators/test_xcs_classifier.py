import cProfile
import pickle
import pstats

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier
from sklearn.datasets import load_iris, load_wine
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from parsimon import InputError, XCSClassifier, read_table
from tests.estimators.xcs_examples import mushrooms

X, y = mushrooms()
NEW_X, NEW_Y = mushrooms(seed=1)
WINE = load_wine(return_X_y=True, as_frame=True)
MODES = pytest.mark.parametrize(
    "mode", [{}, {"compact": False}, {"update": "reward"}, {"update": "reward", "compact": False}]
)


def classifier(**options):
    return XCSClassifier(**{"random_state": 0, "trials": 4000} | options)


@parametrize_with_checks([XCSClassifier(), XCSClassifier(compact=False)])
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


def test_a_raw_frame_gives_the_rule_that_made_it():
    model = XCSClassifier(random_state=0).fit(X, y)
    assert [rule.text for rule in model.rules_] == [
        "IF odor in {almond, anise} AND weight <= 3.25 THEN edible",
        "ELSE poisonous",
    ]
    assert [rule.coverage for rule in model.rules_] == [sum(y == each) for each in model.classes_]
    assert (model.ignored_, model.target_, model.complete_) == (("id",), "kind", True)
    assert model.score(NEW_X[["height", "weight", "cap", "odor"]], NEW_Y) == 1


@MODES
def test_every_mode_learns_and_its_reasons_match_the_row(mode):
    model = classifier(trials=20_000, **mode).fit(X, y)
    assert model.score(NEW_X, NEW_Y) > 0.95
    rows = NEW_X[:3]
    for row, (label, rules) in enumerate(
        zip(model.predict(rows), model.explain(rows), strict=True)
    ):
        assert rules
        assert all(rule.label == label and rule.matches(rows)[row] for rule in rules[:5])


def test_the_printed_list_is_what_predicts():
    frame, labels = WINE
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1)
    model = classifier().fit(frame, labels)
    first = np.array([rule.matches(frame) for rule in model.rules_]).argmax(axis=0)
    assert model.predict(frame).tolist() == [model.rules_[at].label for at in first]
    for at, rule in enumerate(model.rules_):
        assert rule.coverage == sum(first == at)
        assert rule.training_precision == np.mean(labels[first == at] == rule.label)


def test_rules_are_few_with_one_interval_a_feature_inside_the_data():
    frame, labels = WINE
    rules = classifier().fit(frame, labels).rules_
    assert 3 <= len(rules) <= 8
    for rule in rules:
        assert len({test.feature for test in rule.tests}) == len(rule.tests)
        for test in rule.tests:
            bounds = [bound for bound in (test.low, test.high) if np.isfinite(bound)]
            assert frame[test.feature].min() <= min(bounds) <= max(bounds)
            assert max(bounds) < frame[test.feature].max()
    assert len(classifier(max_rules=2).fit(frame, labels).rules_) == 2


def test_it_is_a_classifier_in_pipelines_searches_and_other_processes():
    assert is_classifier(XCSClassifier())
    iris = load_iris(return_X_y=True)  # sorted by class, so folds that are not stratified score 0
    pipeline = make_pipeline(StandardScaler(), classifier())
    assert cross_val_score(pipeline, *iris, cv=3).min() > 0.85
    search = GridSearchCV(classifier(), {"max_rules": [1, 5]}, cv=2, n_jobs=2).fit(X, y)
    assert search.best_params_ == {"max_rules": 5}


@MODES
def test_a_second_fit_starts_afresh_and_a_seed_fixes_it(mode):
    refitted, fresh = classifier(**mode).fit(X, y).fit(*WINE), classifier(**mode).fit(*WINE)
    assert (refitted.rules_, refitted.history_) == (fresh.rules_, fresh.history_)
    assert classifier(random_state=1, **mode).fit(*WINE).history_ != fresh.history_


@MODES
def test_predict_changes_nothing_and_repeats_itself(mode):
    model = classifier(**mode).fit(X, y)
    first, before = model.predict_proba(NEW_X), pickle.dumps(model)
    assert np.array_equal(model.predict_proba(NEW_X[::-1])[::-1], first)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize("compact", [True, False])
def test_predict_runs_no_trial_and_no_python_for_each_row(compact):
    model = classifier(compact=compact).fit(*WINE)

    def calls(copies):
        rows = pd.concat([WINE[0]] * copies)
        with cProfile.Profile() as profile:
            model.predict(rows)
        return pstats.Stats(profile).total_calls

    calls(1)
    assert calls(20) < calls(1) + 200


@MODES
def test_rows_with_every_value_missing_or_unseen(mode):
    frame = X.drop(columns="id").assign(empty=np.nan)
    frame.iloc[:5] = None
    model = classifier(**mode).fit(frame, y)
    shares = model.predict_proba(pd.concat([frame[:1], frame[:1].assign(odor="never seen")]))
    assert np.array_equal(shares[0], shares[1])
    assert shares[0].sum() == pytest.approx(1)


@pytest.mark.parametrize("compact", [True, False])
def test_a_rare_class_is_predicted(compact):
    frame, labels = mushrooms(3000)
    frame.loc[:2, "odor"], labels[:3] = "spicy", "magic"
    model = classifier(compact=compact).fit(frame, labels)
    assert model.predict(frame[:3]).tolist() == ["magic"] * 3


@MODES
def test_class_weights_raise_the_recall_of_a_class(mode):
    random = np.random.default_rng(0)
    rare = random.random(3000) < 0.1
    values = (random.normal(size=3000) + rare).round(1)[:, None]
    plain, balanced = (
        classifier(class_weight=weight, **mode).fit(values, rare).predict(values[rare]).mean()
        for weight in (None, "balanced")
    )
    assert balanced > plain + 0.2


def test_a_running_number_is_an_identifier_only_by_name_and_beside_other_features():
    frame = pd.DataFrame({"year": np.arange(1950, 2000), "odd": np.arange(50) % 2})
    late = frame["year"] > 1980
    assert classifier().fit(frame, late).ignored_ == ("year",)
    assert classifier(keep=["year"]).fit(frame, late).rules_[0].text.startswith("IF year")
    assert classifier().fit(frame.to_numpy(), late).ignored_ == ()
    assert classifier().fit(frame[["year"]], late).ignored_ == ()


@pytest.mark.parametrize("seed", range(10))
def test_only_the_last_rule_has_no_test_and_every_rule_decides_a_row(seed):
    random = np.random.default_rng(seed)
    values = random.integers(0, 3, (80, 3))
    labels = random.integers(0, 5, (3, 3))[values[:, 0], values[:, 1]]
    rules = classifier(trials=500).fit(values, labels).rules_
    assert [bool(rule.tests) for rule in rules] == [True] * (len(rules) - 1) + [False]
    assert all(rule.coverage for rule in rules)


def test_many_classes_and_categories():
    codes = np.arange(900) % 150
    frame = pd.DataFrame({"code": [f"c{code}" for code in codes]})
    assert classifier().fit(frame, codes).score(frame, codes) == 1


def test_partial_fit_remembers_earlier_classes_and_meets_new_ranges():
    values, labels = load_iris(return_X_y=True)
    model = XCSClassifier(random_state=0, memory_size=90, trials=2500)
    for start in range(0, 150, 25):
        model.partial_fit(values[start : start + 25], labels[start : start + 25], classes=[0, 1, 2])
    assert model.score(values, labels) > 0.92
    assert model.history_[-1]["trials"] == 15_000
    with pytest.raises(InputError, match="classes do not include 7"):
        model.partial_fit(values[:1], [7])


def test_partial_fit_learns_a_new_category():
    known = X["odor"] != "anise"
    model = classifier().fit(X[known], y[known]).partial_fit(X[~known], y[~known])
    assert model.score(NEW_X, NEW_Y) == 1


def test_early_stopping_ends_the_history_early():
    assert len(classifier().fit(X, y).history_) == 20
    model = classifier(early_stopping=True, n_iter_no_change=2).fit(X, y)
    assert 3 <= len(model.history_) < 10
    assert model.history_[-1]["validation_accuracy"] > 0.9
    assert model.complete_


def test_a_time_limit_leaves_a_partial_model_that_says_so():
    with pytest.warns(ConvergenceWarning, match="partial"):
        model = classifier(trials=10**10, time_limit=0.2).fit(X, y)
    assert not model.complete_
    assert len(model.predict(X)) == len(X)


@pytest.mark.parametrize("compact", [True, False])
def test_ctrl_c_keeps_the_model_so_far(compact):
    def interrupt(share, _state):
        if share > 0.5:
            raise KeyboardInterrupt

    model = classifier(compact=compact)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y, progress=interrupt)
    assert not model.complete_
    assert model.score(X, y) > 0.9


@pytest.mark.parametrize("name", sorted(XCSClassifier().get_params()))
def test_a_mistyped_parameter_is_named(name):
    model = XCSClassifier(**{name: "tornament"})
    with pytest.raises(InputError, match=name):
        model.fit(X, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


@pytest.mark.parametrize(
    "options",
    [{"population_size": 0}, {"mutation_rate": 1.5}, {"trials": 2.5}, {"class_weight": {"x": 1}}],
)
def test_a_parameter_out_of_range_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        XCSClassifier(**options).fit(X, y)


@pytest.mark.parametrize(
    ("name", "least", "most_rules"), [("tic-tac-toe", 0.98, 12), ("monks-2", 0.93, 30)]
)
def test_accuracy_on_public_tables(data, name, least, most_rules):
    table = read_table(data / "tables" / f"{name}.csv")
    labels, rights = np.array(table.target.texts()), []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(labels, labels):
        model = XCSClassifier(random_state=0).fit(table.take(train))
        rights.append(model.score(table.take(test), labels[test]))
        assert len(model.rules_) <= most_rules
    assert np.mean(rights) >= least
