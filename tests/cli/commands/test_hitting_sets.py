import json

import numpy as np
import pytest

from parsimon.testors.selection.covering import linear_program

PACE = "c a path\np hs 4 3\n1 2\nc its middle\n2 3\n3 4\n"
OR_LIBRARY = " 3 4\n 1 5 5\n 1\n 2 1 2\n 2\n 2 3\n 2 3 4\n"


@pytest.fixture
def family(tmp_path):
    return tmp_path / "family.txt"


@pytest.mark.parametrize("text", [PACE, PACE.replace("\n", "\r\n"), f"\ufeff{PACE}\n\n"])
def test_pace_is_known_by_its_header(cli, family, text):
    family.write_bytes(text.encode())
    assert cli("hitting-sets", family, "--count", "--json").json["count"] == 3
    result = cli("hitting-sets", family, "--smallest", "--top", 2, "--json").json
    assert [each["features"] for each in result["best"]] == [["1", "3"], ["2", "3"]]
    assert (result["optimal"], result["lower_bound"]) == (True, 2)


def test_costs_come_from_or_library_unless_a_file_gives_them(cli, family, tmp_path):
    family.write_text(OR_LIBRARY)
    command = "hitting-sets", family, "--format", "or-library", "--smallest", "--json"
    assert cli(*command).json["best"][0]["cost"] == 6
    (costs := tmp_path / "costs.csv").write_text("item,cost\n1,9\n3,9\n")
    [best] = cli(*command, "--costs", costs, "--default-cost", 0.5).json["best"]
    assert (best["features"], best["cost"]) == (["2", "4"], 1)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("p hs 4 3\n1 2\n", [], "states 3 sets"),
        ("p hs 2 1\n1 3\n", [], "numbered from 1 to 2"),
        ("p ds 2 1\n1 2\n", [], "p hs ITEMS SETS"),
        (OR_LIBRARY + "7", ["--format", "or-library"], "too many numbers"),
        (PACE, ["--top", 2], "need --smallest"),
        (PACE, ["--smallest", "--count"], "does not go with --count"),
    ],
)
def test_bad_input_is_named(cli, family, text, options, cause):
    family.write_text(text)
    outcome = cli("hitting-sets", family, *options)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


def test_ctrl_c_among_the_linear_programs_gives_the_best_so_far(cli, family, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    edges = np.random.default_rng(0).integers(0, 200, (700, 2)).astype(str)
    family.write_text("".join(f"{one} {other}\n" for one, other in edges))
    monkeypatch.setattr(linear_program._PseudoCosts, "note", interrupt)
    outcome = cli("hitting-sets", family, "--smallest", "--json")
    result = json.loads(outcome.out)
    [best] = result["best"]
    assert (outcome.status, result["optimal"]) == (130, False)
    assert result["lower_bound"] < best["cost"]
    assert np.isin(edges, best["features"]).any(axis=1).all()
