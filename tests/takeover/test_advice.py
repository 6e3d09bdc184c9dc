from dataclasses import replace

import pytest

from parsimon import InputError, takeover
from parsimon.takeover import advice, chain
from parsimon.takeover.contest import Contest


@pytest.mark.parametrize("risk", [0.2, 0.01])
@pytest.mark.parametrize(
    "settings",
    [{"rho": 0.8}, {"rho": 0.9, "rho_m": 0.95, "s": 3}, {"rho": 0.2, "niches": 3, "s": 5}],
)
def test_the_chain_proposes_the_first_safe_setting_of_a_full_scan(settings, risk, monkeypatch):
    monkeypatch.setattr(advice, "_runs", lambda *_: (0, 1000))
    contest = Contest(n=60, p0=0.05, **settings)
    comparison = advice.compare(contest, 0.99, risk)

    def first_safe(contest, name, low):
        risks = (chain.risk_of_loss(replace(contest, **{name: x}), 0.99) for x in range(low, 999))
        return next(value for value, found in enumerate(risks, low) if found <= risk)

    assert comparison.smallest_tournament == first_safe(comparison.tournament.contest, "s", 1)
    for prospect in (comparison.roulette, comparison.tournament):
        assert prospect.smallest_population == first_safe(prospect.contest, "n", 2)


def test_the_advice_keeps_the_risk_in_whole_runs_where_the_chain_does_not():
    def lost(**settings):
        return takeover.simulate(p0=0.05, rho=0.99, runs=500, offspring=3000, **settings).lost[-1]

    assert takeover.extinction_probability(n=100, p0=0.05, s=2) < 0.05 < 0.1 < lost(n=100, s=2)
    comparison = advice.compare(Contest(n=100, p0=0.05, rho=0.99), 0.99, 0.05)
    assert lost(n=100, s=comparison.smallest_tournament) < 0.05
    assert lost(n=comparison.tournament.smallest_population, s=2) < 0.06


def test_one_niche_gets_the_exact_risk():
    comparison = advice.compare(Contest(rho=0.9), 0.99, 0.01)
    assert comparison.roulette.risk == takeover.extinction_probability(rho=0.9)
    assert comparison.notices == []


def test_nothing_helps_against_an_equal_rival():
    roulette, tournament, size, _ = advice.compare(Contest(rho=1), 0.99, 0.01)
    assert (roulette.smallest_population, tournament.smallest_population, size) == (None,) * 3
    assert "equally accurate" in roulette.reason


def test_a_population_that_rounding_starts_at_its_goal_is_not_advised():
    comparison = advice.compare(Contest(niches=8, p0=0.1, rho=0.9), 0.99, 0.01)
    assert comparison.roulette.smallest_population is None


@pytest.mark.parametrize(
    ("settings", "words"), [({"rho": 0.99}, "lags"), ({"rho_m": 0.9}, "pairs")]
)
def test_the_limits_of_the_chain_are_told(settings, words):
    [notice] = advice.forecast(Contest("tournament", **settings), 0.99).notices
    assert words in notice


def test_the_limits_of_the_advice_are_told(monkeypatch):
    monkeypatch.setattr(advice, "_runs", lambda *_: (0, 1000))
    estimates, few = advice.compare(Contest(niches=2, s=4), 0.99, 1e-6).notices
    assert ("estimates" in estimates, "Too few runs" in few) == (True, True)


@pytest.mark.parametrize(
    ("settings", "words"),
    [({"n": 20}, "no copy"), ({"p0": 0.99}, "starts at its goal"), ({"n": 10**7}, "n must")],
)
def test_a_contest_that_cannot_be_compared_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        advice.compare(Contest(**settings), 0.99, 0.01)
