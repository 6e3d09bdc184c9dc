import json
import os
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from parsimon import InputError, takeover
from parsimon.takeover import breeding, chain, paper
from parsimon.takeover.contest import Contest
from parsimon.takeover.experiment import Experiment

RATIOS = (0.01, 0.5, 0.9)
SMALL_TOURNAMENTS = [
    ({"rho": rho, "s": s}, tolerance)
    for rho in RATIOS
    for s, tolerance in ((2, 0.15), (3, 0.08), (9, 0.035))
]
TOLERANCES = [
    ({"rho": 0.01}, 0.015),
    ({"rho": 0.5}, 0.12),
    *SMALL_TOURNAMENTS,
    *(({"n": 10_000, "rho": rho}, 0.10 if rho == 0.9 else 0.03) for rho in RATIOS),
    *(({"n": 10_000, "rho": 0.9, "s": s}, 0.03) for s in (2, 3, 9)),
    *(({"rho_m": m, "rho": rho, "corrected": True}, 0.035) for m in (0.1, 0.9) for rho in RATIOS),
    *(({"rho_m": m, "rho": 0.01, "s": s}, 0.035) for m in (0.1, 0.9) for s in (2, 3, 9)),
    *(({"n": 10_000, "niches": 2, "rho": rho}, 0.05) for rho in (0.01, 0.2, 0.3, 0.4)),
    *(({"n": 10_000, "niches": 2, "rho": 0.01, "s": s}, 0.05) for s in (3, 9)),
]

# Swaps the comparison inside the engine's own tournament, before anything is compiled.
COMPARING_FITNESS = """
import json, sys
from numba import njit
from parsimon import takeover
from parsimon.xcs.operators import selection

selection._merit = njit(lambda rules, slot: rules[slot].fitness)
print([takeover.simulate(**settings).largest_gap for settings, _ in json.loads(sys.argv[1])])
"""


@pytest.mark.parametrize(("settings", "tolerance"), TOLERANCES, ids=str)
def test_fifty_runs_follow_the_model(settings, tolerance):
    simulation = takeover.simulate(**settings)
    assert simulation.model[-1] > 0.99
    assert simulation.largest_gap < tolerance


def test_the_tolerances_fail_if_the_tournament_compares_f_in_place_of_f_over_n(tmp_path):
    printed = subprocess.check_output(
        [sys.executable, "-c", COMPARING_FITNESS, json.dumps(SMALL_TOURNAMENTS)],
        env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)},
    )
    for gap, (settings, tolerance) in zip(json.loads(printed), SMALL_TOURNAMENTS, strict=True):
        assert gap > tolerance, settings


def test_the_papers_generality_model_misses_what_the_correction_catches():
    assert takeover.simulate(rho=0.9, rho_m=0.9).largest_gap == approx(0.11, abs=0.02)


@pytest.mark.parametrize("settings", [{"n": 100, "p0": 0.05, "rho": 0.8}, {"n": 200, "s": 2}])
def test_runs_are_lost_as_often_as_the_chain_says(settings):
    simulation = takeover.simulate(runs=4000, **settings)
    assert simulation.lost[-1] == approx(takeover.extinction_probability(**settings), abs=0.04)


@pytest.mark.parametrize("settings", [{"niches": 2, "rho": 0.2}, {"niches": 4, "s": 8}])
def test_the_estimate_for_several_niches_is_within_twice_the_truth(settings):
    lost = takeover.simulate(n=300, runs=600, **settings).lost[-1]
    estimate = chain.risk_of_loss(Contest.from_arguments(n=300, **settings), 0.99)
    assert 0.9 * lost < estimate < 2 * lost


def test_the_vote_saves_sixteen_niches_only_from_a_very_poor_rival():
    def kept(rho, deletion):
        return takeover.simulate(s=9, niches=16, rho=rho, deletion=deletion, runs=5).kept[-1]

    assert (kept(0.01, "uniform"), kept(0.01, "vote"), kept(0.2, "vote")) == (0, 16, 0)


def test_the_seed_alone_fixes_the_result(monkeypatch):
    def rows(**settings):
        return takeover.simulate(n=200, runs=6, offspring=1000, **settings).rows()

    expected = rows(n_jobs=1)
    assert rows(n_jobs=3) == expected != rows(seed=1)
    monkeypatch.setattr(breeding, "_EVENTS_PER_CALL", 7)
    assert rows() == expected


def test_the_band_is_students_interval():
    experiment = Experiment(Contest(niches=2), runs=3, offspring=2)
    traces = [np.tile([[share], [0], [kept]], 2) for share, kept in ((0.4, 2), (0.5, 1), (0.6, 2))]
    simulation = experiment.summary(traces)
    assert (simulation.low[0], simulation.high[0]) == approx((0.2516, 0.7484), abs=1e-4)
    assert (simulation.lost[0], simulation.kept[0]) == approx((1 / 3, 5 / 3))


@pytest.mark.parametrize("deletion", ["uniform", "vote"])
@pytest.mark.parametrize(
    "settings",
    [{"rho": 0}, {"rho": 1}, {"rho_m": 0}, {"s": 1}, {"s": 10**6}, {"p0": 1}, {"niches": 10}],
)
def test_runs_at_the_limits_stay_shares(settings, deletion):
    simulation = takeover.simulate(**{"n": 10, "p0": 0.1, **settings}, deletion=deletion, runs=20)
    assert np.isfinite(simulation.largest_gap)
    assert np.all((simulation.low <= simulation.mean) & (simulation.mean <= simulation.high))
    assert np.all(np.diff(simulation.lost) >= 0)


def test_a_curve_of_several_niches_is_measured_within_one():
    contest = Contest(niches=2, p0=0.1, rho=0.2)
    _, simulation, theory = paper.curve(Experiment(contest, offspring=8000))
    assert simulation.offspring[-1] == 4000
    assert simulation.largest_gap < 0.02
    assert theory == approx(takeover.share(simulation.offspring, p0=1 / 9, rho=0.2))


@pytest.mark.parametrize(
    "settings",
    [
        {"s": 2.5},
        {"runs": 1},
        {"offspring": 0},
        {"deletion": "oldest"},
        {"seed": -1},
        {"n_jobs": 0},
        {"p0": 0.0001},
        {"n": 10**9},
        {"rho": [0.1, 0.2]},
    ],
)
def test_a_bad_parameter_is_named(settings):
    with pytest.raises(InputError, match=f"^{next(iter(settings))} "):
        takeover.simulate(**settings)
