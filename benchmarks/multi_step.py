"""Multi-step XCS with its default settings, over five seeds. Name the parts to run.

mazes      Explore episodes to within 5% of the optimum, and whether the policy stays there.
selection  The same under both selection schemes, with our settings and with the published ones.
speed      Steps a second on Maze4 beside xcsf, on one core. Needs the package xcsf.
gym        CartPole-v1 within 60 s, and the slippery FrozenLake-v1.
"""

import sys
import time
from statistics import median
from typing import Any

import numpy as np

from benchmarks.environment import data_folder
from benchmarks.running import print_header, print_row
from parsimon import XCSAgent, solve
from parsimon.xcs.multi_step.maze import read_maze

SEEDS = range(5)
PUBLISHED_EPISODES = {
    "woods1": 200,
    "woods2": 300,
    "maze4": 200,
    "maze5": 700,
    "maze6": 900,
    "woods14": 4600,
}
PUBLISHED_SETTINGS = {
    "wildcard_rate": 0.3,
    "mutation_rate": 0.04,
    "ga_interval": 25,
    "fitness_power": 1,
    "teleport_interval": 0,
    "error_threshold": 0.005,
    "ga_subsumption": False,
}


def path_of(name: str) -> str:
    return str(data_folder() / "mazes" / f"{name}.txt")


def runs(name: str, **options: Any) -> list[Any]:
    return [solve(f"maze:{path_of(name)}", seed=seed, **options) for seed in SEEDS]


def solved_at(solutions: list[Any]) -> str:
    middle = median(each.solved_at or np.inf for each in solutions)
    return f"{middle:,}" if middle < np.inf else "unsolved"


def mazes() -> None:
    print_header("Maze", "Optimum", "Published", "Solved at", "Seconds", "Steps at the end")
    for name, published in PUBLISHED_EPISODES.items():
        began = time.perf_counter()
        runs(name)
        seconds = (time.perf_counter() - began) / len(SEEDS)
        long = runs(name, episodes=max(2 * published, 5000), stop_when_solved=False)
        steps = median(each.mean_steps for each in long)
        figures = f"{published:,}", solved_at(long), f"{seconds:.2f}", f"{steps:.2f}"
        print_row(name, f"{long[0].optimum:.2f}", *figures)


def selection() -> None:
    """The first check within 5% of the optimum, and the share of the later checks that are."""
    print_header("Maze", "Settings", "Tournament", "Then", "Roulette", "Then")
    for name, size in (("woods1", 800), ("maze4", 2000), ("maze5", 4000), ("maze6", 4000)):
        published = PUBLISHED_SETTINGS | {"population_size": size}
        for label, settings in (("default", {}), ("published", published)):
            cells = []
            for scheme in ("tournament", "roulette"):
                done = runs(
                    name, selection=scheme, episodes=1500, stop_when_solved=False, **settings
                )
                first, then = (median(each) for each in zip(*map(arrival, done), strict=True))
                cells += [f"{first:,}" if first < np.inf else "never", f"{then:.0%}"]
            print_row(name, label, *cells)


def arrival(solution: Any) -> tuple[float, float]:
    near = np.array([each.mean_steps for each in solution.curve]) <= 1.05 * solution.optimum
    first = int(near.argmax())
    return solution.curve[first].episodes if near.any() else np.inf, near[first:].mean()


def speed() -> None:
    print_header("Settings", "N", "parsimon", "xcsf", "Ratio")
    size, steps = 2000, 60_000
    theirs = xcsf_rate(size, steps)
    for label, settings in (("published", PUBLISHED_SETTINGS), ("default", {})):
        done = runs("maze4", trials=steps, stop_when_solved=False, population_size=size, **settings)
        ours = median(each.trials / each.seconds for each in done)
        print_row(label, f"{size:,}", f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.0f}")


def xcsf_rate(size: int, steps: int) -> float:
    """With the published settings. Only the time inside xcsf's own calls is counted."""
    import xcsf

    maze, random = read_maze(path_of("maze4")), np.random.default_rng(0)
    sensors = maze.sensors.astype(float)
    peer = xcsf.XCS(
        x_dim=sensors.shape[1],
        y_dim=1,
        n_actions=8,
        omp_num_threads=1,
        random_state=1,
        pop_init=False,
        pop_size=size,
        beta=0.2,
        e0=0.005,
        gamma=0.7,
        p_explore=1.0,
        ea={"select_type": "tournament", "select_size": 0.4, "theta_ea": 25},
        action={"type": "integer"},
        condition={"type": "ternary", "args": {"bits": 1, "p_dontcare": 0.3}},
        prediction={"type": "constant"},
    )
    done, episode, seconds = 0, 0, 0.0
    while done < steps:
        cell, explores, episode = random.integers(len(sensors)), episode % 2 == 0, episode + 1
        peer.init_trial()
        for _ in range(1500 if explores else len(sensors)):
            state, began = sensors[cell], time.perf_counter()
            peer.init_step()
            cell = int(maze.moves[cell, peer.decision(state, explores)])
            peer.update(float(cell < 0), cell < 0)
            peer.end_step()
            seconds, done = seconds + time.perf_counter() - began, done + 1
            if cell < 0:
                break
        peer.end_trial()
    return done / seconds


def gym() -> None:
    import gymnasium

    print_header("Environment", "Seconds", "Mean return", "Of each seed", "Rules", "Their return")
    for name, episodes in (("CartPole-v1", 100), ("FrozenLake-v1", 1000)):
        rows = []
        for seed in SEEDS:
            env, began = gymnasium.make(name), time.perf_counter()
            agent = XCSAgent(random_state=seed).learn(env)
            seconds, policy = time.perf_counter() - began, agent.policy(env, episodes=episodes)
            rows.append(
                (seconds, agent.evaluate(env, episodes), len(policy.rules), policy.mean_return)
            )
        seconds, earned, rules, listed = (f"{median(each):.3g}" for each in zip(*rows, strict=True))
        print_row(name, seconds, earned, ", ".join(f"{row[1]:.3g}" for row in rows), rules, listed)


PARTS = {"mazes": mazes, "selection": selection, "speed": speed, "gym": gym}

if __name__ == "__main__":
    solve(f"maze:{path_of('woods1')}", episodes=1)  # compile first
    for part in sys.argv[1:] or PARTS:
        if part not in PARTS:
            raise SystemExit(__doc__)
        PARTS[part]()
