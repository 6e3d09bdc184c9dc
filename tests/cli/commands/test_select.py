import numpy as np
import pytest

from parsimon import TypicalTestorSelector
from parsimon.testors.selection import api

TABLE = """a,b,c,d,sick
0,0,0,0,no
1,0,1,0,yes
0,1,1,0,yes
0,1,1,1,yes
1,1,1,1,yes
"""


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(TABLE)
    return path


@pytest.fixture
def costs(tmp_path):
    path = tmp_path / "costs.csv"
    path.write_text("feature,cost\na,0.1\nb,0.2\nc,5\nd,1\n")
    return path


def test_json_holds_the_best_sets_and_their_alternatives(cli, table, costs):
    result = cli("select", table, "--costs", costs, "--top", 5, "--curve", "--json").json
    assert result["best"] == [
        {"features": ["a", "b"], "cost": 0.3, "separated": 1},
        {"features": ["c"], "cost": 5, "separated": 1},
    ]
    assert (result["optimal"], result["target"]) == (True, "sick")
    assert result["alternatives"][1] == {
        "feature": "b",
        "separated_without": 0.5,
        "stand_ins": ["c"],
        "nearest": {"c": 1, "d": 0.75},
    }
    assert [(each["cost"], each["separated"]) for each in result["curve"]] == [(0.1, 0.5), (0.3, 1)]


def test_text_says_what_was_asked_and_what_is_proven(cli, table):
    lines = cli("select", table, "--separate", 0.7, "--forbid", "c", "--top", 9).out.splitlines()
    assert lines[:5] == [
        "The 2 smallest sets that separate 70% of the pairs of objects of different 'sick'",
        "Proven optimal. There is no other.",
        "  size  separates  features",
        "     1      75.0%  b",
        "     2      75.0%  a, d",
    ]


def test_out_table_holds_the_best_columns_and_never_replaces_an_input(cli, table, costs, tmp_path):
    out = tmp_path / "out.csv"
    assert cli("select", table, "--require", "a", "--out-table", out).status == 0
    assert out.read_text().splitlines()[:3] == ["a,b,sick", "0,0,no", "1,0,yes"]
    for given in (table, costs):
        assert "overwrite" in cli("select", table, "--costs", costs, "--out-table", given).err
    assert table.read_text() == TABLE


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("a,1\nb,1\nc,1\nd,1\ne,1", "'e'"),
        ("a,1\nb,-2\nc,1\nd,1", "'b'"),
        ("a,1\nb,1\nc,1", "no cost for the feature 'd'"),
    ],
)
def test_a_bad_cost_file_names_the_feature(cli, table, costs, lines, message):
    costs.write_text(f"feature,cost\n{lines}\n")
    outcome = cli("select", table, "--costs", costs)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_time_limit_exits_0_and_says_that_nothing_is_proven(cli):
    outcome = cli("select", "sklearn:breast_cancer", "--top", 900, "--time-limit", 1e-6)
    assert outcome.status == 0
    assert "Not proven optimal" in outcome.out


def test_ctrl_c_prints_the_best_so_far(cli, table, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(api.Search, "run", interrupt)
    outcome = cli("select", table, "--json")
    assert outcome.status == 130
    assert '"features": ["c"]' in outcome.out
    assert '"optimal": false' in outcome.out


def test_a_cost_file_may_price_a_panel_and_leave_the_rest_to_a_default(cli, table, costs):
    costs.write_text("feature,panel,cost\na,blood,3\nb,blood,\n")
    best = cli("select", table, "--costs", costs, "--default-cost", 4, "--top", 2, "--json").json
    assert [(each["features"], each["cost"]) for each in best["best"]] == [
        (["a", "b"], 3),
        (["c"], 4),
    ]


def test_a_target_tolerance_lets_near_targets_look_alike(cli, table):
    table.write_text("a,b,price\n0,0,1.0\n0,1,1.5\n1,0,9.0\n")
    lines = cli("select", table, "--target-tolerance", 0.5).out.splitlines()
    assert lines[0].endswith("objects whose 'price' differs by more than 0.5")
    assert lines[3].split() == ["1", "100%", "a"]
    [best] = cli("select", table, "--target-tolerance", 0.4, "--json").json["best"]
    assert best["features"] == ["a", "b"]


def test_pairs_that_bins_leave_alike_are_not_called_separated(cli, table):
    table.write_text("dose,sick\n" + "".join(f"{at}.5,{at >= 5}\n" for at in range(20)))
    text = cli("select", table, "--bins", 2).out
    assert "50 of the 75 pairs" in text and "66.7%" in text
    assert "every pair" not in text and "100%" not in text
    assert cli("select", table, "--bins", 2, "--json").json["unseparated_pairs"] == 25
    selector = TypicalTestorSelector(separate=1.0, bins=2).fit(
        np.arange(20)[:, None] + 0.5, np.arange(20) >= 5
    )
    assert any("Left out 25 pairs" in notice for notice in selector.notices_)
