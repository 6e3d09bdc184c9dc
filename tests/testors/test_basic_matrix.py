import operator
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon import InputError, minimal_hitting_sets, typical_testors
from parsimon.tables.encoding import encode_table
from parsimon.tables.frames import as_table
from parsimon.testors.matrix.absorption import absorb
from parsimon.testors.matrix.basic_matrix import basic_matrix
from parsimon.testors.matrix.differences import difference_counts
from tests.testors import oracle
from tests.testors.matrices import as_sets, packed, random_family

RULES = ["ignore", "value", "differs"]
CRITERIA = {
    "equality": ({}, lambda column, a, b: a != b),
    "tolerance": ({"tolerance": {"x0": 1}}, lambda column, a, b: abs(a - b) > (column == 0)),
    "function": (
        {"criteria": {"x1": lambda a, b: a + b == 3}},
        lambda column, a, b: a + b == 3 if column == 1 else a != b,
    ),
}


@st.composite
def tables(draw):
    """Cells, with None for a missing one, and labels. Constant columns push some past a word."""
    cell = st.none() | st.integers(0, 3)
    cells = draw(st.lists(st.lists(cell, min_size=4, max_size=4), min_size=2, max_size=14))
    labels = draw(st.lists(st.sampled_from("abc"), min_size=len(cells), max_size=len(cells)))
    padding = [0] * draw(st.sampled_from([0, 61]))
    cells = [[1, 2, 0, 0], [3, 0, 1, 1], *cells]
    return [[*row[:2], *padding, *row[2:]] for row in cells], ["a", "b", *labels]


def encoded(cells, labels, **options):
    return encode_table(as_table(np.array(cells, float), labels), strict=True, **options)


def planted(rows, columns, seed=0):
    cells = np.random.default_rng(seed).integers(0, 3, (rows, columns)).astype(float)
    return cells, (cells[:, 0] + cells[:, 1] * cells[:, 2]) % 3


@given(oracle.families(items=7, rows=40), st.sampled_from([1, 11, 30]))
def test_absorption_leaves_the_minimal_rows(family, stride):
    family = [{stride * item for item in row} for row in family]
    rows = as_sets(absorb(packed(family)))
    assert Counter(rows) == Counter(oracle.minimal_rows(family))
    assert rows == sorted(rows, key=len)


@pytest.mark.parametrize(("columns", "density"), [(22, 0.5), (70, 0.05), (130, 0.97)])
def test_absorption_over_many_blocks(columns, density):
    family = [
        row for row in random_family(1800, columns, density) if len(row) > columns * density * 0.7
    ]
    expected = oracle.minimal_rows(family)
    assert 512 < len(expected) < len(family)
    assert Counter(as_sets(absorb(packed(family)))) == Counter(expected)


@pytest.mark.parametrize("refine", [False, True])
@pytest.mark.parametrize("criterion", CRITERIA)
@given(tables(), st.sampled_from(RULES))
def test_agrees_with_the_definition(criterion, refine, table, missing):
    options, differ = CRITERIA[criterion]
    by_pair = oracle.difference_rows(*table, missing, differ)
    twins = [pair for pair, row in by_pair.items() if not row]
    matrix = basic_matrix(encoded(*table, missing=missing, **options), refine=refine, n_jobs=1)
    assert set(as_sets(matrix.rows)) == oracle.minimal_rows(filter(None, by_pair.values()))
    assert matrix.unseparated_pairs == len(twins)
    assert matrix.unseparated_rows == tuple(sorted({row for pair in twins for row in pair}))


@pytest.mark.parametrize("missing", RULES)
@pytest.mark.parametrize("criterion", CRITERIA)
def test_refine_agrees_with_all_pairs_where_the_sample_is_not_enough(criterion, missing):
    cells, labels = planted(1500, 8)
    cells[np.random.default_rng(1).random(cells.shape) < 0.004] = np.nan
    table = encoded(cells, labels, missing=missing, **CRITERIA[criterion][0])
    refine, plain = basic_matrix(table, refine=True), basic_matrix(table, refine=False, n_jobs=3)
    assert np.array_equal(refine.rows, plain.rows)
    assert vars(refine) | {"rows": None} == vars(plain) | {"rows": None}


def test_refine_with_max_size_keeps_the_short_testors():
    table = encoded(*planted(2000, 14))
    matrix = basic_matrix(table, refine=True, max_size=4)
    assert list(minimal_hitting_sets(as_sets(matrix.rows), max_size=4)) == [(0, 1, 2)]
    assert "exact for sets of up to 4" in matrix.notices[-1]


def test_a_table_with_too_many_testors_falls_back_to_all_pairs():
    table, stages = encoded(*planted(3000, 22)), []
    matrix = basic_matrix(
        table, n_jobs=1, progress=lambda share, words: stages.append((share, words))
    )
    assert len({words for _, words in stages}) == 2 and stages[-1][0] == 1
    assert np.array_equal(matrix.rows, basic_matrix(table, refine=False).rows)


def test_a_tall_table_has_few_of_its_pairs_swept():
    cells, labels = planted(100_000, 14)
    shares = []
    found = typical_testors(cells, labels, progress=lambda share, words: shares.append(share))
    assert found.basic_matrix.complete and max(shares) < 0.01
    assert list(found) == [("x0", "x1", "x2")]


@given(tables(), st.sampled_from(RULES))
def test_difference_counts(table, missing):
    rows = oracle.difference_rows(*table, missing, CRITERIA["equality"][1]).values()
    counted = difference_counts(encoded(*table, missing=missing))
    assert dict(zip(as_sets(counted.rows), counted.counts, strict=True)) == Counter(
        filter(None, rows)
    )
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
