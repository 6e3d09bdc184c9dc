import json

import pytest

from parsimon.xcs.single_step.run import SingleStepRun


def test_solve_reports_when_it_stopped_erring(cli):
    found = cli("solve", "multiplexer:6", "--json").json
    assert found["solved_at"] == found["trials"] == found["curve"][-1]["trials"]
    assert found["seconds"] > 0
    assert f"in {found['trials']:,} explore trials" in cli("solve", "multiplexer:6").out


def test_options_reach_the_settings_and_a_limit_exits_0(cli):
    options = "--trials 1500 --population 300 --selection roulette --set ga_subsumption=false"
    found = cli("solve", "parity:9", "--json", "--noise", 0.1, *options.split()).json
    assert (found["solved_at"], found["trials"]) == (None, 1500)
    given = {"population_size": 300, "selection": "roulette", "ga_subsumption": False}
    assert given.items() <= found["settings"].items()


def test_ctrl_c_keeps_the_run_and_its_plot(cli, tmp_path, monkeypatch):
    check = SingleStepRun._check

    def check_then_interrupt(solver):
        check(solver)
        raise KeyboardInterrupt

    monkeypatch.setattr(SingleStepRun, "_check", check_then_interrupt)
    status, out, _ = cli("solve", "multiplexer:20", "--json", "--plot", tmp_path / "curve.svg")
    assert (status, json.loads(out)["trials"], json.loads(out)["complete"]) == (130, 1000, False)
    assert "multiplexer:20, tournament" in (tmp_path / "curve.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mace:4", "no problem 'mace:4'"),
        ("parity:3 --plot curve.doc", "must end in"),
        ("parity:3 --jobs 2", "Add --runs"),
        ("parity:3 --set 5", "NAME=VALUE"),
        ("parity:3 --selection roulette --tournament-size 3", "cannot go with"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, arguments, message):
    status, _, err = cli("solve", *arguments.split())
    assert (status, message in err) == (2, True)
