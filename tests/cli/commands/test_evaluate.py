"""`evaluate` and `export` on the models that `rules` and `scorecard` save."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn import metrics

from parsimon import evaluate, load_model
from tests.models.exported import in_database, in_python

LEARNERS = pytest.mark.parametrize("learner", ["rules --trials 3000", "scorecard"])


def loans(rows, seed):
    random = np.random.default_rng(seed)
    debt, home = random.normal(size=rows).round(2), random.choice(["own", "rent"], rows)
    bad = random.logistic(size=rows) < 2 * debt + (home == "rent") - 2.5
    cells = {"debt": debt, "home": home, "fee": 100 + 30 * debt + random.normal(size=rows)}
    return pd.DataFrame(cells | {"loan": np.where(bad, "bad", "good")})


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans(1000, 0).to_csv("old.csv", index=False)
    loans(2000, 1).to_csv("new.csv", index=False)
    return lambda line: cli(*line.split())


@LEARNERS
def test_figures_are_those_of_scikit_learn(run, learner):
    learnt = run(f"{learner} old.csv --ignore fee --error-cost BAD=5 --cv 2 --out m.json --json")
    found = run("evaluate m.json new.csv --plot plot.svg --json").json
    model, new = load_model("m.json"), loans(2000, 1)
    said, shares, true = model.predict(new), model.predict_proba(new), new["loan"]
    assert found["confusion"] == metrics.confusion_matrix(true, said).tolist()
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(true == "bad", shares[:, 0]))
    assert found["log_loss"] == pytest.approx(metrics.log_loss(true, shares))
    assert found["cost"] == pytest.approx(np.mean((said != true) * np.where(true == "bad", 5, 1)))
    assert found["specificity"]["bad"] == found["recall"]["good"]
    assert found["precision"]["bad"] == metrics.precision_score(true, said, pos_label="bad")
    assert found["intervals"]["auc"][0] < found["auc"] < found["intervals"]["auc"][1]
    assert (found["rows"], found["positive"]) == (2000, "bad")
    assert found["calibration_error"] < 0.06
    parts = "rules" if "rules" in found else "terms"
    assert [each["text"] for each in found[parts]] == [each["text"] for each in learnt.json[parts]]
    assert found.keys() - learnt.json["held_out"].keys() == {
        *("target", parts, "notices", "top", "lift", "gains", "ks", "drift")
    }


@LEARNERS
def test_costs_and_a_least_recall_steer_the_model(run, learner):
    def scores(options):
        assert run(f"{learner} old.csv --ignore fee --out m.json {options}").status == 0
        return run("evaluate m.json new.csv --error-cost bad=8 --json").json

    plain, costly, finding = map(scores, ["", "--error-cost bad=8", "--min-recall 0.9"])
    assert costly["cost"] < 0.8 * plain["cost"]
    assert plain["recall"]["bad"] < 0.7 < 0.85 < finding["recall"]["bad"]
    if learner == "scorecard":
        assert finding["specificity"]["bad"] > 0.5
    else:  # a list flags whole groups, and must not be able to spare the last of them
        model, new = load_model("m.json"), loans(2000, 1)
        risks, flagged = model.predict_proba(new)[:, 0], model.predict(new) == "bad"
        assert not flagged.all()
        assert np.mean(risks[new["loan"] == "bad"] > risks[flagged].min()) < 0.92


@LEARNERS
def test_lift_ks_and_drift_are_the_same_in_python(run, learner):
    run(f"{learner} old.csv --ignore fee --out m.json")
    model, new = load_model("m.json"), loans(2000, 1)
    risk, bad = model.predict_proba(new)[:, 0], (new["loan"] == "bad").to_numpy()
    found = run("evaluate m.json new.csv --top 0.15 --json").json
    # Rows that tie are taken at random, so each counts for the rate among its equals.
    expected = pd.Series(bad).groupby(risk).transform("mean").to_numpy()[np.argsort(-risk)[:300]]
    assert found["lift"] == pytest.approx(expected.mean() / bad.mean())
    assert found["ks"] == pytest.approx(ks_2samp(risk[bad], risk[~bad]).statistic)
    assert max(found["drift"].values()) < 0.05
    result = evaluate(model, new.drop(columns="loan"), new["loan"], top=0.15)
    assert json.loads(json.dumps(result)) == found
    assert evaluate("m.json", new, top=0.15).lift == found["lift"]
    mostly_bad = new[bad | (new.index % 20 == 0)]
    with pytest.warns(UserWarning, match="has clearly moved"):
        assert evaluate(model, mostly_bad).positive == "bad"
    new.assign(debt=12 * new["debt"]).to_csv("moved.csv", index=False)
    assert run("evaluate m.json moved.csv --json").json["drift"]["debt"] > 1
    assert "Column 'debt' has clearly moved" in run("predict m.json moved.csv").err


def test_a_weight_counts_as_copies_and_subjects_widen_the_intervals(run):
    run("scorecard old.csv --ignore fee --out m.json")
    new = loans(300, 1).assign(client_id=range(300), times=[1, 2, 6] * 100)
    new.to_csv("once.csv", index=False)
    new.loc[new.index.repeat(new["times"])].to_csv("often.csv", index=False)
    ways = "", "--no-group", "--group client_id"
    weighted, found, copied, grouped = (
        run(f"evaluate m.json {rest} --json").json
        for rest in ("once.csv --weights times", *(f"often.csv {way}" for way in ways))
    )
    assert found["intervals"] == grouped["intervals"]
    with pytest.warns(UserWarning, match="'client_id' seems to name subjects"):
        assert evaluate("m.json", pd.read_csv("often.csv")).auc == found["auc"]
    for key in ("accuracy", "auc", "lift", "ks"):
        assert weighted[key] == pytest.approx(copied[key])
    assert np.ptp(grouped["intervals"]["auc"]) > 1.5 * np.ptp(copied["intervals"]["auc"])
    page = evaluate("m.json", new, sample_weight="times")._repr_html_()
    assert f"a lift of {weighted['lift']:.2f}" in page
    assert "<img" in page


def test_each_rule_is_scored_on_the_rows_that_it_decides(run):
    run("rules old.csv --ignore fee --trials 3000 --out m.json")
    found, new = run("evaluate m.json new.csv --json").json["rules"], loans(2000, 1)
    first = load_model("m.json").rules_[0]
    assert found[0]["precision"] == (new["loan"][first.matches(new)] == first.label).mean()
    assert sum(each["rows"] for each in found) == 2000


def test_labels_may_be_spelt_otherwise_or_be_new(run):
    run("scorecard old.csv --ignore fee --out m.json")
    expected, new = run("evaluate m.json new.csv --json").json, loans(2000, 1)
    new.assign(loan=new["loan"].str.upper()).rename(columns=str.title).to_csv("upper.csv")
    assert run("evaluate m.json upper.csv --json").json["confusion"] == expected["confusion"]
    new.assign(loan=["lost", "", *new["loan"][2:]]).to_csv("odd.csv", index=False)
    shown = run("evaluate m.json odd.csv")
    assert "has no class 'lost'" in shown.err
    assert "1,999 rows of odd.csv" in shown.out


def test_a_number_is_learnt_predicted_scored_and_exported(run):
    learnt = run("rules old.csv --target fee --trials 500 --cv 2 --out m.json --json").json
    assert "taken as a number" in learnt["notices"][0]
    assert learnt["held_out"]["r2"] > 0.99
    said, new = run("predict m.json new.csv --json").json["predictions"], loans(2000, 1)
    found = run("evaluate m.json new.csv --plot plot.png --json").json
    assert found["r2"] == pytest.approx(metrics.r2_score(new["fee"], said))
    assert found["mae"] == pytest.approx(metrics.mean_absolute_error(new["fee"], said))
    assert found["rmse"] == pytest.approx(metrics.root_mean_squared_error(new["fee"], said))
    exported = in_database("sqlite", run("export m.json --to sql").out, new)
    assert exported["prediction"].tolist() == pytest.approx(said)
    ends = run("predict m.json new.csv --interval 0.9 --json").json["intervals"]
    np.testing.assert_allclose(exported[["low", "high"]], ends)
    assert 0.87 < new["fee"].between(*np.transpose(ends)).mean() < 0.94
    new.assign(fee=["unknown", *new["fee"][1:]]).to_csv("odd.csv", index=False)
    assert run("predict m.json odd.csv --json").json["predictions"] == said


def test_export_writes_a_file_and_predict_passes_other_cells_through(run, tmp_path):
    run("scorecard old.csv --ignore fee --out m.json")
    (tmp_path / "few.csv").write_text("code,home,debt,price\n007,own,3,1.50\n008,rent,-2,2e3\n")
    run("export m.json --out model.py")
    run("predict m.json few.csv --reasons 2 --out out.csv")
    written = pd.read_csv("out.csv", dtype=str)
    assert written[["code", "price"]].to_numpy().tolist() == [["007", "1.50"], ["008", "2e3"]]
    exported = in_python((tmp_path / "model.py").read_text(), pd.read_csv("few.csv"))
    assert exported["prediction"].tolist() == written["prediction"].tolist() == ["bad", "good"]
    assert exported["points"].tolist() == written["points"].astype(int).tolist()
    assert written["reason_1"][0] == "debt"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("scorecard old.csv --target fee", "is continuous"),
        ("scorecard old.csv --error-cost bad", "--error-cost takes CLASS=COST"),
        ("scorecard old.csv --positive bda", "There is no class 'bda'"),
        ("scorecard old.csv --min-recall 90", "--min-recall must be"),
        ("scorecard old.csv --forbid debt", "steer --select"),
        ("rules old.csv --target fee --balanced", "--task classification"),
        ("rules old.csv --max-terms 2", "--task regression"),
        ("evaluate m.json new.csv --target result", "no column 'result'"),
        ("evaluate m.json new.csv --target home", "home"),
        ("evaluate m.json new.csv --top 10", "--top must be a number, above 0, at most 1"),
        ("evaluate m.json new.csv --weights home", "must hold numbers"),
        ("predict m.json new.csv --reasons 0", "--reasons must be a whole number"),
        ("predict m.json new.csv --interval 0.9", "--interval needs a model of a number"),
        ("export m.json --to sql --dialect oracle", "--dialect must be one of sqlite, duckdb"),
        ("export m.json --out model.txt", "Give --to sql or --to python"),
        ("export m.json --to java", "--to must be one of sql, python"),
        ("export m.json --to python --table t", "goes with --to sql"),
    ],
)
def test_bad_input_exits_2_with_its_cause(run, line, message):
    run("scorecard old.csv --ignore fee --out m.json")
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert message in err
