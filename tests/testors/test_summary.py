import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon import InputError, minimal_hitting_sets
from parsimon.testors.running.jobs import METHODS
from tests.testors import oracle
from tests.testors.matrices import random_family

ENDLESS = random_family(200, 200, 0.3)


def assert_describes(summary, sets, items):
    expected = oracle.described(sorted(sets), sorted(items))
    assert {key: getattr(summary, key) for key in expected} == expected


@st.composite
def decomposable_families(draw):
    """Independent families with repeated columns, all shuffled together."""
    names = iter(draw(st.permutations(range(40))))
    family = []
    for _ in range(draw(st.integers(1, 3))):
        copies = [[next(names) for _ in range(draw(st.integers(1, 3)))] for _ in range(4)]
        rows = draw(oracle.families(items=4, rows=4))
        family += [{name for column in row for name in copies[column]} for row in rows]
    return family


@given(oracle.families(), st.sampled_from(METHODS), st.none() | st.integers(1, 4))
def test_summary_agrees_with_brute_force(family, method, max_size):
    summary = minimal_hitting_sets(family, method=method, max_size=max_size).summary()
    assert_describes(summary, oracle.hitting_sets(family, max_size=max_size), set().union(*family))
    assert summary.complete


@given(decomposable_families(), st.none() | st.integers(1, 8))
def test_parts_and_equal_columns_multiply_out(family, max_size):
    sets = list(minimal_hitting_sets(family, method="br", max_size=max_size))
    assert minimal_hitting_sets(family, max_size=max_size).count() == len(sets)
    summary = minimal_hitting_sets(family, max_size=max_size).summary()
    assert_describes(summary, sets, set().union(*family))


def test_counts_do_not_overflow():
    summary = minimal_hitting_sets([{2 * j, 2 * j + 1} for j in range(100)]).summary()
    assert summary.by_size == {100: 2**100}
    assert set(summary.weights.values()) == {0.5}
    assert summary.shortest[1] == (*range(0, 198, 2), 199)


def test_equal_columns_in_one_part_do_not_overflow():
    """Every two of 14 blocks make a row, so a set takes one column from all blocks but one."""
    blocks = [set(range(50 * block, 50 * block + 50)) for block in range(14)]
    family = [one | other for one in blocks for other in blocks if one != other]
    assert minimal_hitting_sets(family).count() == 14 * 50**13


def test_max_size_prunes_a_product():
    paths = [{(k, "a"), (k, "b")} for k in range(90)] + [{(k, "b"), (k, "c")} for k in range(90)]
    by_size = minimal_hitting_sets(paths, max_size=92).summary().by_size
    assert by_size == {90: 1, 91: 90, 92: math.comb(90, 2)}
    assert minimal_hitting_sets(paths, max_size=89).count() == 0


def test_results_do_not_depend_on_jobs():
    family = random_family(60, 45, 0.4)
    one, *more = (minimal_hitting_sets(family, n_jobs=jobs).summary() for jobs in (1, 2, 5))
    assert one.count > 500_000
    for other in more:
        assert vars(other) | {"search_seconds": 0} == vars(one) | {"search_seconds": 0}


@pytest.mark.parametrize("limit", [1, 7, 5000])
@pytest.mark.parametrize("jobs", [1, 3])
def test_a_limit_gives_exactly_that_many(limit, jobs):
    found = minimal_hitting_sets(ENDLESS, limit=limit, n_jobs=jobs)
    sets = list(found)
    assert len(set(sets)) == len(sets) == limit
    assert not found.complete
    assert all(row & set(sets[-1]) for row in ENDLESS)
    with pytest.warns(UserWarning, match="partial"):
        assert found.count() == limit


def test_a_limit_is_repeatable_on_one_job_and_summarised():
    found = minimal_hitting_sets(ENDLESS, limit=500, n_jobs=1)
    assert list(found) == list(found)
    summary, expected = found.summary(), oracle.described(sorted(found), range(200))
    assert (summary.by_size, summary.shortest_found) == (expected["by_size"], expected["shortest"])


@given(oracle.families(), st.integers(1, 2))
def test_a_partial_summary_says_only_what_is_true(family, margin):
    sets, items = oracle.hitting_sets(family, margin), sorted(set().union(*family))
    found, truth = (
        minimal_hitting_sets(family, margin=margin, limit=1),
        oracle.described(sets, items),
    )
    summary = found.summary()
    assert (summary.core, summary.weights) == (truth["core"], truth["weights"])
    assert summary.complete or (summary.shortest, summary.estimate.count) == ((), len(sets))
    if list(found) and not found.complete:
        assert found.so_far.core == truth["core"]


def test_a_search_cut_short_has_the_weights_of_all_the_sets():
    family = [*random_family(60, 45, 0.4), {50}]
    partial, whole = (minimal_hitting_sets(family, limit=n).summary() for n in (1000, None))
    assert partial.core == (50,)
    assert not partial.estimate.exact
    assert partial.weights == pytest.approx(whole.weights, abs=0.06)


def test_a_limit_that_is_not_reached_leaves_the_answer_complete():
    found = minimal_hitting_sets([{1, 2}, {2, 3}], limit=3)
    assert found.complete
    assert sorted(found) == [(1, 3), (2,)]


@pytest.mark.parametrize("method", METHODS)
def test_a_time_limit_ends_a_search_as_partial(method):
    found = minimal_hitting_sets(ENDLESS, time_limit=0.05, method=method)
    assert not found.complete
    assert not found.summary().complete


def test_iterating_warns_when_time_ran_out():
    with pytest.warns(UserWarning, match="time limit"):
        list(minimal_hitting_sets(ENDLESS, time_limit=0))


def test_iteration_is_lazy():
    assert len(next(iter(minimal_hitting_sets(ENDLESS)))) > 3


def test_progress_is_shown_and_an_interrupt_keeps_what_was_found():
    shown = []

    def interrupt(share, words):
        shown.append((share, words))
        raise KeyboardInterrupt

    found = minimal_hitting_sets(ENDLESS, progress=interrupt)
    with pytest.raises(KeyboardInterrupt):
        found.summary()
    assert 0 < shown[0][0] < 0.01
    assert shown[0][1] == f"{found.so_far.count:,} found"
    assert found.so_far.count > 0
    assert not found.complete


@pytest.mark.parametrize(
    ("sets", "options", "cause"),
    [
        ([{1}, set()], {}, "empty"),
        ([], {}, "no sets"),
        ([{1}], {"method": "fast"}, "method"),
        ([{1}], {"max_size": 0}, "max_size"),
        ([{1}], {"limit": 1.5}, "limit"),
        ([{1}], {"time_limit": float("nan")}, "time_limit"),
        ([{1}], {"n_jobs": 0}, "n_jobs"),
        ([{1}], {"margin": 2, "method": "lex"}, "margin"),
    ],
)
def test_bad_input_is_named(sets, options, cause):
    with pytest.raises(InputError, match=cause):
        minimal_hitting_sets(sets, **options)
