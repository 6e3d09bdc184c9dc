"""The bit index and the operators on conditions, against plain sets of levels."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from parsimon.jit.bits import pack, unpack
from parsimon.jit.random import new_generator
from parsimon.learners.row_index import new_row_index, rows_of_each
from parsimon.xcs.conditions import level_count, new_conditions, new_features, wildcards
from parsimon.xcs.operators.variation import cover, cross, mutate
from parsimon.xcs.population import new_population, new_rules
from parsimon.xcs.prediction import prediction_array

# Sizes past 64 make a feature span several words.
layouts = st.lists(
    st.tuples(st.sampled_from([1, 2, 3, 7, 63, 140]), st.booleans(), st.booleans()),
    min_size=1,
    max_size=9,
).map(lambda columns: new_features(*map(list, zip(*columns, strict=True))))
seeds = st.integers(0, 2**32)


def random_inputs(features, count, random):
    stops = features["missing"] + features["has_missing"]
    return random.integers(features["first"], stops, (count, len(features)), np.int32)


def by_feature(condition, features):
    return np.split(unpack(condition, level_count(features)), features["first"][1:])


def assert_well_formed(condition, features, levels):
    assert unpack(condition, level_count(features))[levels].all()
    assert unpack(condition, 64 * len(condition))[level_count(features) :].all()
    for accepted, ordered in zip(by_feature(condition, features), features["ordered"], strict=True):
        assert not ordered or (np.diff(np.flatnonzero(accepted[:-1])) == 1).all()


@given(layouts, seeds)
def test_the_prediction_array_is_that_of_testing_every_rule(features, seed):
    random = np.random.default_rng(seed)
    accepted = random.random((150, level_count(features))) < 0.8
    rules, inputs = new_rules(150), random_inputs(features, 20, random)
    rules["action"], rules["numerosity"] = random.integers(0, 3, (2, 150))
    rules["prediction"], rules["fitness"] = random.random((2, 150))
    population = new_population(rules, actions=3)
    found = prediction_array(population, new_conditions(features, ~pack(~accepted), 150), inputs)
    for row, action in np.ndindex(found.shape):
        matching = rules[accepted[:, inputs[row]].all(axis=1)]
        niche = matching[(matching["action"] == action) & (matching["numerosity"] > 0)]
        mean = np.average(niche["prediction"], weights=niche["fitness"]) if len(niche) else -np.inf
        assert np.isclose(found[row, action], mean)


@given(layouts, seeds)
def test_the_row_index_finds_the_rows_that_a_condition_matches(features, seed):
    random = np.random.default_rng(seed)
    accepted = random.random((10, level_count(features))) < 0.8
    inputs = random_inputs(features, 200, random)
    found = unpack(rows_of_each(new_row_index(features, inputs), ~pack(~accepted)), 200)
    assert np.array_equal(found, accepted[:, inputs].all(axis=2))


@given(layouts, seeds)
def test_children_match_the_input_and_keep_their_intervals_whole(features, seed):
    generator, pair = new_generator(seed), wildcards(features, 2)
    [levels] = random_inputs(features, 1, np.random.default_rng(seed))
    for condition in pair:
        cover(condition, features, levels, 0.3, generator)
    for _ in range(10):
        parents = [by_feature(condition, features) for condition in pair]
        cross(*pair, features, generator)
        children = [by_feature(condition, features) for condition in pair]
        for tests in zip(*parents, *children, strict=True):
            assert sorted(map(bytes, tests[:2])) == sorted(map(bytes, tests[2:]))
        for condition in pair:
            mutate(condition, features, levels, 0.5, generator)
            assert_well_formed(condition, features, levels)


def test_covering_and_mutation_follow_their_rates():
    features, generator = new_features([2] * 5000, False, False), new_generator(0)
    levels, [condition] = features["first"].astype(np.int32), wildcards(features, 1)
    cover(condition, features, levels, 0.3, generator)
    untested = unpack(condition, 15_000)[2::3]
    mutate(condition, features, levels, 0.1, generator)
    assert abs(untested.mean() - 0.3) < 0.02
    assert abs((untested != unpack(condition, 15_000)[2::3]).mean() - 0.1) < 0.02
