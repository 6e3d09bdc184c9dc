"""`rules`, and `predict` with the models that it saves."""

import re
from pathlib import Path

import pandas as pd
import pytest

from parsimon import XCSClassifier, load_model
from parsimon.learners.rule_list import training
from tests.estimators.xcs_examples import mushrooms

RULE = "IF odor in {almond, anise} AND weight <= 3.25 THEN edible"


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame, labels = mushrooms(300)
    frame.assign(kind=labels).to_csv("table.csv", index=False)
    return "table.csv"


@pytest.fixture
def model(cli, table):
    assert cli("rules", table, "--out", "model.json", "--trials", 1000).status == 0
    return "model.json"


def new_rows(**columns):
    rows = {"weight": [2, 4, 2], "height": "", "cap": "flat", "odor": ["anise", "anise", "rose"]}
    pd.DataFrame({"id": ["007", "008", "=9"]} | rows | columns).to_csv("new.csv", index=False)
    return "new.csv"


def test_rules_prints_the_list_and_its_accuracy(cli, table):
    status, out, err = cli("rules", table, "--cv", 3, "--trials", 3000)
    assert status == 0
    assert "2 rules for 'kind'" in out
    assert re.search(rf" 99\.\d%  +9\d\.\d% to 100%  +\d\.\d\d  +100%  {re.escape(RULE)}", out)
    assert "right on held-out rows, in 3 folds" in out
    assert "identifier column 'id'" in err


def test_rules_as_json(cli, table):
    found = cli("rules", table, "--json", "--selection", "roulette", "--cv", 2).json
    assert [rule["text"] for rule in found["rules"]] == [RULE, "ELSE poisonous"]
    assert sum(rule["coverage"] for rule in found["rules"]) == 300
    assert (found["target"], found["ignored"], found["complete"]) == ("kind", ["id"], True)
    assert found["held_out"]["accuracy"] > 0.95 > found["held_out"]["majority"]


def test_no_compact_lists_the_population(cli, table):
    assert len(cli("rules", table, "--json", "--no-compact", "--trials", 3000).json["rules"]) > 20


def test_select_learns_from_the_chosen_features_alone(cli, table):
    found = cli("rules", table, "--select", "--json", "--trials", 3000, "--out", "m.json").json
    assert found["selected"] == ["odor", "weight"]
    assert found["rules"][0]["text"] == RULE
    assert load_model("m.json").predict({"odor": ["anise"], "weight": [3]}) == ["edible"]


def test_max_loss_trades_accuracy_for_fewer_features(cli, table):
    found = cli("rules", table, "--select", "--max-loss", 0.3, "--json", "--trials", 3000).json
    assert len(found["selected"]) == 1


def test_a_time_limit_says_that_the_model_is_partial(cli, table):
    status, out, err = cli(
        "rules", table, "--time-limit", 0.1, "--trials", 10**9, "--out", "m.json"
    )
    assert (status, "(partial)" in out, "time limit" in err) == (0, True, True)
    assert "partial" in cli("predict", "m.json", table).err


def test_ctrl_c_prints_and_saves_the_model_so_far(cli, table, monkeypatch):
    def interrupt(_training):
        raise KeyboardInterrupt

    monkeypatch.setattr(training.Training, "_has_stalled", interrupt)
    status, out, _ = cli("rules", table, "--out", "m.json")
    assert (status, "(partial)" in out, "THEN edible" in out) == (130, True, True)
    assert not load_model("m.json").complete_


def test_predict_matches_columns_by_name_and_tells_of_unseen_categories(cli, model):
    found = cli("predict", model, new_rows(), "--json", "--explain").json
    assert found["predictions"] == ["edible", "poisonous", "poisonous"]
    assert found["explanations"] == [[RULE], ["ELSE poisonous"], ["ELSE poisonous"]]
    assert any("never saw 'rose' in 'odor'" in notice for notice in found["notices"])
    assert found["accuracy"] is None


def test_predict_scores_the_rows_that_have_a_class(cli, model):
    rows = new_rows(kind=["edible", "edible", ""])
    assert "50.0% right" in cli("predict", model, rows).out


def test_predict_writes_identifiers_beside_the_predictions(cli, model):
    assert cli("predict", model, new_rows(), "--out", "out.csv", "--explain").status == 0
    written = pd.read_csv("out.csv", dtype=str)
    assert written.columns.tolist() == [
        *("id", "prediction", "probability", "rule"),
        *("probability_edible", "probability_poisonous", "rule_number", "height", "cap"),
    ]
    assert written["id"].tolist() == ["007", "008", "'=9"]
    assert written["rule"][0] == RULE


def test_a_model_from_an_array_takes_columns_by_position(cli, table):
    XCSClassifier(random_state=0).fit([[0, 5], [1, 5]] * 5, [3, 4] * 5).save("m.json")
    pd.DataFrame({"a": [1, 0], "b": 5}).to_csv("new.csv", index=False)
    assert cli("predict", "m.json", "new.csv", "--json").json["predictions"] == [4, 3]
    XCSClassifier(random_state=0).fit([["1.1"], ["1.10"], ["x"]] * 9, [3, 4, 3] * 9).save("m.json")
    Path("new.csv").write_text("class,a\n4,1.10\n3,1.1\n")
    assert cli("predict", "m.json", "new.csv", "--json").json["predictions"] == [4, 3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rules table.csv --max-loss 0.1", "steer --select"),
        ("rules table.csv --select --max-loss -1", "--max-loss must"),
        ("rules table.csv --selection best", "selection must be one of"),
        ("rules table.csv --population 0", "--population must be"),
        ("rules table.csv --set learning_rat=1", "Did you mean 'learning_rate'"),
        ("rules table.csv --ignore oder", "Did you mean 'odor'"),
        ("rules table.csv --cv 1", "--cv must be"),
        ("rules table.csv --out table.csv", "would overwrite"),
        ("predict model.json sklearn:iris", "needs the columns 'odor' and 'weight'"),
        ("predict table.csv table.csv", "not a parsimon model"),
        ("predict model.json table.csv --out model.json", "would overwrite"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, model, arguments, message):
    status, out, err = cli(*arguments.split())
    assert (status, out) == (2, "")
    assert message in err


def test_none_stays_a_category_among_new_rows_that_look_numeric(cli, tmp_path):
    rows = "None,safe\n2,risky\nmany,risky\n,risky\n" * 20
    (tmp_path / "old.csv").write_text("allergies,outcome\n" + rows)
    (tmp_path / "new.csv").write_text("allergies,ward\nNone,a\n2,b\n")
    cli("rules", tmp_path / "old.csv", "--out", tmp_path / "model.json")
    result = cli("predict", tmp_path / "model.json", tmp_path / "new.csv", "--json").json
    assert result["predictions"] == ["safe", "risky"]
