import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon import minimal_dependencies
from parsimon.storage.partial import PARTIAL_LINE
from tests.testors import oracle
from tests.testors.tables import cases
from tests.testors.test_keys import rows_of_pairs

TOWNS = "zip,town,land,age\n101,Ely,UK,30\n101,Ely,UK,40\n102,Ely,UK,30\n203,Rye,UK,30\n"


@pytest.fixture
def towns(tmp_path):
    (tmp_path / "towns.csv").write_text(TOWNS)
    return tmp_path / "towns.csv"


@given(cases(), st.none() | st.integers(1, 3), st.integers(1, 9))
def test_agrees_with_the_definition(case, max_size, limit):
    case = case._replace(cells=[[*row, 1, row[0]] for row in case.cells[:12]])
    rows, expected = rows_of_pairs(case), []
    for at in range(len(case.cells[0])):
        others = oracle.minimal_rows(row - {at} for row in rows if at in row)
        if all(others):
            sets = oracle.hitting_sets(others, 1, max_size) if others else [()]
            expected += [(tuple(f"x{column}" for column in each), f"x{at}") for each in sets]
    table, keywords = np.array(case.cells, float), {"missing": case.missing, "max_size": max_size}
    found = minimal_dependencies(table, **keywords)
    assert sorted(found) == sorted(expected)
    assert (found.count(), found.complete) == (len(expected), True)
    first = list(minimal_dependencies(table, limit=limit, **keywords))
    assert len(first) == len(set(first).intersection(expected)) == min(limit, len(expected))


def test_zoo_has_the_count_that_hyfd_gives(data):
    assert minimal_dependencies(data / "tables/zoo.csv").count() == 284


def test_one_column_depends_on_nothing():
    assert list(minimal_dependencies([[1], [2]])) == []


def test_the_command(cli, towns):
    result = cli("keys", towns, "--dependencies", "--json").json
    assert result["dependencies"] == [{"from": ["zip"], "to": "town"}, {"from": [], "to": "land"}]
    text = cli("keys", towns, "--dependencies").out
    assert "2 minimal dependencies" in text and "No dependency: zip, age" in text
    assert cli("keys", towns, "--dependencies", "--out", "-").out == "zip\ttown\nland\n"


def test_a_partial_list_says_so_and_leaves_a_whole_one(cli, towns, tmp_path):
    out = tmp_path / "out.txt"
    cli("keys", towns, "--dependencies", "--out", out)
    outcome = cli("keys", towns, "--dependencies", "--out", out, "--limit", 1)
    assert "PARTIAL: --limit" in outcome.out
    assert out.read_text() == "zip\ttown\nland\n"
    assert (tmp_path / "out.partial.txt").read_text() == f"zip\ttown\n{PARTIAL_LINE}"
    with pytest.warns(UserWarning, match="partial"):
        assert minimal_dependencies(towns, time_limit=0).count() == 0
