"""Plain XCS on the multiplexer. Name the parts to run: speed, learning, noise, 70, 135.

speed     Explore trials a second beside xcsf, on one core. Needs the package xcsf.
learning  The trials that `solve` needs with its defaults, over five seeds.
noise     Tournament beside roulette wheel, as the rewards get noisier.
70        The 70-bit multiplexer, over three seeds.
135       The 135-bit multiplexer, with one seed.
"""

import statistics
import sys
import time
from typing import Any

import numpy as np

from parsimon import solve
from parsimon.xcs.single_step.problems import named_problem

SEEDS = range(5)

# Bits, population size, P#, and trials: enough to fill the population, and for both to master 20.
SPEED_RUNS = ((20, 2000, 0.5, 50_000), (37, 5000, 0.65, 40_000))


def speed() -> None:
    print("bits       N  trials   parsimon     xcsf  ratio  accuracy at the end")
    for bits, size, wildcard_rate, trials in SPEED_RUNS:
        settings = {"population_size": size, "wildcard_rate": wildcard_rate, "mutation_rate": 0.04}
        runs = [
            solve(f"multiplexer:{bits}", trials=trials, stop_when_solved=False, seed=s, **settings)
            for s in SEEDS
        ]
        ours = trials / statistics.median(run.seconds for run in runs)
        accuracy = statistics.median(run.curve[-1].accuracy for run in runs)
        theirs, their_accuracy = run_xcsf(bits, size, wildcard_rate, trials)
        print(
            f"{bits:4} {size:7,} {trials:7,} {ours:10,.0f} {theirs:8,.0f} {ours / theirs:6.0f}"
            f"  {accuracy:.1%} and {their_accuracy:.1%}"
        )


def run_xcsf(bits: int, size: int, wildcard_rate: float, trials: int) -> tuple[float, float]:
    """Its trials a second and its accuracy, through `fit`, its fastest way in from Python."""
    import xcsf

    states, rewards = named_problem(f"multiplexer:{bits}").draw(np.random.default_rng(0), trials)
    inputs, answers = states.astype(float), np.ascontiguousarray(rewards[:, 1:])
    peer = xcsf.XCS(
        x_dim=bits,
        y_dim=1,
        n_actions=1,
        omp_num_threads=1,
        random_state=1,
        pop_init=False,
        pop_size=size,
        max_trials=trials,
        perf_trials=trials,
        beta=0.2,
        e0=0.01,
        theta_sub=20,
        ea={"select_type": "tournament", "select_size": 0.4, "theta_ea": 25, "subsumption": True},
        condition={"type": "ternary", "args": {"bits": 1, "p_dontcare": wildcard_rate}},
        prediction={"type": "constant"},
    )
    began = time.perf_counter()
    peer.fit(inputs, answers, shuffle=True, verbose=False)
    rate = trials / (time.perf_counter() - began)
    return rate, float(np.mean((peer.predict(inputs[:1000]) > 0.5) == answers[:1000]))


def trials_needed(problem: str, **options: Any) -> str:
    """The median and range of `solved_at`, and the median time."""
    runs = [solve(problem, seed=seed, **options) for seed in SEEDS]
    ordered = sorted(runs, key=lambda run: run.solved_at or np.inf)
    least, median, most = (
        f"{run.solved_at:,}" if run.solved_at else "unsolved"
        for run in (ordered[0], ordered[len(runs) // 2], ordered[-1])
    )
    accuracy = statistics.mean(run.curve[-1].accuracy for run in runs)
    seconds = statistics.median(run.seconds for run in runs)
    return f"{median:>9} ({least} to {most}), {accuracy:.1%} right, {seconds:.2f} s"


def learning() -> None:
    for bits in (11, 20, 37):
        print(f"{bits} bits: {trials_needed(f'multiplexer:{bits}')}")


def noise() -> None:
    for deviation in (0.0, 0.1, 0.2, 0.3):
        for selection in ("tournament", "roulette"):
            needed = trials_needed(
                "multiplexer:20", trials=150_000, noise=deviation, selection=selection
            )
            print(f"20 bits, noise {deviation}, {selection:10} {needed}")


def large(bits: int, seeds: int) -> None:
    for seed in range(seeds):
        run = solve(f"multiplexer:{bits}", seed=seed)
        print(f"{bits} bits, seed {seed}: solved at {run.solved_at} trials, in {run.seconds:.0f} s")


PARTS = {
    "speed": speed,
    "learning": learning,
    "noise": noise,
    "70": lambda: large(70, 3),
    "135": lambda: large(135, 1),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        if name not in PARTS:
            raise SystemExit(__doc__)
        PARTS[name]()
