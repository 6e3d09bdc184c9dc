"""An expert's changes to a rule list, and the list in a notebook."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from parsimon import InputError, XCSClassifier, load_model
from tests.estimators.xcs_examples import mushrooms

X, y = mushrooms(200)


@pytest.fixture
def model():
    return XCSClassifier(trials=1500, random_state=0).fit(X, y)


def test_typed_rules_predict_and_are_counted_again(model):
    edited = model.edited(["IF odor = anise THEN Edible", "ELSE poisonous"])
    anise = X["odor"] == "anise"
    assert edited.predict(X).tolist() == np.where(anise, "edible", "poisonous").tolist()
    assert edited.rules_[0].coverage == anise.sum()
    assert edited.rules_[0].training_precision == (y[anise] == "edible").mean()
    assert model.score(X, y) == 1


@pytest.mark.parametrize(
    "tests",
    [
        "weight <= 3",
        "weight >= 3.1 AND height < 0",
        "2.5 <= weight < 3 AND 0 <= height <= 20000000",
        "2.5 < weight <= 3 AND cap is missing",
        "(height > 9 or missing)",
        "odor in {almond, foul} AND height is known",
    ],
)
def test_a_typed_rule_prints_as_it_was_typed(model, tests):
    text = f"IF {tests} THEN edible"
    assert [rule.text for rule in model.edited([text]).rules_] == [text, "ELSE poisonous"]


@pytest.mark.parametrize("bound", [0, 3.1, 20_000_000])
def test_a_bound_is_in_or_out_as_typed_also_after_saving(model, bound, tmp_path):
    rows = {"weight": [bound - 0.001, bound, bound + 0.001]}
    for sign, passing in {"<": "100", "<=": "110", ">": "001", ">=": "011"}.items():
        model.edited([f"IF weight {sign} {bound} THEN edible"]).save(tmp_path / "model.json")
        rule = load_model(tmp_path / "model.json").rules_[0]
        assert rule.text == f"IF weight {sign} {bound} THEN edible"
        assert rule.matches(rows).tolist() == [each == "1" for each in passing]


def test_changes_in_place_are_never_ignored(model):
    first = model.rules_[0]
    model.rules_[0] = replace(first, tests=first.tests[:1])
    assert (model.predict(X) == "edible").sum() == X["odor"].isin(["almond", "anise"]).sum()
    assert model.rules_[0].coverage > first.coverage
    del model.rules_[0]
    assert set(model.predict(X)) == {"poisonous"}
    model.rules_ = [first]
    assert model.score(X, y) == 1
    with pytest.raises(AttributeError):
        model.rules_[0].label = "poisonous"
    with pytest.raises(InputError, match="were edited"):
        model.partial_fit(X, y)


def test_the_order_of_a_frame_is_the_order_of_the_rules(model):
    frame = model.edited(["IF weight > 3 THEN poisonous", "IF cap = flat THEN edible"]).to_frame()
    row = pd.DataFrame({"weight": [4], "cap": ["flat"]})
    assert model.edited(frame).predict(row) == ["poisonous"]
    assert model.edited(frame.iloc[[1, 0, 2]]).predict(row) == ["edible"]
    with pytest.raises(InputError, match="Make the change in the column 'text'"):
        model.edited(frame.assign(**{"class": "edible"}))


def test_a_file_without_rows_is_edited_on_rows_that_are_given(model, tmp_path):
    model.save(tmp_path / "model.json", rows=False)
    loaded, rules = load_model(tmp_path / "model.json"), ["IF height > 8 THEN edible"]
    with pytest.raises(InputError, match="remembers no rows"):
        loaded.edited(rules)
    loaded.edited(rules, X, y).save(tmp_path / "edited.json")
    assert load_model(tmp_path / "edited.json").rules_ == model.edited(rules).rules_


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (["IF wieght > 3 THEN edible"], "Cannot read the test 'wieght > 3'"),
        (["IF weight > 3 THEN edibel"], "Did you mean 'edible'"),
        (["IF odor = rose THEN edible"], "never saw 'rose'"),
        (["IF 4 < weight <= 3 THEN edible"], "No value of 'weight' passes"),
        (["ELSE edible", "IF weight > 3 THEN poisonous"], "Put the ELSE rule last"),
        (["weight > 3"], "is no rule"),
    ],
)
def test_an_edit_that_cannot_hold_is_refused(model, rules, message):
    with pytest.raises(InputError, match=message):
        model.edited(rules)


def test_a_date_is_printed_and_typed_as_one():
    frame = pd.DataFrame({"seen": pd.to_datetime(np.arange(200) * 3 % 100, unit="D")})
    model = XCSClassifier(trials=500, random_state=0).fit(frame, frame["seen"] > "1970-02-01")
    assert "1970-02-01" in model.rules_[0].text
    edited = model.edited(["IF seen > 1970-03-01 THEN True", "ELSE False"])
    assert edited.predict({"seen": ["1 March 1970", "2 March 1970"]}).tolist() == [False, True]
    edited = model.edited(["IF seen >= 1970-03-01 THEN True", "ELSE False"])
    assert edited.rules_[0].text == "IF seen >= 1970-03-01 THEN True"
    assert edited.predict({"seen": ["28 Feb 1970", "1 March 1970"]}).tolist() == [False, True]


def test_a_notebook_shows_the_rules_as_text():
    frame = pd.DataFrame({"<b>": ["<script>", "&"] * 10})
    page = (
        XCSClassifier(random_state=0).fit(frame, ["x", "y"] * 10)._repr_mimebundle_()["text/html"]
    )
    assert "<table>" in page
    assert "IF &lt;b&gt; = " in page
    assert "<script>" not in page
