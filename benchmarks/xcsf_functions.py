"""XCSF beside the package xcsf, which this needs, on one core.

Both have 2,000 micro-classifiers, boxes, lines learnt by RLS, and 100,000 trials. Each is timed
over its whole call, and its error is taken on the same 10,000 new points.
"""

import statistics
import time
from typing import Any, NamedTuple

import numpy as np

from parsimon import solve
from parsimon.xcs.functions.problems import Function

POPULATION, TRIALS = 2000, 100_000


class Run(NamedTuple):
    rate: float
    mae: float
    rules: float


def error_of(predict: Any, function: Function) -> float:
    points, values = function.draw(np.random.default_rng(99), 10_000)
    return float(np.mean(abs(predict(points).ravel() - values)))


def run_ours(problem: str, **options: Any) -> Run:
    """Medians over five seeds."""
    runs = []
    for seed in range(5):
        began = time.perf_counter()
        found = solve(problem, trials=TRIALS, population_size=POPULATION, seed=seed, **options)
        rate = found.trials / (time.perf_counter() - began)
        runs.append((rate, error_of(found.predict, found.function), len(found.population)))
    return Run(*map(statistics.median, zip(*runs, strict=True)))


def run_xcsf(function: Function, ga_interval: int = 100, box: str = "hyperrectangle_csr") -> Run:
    """Through `fit`, its fastest way in from Python, with inputs from 0 to 1."""
    import xcsf

    def scaled(points: np.ndarray) -> np.ndarray:
        return (function.scaled(points) + 1) / 2

    points, values = function.draw(np.random.default_rng(0), TRIALS)
    peer = xcsf.XCS(
        x_dim=2,
        y_dim=1,
        n_actions=1,
        omp_num_threads=1,
        random_state=1,
        pop_init=False,
        pop_size=POPULATION,
        max_trials=TRIALS,
        perf_trials=TRIALS,
        loss_func="mae",
        beta=0.1,
        e0=0.01,
        alpha=1.0,
        theta_sub=20,
        ea={
            "select_type": "tournament",
            "select_size": 0.4,
            "theta_ea": ga_interval,
            "subsumption": True,
        },
        condition={
            "type": box,
            "args": {"min": 0.0, "max": 1.0, "spread_min": 0.01},
        },
        prediction={"type": "rls_linear"},
    )
    began = time.perf_counter()
    peer.fit(scaled(points), values[:, None], shuffle=True, verbose=False)
    rate = TRIALS / (time.perf_counter() - began)
    return Run(rate, error_of(lambda new: peer.predict(scaled(new)), function), peer.pset_size())


def compare(problem: str) -> None:
    function = solve(problem, trials=1).function  # it compiles too
    runs = {
        "xcsf": run_xcsf(function),
        "parsimon": run_ours(problem),
        "parsimon, NLMS": run_ours(problem, update="nlms"),
        "parsimon, condensed": run_ours(problem, condense=50_000),
    }
    print(f"{problem:24} trials a second  ratio   error  rules")
    for name, (rate, mae, rules) in runs.items():
        print(f"{name:24} {rate:15,.0f} {rate / runs['xcsf'].rate:6.1f} {mae:7.4f} {rules:6,}")


if __name__ == "__main__":
    compare("function:crossed-ridge")
    compare("function:sine")
