import json
import re
import shutil
from html import escape

import numpy as np
import pandas as pd
import pytest

from parsimon.report.study import stability
from parsimon.report.study import steps as study
from parsimon.wording import percent

SCRIPT = "<script>alert(1)</script>"
IMAGE = "<img src=x onerror=alert(2)>"
QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(stability, "RESAMPLES", 2)


@pytest.fixture
def frame():
    """The class follows the column named like a script. One of its values reads as an image."""
    rng = np.random.default_rng(0)
    ill = np.arange(120) % 3 == 0
    return pd.DataFrame(
        {
            SCRIPT: np.where(ill, IMAGE, "plain"),
            "long_" * 30: rng.normal(size=120) + ill,
            "$x^{": rng.normal(size=120),
            "<b>state</b>": np.where(ill, "<i>ill</i>", "well"),
        }
    )


@pytest.fixture
def run(cli, tmp_path):
    """Report on a frame; gives the outcome and the path of the page."""

    def report(frame, *options):
        table, page = tmp_path / "table.csv", tmp_path / "report.html"
        frame.to_csv(table, index=False)
        return cli("report", table, "--out", page, *options), page

    return report


@pytest.fixture
def tab():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        # The page's own policy is lifted, so that only its escaping and its content are tested.
        yield browser.new_page(viewport={"width": 360, "height": 700}, bypass_csp=True)
        browser.close()


def test_in_a_browser_the_page_is_whole_fits_a_phone_and_keeps_text_as_text(run, frame, tab):
    outcome, page = run(frame, "--json")
    assert (outcome.json["features"], outcome.json["complete"]) == ([SCRIPT], True)
    requests, dialogs = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
    tab.goto(page.as_uri())

    assert (requests, dialogs) == ([page.as_uri()], [])
    assert tab.locator("script, img").count() == 0
    assert tab.inner_text("h1") == "1 of 3 features predicts <b>state</b>"
    assert tab.locator(".features li").all_inner_texts() == [f"{SCRIPT} a likely leak"]
    assert f"The column '{SCRIPT}' alone all but gives" in tab.inner_text("#cautions")
    assert tab.inner_text(".result strong") == "100%"
    assert "Most common class\t\n66.7%" in tab.inner_text(".result")
    sections = tab.eval_on_selector_all("section", "all => all.map(each => each.id)")
    assert sections == ["model", "confusion", "curve", "alternatives", "stability", "method"]
    assert tab.locator("#curve svg, #confusion svg").count() == 2
    assert tab.locator("#alternatives tbody th").all_inner_texts() == [SCRIPT]
    assert f"IF {SCRIPT} = " in tab.inner_text("#model")
    assert tab.locator(".confusion td").all_inner_texts() == ["40", "0", "0", "80"]
    assert "<i>ill</i>" in tab.inner_text(".confusion")
    assert "testor" not in tab.inner_text("body")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_the_clinic_gets_a_few_real_features_that_hold_up(cli, data, tmp_path):
    result = cli("report", data / "tables/clinic.csv", "--out", tmp_path / "r.html", "--json").json
    assert len(result["features"]) <= 6
    assert {"patient_id", "smoker", "site"}.isdisjoint(result["features"])
    assert result["accuracy"] >= 0.92
    assert result["accuracy"] > result["accuracy_random"] > result["accuracy_majority"]
    assert result["better_than_chance"]


def test_on_wine_it_is_within_two_points_of_all_features(cli, tmp_path):
    result = cli("report", "sklearn:wine", "--out", tmp_path / "r.html", "--json").json
    assert len(result["features"]) < 13
    assert result["accuracy"] >= result["accuracy_all"] - 0.02


def test_the_saved_model_is_the_one_shown_and_tested(run, cli, tmp_path):
    random, model, test = np.random.default_rng(0), tmp_path / "model.json", tmp_path / "test.csv"
    rows = pd.DataFrame(random.normal(size=(400, 3)).round(2), columns=["a", "b", "c"])
    rows["y"] = np.where(rows.a + rows.b + random.normal(0, 0.5, 400) > 1.3, "ill", "well")
    rows[200:].to_csv(test, index=False)
    outcome, page = run(
        rows[:200], "--model", model, "--test", test, "--error-cost", "ill=4", "--json"
    )
    result, text = outcome.json, page.read_text()
    assert result["test"].items() <= cli("evaluate", model, test, "--json").json.items()
    rows[result["features"]].to_csv(test, index=False)
    assert len(cli("predict", model, test, "--json").json["predictions"]) == 400
    assert result["model"]["kind"] == "scorecard"
    assert all(escape(t["text"].split(" ADD ")[0]) in text for t in result["model"]["terms"])
    held_out, header = result["held_out"], text[text.index("<header") : text.index("</header>")]
    shares = (percent(held_out[key]["ill"]) for key in ("recall", "specificity"))
    leading = [*shares, f"{held_out['cost']:.3f}", f"{held_out['auc']:.3f}"]
    assert re.findall("<strong>(.*?)</strong>", header) == leading
    assert "ROC for" in header
    assert "Calibration" in header


def test_control_characters_do_not_reach_the_page(run, frame):
    frame = frame.replace({"plain": "a\x1bb", "<i>ill</i>": "i\x07ll\u202e"})
    frame.columns = ["x\x01", "y\x7f", "z", "state\x02"]
    text = run(frame, "--positive", "i\x07ll\u202e")[1].read_text()
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f\u202e]", text)
    assert r"x\x01" in text


def test_shuffled_labels_are_said_to_be_chance(run, frame):
    frame["<b>state</b>"] = np.random.default_rng(1).permutation(frame["<b>state</b>"])
    outcome, page = run(frame)
    assert outcome.out.startswith("Nothing predicts '<b>state</b>' better than chance.")
    assert "<h1>Nothing predicts" in page.read_text()
    assert "This is not a recommendation" in page.read_text()


def test_a_group_stops_a_subject_from_being_recognised(run):
    rng, subject = np.random.default_rng(0), np.arange(30).repeat(4)
    frame = pd.DataFrame({"who": subject, "size": rng.normal(size=30)[subject], "y": subject % 2})
    options = ("--classifier", "tree", "--json")
    assert run(frame, "--ignore", "who", "--no-group", *options)[0].json["better_than_chance"]
    outcome, page = run(frame, "--group", "who", *options)
    assert (outcome.json["better_than_chance"], outcome.json["ignored"]) == (False, ["who"])
    assert "a decision tree" in page.read_text()


def test_costs_are_shown_and_a_short_time_limit_marks_what_is_partial(run, frame, tmp_path):
    costs = tmp_path / "costs.csv"
    pd.DataFrame({"feature": frame.columns[:3], "cost": [2.5, 90, 70]}).to_csv(costs, index=False)
    outcome, page = run(frame, "--costs", costs, "--time-limit", 0.001, "--json")
    assert (outcome.json["complete"], outcome.json["cost"]) == (False, 2.5)
    assert "at a cost of 2.5" in page.read_text()
    assert outcome.json["held_out_features"] == [outcome.json["features"]]
    assert "tested on the other 24" in page.read_text()
    assert "tested on the other 24" in outcome.err


def test_ctrl_c_still_writes_the_answer(run, frame, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(study, "with_all_features", interrupt)
    outcome, page = run(frame, "--json")
    assert (outcome.status, json.loads(outcome.out)["complete"]) == (130, False)
    assert "The run was interrupted" in page.read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--group", "nobody"), "no column 'nobody'"),
        (("--classifier", "oracle"), "--classifier must be one of"),
        (("--time-limit", 0), "--time-limit"),
        (("--seed", -1), "seed"),
        (("--jobs", 0), "--jobs"),
        (("--scoring", "r2"), "--scoring"),
        (("--min-recall", 2), "--min-recall"),
        (("--task", "regression"), "must hold finite numbers"),
        (("--test", "absent.csv"), "absent.csv"),
        (("--model", "absent/model.json"), "absent"),
        (("--forbid", SCRIPT, "--forbid", "long_" * 30, "--forbid", "$x^{"), "--forbid"),
    ],
)
def test_bad_options_are_named_and_write_nothing(run, frame, options, message):
    outcome, page = run(frame, *options)
    assert (outcome.status, page.exists()) == (2, False)
    assert message in outcome.err


def test_a_binned_card_is_plotted_and_its_names_stay_text(run, frame):
    options = "--style", "binned", "--require", "$x^{", "--monotone", f"{'long_' * 30}=up"
    outcome, page = run(frame, *options, "--json")
    assert outcome.json["model"]["kind"] == "scorecard"
    assert "$x^{ (IV 0." in page.read_text()
    assert SCRIPT not in page.read_text()
    assert IMAGE not in page.read_text()
