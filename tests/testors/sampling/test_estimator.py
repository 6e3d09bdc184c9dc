import numpy as np
import pytest

from parsimon import InputError, minimal_hitting_sets
from parsimon.testors.sampling import estimator
from tests.testors.matrices import random_family

FAMILY = random_family(60, 45, 0.4)


def test_a_short_search_is_exact(tmp_path):
    found = minimal_hitting_sets(random_family(20, 20, 0.4))
    estimate, summary = found.estimate(), found.write(tmp_path / "sets")
    assert estimate.exact
    assert estimate.low == estimate.count == estimate.high == summary.count
    assert estimate.output_bytes == (tmp_path / "sets").stat().st_size
    assert (estimate.by_size, estimate.weights) == (summary.by_size, summary.weights)


@pytest.mark.parametrize(
    ("family", "limits"),
    [
        (FAMILY, {}),
        (random_family(80, 75, 0.4), {"max_size": 6}),
        (random_family(40, 30, 0.5), {"margin": 2}),
        ([row | {item + 100 for item in row if item < 20} for row in FAMILY], {}),
        ([*FAMILY, *({100 + item for item in row} for row in FAMILY), {200}], {"max_size": 14}),
    ],
    ids=["plain", "max_size", "margin", "equal columns", "parts"],
)
def test_intervals_are_narrow_and_cover(family, limits):
    found = minimal_hitting_sets(family, **limits)
    estimate, truth = found.estimate(), found.summary()
    assert not estimate.exact
    assert 0.8 * truth.count < estimate.low < estimate.count < estimate.high < 1.2 * truth.count
    assert abs(estimate.count - truth.count) < estimate.high - estimate.low
    assert estimate.core == truth.core
    intervals = [*estimate.weight_intervals.values(), *estimate.size_intervals.values()]
    values = [*truth.weights.values(), *map(truth.by_size.get, estimate.size_intervals)]
    covered = [low <= value <= high for value, (low, high) in zip(values, intervals, strict=True)]
    assert np.mean(covered) > 0.85
    assert np.ptp([*estimate.weight_intervals.values()], axis=1).max() < 0.1
    for name, (best, worst) in estimate.ranks.items():
        assert (
            1
            <= best
            <= 1 + sum(w > estimate.weights[name] for w in estimate.weights.values())
            <= worst
        )


def test_a_seed_repeats_it_on_any_number_of_jobs():
    one, three, other = (
        minimal_hitting_sets(FAMILY, n_jobs=jobs).estimate(random_state=seed)
        for jobs, seed in ((1, 5), (3, 5), (1, 6))
    )
    assert (one.count, one.weights) == (three.count, three.weights)
    assert one.weights != other.weights


def test_more_time_makes_it_sharper():
    found = minimal_hitting_sets(random_family(100, 100, 0.4), n_jobs=1)
    short, long = (found.estimate(time_limit=seconds) for seconds in (1, 16))
    assert long.high - long.low < (short.high - short.low) / 2


def test_uneven_passes_widen_the_interval():
    _, low, high = estimator._total([100] * 15 + [900], 0)
    assert high / low > np.exp(2 * 2 * 2.13 * 50 / 150)  # twice Student's


def test_passes_that_agree_still_leave_a_doubt():
    assert estimator._total([1000] * 10, 0.1) == (1000, 970, 1031)


def test_a_sample_that_meets_no_set_gives_no_upper_bound():
    estimate = minimal_hitting_sets(random_family(500, 400, 0.5), max_size=4).estimate()
    assert (estimate.count, estimate.high, estimate.exact, estimate.weights) == (0, None, False, {})


def test_ctrl_c_keeps_the_passes_made():
    def interrupt(share, words):
        if share > 0.4:
            raise KeyboardInterrupt

    found = minimal_hitting_sets(FAMILY, progress=interrupt)
    with pytest.raises(KeyboardInterrupt):
        found.estimate()
    assert found.so_far.estimate.count == pytest.approx(minimal_hitting_sets(FAMILY).count(), 0.2)


def test_a_bad_seed_is_named():
    with pytest.raises(InputError, match="random_state"):
        minimal_hitting_sets(FAMILY).estimate(random_state=-1)
