from html import escape

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, make_scorer

from parsimon import InputError, XCSRegressor, load_model, make_report
from parsimon.report.study import stability


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(stability, "RESAMPLES", 2)


def patients(rows, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 3)).round(2), columns=["a", "b", "c"])
    return X, pd.Series(np.where(X.b + random.normal(0, 0.3, rows) > 0, 10, 2), name="state")


def test_it_gives_what_the_command_does_and_displays_as_the_page(cli, tmp_path):
    (X, y), table = patients(120), tmp_path / "table.csv"
    X.assign(state=y).to_csv(table, index=False)
    printed = cli("report", table, "--out", tmp_path / "page.html", "--json").json
    report = make_report(X.assign(state=y), "state")
    assert report.to_dict() | {"classifier": "logistic", "out": printed["out"]} == printed
    assert (report.features, report.accuracy) == (printed["features"], printed["accuracy"])
    report.save(tmp_path / "saved.html")
    assert escape((tmp_path / "saved.html").read_text()) in report._repr_html_()
    assert repr(report).startswith("Recommended for 'state', 1 feature:\n  b\n")
    assert not hasattr(report, "r2")


def test_the_model_and_the_scorer_keep_the_users_labels(tmp_path):
    (X, y), (new, truth) = patients(100), patients(200, seed=1)
    scoring = make_scorer(f1_score, pos_label=10)
    report = make_report(X.to_numpy(), y, test=(new.to_numpy(), truth), scoring=scoring)
    assert report.model.classes_.tolist() == [2, 10]
    assert report.test["accuracy"] == report.model.score(new.to_numpy(), truth) > 0.85
    report.model.save(tmp_path / "model.json")
    reloaded = load_model(tmp_path / "model.json")
    assert (reloaded.predict(new.to_numpy()) == report.model.predict(new.to_numpy())).all()


def test_a_number_gets_regression_rules():
    X, _ = patients(100)
    new = patients(50, seed=1)[0].assign(price=lambda rows: 3 * rows.a + 10.5)
    report = make_report(X.assign(price=3 * X.a + 10.5), "price", test=new)
    assert (report.features, type(report.model)) == (["a"], XCSRegressor)
    assert min(report.r2, report.test["r2"]) > 0.95 > report.r2_random
    assert "Predicted against actual" in report.to_html()


@pytest.mark.parametrize(
    ("y", "keywords", "message"),
    [
        (None, {}, "needs a target"),
        ("a", {"positive": 1}, "positive needs classes"),
        (np.ones(60), {}, "only one class"),
        (np.arange(60) % 2, {"test": patients(9)[0]}, "There is no 'class'"),
        (np.arange(60) % 2, {"test": patients(9)}, "No label of the table is one of '0' and '1'"),
        (np.arange(60) % 2, {"max_loss": -1}, "max_loss"),
    ],
)
def test_bad_input_is_named(y, keywords, message):
    with pytest.raises(InputError, match=message):
        make_report(patients(60)[0], y, **keywords)
