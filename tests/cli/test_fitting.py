"""Held-out figures hold, whichever command gives them."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.noise import NOISES


@pytest.fixture
def run(cli, tmp_path):
    def on(frame, command, *options):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return cli(command, tmp_path / "table.csv", "--cv", 5, *options)

    return on


@pytest.mark.parametrize("command", ["rules", "scorecard"])
@pytest.mark.parametrize("noise", ["repeated", "grouped"])
def test_repeats_of_noise_are_not_taken_for_skill(run, command, noise):
    held_out = run(NOISES[noise](np.random.default_rng(0)), command, "--json").json["held_out"]
    assert (held_out["split"], held_out["better_than_chance"]) == ("groups", False)


def test_the_grouping_can_be_turned_off(run):
    frame = NOISES["grouped"](np.random.default_rng(0))
    held_out = run(frame, "scorecard", "--no-group", "--json").json["held_out"]
    assert (held_out["split"], held_out["better_than_chance"]) == ("rows", True)


def test_a_link_that_fades_with_time_is_noticed_and_can_be_measured(run):
    random, days = np.random.default_rng(0), pd.date_range("2020-01-01", periods=400)
    x = random.normal(size=400).round(2)
    y = np.where(np.arange(400) < 320, x, random.normal(size=400)) > 0
    frame = pd.DataFrame({"day": days, "x": x, "y": y}).sample(frac=1, random_state=0)
    assert "use --order-by day" in run(frame, "scorecard").err
    assert "harder" not in run(frame.assign(y=frame.x > 0), "scorecard").err
    outcome = run(frame, "scorecard", "--order-by", "day")
    assert "5 folds that learn only from earlier rows by 'day'" in outcome.out


def test_a_leak_is_named(run):
    random = np.random.default_rng(0)
    y = random.random(200) < 0.4
    frame = pd.DataFrame({"x": random.normal(size=200), "cause": np.where(y, "a", "b"), "y": y})
    outcome = run(frame, "scorecard", "--json")
    assert outcome.json["leaks"] == ["cause"]
    assert "'cause' alone all but gives 'y' away" in outcome.err
