import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx

from parsimon import InputError, takeover
from tests.takeover import oracle

pytestmark = pytest.mark.filterwarnings("error")

fractions = st.integers(0, 20).map(lambda twentieths: twentieths / 20)
schemes = st.fixed_dictionaries(
    {
        "selection": st.sampled_from(["roulette", "tournament"]),
        "rho": fractions,
        "s": st.sampled_from([1, 1.5, 2, 3, 9]),
        "rho_m": st.just(1.0) | fractions,
        "corrected": st.booleans(),
    }
)


def test_times_match_the_reference_values(data):
    rows = list(oracle.reference_rows(data / "takeover/mean-field.csv"))
    assert len(rows) == 32
    for arguments, expected in rows:
        assert takeover.time(**arguments) == approx(expected["takeover_time"], rel=1e-9)
        p = arguments.pop("p")
        assert takeover.share(expected["takeover_time"], **arguments) == approx(p, rel=1e-9)


def test_the_chain_matches_the_reference_values(data):
    rows = list(oracle.reference_rows(data / "takeover/exact-chain.csv"))
    assert len(rows) == 12
    for arguments, expected in rows:
        n = arguments["n"]
        arguments |= {"p0": expected["k0"] / n, "p": expected["k_target"] / n}
        found = takeover.extinction_probability(**arguments), takeover.expected_time(**arguments)
        wanted = expected["extinction_probability"], expected["conditional_expected_time"]
        assert found == approx(wanted, rel=1e-9, abs=0)


@given(schemes, st.integers(1, 6), st.sampled_from([0.01, 0.1]))
def test_the_share_follows_the_mean_field(scheme, niches, p0):
    expected = oracle.stepped_share(4, p0, niches, **scheme)
    assert takeover.share(400, n=100, p0=p0, niches=niches, **scheme) == approx(expected, abs=1e-4)


@given(schemes, st.integers(1, 6), st.sampled_from([0.01, 0.1]), st.sampled_from([0.71, 0.99]))
def test_the_time_is_when_the_share_gets_there(scheme, niches, p0, p):
    time = takeover.time(p0=p0, p=p, niches=niches, **scheme)
    if math.isinf(time):
        assert takeover.share(1e8, p0=p0, niches=niches, **scheme) < p
    else:
        assert takeover.share(time, p0=p0, niches=niches, **scheme) == approx(p, rel=1e-7)


@given(schemes, st.integers(2, 30), st.integers(1, 12), st.integers(2, 30))
def test_the_chain_agrees_with_its_matrix(scheme, n, start, goal):
    assume(start < goal <= n)
    arguments = {"n": n, "p0": start / n, "p": goal / n, **scheme}
    found = takeover.extinction_probability(**arguments), takeover.expected_time(**arguments)
    assert found == approx(oracle.dense_chain(n, start, goal, **scheme), rel=1e-9, abs=1e-12)


def test_a_tiny_risk_keeps_its_digits_in_a_long_chain():
    risk = takeover.extinction_probability(n=100_000, p0=0.001, rho=0.01)
    assert risk == approx(1e-200, rel=1e-9, abs=0)
    assert takeover.expected_time(n=100_000, s=9) == approx(takeover.time(n=100_000, s=9), rel=1e-3)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"rho": 0}, 1000 * math.log(99)),
        ({"s": 1e9}, 1000 * math.log(99)),
        ({"rho_m": 0, "rho": 1}, 1000 * math.log(99)),
        ({"rho": 1}, math.inf),
        ({"s": 1}, math.inf),
        ({"s": 9, "rho": 1}, math.inf),
        ({"s": 9, "rho": 1, "rho_m": 0.5}, 2000 * math.log(99)),
        ({"s": 1 + 1e-13, "rho_m": 0.5}, 2000 * math.log(99)),
        ({"p": 1}, math.inf),
        ({"p": 0.01, "rho": 1}, 0),
        ({"p0": 1, "p": 1}, 0),
        ({"niches": 2, "rho": 0.5}, math.inf),
        ({"niches": 3, "s": 2}, math.inf),
        ({"niches": 2, "rho": 0.25, "p0": 0.005}, 3000 * math.log(99)),
    ],
)
def test_limits(arguments, expected):
    assert takeover.time(**arguments) == approx(expected, rel=1e-10)


def test_a_rule_without_copies_is_already_lost():
    assert takeover.extinction_probability(n=10) == 1
    assert takeover.expected_time(n=10) == math.inf


def test_arrays_broadcast_and_numbers_stay_numbers():
    sizes, ratios = np.array([[100.0], [1e3]]), [0, 0.5, 1]
    for model in (takeover.time, takeover.extinction_probability, takeover.expected_time):
        expected = [[model(n=n, rho=rho) for rho in ratios] for n in (100, 1000)]
        assert type(expected[0][0]) is float
        assert model(n=sizes, rho=ratios).tolist() == expected
    shares = takeover.share([[5000], [0], [5000]], rho=ratios)
    assert shares[1] == approx(0.01)
    assert shares[0] == approx([takeover.share(5000, rho=rho) for rho in ratios])
    assert takeover.share([]).shape == (0,)


def test_thresholds_part_growth_from_loss():
    niches = np.arange(3, 17)
    limits = takeover.thresholds(niches, s=2)
    assert limits.share == approx(1 - 1 / (niches - 1) ** 2)
    assert takeover.thresholds(4, s=[1, 1.0001, 4, 5]).share.tolist() == [1, 1, 0, 0]
    for factor, end in ((0.999, 0), (1.001, 1)):
        for arguments in (
            {"s": 2, "p0": factor * limits.share / niches},
            {"rho": limits.rho / factor},
            {"s": limits.s * factor, "p0": 1e-6},
        ):
            assert takeover.share(1e9, niches=niches, **arguments) == approx(end, abs=1e-6)


def test_matching_tournament_sizes():
    ratios = [0.01, 0.1, 0.2, 0.5, 0.9]
    exact = takeover.size_for_time(ratios)
    assert exact == approx([19.8997, 4.3402, 2.7599, 1.5560, 1.0721], abs=5e-5)
    assert takeover.time(s=exact) == approx(takeover.time(rho=ratios), rel=1e-10)
    assert takeover.size_for_time(ratios, exact=False) == approx([50.5, 5.5, 3, 1.5, 19 / 18])
    assert takeover.size_for_growth(0.01) == approx(69.469, abs=5e-4)
    for model in (takeover.size_for_growth, takeover.size_for_time):
        assert model([0, 1]).tolist() == [math.inf, 1]


def test_the_error_gives_back_its_accuracy():
    ratios = np.array([1e-6, 0.01, 0.1])
    assert 0.1 * (takeover.error_for_ratio(ratios) / 10) ** -5 == approx(ratios)
    assert takeover.error_for_ratio([0, 1]).tolist() == [math.inf, 0]
    with pytest.raises(InputError, match=r"No error gives rho = 0\.5"):
        takeover.error_for_ratio(0.5)


@pytest.mark.parametrize(
    "arguments",
    [
        {"selection": "rank"},
        {"n": 1},
        {"n": 10.5},
        {"p0": 0},
        {"p0": 0.3, "niches": 4},
        {"p": 0.001},
        {"p": 1.5},
        {"rho": [0.5, 1.1]},
        {"rho": math.nan},
        {"rho": "0.5"},
        {"s": 0.5},
        {"rho_m": -0.1},
        {"niches": 0},
        {"corrected": "yes"},
    ],
)
@pytest.mark.parametrize("model", [takeover.time, takeover.extinction_probability])
def test_a_bad_parameter_is_named(model, arguments):
    with pytest.raises(InputError, match=f"^{next(iter(arguments))} "):
        model(**arguments)


def test_other_refusals():
    with pytest.raises(InputError, match=r"n \(2,\), rho \(3,\)"):
        takeover.time(n=[10, 20], rho=[0, 0.1, 0.2])
    with pytest.raises(InputError, match=r"^t must"):
        takeover.share(-1)
    with pytest.raises(InputError, match="niches must be 1"):
        takeover.extinction_probability(niches=2)
    with pytest.raises(InputError, match="n to be at most"):
        takeover.expected_time(n=10**9)
