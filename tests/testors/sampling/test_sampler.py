import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsimon import minimal_hitting_sets
from parsimon.testors.matrix.absorption import absorb
from parsimon.testors.problem import make_problem
from parsimon.testors.running.set_text import named_sets
from parsimon.testors.sampling import sampler as sampling
from parsimon.testors.sampling.sampler import Sampler
from parsimon.testors.tally import Tally, tally_weighted
from tests.testors import oracle
from tests.testors.matrices import packed, random_family


def sampler_of(family, **limits):
    return Sampler(make_problem(absorb(packed(family)), **limits), 0)


def tally_of(sampler, work, columns):
    walk, tally = sampler.start(work, *sampler.seeds.spawn(1)), Tally()
    for bundles, log_weights, _ in sampler.steps(walk):
        tally += tally_weighted(bundles, log_weights + 20, columns)
    return tally, walk.shortfalls[:columns]


@settings(max_examples=40)
@given(
    oracle.families(), st.integers(1, 2), st.none() | st.integers(1, 4), st.sampled_from([0, 200])
)
def test_a_pass_with_room_for_every_node_is_the_search(
    monkeypatch, family, margin, max_size, whole
):
    monkeypatch.setattr(sampling, "_NODES_SEARCHED_WHOLE", whole)
    sampler, sets = sampler_of(family, margin=margin, max_size=max_size), []
    for bundles, log_weights, _ in sampler.steps(sampler.start(1e12, sampler.seeds)):
        assert not log_weights.any()
        sets += named_sets(bundles, range(9))
    assert sorted(sets) == oracle.hitting_sets(family, margin, max_size)


@pytest.mark.parametrize(
    ("shape", "limits"),
    [((25, 13, 0.35), {}), ((20, 13, 0.55), {"margin": 2}), ((8, 90, 0.5), {"max_size": 3})],
)
def test_every_total_is_unbiased(monkeypatch, shape, limits):
    """Passes of two nodes a level: by size and column, their mean is within noise of the truth."""
    monkeypatch.setattr(sampling, "_NODES_SEARCHED_WHOLE", 0)
    family, columns = random_family(*shape), shape[1]
    if columns < 20:
        sets = oracle.hitting_sets(family, **limits)
    else:
        sets = minimal_hitting_sets(family, method="br", **limits)
    truth, passes = np.zeros((14, columns + 1)), np.zeros((1500, 14, columns + 1))
    for each in sets:
        truth[len(each), [*each, columns]] += 1
    sampler, shortfalls = sampler_of(family, **limits), []
    sampler.learn(3000)
    for sums in passes:
        tally, shortfall = tally_of(sampler, 0, columns)
        shortfalls.append(shortfall)
        for size, row in tally.by_size.items():
            sums[size] = row / 2**20
    assert passes[:, :, -1].sum(axis=1).std() > 0.1 * truth[:, -1].sum()
    common = truth >= 10
    for values, expected in ((passes[:, common], truth[common]), (np.array(shortfalls), 0)):
        errors = values.std(axis=0) / np.sqrt(len(values))
        assert (abs(values.mean(axis=0) - expected) <= 4 * errors + 1e-6).all()
    assert not passes[:, truth == 0].any()


def test_a_count_may_be_too_long_for_a_float():
    bundles = np.array([[[1], [6]]], np.uint64)
    tally = tally_weighted(bundles, np.array([2000.0]), 3)
    assert tally.by_size[2].tolist() == [2**2001, 2**2000, 2**2000, 2**2001]


def test_a_pilot_of_a_very_deep_tree_gives_up():
    sampler = sampler_of([{j, j + 1} for j in range(2000)])
    sampler.learn(1e6)
    assert 1e6 < sampler.spent < 2 * sampling._WORK_OF_A_LOST_PILOT
