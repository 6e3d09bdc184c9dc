import operator
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsimon import InputError, typical_testors
from parsimon.testors.matrix.absorption import absorb
from parsimon.testors.matrix.basic_matrix import basic_matrix
from parsimon.testors.matrix.differences import difference_counts
from tests.testors import oracle
from tests.testors.matrices import as_sets, packed, random_family
from tests.testors.tables import cases, encoded, planted


@given(oracle.families(items=7, rows=40), st.sampled_from([1, 11, 30]))
def test_absorption_leaves_the_minimal_rows(family, stride):
    family = [{stride * item for item in row} for row in family]
    rows = as_sets(absorb(packed(family)))
    assert Counter(rows) == Counter(oracle.minimal_rows(family))
    assert rows == sorted(rows, key=len)


@pytest.mark.parametrize(("columns", "density"), [(22, 0.5), (70, 0.05), (130, 0.97)])
def test_absorption_over_many_blocks(columns, density, monkeypatch):
    monkeypatch.setattr("parsimon.testors.matrix.absorption._FEW_BLOCKS", 1)
    family = [
        row for row in random_family(1800, columns, density) if len(row) > columns * density * 0.7
    ]
    expected = oracle.minimal_rows(family)
    assert 512 < len(expected) < len(family)
    assert Counter(as_sets(absorb(packed(family)))) == Counter(expected)


@settings(max_examples=200)
@given(cases(paddings=[0, 61]), st.booleans())
def test_agrees_with_the_definition(case, refine):
    twins = [pair for pair, row in case.rows_by_pair.items() if not row]
    matrix = basic_matrix(case.encoded, refine=refine, n_jobs=1)
    assert set(as_sets(matrix.rows)) == case.basic_rows
    assert matrix.unseparated_pairs == len(twins)
    assert matrix.unseparated_rows == tuple(sorted({row for pair in twins for row in pair}))


@given(cases(paddings=[0, 61]))
def test_difference_counts(case):
    counted = difference_counts(case.encoded)
    expected = Counter(filter(None, case.rows_by_pair.values()))
    assert dict(zip(as_sets(counted.rows), counted.counts, strict=True)) == expected
    assert counted.exact


def test_sampled_difference_counts_are_in_proportion():
    table = encoded(*planted(3000, 5))
    exact, sample = difference_counts(table), difference_counts(table, max_pairs=15_000)
    shares = dict(zip(as_sets(exact.rows), exact.counts / exact.counts.sum(), strict=True))
    assert exact.exact and not sample.exact
    for row, count in zip(as_sets(sample.rows), sample.counts, strict=True):
        assert count / 15_000 == pytest.approx(shares[row], abs=0.01)


def test_a_tolerance_is_met_by_decimals_exactly_that_far_apart():
    frame = pd.DataFrame({"dose": [1.0, 1.1], "age": [1.0, 1.1000001]})
    assert list(typical_testors(frame, ["a", "b"], tolerance=0.1)) == [("age",)]


def test_unseparated_pairs_are_named_by_row():
    found = typical_testors([[0, 0], [0, 1], [1, 1], [0, 1]], list("aabb"))
    assert "1 pair of objects" in found.notices[-1]
    assert "rows 1 and 3" in found.notices[-1]


def test_a_margin_that_a_pair_cannot_meet_names_the_pair():
    found = typical_testors([[0, 0, 0], [1, 1, 1], [0, 0, 1]], list("abb"), margin=2)
    assert found.count() == 0
    assert "rows 0 and 2 differ only in 'x2'" in found.notices[-1]


def test_a_table_that_nothing_separates_is_refused():
    with pytest.raises(InputError, match="No feature in use separates"):
        typical_testors([[1, 2], [1, 2]], ["a", "b"]).count()


def test_a_function_on_too_many_values_is_refused():
    values = np.linspace(0, 1, 5001)[:, None]
    with pytest.raises(InputError, match="limited to 5,000"):
        typical_testors(values, np.arange(5001) % 2, criteria={"x0": operator.ne}).count()


def test_a_time_limit_covers_the_basic_matrix():
    found = typical_testors(*planted(5000, 40), time_limit=0)
    assert (found.summary().count, found.complete) == (0, False)
    assert "time limit" in found.notices[-1]


def test_a_target_tolerance_tells_apart_only_targets_further_apart(cli, tmp_path):
    (tmp_path / "flats.csv").write_text("lift,rooms,rent\nno,1,1.0\nyes,1,1.1\nno,3,2.5\n")

    def testors(tolerance):
        return cli("testors", tmp_path / "flats.csv", "--target-tolerance", tolerance, "--json")

    assert testors(0.05).json["shortest"] == [["lift", "rooms"]]
    assert testors(0.1).json["shortest"] == [["rooms"]]
    assert "runs from 1 to 2.5" in testors(1.5).err
    assert "--target-tolerance" in testors(-1).err


def test_a_target_tolerance_needs_a_target_of_numbers():
    with pytest.raises(InputError, match="number"):
        typical_testors([[0], [1]], ["low", "high"], target_tolerance=1)


def test_supervised_bins_are_cut_where_the_classes_part(cli, tmp_path):
    frame = pd.DataFrame({"dose": np.arange(100) / 2, "ill": np.arange(100) > 32})
    frame.to_csv(tmp_path / "doses.csv", index=False)
    by_quantile = cli("testors", tmp_path / "doses.csv", "--json").json
    supervised = cli("testors", tmp_path / "doses.csv", "--binning", "supervised", "--json").json
    assert (by_quantile["unseparated"]["pairs"], supervised["unseparated"]["pairs"]) == (91, 0)
    assert any(16 <= cut < 16.5 for cut in supervised["bins"]["dose"])
    assert not typical_testors(frame, "ill", binning="supervised").basic_matrix.unseparated_pairs
    assert "--binning" in cli("testors", tmp_path / "doses.csv", "--binning", "even").err
