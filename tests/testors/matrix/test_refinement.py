from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsimon import typical_testors
from parsimon.testors.matrix.basic_matrix import basic_matrix
from parsimon.testors.matrix.objects import distinct_objects
from parsimon.testors.matrix.refinement.partitions import Refiner, make_splitters
from parsimon.testors.matrix.refinement.schedule import Refinement
from tests.testors import oracle
from tests.testors.matrices import as_sets
from tests.testors.tables import CRITERIA, RULES, cases, encoded, planted

jobs = st.sampled_from([1, 1, 3])
few_pairs = st.sampled_from([0, 3, 30])
often = settings(max_examples=200)


def names_of(sets):
    return sorted(tuple(f"x{column}" for column in each) for each in sets)


def pairs_in(partition):
    for start, stop, other_start, other_stop in partition.blocks:
        ones, others = partition.members[start:stop], partition.members[other_start:other_stop]
        across = ((one, other) for one in ones for other in others)
        for pair in combinations(ones, 2) if start == other_start else across:
            yield tuple(sorted(map(int, pair)))


@often
@given(cases(), st.permutations(range(3)))
def test_a_partition_holds_once_each_pair_that_is_not_separated(case, columns):
    objects, object_of_row = distinct_objects(table := case.encoded)
    refiner = Refiner(objects, make_splitters(table, objects))
    rows = {tuple(sorted(object_of_row[[*pair]])): row for pair, row in case.rows_by_pair.items()}
    partition = refiner.whole
    for done, column in enumerate(columns, 1):
        partition = refiner.refine(partition, [column])
        held = list(pairs_in(partition))
        assert len(held) == len(set(held)) == partition.pairs
        expected = {pair for pair, row in rows.items() if row.isdisjoint(columns[:done])}
        assert expected <= set(held)
        assert case.criterion != "equality" or expected == rows.keys() & held


@given(st.lists(st.integers(1, 4), min_size=2, max_size=3), st.integers(0, 99), st.booleans())
def test_features_taken_at_once_refine_as_they_do_in_turn(values, seed, gaps):
    random = np.random.default_rng(seed)
    cells = random.integers(0, [*values, 1000], (90, len(values) + 1)).astype(float)
    cells[:, :-1][random.random((90, len(values))) < 0.2 * gaps] = np.nan
    table = encoded(cells, random.integers(0, 3, 90), missing="value")
    objects, _ = distinct_objects(table)
    refiner, columns = Refiner(objects, make_splitters(table, objects)), range(len(values))
    in_turn = refiner.whole
    for column in columns:
        in_turn = refiner.refine(in_turn, [column])
    assert refiner.can_join(refiner.whole, columns)
    assert sorted(pairs_in(refiner.refine(refiner.whole, columns))) == sorted(pairs_in(in_turn))


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_both_ways_agree_where_features_wait_for_one_of_many_values(n_jobs):
    cells = np.random.default_rng(0).integers(0, [2, 2, 3, 3, 4, 5, 9, 2000, 3000], (3000, 9))
    table = encoded(cells, np.arange(3000) % 50)
    refined, swept = (basic_matrix(table, refine=way, n_jobs=n_jobs) for way in (True, False))
    assert np.array_equal(refined.rows, swept.rows)


@often
@given(cases(paddings=[0, 0, 61]), few_pairs, jobs)
def test_the_matrix_is_that_of_the_definition(refining, case, pairs, n_jobs):
    refining(pairs)
    matrix = basic_matrix(case.encoded, refine=True, n_jobs=n_jobs)
    twins = [pair for pair, row in case.rows_by_pair.items() if not row]
    assert set(as_sets(matrix.rows)) == case.basic_rows
    assert matrix.unseparated_pairs == len(twins)
    assert matrix.unseparated_rows == tuple(sorted({row for pair in twins for row in pair}))
    assert matrix.notices == basic_matrix(case.encoded, refine=False).notices


@often
@given(cases(), few_pairs, jobs, st.none() | st.integers(1, 5), st.sampled_from([1, 1, 2, 3]))
def test_the_testors_are_those_of_brute_force(refining, case, pairs, n_jobs, max_size, margin):
    refining(pairs)
    search = {"max_size": max_size, "margin": margin, "n_jobs": n_jobs}
    found = typical_testors(case.table, **case.keywords, **search)
    expected = names_of(oracle.hitting_sets(case.basic_rows, margin, max_size))
    assert sorted(found) == expected
    assert found.summary().count == found.estimate().count == len(expected)
    if set(as_sets(found.basic_matrix.rows)) != case.basic_rows:
        assert any("may not be that of the whole" in notice for notice in found.notices)


@often
@given(cases(), few_pairs, jobs, st.none() | st.integers(2, 5), st.integers(1, 6))
def test_the_first_sets_are_typical_testors(refining, case, pairs, n_jobs, max_size, limit):
    refining(pairs)
    search = {"max_size": max_size, "limit": limit, "n_jobs": n_jobs}
    found = typical_testors(case.table, **case.keywords, **search)
    expected, sets = names_of(oracle.hitting_sets(case.basic_rows, 1, max_size)), list(found)
    assert len(sets) == len(set(sets).intersection(expected)) == min(limit, len(expected))
    assert len(expected) == limit or found.complete == (len(expected) < limit)
    assert found.estimate().count == len(expected)


@pytest.mark.parametrize("missing", RULES)
@pytest.mark.parametrize("criterion", CRITERIA)
def test_both_ways_agree_where_the_first_sample_is_not_enough(criterion, missing):
    cells, labels = planted(1500, 8)
    cells[np.random.default_rng(1).random(cells.shape) < 0.004] = np.nan
    table = encoded(cells, labels, missing=missing, **CRITERIA[criterion][0])
    refined, swept = basic_matrix(table, refine=True), basic_matrix(table, refine=False, n_jobs=3)
    assert np.array_equal(refined.rows, swept.rows)
    assert vars(refined) | {"rows": None} == vars(swept) | {"rows": None}


@pytest.mark.parametrize(("columns", "values"), [(18, 3), (70, 40)])
def test_both_ways_agree_on_thousands_of_rows(columns, values):
    cells = np.random.default_rng(0).integers(0, values, (400, columns))
    table = encoded(cells, np.arange(400) % 7)
    refined, swept = (basic_matrix(table, refine=way, n_jobs=2).rows for way in (True, False))
    assert len(swept) > 1000
    assert np.array_equal(refined, swept)


def swept_share(cells, labels, **keywords):
    """The result, with its matrix built, and the share of all pairs that were compared for it."""
    shares = []
    found = typical_testors(
        cells, labels, progress=lambda share, words: shares.append(share), **keywords
    )
    assert found.basic_matrix.complete
    return found, max(shares)


@pytest.mark.parametrize("gaps", [0, 0.05])
def test_a_tall_table_has_few_of_its_pairs_swept(gaps):
    random = np.random.default_rng(0)
    cells = random.integers(0, 200, (60_000, 8)).astype(float)
    labels = cells[:, 0] % 2
    cells[:, 1:][random.random((60_000, 7)) < gaps] = np.nan
    found, share = swept_share(cells, labels, strict=True, missing="ignore")
    assert ("x0",) in list(found)
    assert share < 0.02


def test_short_testors_do_not_wait_for_the_whole_matrix():
    found, share = swept_share(*planted(4000, 50), max_size=3, tolerance={"x49": 0.5})
    assert list(found) == [("x0", "x1", "x2")]
    assert "exact for sets of up to 3" in found.notices[-1]
    assert share < 0.2


def test_the_first_sets_do_not_wait_for_the_whole_matrix():
    cells, labels = planted(4000, 50)
    found, share = swept_share(cells, labels, limit=5)

    def separates(columns):
        kinds = len(np.unique(cells[:, columns], axis=0))
        return kinds == len(np.unique(np.column_stack([cells[:, columns], labels]), axis=0))

    sets = [[int(name[1:]) for name in each] for each in found]
    assert (len(sets), found.complete) == (5, False)
    for columns in sets:
        assert separates(columns)
        assert not any(separates([*rest]) for rest in combinations(columns, len(columns) - 1))
    assert share < 0.2


def test_a_table_with_too_many_testors_falls_back_to_all_pairs():
    table, stages = encoded(*planted(3000, 22)), []
    matrix = basic_matrix(
        table, n_jobs=1, progress=lambda share, words: stages.append((share, words))
    )
    assert len({words for _, words in stages}) == 2 and stages[-1][0] == 1
    assert np.array_equal(matrix.rows, basic_matrix(table, refine=False).rows)


def test_a_small_table_does_not_wait_for_refinement_to_compile(monkeypatch):
    monkeypatch.setattr(Refinement, "next_job", lambda *_: pytest.fail("refinement was tried"))
    assert typical_testors(*planted(600, 12), max_size=3).count() == 1
