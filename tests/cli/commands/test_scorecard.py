"""The options that give a card its form."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def run(cli, tmp_path):
    random = np.random.default_rng(0)
    debt, weight = random.integers(1, 100, 600), random.integers(1, 4, 600)
    outcome = np.where(random.random(600) < debt / 150, "bad", "good")
    debt[:60] = 0
    frame = pd.DataFrame({"debt": debt, "age": random.permutation(debt), "w": weight, "y": outcome})
    frame.to_csv(tmp_path / "loans.csv", index=False)
    return lambda options: cli("scorecard", tmp_path / "loans.csv", *options.split())


def test_a_binned_card_has_an_entry_a_bin_and_counts_rows_by_their_weights(run, tmp_path):
    card = run("--style binned --scale 600:50:20 --special debt=0 --weights w --json").json
    bins = [each for each in card["terms"] if each["column"] == "debt"]
    assert bins[-1]["tests"] == ["debt = 0"]
    assert sum(each["coverage"] for each in bins) == pd.read_csv(tmp_path / "loans.csv").w.sum()
    assert (card["positive"], card["points_for"]) == ("bad", "good")
    assert card["cutoff"] == 487  # even odds are 20 * log2(50) = 112.9 points below 600


def test_a_bedside_score_prints_the_risk_of_each_total(run):
    card = run("--max-points 3 --require age --json").json
    assert card["reads"][:2] == ["debt", "age"]
    assert sum(each["rows"] for each in card["risks"]) == 600
    assert "95% interval" in run("--max-points 3").out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--monotone debt", "--monotone takes NAME=up"),
        ("--special debt", "--special takes NAME=VALUE"),
        ("--max-points 5 --scale 600:50:20", "Leave out --scale"),
    ],
)
def test_a_bad_form_is_refused(run, options, message):
    outcome = run(options)
    assert (outcome.status, message in outcome.err) == (2, True)
