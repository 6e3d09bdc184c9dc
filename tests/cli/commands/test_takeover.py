import csv
from dataclasses import asdict
from itertools import islice

import pytest
from pytest import approx

from parsimon import takeover
from parsimon.takeover.contest import DEFAULT_GOAL, Contest
from parsimon.takeover.experiment import Experiment


def read_rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def interrupt_after(monkeypatch, runs):
    """Press Ctrl-C once `runs` runs have ended, over all experiments."""
    traces, allowance = Experiment.traces, iter(range(runs))

    def interrupted(experiment, _jobs):
        granted = len(list(islice(allowance, experiment.runs)))
        yield from list(traces(experiment, 1))[:granted]
        if granted < experiment.runs:
            raise KeyboardInterrupt

    monkeypatch.setattr(Experiment, "traces", interrupted)


def test_time_gives_the_three_models(cli):
    result = cli("takeover", "time", "--selection", "roulette", "--rho", 0.9, "--json").json
    found = result["time"], result["extinction_probability"], result["expected_time"]
    assert found == approx((87307.27715, 0.3486784401, 82441.79735))
    assert "34.9%" in cli("takeover", "time", "--rho", 0.9).out


def test_the_defaults_are_the_librarys(cli):
    settings = cli("takeover", "time", "--json").json["settings"]
    assert settings == {**asdict(Contest()), "p": DEFAULT_GOAL}


def test_every_option_reaches_the_model(cli):
    settings = {"n": 500, "p0": 0.1, "p": 0.9, "rho": 0.3, "rho_m": 0.5, "niches": 2}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    for more, extra in ((["--corrected"], {"corrected": True}), (["--s=4"], {"s": 4})):
        result = cli("takeover", "time", *flags, *more, "--json").json
        assert result["time"] == takeover.time(**settings, **extra)


@pytest.mark.parametrize(
    ("flags", "nulls"),
    [
        ("--rho 1", {"time"}),
        ("--s 1", {"time"}),
        ("--p 1", {"time"}),
        ("--n 10", {"expected_time"}),
        ("--n 100000000", {"extinction_probability", "expected_time"}),
        ("--niches 3 --s 2", {"time", "extinction_probability", "expected_time"}),
    ],
)
def test_each_null_has_a_reason(cli, flags, nulls):
    result = cli("takeover", "time", *flags.split(), "--json").json
    assert {key for key, value in result.items() if value is None} == nulls
    assert result["reasons"].keys() == nulls
    text = cli("takeover", "time", *flags.split()).out
    assert all(reason in text for reason in result["reasons"].values())


def test_compare_advises_in_words_and_in_json(cli):
    flags = ("takeover", "compare", "--rho", 0.9, "--risk", 0.0001)
    result = cli(*flags, "--json").json
    assert (result["smallest_tournament"], result["roulette"]["smallest_population"]) == (3, 8750)
    assert "a tournament of at least 3" in cli(*flags).out
    assert "no tournament is enough" in cli("takeover", "compare", "--rho", 1).out


def test_simulate_writes_the_librarys_curve(cli, tmp_path):
    out, plot = tmp_path / "curve.csv", tmp_path / "curve.svg"
    flags = ("takeover", "simulate", "--s", 3, "--runs", 4, "--seed", 7, "--deletion", "vote")
    result = cli(*flags, "--out", out, "--plot", plot, "--json").json
    expected = takeover.simulate(s=3, runs=4, seed=7, deletion="vote").rows()
    assert result["curve"] == expected
    assert [{name: float(cell) for name, cell in row.items()} for row in read_rows(out)] == expected
    assert "mean of 4 runs" in plot.read_text()
    assert "0% of 4 runs lost the best rule" in cli(*flags).out


def test_an_interrupted_simulation_says_that_it_is_partial(cli, monkeypatch, tmp_path):
    interrupt_after(monkeypatch, 3)
    outcome = cli("takeover", "simulate", "--plot", tmp_path / "curve.svg", "--json")
    assert outcome.status == 130
    assert '"runs": 3, "complete": false' in outcome.out
    assert "only 3 of 50 runs" in (tmp_path / "curve.svg").read_text()
    assert "no result" in cli("takeover", "simulate").err


def test_figures_writes_six_plots_with_their_data(cli, tmp_path):
    folder = tmp_path / "new" / "figures"
    assert cli("takeover", "figures", "--out", folder, "--runs", 2, "--json").json["complete"]
    for number, curves in enumerate([4, 8, 4, 3, 6, 6], 1):
        assert (folder / f"figure-{number}.png").read_bytes().startswith(b"\x89PNG")
        rows = read_rows(folder / f"figure-{number}.csv")
        assert len({(row["panel"], row["rho"], row["s"]) for row in rows}) == curves


def test_interrupted_figures_keep_those_that_are_drawn(cli, monkeypatch, tmp_path):
    interrupt_after(monkeypatch, 9)
    outcome = cli("takeover", "figures", "--out", tmp_path, "--runs", 2)
    assert outcome.status == 130
    assert "only 1 of 6" in outcome.err
    assert {path.name for path in tmp_path.iterdir()} == {"figure-1.png", "figure-1.csv"}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("time --rho 1.5", "rho must"),
        ("time --selection rank", "roulette, tournament"),
        ("compare --risk 5", "risk must"),
        ("simulate --plot curve.txt", ".png"),
        ("simulate --out same.png --plot same.png", "overwrite"),
        ("simulate --out missing/curve.csv", "no folder"),
        ("figures --out new --runs 1", "runs must"),
        ("figures --out taken", "it is a file"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(cli, tmp_path, monkeypatch, command, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "taken").touch()
    outcome = cli("takeover", *command.split())
    assert outcome.status == 2
    assert words in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_observe_sets_whole_runs_beside_the_models(cli, tmp_path):
    plot, out = tmp_path / "niches.svg", tmp_path / "niches.csv"
    command = "takeover", "observe", "multiplexer:6", "--runs", 1, "--trials", 12_000
    found = cli(*command, "--plot", plot, "--out", out, "--json").json
    for scheme in ("roulette", "tournament"):
        seen = found[scheme]
        assert 12 <= seen["lasted"] <= 16
        assert 20 < seen["contest"]["n"] < 80
        assert seen["curve"][0]["mean"] < 0.2 < 0.6 < seen["curve"][-1]["mean"]
    assert "its model" in plot.read_text()
    assert len(out.read_text().splitlines()) == 203
    assert "are not known" in cli("takeover", "observe", "parity:13").err
