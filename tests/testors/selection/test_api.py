import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsimon import InputError, read_table, select_features
from parsimon.testors.selection import pairs
from parsimon.testors.selection.covering import walk
from tests.testors.selection.oracle import (
    cost_of,
    differences,
    names_of,
    places_of,
    ranked_sets,
    share_of,
    subsets,
    tables,
)

SHARES = st.sampled_from([1, 1, 0.99, 0.95, 0.9, 0.7, 0.3])


def by_name(costs):
    return dict(zip(names_of(range(len(costs))), costs, strict=True))


def random_table(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    return rng.integers(2, size=(rows, columns)), rng.integers(2, size=rows)


@settings(max_examples=200)
@given(tables(), SHARES, st.sampled_from([1, 2, 5, 1000]), st.data())
def test_the_best_sets_are_those_of_brute_force(table, share, top, data):
    X, y, costs = table
    roles = [data.draw(st.sampled_from("------rf")) for _ in costs]
    require, forbid = ([j for j, role in enumerate(roles) if role == kind] for kind in "rf")
    flags = differences(X, y)
    expected = ranked_sets(flags, costs, share=share, require=require, forbid=forbid)[:top]
    terms = {"costs": by_name(costs), "require": names_of(require), "forbid": names_of(forbid)}
    if not expected:
        with pytest.raises(InputError, match="differ only in"):
            select_features(X, y, top=top, separate=share, **terms)
        return
    found = select_features(X, y, top=top, separate=share, n_jobs=1, **terms)
    assert found.optimal
    assert [(each.features, each.cost, each.separated) for each in found.best] == [
        (names_of(each), float(cost_of(costs, each)), float(share_of(flags, each)))
        for each in expected
    ]
    assert found.lower_bound == found.best[0].cost


@given(tables(), SHARES)
def test_a_search_that_pauses_at_every_node_and_spans_words_gives_the_same(table, share):
    X, y, costs = table
    wide = pd.concat(
        [X.iloc[:, :2], pd.DataFrame(0, X.index, map(str, range(59))), X.iloc[:, 2:]], axis=1
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(walk, "_FIRST_SLICE", 4)
        patch.setattr(walk, "SLICE", 4)
        priced = dict.fromkeys(wide.columns, 2) | by_name(costs)
        found = select_features(wide, y, top=4, separate=share, costs=priced, n_jobs=1)
    expected = ranked_sets(differences(X, y), costs, share=share)[:4]
    assert [places_of(each.features) for each in found.best] == expected


@given(tables(), st.booleans())
def test_no_cheaper_set_beats_a_point_of_the_curve(table, with_terms):
    X, y, costs = table
    require, forbid = ((0,), (1,)) if with_terms and len(costs) > 2 else ((), ())
    flags = differences(X, y)
    allowed = [
        each
        for each in subsets(range(len(costs)))
        if set(require) <= set(each) and set(forbid).isdisjoint(each)
    ]
    terms = {"costs": by_name(costs), "require": names_of(require), "forbid": names_of(forbid)}
    curve = select_features(X, y, separate=1e-9, **terms).curve()
    for point in curve:
        chosen = places_of(point.features)
        limit = (cost_of(costs, chosen), len(chosen))
        rivals = [each for each in allowed if (cost_of(costs, each), len(each)) <= limit]
        assert point.optimal
        assert chosen in allowed
        assert point.separated == float(max(share_of(flags, each) for each in rivals))
        assert point.separated == float(share_of(flags, chosen))
    assert (np.diff([point.separated for point in curve]) > 0).all()
    most = max(share_of(flags, each) for each in allowed)
    assert curve[-1].cost == float(
        min(cost_of(costs, each) for each in allowed if share_of(flags, each) == most)
    )
    if set(costs) == {1}:
        assert [len(point.features) for point in curve] == list(range(1, len(curve) + 1))


@given(tables(), st.sampled_from([1, 0.9]))
def test_stand_ins_and_losses_are_those_of_brute_force(table, share):
    X, y, _ = table
    flags, found = differences(X, y), select_features(X, y, separate=share, n_jobs=1)
    chosen = places_of(found.best[0].features)
    for place, member in zip(chosen, found.alternatives(), strict=True):
        rest = [each for each in chosen if each != place]
        shares = {
            f"x{other}": float(share_of(flags, [*rest, other]))
            for other in range(X.shape[1])
            if other not in chosen
        }
        assert member.separated_without == float(share_of(flags, rest))
        assert set(member.stand_ins) == {name for name in shares if shares[name] >= share}
        gaining = [each for each in shares.values() if each > member.separated_without]
        assert list(member.nearest.values()) == sorted(gaining, reverse=True)[:3]


@pytest.mark.parametrize("name", ["zoo", "mushroom", "chess", "dermatology"])
def test_public_tables_give_the_known_sizes_and_costs(data, name):
    expected = json.loads((data / "tables/expected.json").read_text())[name]
    table = read_table(data / f"tables/{name}.csv")
    costs = {feature: 7 * j % 11 + 1 for j, feature in enumerate(table.names)}
    cheapest = select_features(table, strict=True, top=5, costs=costs)
    assert [each.cost for each in cheapest.best] == expected["five_lowest_costs"]
    smallest = select_features(table, strict=True, top=300)
    sizes = sorted(int(size) for size, count in expected["by_size"].items() for _ in range(count))
    assert [len(each.features) for each in smallest.best] == sizes[:300]
    assert cheapest.optimal
    assert smallest.optimal


def test_a_parity_hidden_among_many_columns_is_found_and_proven():
    X, _ = random_table(100, 400)
    found = select_features(X, X[:, 70] ^ X[:, 250] ^ X[:, 399])
    assert (found.best[0].features, found.optimal) == (("x70", "x250", "x399"), True)


def test_twin_columns_do_not_make_it_try_each_of_their_combinations():
    X = np.vstack([np.zeros(80), np.eye(40).repeat(2, axis=1)])
    found = select_features(X, [0] + [1] * 40, top=2, time_limit=20)
    assert found.optimal
    assert [places_of(each.features) for each in found.best] == [
        (*range(0, 80, 2),),
        (*range(0, 78, 2), 79),
    ]


@pytest.mark.parametrize("share", [1, 0.999])
def test_a_time_limit_gives_a_minimal_set_that_is_not_called_optimal(share):
    X, y = random_table(200, 150)
    found = select_features(X, y, separate=share, time_limit=0.2)
    chosen, flags = places_of(found.best[0].features), differences(X, y)
    assert not found.optimal
    assert found.lower_bound < len(chosen)
    assert share_of(flags, chosen) >= share
    assert all(share_of(flags, set(chosen) - {member}) < share for member in chosen)


def test_rows_that_are_not_absorbed_give_the_same_sets(monkeypatch):
    X, y = random_table(300, 18)
    expected = select_features(X, y, top=5).best
    complete = pairs.basic_matrix
    monkeypatch.setattr(
        pairs, "basic_matrix", lambda *given, **_: replace(complete(*given), complete=False)
    )
    found = select_features(X, y, top=5)
    assert (found.best, found.optimal) == (expected, True)


def test_sampled_pairs_prove_nothing_but_leave_exact_stand_ins(monkeypatch):
    X, y = random_table(60, 20)
    exact = select_features(X, y).alternatives()
    for limit in ("_MOST_WORDS", "_QUICK_WORDS"):
        monkeypatch.setattr(pairs, limit, 100)
    rough = select_features(X, y, separate=0.9)
    assert not rough.optimal
    assert "sample of 100 " in rough.notices[-1]
    found = select_features(X, y)
    assert found.optimal
    assert found.sampled
    assert [each.stand_ins for each in found.alternatives()] == [each.stand_ins for each in exact]
    assert not any(point.optimal for point in found.curve())


@pytest.mark.parametrize("unit", [1e-300, 1 / 3, 1e300])
def test_the_unit_of_the_costs_changes_nothing(unit):
    X, y = random_table(30, 12)
    costs = np.random.default_rng(1).random(12)
    plain, scaled = (select_features(X, y, top=5, costs=by_name(costs * by)) for by in (1, unit))
    assert [each.features for each in scaled.best] == [each.features for each in plain.best]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"costs": {"a": 1, "b": 1, "cc": 1}}, "no column 'cc'.*Did you mean 'c'"),
        ({"costs": {"a": 1, "b": -1, "c": 1}}, "cost of 'b' must be a number, at least 0"),
        ({"costs": {"a": 1, "b": float("nan"), "c": 1}}, "cost of 'b' must be a number"),
        ({"costs": {"a": 1, "b": 1}}, "no cost for the feature 'c'"),
        ({"costs": dict.fromkeys("abc", 1e308)}, "too large"),
        ({"costs": [1, 2, 3]}, "must map the name"),
        ({"require": "a", "forbid": "a"}, "Both require and forbid name 'a'"),
        ({"require": "a", "ignore": "a"}, "require names 'a', set aside"),
        ({"require": "d"}, "no column 'd'.*require"),
        ({"forbid": "a"}, r"differ only in 'a'. Allow it, or ask for separate=0.5 or less"),
        ({"forbid": list("abc"), "separate": 0.5}, "No set separates 0.5 of the pairs"),
        ({"ignore": list("ab"), "separate": 0.5}, "alike in every feature"),
        ({"top": 0}, "top must"),
        ({"separate": 99}, "separate.*at most 1"),
        ({"time_limit": 0}, "time_limit"),
    ],
)
def test_bad_terms_name_their_cause(options, message):
    X = pd.DataFrame({"a": [0, 1, 0], "b": [0, 0, 1], "c": [5, 5, 5]})
    with pytest.raises(InputError, match=message):
        select_features(X, ["no", "yes", "yes"], **options)


def test_a_feature_that_cannot_be_chosen_needs_no_cost():
    X = pd.DataFrame({"a": [0, 1], "b": [0, 1], "c": [0, 1]})
    found = select_features(X, [0, 1], costs=pd.Series({"c": 4}), forbid="a", ignore="b")
    assert (found.best[0].features, found.best[0].cost) == (("c",), 4)


def test_the_lower_bound_adds_costs_as_decimals_too():
    X = pd.DataFrame({"a": [0, 1, 0], "b": [0, 0, 1]})
    found = select_features(X, [0, 1, 1], costs={"a": 0.1, "b": 0.2}, require="a")
    assert found.lower_bound == found.best[0].cost == 0.3


@given(tables(), SHARES, st.data())
def test_a_panel_is_paid_for_once_and_taken_whole(table, share, data):
    X, y, costs = table
    panel_of = np.array([data.draw(st.integers(0, len(costs) - 1)) for _ in costs])
    panels = {panel: np.flatnonzero(panel_of == panel) for panel in panel_of}
    require = data.draw(st.sampled_from([(), (0,)]))
    flags = differences(X, y)
    least = min(
        cost_of(costs, bought)
        for bought in subsets(panels)
        if set(panel_of[list(require)]) <= set(bought)
        and float(share_of(flags, np.flatnonzero(np.isin(panel_of, bought)))) >= share
    )
    prices = {names_of(members): costs[panel] for panel, members in panels.items()}
    found = select_features(X, y, separate=share, costs=prices, require=names_of(require), n_jobs=1)
    chosen = places_of(found.best[0].features)
    assert found.best[0].cost == found.lower_bound == float(least)
    assert found.best[0].separated == float(share_of(flags, chosen)) >= share
    assert chosen == tuple(np.flatnonzero(np.isin(panel_of, panel_of[list(chosen)])))


def test_a_default_cost_prices_the_features_that_are_not_listed():
    X = pd.DataFrame({"a": [0, 1, 0], "b": [0, 0, 1], "c": [0, 1, 1]})
    for default, expected in ((1, ("a", "b")), (2, ("c",))):
        found = select_features(X, [0, 1, 1], costs={"c": 3}, default_cost=default)
        assert found.best[0].features == expected


@given(tables(), st.sampled_from([0, 0.5, 1]), st.sampled_from([1, 0.9]))
def test_a_numeric_target_pairs_the_rows_beyond_its_tolerance(table, tolerance, share):
    X, y, costs = table
    y = 1.5 * y + np.arange(len(y)) % 2 / 4
    ones, others = np.nonzero(y[:, None] - y[None] > tolerance)
    flags = X.to_numpy()[ones] != X.to_numpy()[others]
    expected = ranked_sets(flags[flags.any(axis=1)], costs, share=share)[:3]
    terms = {"costs": by_name(costs), "separate": share, "target_tolerance": tolerance}
    found = select_features(X, y, top=3, n_jobs=1, **terms)
    assert [places_of(each.features) for each in found.best] == expected
