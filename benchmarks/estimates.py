"""How sharp `--estimate` is, and how often its intervals hold the truth.

`python -m benchmarks.estimates [sharpness] [coverage] [SEEDS]`. All is on one core, and after the
basic matrix.
"""

import json
import math
import sys
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import parsimon
from benchmarks.environment import data_folder
from benchmarks.running import print_header, print_row
from parsimon.io.families import read_family
from parsimon.testors.result import MinimalSets
from parsimon.testors.summary import Summary

Case = tuple[str, MinimalSets, Summary | None]


def of_file(name: str, **options: int) -> MinimalSets:
    family = read_family(data_folder() / f"matrices/{name}.dat")
    return parsimon.minimal_hitting_sets(family, n_jobs=1, **options)


def of_table(name: str, columns: int | None = None) -> MinimalSets:
    table = parsimon.read_table(data_folder() / f"classification/{name}.arff")
    return parsimon.typical_testors(replace(table, features=table.features[:columns]), n_jobs=1)


def of_random(rows: int, densities: np.ndarray, **options: int) -> MinimalSets:
    cells = np.random.default_rng(0).random((rows, len(densities))) < densities
    family = [np.flatnonzero(row).tolist() for row in cells if row.any()]
    return parsimon.minimal_hitting_sets(family, n_jobs=1, **options)


def digits() -> Case:
    known = json.loads((data_folder() / "tables/digits-testors.json").read_text())
    by_size = {int(size): count for size, count in known["by_size"].items()}
    found = parsimon.typical_testors(parsimon.read_table("sklearn:digits"), n_jobs=1)
    return "digits", found, Summary(known["count"], True, 0, by_size, weights=known["weights"])


def cycle(n: int) -> Case:
    """A cycle has n / k * C(k, n - 2k) minimal vertex covers that leave out k vertices."""
    by_size = {n - k: n * math.comb(k, n - 2 * k) // k for k in range(1, n // 2 + 1)}
    count = sum(by_size.values())
    weight = sum(size * sets for size, sets in by_size.items()) / (n * count)
    truth = Summary(count, True, 0, by_size, weights=dict.fromkeys(range(n), weight))
    edges = [(j, (j + 1) % n) for j in range(n)]
    return f"cycle of {n}", parsimon.minimal_hitting_sets(edges, n_jobs=1), truth


def searched(name: str, found: MinimalSets) -> Case:
    return name, found, found.summary()


def sharpness(seeds: int) -> None:
    """Errors are from the truth. Each figure is the worst of the seeds."""
    print_header(
        "Matrix", "Seconds", "Count", "Error", "Half-width", "Worst weight's", "Half-width"
    )
    for seconds, (name, found, truth) in [
        (5, digits()),
        (1, searched("promoters", of_file("promoters"))),
        (1, searched("sonar", of_table("sonar"))),
        (1, searched("random-100x100-p50", of_file("random-100x100-p50"))),
        (3, ("random 200 x 1,000", of_random(200, np.full(1000, 0.5)), None)),
        (30, ("arrhythmia", of_table("arrhythmia"), None)),
    ]:
        found.estimate(time_limit=None if name in ("digits", "arrhythmia") else 1)  # the matrix
        figures = []
        for seed in range(1 if seconds > 5 else seeds):
            started = time.perf_counter()
            said = found.estimate(time_limit=seconds, random_state=seed)
            taken, known = time.perf_counter() - started, truth or said
            errors = [abs(said.weights[each] - known.weights[each]) for each in said.weights]
            width = np.ptp([*said.weight_intervals.values()], axis=1).max()
            spread = (said.high - said.low) / said.count
            figures.append([taken, abs(said.count / known.count - 1), spread, max(errors), width])
        taken, error, spread, worst, width = np.max(figures, axis=0)
        print_row(
            name,
            f"{taken:.1f}",
            f"{said.count:.3g}",
            f"{error:.2%}" if truth else "",
            f"{spread / 2:.2%}",
            f"{100 * worst:.2f}" if truth else "",
            f"{50 * width:.2f}",
        )


def known_cases() -> Iterator[Case]:
    for name in (
        *("promoters", "random-50x50-p20", "random-50x75-p50", "dense-1000"),
        *("win-1600", "win-6400", "dual-matching-32", "self-dual-fano-30"),
    ):
        yield searched(name, of_file(name))
    yield searched("promoters, up to 5", of_file("promoters", max_size=5))
    yield searched("random 45 x 36, margin 2", of_random(45, np.full(36, 0.5), margin=2))
    yield searched("densities 0.02 to 0.8", of_random(100, np.geomspace(0.02, 0.8, 70)))
    yield searched("4 dense, 56 sparse", of_random(50, np.repeat([0.85, 0.12], [4, 56])))
    for name, columns in ("sonar", None), ("arrhythmia", 60):
        yield searched(
            f"{name}{f', {columns} columns' if columns else ''}", of_table(name, columns)
        )
    yield from (digits(), cycle(60), cycle(200))


def coverage(seeds: int) -> None:
    """Short estimates are the hard case for an interval, and keep small searches from ending."""
    print_header("Matrix", "Sets", "Mean / truth", "Uneven", "Count", "Sizes", "Weights")
    pooled: list[list[bool]] = [[], [], []]
    for name, found, truth in known_cases():
        found.sample(1)  # builds the matrix
        seconds = 1 if name == "digits" else 0.1
        runs = [found.estimate(time_limit=seconds, random_state=seed) for seed in range(seeds)]
        if runs[0].exact:
            continue
        held = [
            [said.low <= truth.count <= (said.high or math.inf) for said in runs],
            [
                low <= truth.by_size[size] <= high
                for said in runs
                for size, (low, high) in said.size_intervals.items()
            ],
            [
                low <= truth.weights[each] <= high
                for said in runs
                for each, (low, high) in said.weight_intervals.items()
                if 0 < truth.weights[each] < 1
            ],
        ]
        mean = sum(said.count for said in runs) / (seeds * truth.count)
        uneven, shares = sum(said.uneven for said in runs), [np.mean(each) for each in held]
        print_row(name, f"{truth.count:.3g}", f"{mean:.3f}", uneven, *map("{:.1%}".format, shares))
        for each, share in zip(pooled, shares, strict=True):
            each.append(share)
    print_row("Mean", "", "", "", *(f"{np.mean(each):.1%}" for each in pooled))


if __name__ == "__main__":
    numbers = [int(word) for word in sys.argv[1:] if word.isdigit()]
    chosen = [each for each in (sharpness, coverage) if each.__name__ in sys.argv]
    for each in chosen or (sharpness, coverage):
        each(numbers[0] if numbers else 3 if each is sharpness else 40)
