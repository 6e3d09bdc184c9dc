from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsimon import InputError, minimal_keys, read_table, typical_testors
from parsimon.io.reading import encode_exactly
from tests.testors import oracle
from tests.testors.tables import cases

STAFF = """\
badge,name,desk,floor
007,Ann,1,2
7,Bob,1,3
8,Ann,2,3
9,Bob,2,2
"""
CELLS = ["", "1", "1.0", "01", " 1", "NA", "é", "'+x", "longer than eight", "longer than eighT"]
KEYS = [("badge",), ("desk", "floor"), ("name", "desk"), ("name", "floor")]


@pytest.fixture
def staff(tmp_path):
    (tmp_path / "staff.csv").write_text(STAFF)
    return tmp_path / "staff.csv"


@pytest.mark.parametrize("refined", [False, True])
def test_agrees_with_brute_force(refined, request):
    if refined:
        request.getfixturevalue("refining")

    @given(cases(), st.none() | st.integers(1, 4), st.sampled_from([1, 1, 2]))
    def check(case, max_size, margin):
        rows = case._replace(
            labels=range(len(case.cells)), criterion="equality", target_tolerance=None
        ).rows_by_pair
        expected = oracle.hitting_sets(
            oracle.minimal_rows(filter(None, rows.values())), margin, max_size
        )
        found = minimal_keys(
            np.array(case.cells, float), missing=case.missing, max_size=max_size, margin=margin
        )
        assert sorted(found) == [tuple(f"x{column}" for column in each) for each in expected]
        equal = [pair for pair, row in rows.items() if not row]
        assert found.basic_matrix.unseparated_pairs == len(equal)
        assert set(found.basic_matrix.unseparated_rows) == {row for pair in equal for row in pair}

    check()


def test_a_tall_table_agrees_with_grouping():
    values = [2, 3, 10, 30, 300, 1000, 3000, 7]
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, values, (20_000, 8))).add_prefix("c")
    unique = {
        frozenset(names)
        for size in range(1, 9)
        for names in combinations(frame, size)
        if not frame.duplicated([*names]).any()
    }
    assert set(map(frozenset, minimal_keys(frame))) == oracle.minimal_rows(unique)


def test_every_column_counts_however_the_table_comes(staff):
    frame = pd.read_csv(staff, dtype=str)
    for table in (staff, str(staff), frame, read_table(frame, target="desk")):
        assert sorted(map(sorted, minimal_keys(table))) == sorted(map(sorted, KEYS))
    assert type(minimal_keys(frame)) is type(typical_testors(frame, "desk"))


def test_long_numbers_that_are_one_float_stay_apart(tmp_path):
    (tmp_path / "cards.csv").write_text("card,kind\n9007199254740992,a\n9007199254740993,a\n")
    assert list(minimal_keys(tmp_path / "cards.csv")) == [("card",)]
    assert list(minimal_keys(pd.read_csv(tmp_path / "cards.csv"))) == [("card",)]


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3), min_size=1, max_size=9),
    st.sampled_from([",", "\t"]),
    st.sampled_from(["", "", "", "\n", "1\n"]),
)
def test_a_plain_file_is_read_as_any_other(tmp_path, rows, mark, last):
    def read(first):
        lines = [mark.join(row) + "\n" for row in [[first, "b", "c"], *rows]]
        (path := tmp_path / "plain.csv").write_text("".join(lines) + last)
        try:
            table = encode_exactly(path)
        except InputError as error:
            return str(error)
        cells = [(each.name, each.codes.tolist(), each.levels.tolist()) for each in table.features]
        return cells, table.row_numbers.tolist(), table.notices

    assert read("a") == read('"a"')


def test_the_command(cli, staff):
    result = cli("keys", staff, "--json").json
    assert (result["count"], result["shortest"], result["target"]) == (4, [["badge"]], None)
    assert "3 minimal keys" in cli("keys", staff, "--ignore", "badge").out
    assert "1 minimal key of up to 1 column" in cli("keys", staff, "--max-size", 1).out


def test_repeated_rows_are_reported_and_left_out(cli, staff):
    staff.write_text(STAFF + "8,Ann,2,3\n" * 2)
    result = cli("keys", staff, "--json").json
    assert (result["count"], result["unseparated"]) == (4, {"pairs": 3, "rows": [4, 6, 7]})
    assert "2 repeated rows: row 6 repeats row 4; row 7 repeats row 4" in result["notices"][-1]


def test_rows_that_gaps_leave_alike_are_reported_without_talk_of_classes(cli, staff):
    staff.write_text(STAFF + "8,Ann,,3\n")
    notice = cli("keys", staff, "--missing", "ignore", "--json").json["notices"][-1]
    assert "rows 4 and 6" in notice and "class" not in notice


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("a,b\n1,2\n", [], "No two rows"),
        ("a,b\n1,2\n1,2\n", [], "No two rows"),
        ("a,b\n1,\n1,2\n", ["--missing", "ignore"], "No two rows"),
        (STAFF, ["--target", "desk"], "no class column"),
        (STAFF, ["--separate", 99], "--separate must be"),
        (STAFF, ["--separate", 0.9, "--estimate"], "no basic matrix"),
        (STAFF, ["--separate", 0.9, "--margin", 2], "does not go with --margin"),
        (STAFF + "5,,1,1\n", ["--separate", 0.9, "--missing", "ignore"], "--missing ignore"),
        (STAFF, ["--dependencies", "--estimate"], "does not go with --estimate"),
        (STAFF, ["--missing", "zero"], "--missing"),
        (STAFF, ["--ignore", "dessk"], "'desk'"),
    ],
)
def test_bad_input_is_named(cli, staff, text, options, cause):
    staff.write_text(text)
    outcome = cli("keys", staff, *options)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv"):
        minimal_keys(tmp_path / "absent.csv")


def test_help_offers_no_target(cli):
    assert "--target" in cli("testors", "--help").out
    assert "--target" not in cli("keys", "--help").out


def rows_of_pairs(case):
    """The columns in which each two rows differ."""
    every = case._replace(
        labels=range(len(case.cells)), criterion="equality", target_tolerance=None
    )
    return list(every.rows_by_pair.values())


@settings(max_examples=150)
@given(
    cases(paddings=[0, 0, 61]),
    st.sampled_from([0.3, 0.8, 0.95, 0.99, 0.99999]),
    st.none() | st.integers(1, 4),
    st.sampled_from([1, 3]),
)
def test_approximate_keys_are_those_of_brute_force(refining, case, share, max_size, n_jobs):
    case = case._replace(missing=case.missing.replace("ignore", "value"))
    rows = list(filter(None, rows_of_pairs(case)))
    columns, counts = sorted(set().union(*rows)), Counter(rows)
    enough = [
        frozenset(each)
        for size in range(1, (max_size or len(columns)) + 1)
        for each in combinations(columns, size)
        if sum(counts[row] for row in counts if row.intersection(each))
        >= Fraction(str(share)) * len(rows)
    ]
    search = {"missing": case.missing, "max_size": max_size, "n_jobs": n_jobs}
    found = minimal_keys(np.array(case.cells, float), separate=share, **search)
    expected = sorted(
        tuple(f"x{at}" for at in sorted(each)) for each in oracle.minimal_rows(enough)
    )
    assert sorted(found) == expected
    assert found.summary().by_size == Counter(map(len, expected))


def test_the_command_gives_approximate_keys(cli, staff):
    result = cli("keys", staff, "--separate", 0.6, "--json").json
    assert (result["by_size"], result["basic_matrix"]["rows"]) == ({"1": 4}, None)
    assert "4 approximate keys" in cli("keys", staff, "--separate", 0.6).out
    result = cli("keys", staff, "--separate", 0.9, "--limit", 2, "--json").json
    assert (result["count"], result["complete"], result["estimate"]) == (2, False, None)
