import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

from parsimon import InputError, XCSRegressor, load_model
from parsimon.learners.regression.training import RegressionSettings
from tests.learners.regression.examples import houses


@pytest.fixture(scope="module")
def frame():
    table = houses(300)
    rooms, age, area, _ = table.features
    cells = {"ref": [f"H{row}" for row in range(300)], "rooms": rooms.values, "age": age.values}
    return pd.DataFrame(cells | {"area": area.texts(), "price": table.target.values})


@pytest.fixture(scope="module")
def model(frame):
    return XCSRegressor(trials=2000, random_state=0).fit(frame, "price")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_the_checks_of_scikit_learn():
    check_estimator(XCSRegressor(trials=100, population_size=20, max_rules=2))


def test_its_defaults_are_the_learners():
    assert vars(RegressionSettings()).items() <= XCSRegressor().get_params().items()


def test_a_raw_frame_gives_rules_in_its_own_words(frame, model):
    assert model.score(frame, frame["price"]) > 0.95
    assert (model.target_, model.ignored_) == ("price", ("ref",))
    assert any("'ref'" in notice for notice in model.notices_)
    assert all("price = " in str(rule) for rule in model.rules_)
    assert model.feature_importances_.sum() == pytest.approx(1)
    assert model.feature_importances_[0] == 0


def test_a_prediction_is_explained_by_the_rules_that_match(frame, model):
    for place, rule in enumerate(model.rules_[:-1]):
        explained = [rule in reasons for reasons in model.explain(frame)]
        assert explained == rule.matches(frame).tolist(), place
        assert sum(explained) == rule.coverage


def test_predictions_stay_within_the_training_range(frame, model):
    odd = pd.DataFrame({"rooms": [1e300, -5, None], "age": [-1e9, 1e9, None], "area": "moon"})
    assert pd.Series(model.predict(odd)).between(frame["price"].min(), frame["price"].max()).all()


def test_a_saved_model_predicts_the_same(frame, model, tmp_path):
    model.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert (loaded.rules_, loaded.get_params()) == (model.rules_, model.get_params())
    assert np.array_equal(loaded.predict(frame), model.predict(frame))


def test_a_time_limit_warns(frame):
    with pytest.warns(ConvergenceWarning, match="partial"):
        assert not XCSRegressor(time_limit=1e-6).fit(frame, "price").complete_


@pytest.mark.parametrize(
    ("target", "message"),
    [([1, 1, 1], "always 1"), ([1, "many", 3], "'many'"), ([1, np.inf, 3], "(?i)inf")],
)
def test_a_bad_target_is_named(target, message):
    with pytest.raises(InputError, match=message):
        XCSRegressor().fit([[1], [2], [3]], target)


@pytest.mark.parametrize("seed", range(3))
def test_a_straight_line_gets_no_rule_from_made_up_rows(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"age": random.integers(20, 80, 600), "ward": random.choice(["a", "b"], 600)})
    model = XCSRegressor(random_state=0).fit(X, 2 * X["age"] + random.normal(size=600))
    assert len(model.rules_) == 1
