"""Matrices with at most two columns in a row, which have a search of their own."""

import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon import minimal_hitting_sets
from parsimon.jit.bits import pack
from parsimon.testors import problem
from parsimon.testors.problem import BUNDLES, make_found, make_problem
from parsimon.testors.running.set_text import named_sets
from parsimon.testors.sampling import estimator
from parsimon.testors.search.graphs import walk_graph
from tests.testors import oracle
from tests.testors.matrices import packed, walked

graphs = st.lists(st.sets(st.integers(0, 8), min_size=1, max_size=2), min_size=1, max_size=25)
max_sizes = st.none() | st.integers(1, 8)


def random_graph(rows, columns):
    pairs = np.random.default_rng(0).permutation(list(combinations(range(columns), 2)))
    return [set(pair) for pair in pairs[:rows].tolist()]


@pytest.fixture
def however_sparse(monkeypatch):
    monkeypatch.setattr(problem, "_ROWS_TO_A_COLUMN_OF_A_GRAPH", 0)


@given(graphs, st.sampled_from([1, 300, 10**9]), max_sizes)
def test_stopping_anywhere_agrees_with_brute_force(however_sparse, graph, budget, max_size):
    expected = oracle.hitting_sets(graph, max_size=max_size)
    assert walked(walk_graph, graph, budget, room=3, max_size=max_size) == expected


@given(graphs, st.lists(st.sampled_from("ccc+-"), min_size=10, max_size=10))
def test_a_task_of_any_other_search_is_understood(however_sparse, graph, roles):
    """Checkpoints, estimates and refinement all bring tasks that this search did not make."""
    matrix = make_problem(packed(graph))
    chosen, free = ({at for at, each in enumerate(roles) if each == role} for role in "+c")
    task = pack(np.array([[at in columns for at in range(10)] for columns in (chosen, free)]))
    found = make_found(matrix, 1000)
    walk_graph(matrix, task[None], found, 10**9)
    assert sorted(named_sets(found.bundles[: found.totals[BUNDLES]], range(64))) == [
        each for each in oracle.hitting_sets(graph) if chosen <= set(each) <= chosen | free
    ]


@pytest.mark.parametrize(
    ("rows", "columns", "max_size"),
    [(150, 40, None), (900, 64, None), (900, 65, 58), (6000, 129, None), (6000, 129, 123)],
)
def test_agrees_with_the_general_search(monkeypatch, rows, columns, max_size):
    graph = [*random_graph(rows, columns), {columns - 1}]
    assert len(make_problem(packed(graph)).neighbours)
    found = minimal_hitting_sets(graph, max_size=max_size, n_jobs=2)
    sets, by_size = sorted(found), found.summary().by_size
    monkeypatch.setattr(problem, "_ROWS_TO_A_COLUMN_OF_A_GRAPH", math.inf)
    general = minimal_hitting_sets(graph, max_size=max_size)
    assert sets
    assert (sets, by_size) == (sorted(general), general.summary().by_size)


def test_a_margin_or_one_longer_row_makes_it_no_graph():
    pairs = list(combinations(range(9), 2))
    assert list(minimal_hitting_sets(pairs, margin=2)) == [tuple(range(9))]
    family = [*pairs, (9, 10, 11)]
    assert sorted(minimal_hitting_sets(family)) == oracle.hitting_sets(family)


def test_a_small_graph_among_many_columns_gets_no_square_table():
    assert not len(make_problem(packed(random_graph(36, 9), columns=10_000)).neighbours)


def test_an_estimate_of_a_dense_graph_is_sharp(monkeypatch):
    """With the work that users get: the other tests make do with a fortieth."""
    monkeypatch.setattr(estimator, "_WORK_OF_A_SECOND", 40 * estimator._WORK_OF_A_SECOND)
    found = minimal_hitting_sets(random_graph(1800, 120))
    estimate, count = found.estimate(), found.count()
    assert not estimate.exact
    assert count / 1.5 < estimate.low < count < estimate.high < 1.5 * count


def test_a_long_thin_matrix_that_is_no_graph_has_the_sets_of_its_graph():
    """The self-dual threshold family, in which one branch is a graph and the other its dual."""
    edges = [{low, high} for high in range(2, 81, 2) for low in range(1, high)]
    covers = set(map(frozenset, minimal_hitting_sets(edges)))
    family = {frozenset(each) for each in [{-1, -2}, *({-1, *each} for each in edges)]}
    family |= {each | {-2} for each in covers}
    assert set(map(frozenset, minimal_hitting_sets(family))) == family
