from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsimon import InputError, select_features, smallest_hitting_sets
from parsimon.deadline import NEVER
from parsimon.io.families import read_family
from parsimon.jit.bits import pack
from parsimon.testors.selection.covering import linear_program, ranking
from parsimon.testors.selection.covering.local_search import LocalSearch
from parsimon.testors.selection.covering.problem import make_covering
from parsimon.testors.selection.covering.reduction import reduced, whole_of
from parsimon.testors.selection.covering.shortlist import Shortlist

COSTS = [[1], [1, 2, 3], [0, 1, 5], [2, 4, 6], [10**12, 10**12 + 1, 3 * 10**11]]


@st.composite
def families(draw):
    """The flags of sets by items, and a cost for each item."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    flags = random.random((random.integers(1, 40), 13)).argsort(axis=1)
    flags = flags < random.integers(
        *draw(st.sampled_from([(1, 4), (2, 4), (3, 6)])), (len(flags), 1)
    )
    return flags, random.choice(draw(st.sampled_from(COSTS)), 13)


def lowest_costs(flags, costs):
    """The cost of every minimal hitting set, by trying all sets."""
    sets = np.arange(1 << flags.shape[1])
    hitting = (sets[:, None] & pack(flags).astype(np.int64).T).all(axis=1)
    members = (sets[:, None] >> np.arange(flags.shape[1]) & 1).astype(bool)
    spare = members & hitting[sets[:, None] ^ 1 << np.arange(flags.shape[1])]
    return sorted(members[hitting & ~spare.any(axis=1)] @ costs)


def covering(flags, costs):
    return make_covering(pack(flags), np.ones(len(flags), np.int64), costs, np.arange(len(costs)))


def is_minimal(flags, chosen):
    hits = flags[:, list(chosen)].sum(axis=1)
    return hits.all() and flags[hits == 1][:, list(chosen)].any(axis=0).all()


@settings(max_examples=150)
@given(families(), st.sampled_from([1, 1, 3]), st.sampled_from([1, 20]))
def test_linear_programs_alone_find_and_prove_the_cheapest_sets(family, top, ones):
    expected, best = lowest_costs(*family)[:top], Shortlist(covering(*family), top)
    if top > 1:
        LocalSearch(best).run(100_000)
    if best.is_full:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(linear_program, "_ONES_AT_ONCE", ones)
            root = linear_program.Relaxation(best, best.problem)
            list(root.solve(whole_of(best.problem)))
            assert root.bound <= expected[0]
            for _ in linear_program.branch_on_fractions(best, root):
                assert best.floor <= expected[0]
        assert best.is_optimal
        assert [best.cost_at(place) for place in range(top)] == expected
    assert all(is_minimal(family[0], entry.features) for entry in best.entries)


@given(families())
def test_reductions_keep_the_lowest_cost(family):
    problem = covering(*family)
    forced, parts = reduced(problem, NEVER)
    bests = list(map(Shortlist, parts))
    for best in bests:
        list(ranking.improve(best))
    total = problem.costs[forced].sum() + sum(best.cost_at(0) for best in bests)
    assert total == lowest_costs(*family)[0]


@given(families(), st.sampled_from([1, 4]))
def test_every_method_in_turn_gives_the_costs_of_brute_force(family, top):
    flags, costs = family
    sets = [np.flatnonzero(row).tolist() for row in flags]
    prices = {item: int(costs[item]) for each in sets for item in each}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranking, "_SHORT_TRIAL", 0)
        patch.setattr(ranking, "_SPARSE", 1)
        patch.setattr(ranking, "_DENSE", 1)
        found = smallest_hitting_sets(sets, costs=prices, top=top)
    assert found.optimal
    assert [each.cost for each in found.best] == lowest_costs(flags, costs)[:top]
    assert all(is_minimal(flags, each.features) for each in found.best)


@pytest.mark.parametrize(
    ("name", "optimum"),
    [("bremen_subgraph_100.hgr", 29), ("vc_rdn_1000_1000.hgr", 393), ("scpa1.txt", 253)],
)
def test_public_instances_are_proven_and_repeatable(data, name, optimum):
    family = read_family(data / "covers" / name, format="or-library" if "scp" in name else None)
    found = smallest_hitting_sets(family)
    assert (found.best[0].cost, found.lower_bound, found.optimal) == (optimum, optimum, True)
    assert smallest_hitting_sets(family).best == found.best


def test_a_time_limit_ends_linear_programming_with_a_true_bound():
    edges = np.random.default_rng(0).integers(0, 500, (2000, 2)).tolist()
    found = smallest_hitting_sets(edges, time_limit=0.3)
    assert not found.optimal
    assert found.lower_bound < found.best[0].cost
    assert all(set(found.best[0].features).intersection(edge) for edge in edges)


def test_a_set_that_meets_the_bound_is_optimal_before_its_ties_are_in_order(monkeypatch):
    monkeypatch.setattr(ranking, "_LONG_TRIAL", 100_000)
    X = np.random.default_rng(0).integers(0, 3, (30, 600))
    found = select_features(X, np.arange(30) % 2, n_jobs=1)
    assert (found.optimal, found.lower_bound) == (True, found.best[0].cost)


def test_items_may_be_anything_and_panels_are_paid_for_once():
    sets = list(combinations([1, "b", (2, 3)], 2))
    found = smallest_hitting_sets(sets, costs={(2, 3): 5}, default_cost=1)
    assert (found.best[0].features, found.best[0].cost) == ((1, "b"), 2)
    assert smallest_hitting_sets(sets, costs={(1, "b"): 1.5, (2, 3): 1}).best[0].cost == 1.5
    with pytest.raises(InputError, match="names 'z', which no set holds"):
        smallest_hitting_sets(sets, costs={"z": 1})
