import csv
import json
import os
import signal
import subprocess

import pytest

from parsimon import minimal_hitting_sets
from parsimon.storage.partial import PARTIAL_LINE
from tests.programs import start, wait_until
from tests.testors.matrices import random_family, write_family

TABLE = "fever,cough,rash,illness\nyes,yes,no,flu\nyes,no,yes,measles\nno,yes,no,cold\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "ward.csv").write_text(TABLE)
    return tmp_path / "ward.csv"


@pytest.fixture
def endless(tmp_path):
    return write_family(tmp_path / "endless.txt", random_family(300, 110, 0.2))


def test_json(cli, table):
    result = cli("testors", table, "--json").json
    assert result.pop("search_seconds") > 0
    assert result == {
        "count": 2,
        "complete": True,
        "by_size": {"2": 2},
        "core": ["fever"],
        "weights": {"fever": 1.0, "cough": 0.5, "rash": 0.5},
        "shortest": [["fever", "cough"], ["fever", "rash"]],
        "basic_matrix": {"rows": 2, "columns": 3},
        "target": "illness",
        "ignored": [],
        "bins": {},
        "notices": [],
        "unseparated": {"pairs": 0, "rows": []},
    }
    assert "by_size" not in cli("testors", table, "--count", "--json").json


def test_plain_output(cli, table):
    lines = cli("testors", table).out.splitlines()
    assert lines[0].endswith("3 rows, 3 classes in 'illness'")
    assert {"2 typical testors", "  fever, rash", "In every set (the core): fever"} <= set(lines)


def test_unseparated_rows_are_those_of_the_file(cli, table):
    table.write_text(TABLE + "yes,yes,no,cold\n")
    result = cli("testors", table, "--json").json
    assert result["unseparated"] == {"pairs": 1, "rows": [2, 5]}
    assert "rows 2 and 5" in result["notices"][0]


def test_a_limit_says_partial_and_exits_0(cli, endless, tmp_path):
    outcome = cli("hitting-sets", endless, "--limit", 12, "--out", tmp_path / "sets")
    assert outcome.status == 0
    assert "PARTIAL: --limit" in outcome.out
    assert len((tmp_path / "sets").read_text().splitlines()) == 12
    assert "PARTIAL: --time-limit" in cli("hitting-sets", endless, "--time-limit", 0.01).out


def test_odd_names_stay_text_and_can_be_read_back(cli, tmp_path):
    names = ["two words", "a\ttab", 'a "quote"', "[red]x\x1b[0m", "größe"]
    with (tmp_path / "odd.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([[*names, "y"], [*"00000a"], [*"11000b"], [*"00111b"]])
    outcome = cli("testors", tmp_path / "odd.csv", "--out", tmp_path / "sets")
    assert "[red]x\\x1b[0m" in outcome.out
    with (tmp_path / "sets").open(newline="", encoding="utf-8") as file:
        sets = sorted(csv.reader(file, delimiter="\t"))
    assert sets == sorted([one, other] for one in names[:2] for other in names[2:])
    dual = cli("hitting-sets", tmp_path / "sets", "--json").json
    assert set(dual["shortest"][0]) == set(names[:2])
    assert dual["by_size"] == {"2": 1, "3": 1}


def test_a_file_for_a_spreadsheet_holds_no_formula(cli, tmp_path):
    (tmp_path / "family").write_text("=A1\n-x\n-5\n")
    for name, line in [("sets.tsv", "-5\t'-x\t'=A1\n"), ("sets.txt", "-5\t-x\t=A1\n")]:
        cli("hitting-sets", tmp_path / "family", "--out", tmp_path / name)
        assert (tmp_path / name).read_text() == line
        assert list(cli("hitting-sets", tmp_path / name, "--json").json["weights"]) == [
            "-5",
            "-x",
            "=A1",
        ]


def test_a_long_listing_equals_the_iterator(cli, tmp_path):
    family = random_family(12, 130, 0.6)
    cli("hitting-sets", write_family(tmp_path / "family", family), "--out", tmp_path / "sets")
    lines = (tmp_path / "sets").read_text().splitlines()
    assert len(lines) > 100_000
    assert sorted(lines) == sorted(
        "\t".join(map(str, each)) for each in minimal_hitting_sets(family)
    )


def test_a_matrix(cli, tmp_path):
    (tmp_path / "matrix").write_text("1 1 0\n0 1 1\n")
    assert cli("hitting-sets", tmp_path / "matrix", "--matrix", "--json").json["count"] == 2


def test_a_count_of_any_length(cli, tmp_path):
    family = write_family(tmp_path / "family", [range(10 * j, 10 * j + 10) for j in range(4400)])
    assert f'"count": 1{"0" * 4400},' in cli("hitting-sets", family, "--count", "--json").out


def test_an_estimate_in_words_and_as_a_plot(cli, endless, tmp_path):
    text = cli("hitting-sets", endless, "--estimate", "--plot", tmp_path / "w.svg").out
    assert all(words in text for words in ("95% interval", "Rank", "####", "(the core): none"))
    assert "with 95% intervals" in (tmp_path / "w.svg").read_text()
    cli("hitting-sets", endless, "--limit", 1, "--plot", tmp_path / "w.svg")
    assert "PARTIAL" in (tmp_path / "w.partial.svg").read_text()


def test_a_partial_search_claims_only_what_is_true(cli, tmp_path):
    family = write_family(tmp_path / "family", random_family(60, 45, 0.4))
    text = cli("hitting-sets", family, "--limit", 50).out
    assert all(words in text for words in ("shortest found", "(the core): none", "Estimated"))
    assert "In no set" not in text
    result = cli("hitting-sets", family, "--limit", 50, "--json").json
    assert (result["core"], result["shortest"]) == ([], [])
    assert result["weights"] == result["estimate"]["weights"]
    whole = cli("hitting-sets", family, "--json").json
    assert result["weights"] == pytest.approx(whole["weights"], abs=0.05)


def test_without_a_matrix_nothing_is_claimed(cli):
    result = cli("testors", "sklearn:digits", "--time-limit", 0, "--json").json
    assert (result["core"], result["weights"], result["estimate"]) == (None, {}, None)


def test_a_long_search_shows_an_estimate_and_goes_on(cli, endless, monkeypatch):
    monkeypatch.setattr("parsimon.testors.running.gauge._QUIET_SECONDS", 0)
    monkeypatch.setattr("parsimon.testors.running.gauge._LONG_SECONDS", 1e-6)
    outcome = cli("hitting-sets", endless, "--limit", 2_000_000, "--count", "--json")
    assert outcome.err.count("Estimated share") == 1
    assert outcome.json["count"] == 2_000_000


def test_a_sample_is_printed_or_written(cli, table, endless, tmp_path):
    result = cli("testors", table, "--sample", 5, "--json").json
    assert sorted(result["sample"]) == [["fever", "cough"], ["fever", "rash"]]
    assert "all of them" in result["notices"][0]
    result = cli("hitting-sets", endless, "--sample", 3, "--out", tmp_path / "s", "--json").json
    assert [line.split() for line in (tmp_path / "s").read_text().splitlines()] == result["sample"]


@pytest.mark.parametrize("command", ["testors", "keys"])
def test_the_basic_matrix_reads_back_with_its_names(cli, tmp_path, command):
    whole = cli(command, "sklearn:iris", "--json").json
    cli(command, "sklearn:iris", "--max-size", 1, "--matrix-out", tmp_path / "m.dat")
    with (tmp_path / "m.dat.names").open() as file:
        names = [name for [name] in csv.reader(file)]
    again = cli("hitting-sets", tmp_path / "m.dat", "--json").json
    assert again["basic_matrix"]["rows"] == whole["basic_matrix"]["rows"]
    assert [[names[int(item)] for item in each] for each in again["shortest"]] == whole["shortest"]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (TABLE, ["--target", "ilness"], "'illness'"),
        ("a,y\n1,p\n2,p\n", [], "only one class"),
        ("a,y\n", [], "no rows"),
        ("a,b,y\n1,2,p\n3,4,q\n1,q\n5,6,q\n", [], "ow 4"),
        (TABLE, ["--method", "fast"], "--method"),
        (TABLE, ["--limit", "0"], "--limit"),
        (TABLE, ["--out", "ward.csv"], "overwrite"),
        (TABLE, ["--checkpoint", "ward.csv"], "overwrite"),
        (TABLE, ["--out", "same", "--checkpoint", "same"], "overwrite"),
        (TABLE, ["--out", "nowhere/sets"], "no folder"),
        (TABLE, ["--out", "-", "--json"], "standard output"),
        (TABLE, ["--out-parts", "parts", "--limit", "1"], "--limit"),
        (TABLE, ["--sample", "0"], "--sample"),
        (TABLE, ["--sample", "1", "--limit", "1"], "--limit"),
        (TABLE, ["--estimate", "--seed", "-1"], "--seed"),
        (TABLE, ["--plot", "w.png", "--count"], "--count"),
        (TABLE, ["--plot", "w.gif"], ".svg"),
        (TABLE, ["--matrix-out", "ward.csv"], "overwrite"),
        (TABLE, ["--matrix-out", "m", "--out", "m.names"], "overwrite"),
    ],
)
def test_bad_input_is_named(cli, table, monkeypatch, text, options, cause):
    monkeypatch.chdir(table.parent)
    table.write_text(text)
    outcome = cli("testors", table, *options)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err
    assert table.read_text() == text


def test_an_empty_set_and_a_missing_file_are_named(cli, tmp_path):
    (tmp_path / "family").write_text("a b\n\nc\n")
    assert "Line 2" in cli("hitting-sets", tmp_path / "family").err
    assert "absent.csv" in cli("testors", tmp_path / "absent.csv").err


def test_ctrl_c_prints_the_partial_result(endless, tmp_path):
    def interruptible():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    out = tmp_path / "sets.txt"
    out.write_text("whole\n")
    with start("hitting-sets", endless, "--out", out, "--json", preexec_fn=interruptible) as run:
        wait_until(lambda: any(draft.stat().st_size > 4e7 for draft in tmp_path.glob("*.partial")))
        run.send_signal(signal.SIGINT)
        result = json.loads(run.communicate(timeout=60)[0])
    assert (run.returncode, result["complete"]) == (130, False)
    assert out.read_text() == "whole\n"
    assert result["out"] == str(tmp_path / "sets.partial.txt")
    sets = (tmp_path / "sets.partial.txt").read_bytes()
    assert sets.count(b"\n") - 1 == result["count"] > 0
    assert sets.endswith(PARTIAL_LINE.encode())


def test_a_closed_pipe_ends_quietly(endless, cli):
    cli("hitting-sets", endless, "--limit", 1, "--out", os.devnull)
    with start("hitting-sets", endless, "--out", "-") as run:
        assert "\t" in run.stdout.readline()
        run.stdout.close()
        assert run.stderr.read() == ""


def test_a_full_disk_leaves_the_earlier_file_whole(endless, tmp_path, cli):
    resource = pytest.importorskip("resource")
    out = tmp_path / "sets"
    cli("hitting-sets", endless, "--limit", 3, "--out", out)
    before = out.read_bytes()

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    with start("hitting-sets", endless, "--out", out, preexec_fn=small_disk) as run:
        assert f"Cannot write {out}" in run.communicate(timeout=60)[1]
    assert run.returncode == 2
    assert out.read_bytes() == before
    assert sorted(tmp_path.iterdir()) == [endless, out]


def test_a_second_process_compiles_nothing(cli, table):
    cli("testors", table)
    with start("testors", table, stdout=subprocess.DEVNULL) as run:
        assert run.communicate(timeout=120)[1] == ""
