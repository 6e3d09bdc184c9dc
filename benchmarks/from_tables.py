"""The whole way from a table's file to its keys or testors. Name the parts to run.

keys     Beside HPIValid, on one core in a running process. Needs the package desbordante.
depend   Functional dependencies, beside HyFD from the same package.
share    Approximate keys.
digits   The basic matrix of sklearn:digits, and its smallest set.
gaps     Ten times the rows, with 5% of the cells missing.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.environment import data_folder
from benchmarks.running import check, parsimon, print_header, print_row
from parsimon import (
    minimal_dependencies,
    minimal_keys,
    read_table,
    select_features,
    typical_testors,
)

REPEATS = 5
KEY_TABLES = (
    "tables/adult.csv",
    "tables/letter.arff",
    "classification/pendigits.arff",
    "classification/sick.arff",
    "classification/colic.arff",
)
TALL_VALUES = (2, 3, 5, 10, 30, 100, 300, 1000, 3000, 10000, 50, 7, 20, 200, 2000, 4)
DEPENDENCY_TABLES = (*KEY_TABLES[:2], "classification/vehicle.arff", "tables/zoo.csv")


def best_of(*works: Callable[[], Any], repeats: int = REPEATS) -> list[tuple[float, Any]]:
    """The least time of each, and its result. They take turns."""
    runs: list[list[tuple[float, Any]]] = [[] for _ in works]
    for _ in range(repeats):
        for work, own in zip(works, runs, strict=True):
            began = time.perf_counter()
            result = work()
            own.append((time.perf_counter() - began, result))
    return [min(own, key=lambda each: each[0]) for own in runs]


def as_codes(name: str) -> pd.DataFrame:
    columns = read_table(data_folder() / name).columns
    return pd.DataFrame(
        {f"c{at}": each.as_categories().codes + 1 for at, each in enumerate(columns)}
    )


def tall_frame(rows: int) -> pd.DataFrame:
    cells = np.random.default_rng(0).integers(0, TALL_VALUES, (rows, len(TALL_VALUES)))
    return pd.DataFrame(cells).add_prefix("c")


def by_hpivalid(path: Path) -> Any:
    import desbordante

    peer = desbordante.ucc.algorithms.HPIValid()
    peer.load_data(table=(str(path), ",", True))
    peer.execute()
    return peer.get_uccs()


def keys(folder: Path) -> None:
    print_header("Table", "Shape", "Keys", "HPIValid", "parsimon", "Ratio")
    text = pd.read_csv(data_folder() / KEY_TABLES[0], dtype=str, keep_default_na=False)
    frames = {"adult, as text": text.set_axis(as_codes(KEY_TABLES[0]).columns, axis=1)}
    frames |= {Path(name).stem: as_codes(name) for name in KEY_TABLES}
    frames["tall"] = tall_frame(300_000)
    path, ratios = folder / "codes.csv", []
    for name, frame in frames.items():
        (frame := frame.drop_duplicates()).to_csv(path, index=False)
        (theirs, expected), (ours, found) = best_of(
            lambda: by_hpivalid(path),
            lambda: list(minimal_keys(path, n_jobs=1)),
            repeats=2 if name == "tall" else 3 * REPEATS,
        )
        check(name, set(found), {tuple(f"c{at}" for at in sorted(e.indices)) for e in expected})
        ratios.append(theirs / ours)
        shape = "{:,} × {}".format(*frame.shape)
        print_row(
            name, shape, f"{len(found):,}", f"{theirs:.3g}", f"{ours:.3g}", f"{ratios[-1]:.1f}"
        )
    print(f"\nGeometric mean of the files of codes: {statistics.geometric_mean(ratios[1:]):.1f}")
    (one, _), (two, _) = best_of(*(lambda n=n: list(minimal_keys(path, n_jobs=n)) for n in (1, 2)))
    print(f"The tall table: {one:.2f} s on one core, {two:.2f} s on two ({one / two:.2f} times)")


def by_hyfd(path: Path) -> Any:
    import desbordante

    peer = desbordante.fd.algorithms.HyFD()
    peer.load_data(table=(str(path), ",", True))
    peer.execute()
    return peer.get_fds()


def depend(folder: Path) -> None:
    print_header("Table", "Shape", "Dependencies", "HyFD", "parsimon", "Ratio")
    path = folder / "codes.csv"
    for name in DEPENDENCY_TABLES:
        (frame := as_codes(name)).to_csv(path, index=False)
        (theirs, expected), (ours, found) = best_of(
            lambda: by_hyfd(path), lambda: list(minimal_dependencies(path, n_jobs=1)), repeats=2
        )
        named = {(tuple(f"c{at}" for at in e.lhs_indices), f"c{e.rhs_index}") for e in expected}
        check(name, set(found), named)
        shape, times = "{:,} × {}".format(*frame.shape), map("{:.3g}".format, (theirs, ours))
        print_row(Path(name).stem, shape, f"{len(found):,}", *times, f"{theirs / ours:.1f}")


def share(_folder: Path) -> None:
    print_header("Table", "Share", "Keys", "Seconds")
    for name, separate in product(KEY_TABLES[:2], (0.99, 0.99999)):
        found = minimal_keys(data_folder() / name, separate=separate, n_jobs=1)
        [(seconds, count)] = best_of(found.count, repeats=1)
        print_row(Path(name).stem, separate, count, f"{seconds:.2g}")


def digits(_folder: Path) -> None:
    table = read_table("sklearn:digits")
    [(seconds, matrix)] = best_of(lambda: typical_testors(table, n_jobs=1).basic_matrix, repeats=2)
    print(f"The basic matrix: {len(matrix.rows):,} rows in {seconds:.2f} s")
    [(seconds, found)] = best_of(lambda: select_features(table, n_jobs=1, time_limit=40), repeats=1)
    print(f"The smallest set: {found.best[0].cost:.0f}, proven {found.optimal}, in {seconds:.1f} s")


def write_with_gaps(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    cells = random.integers(0, 4, (rows, 20), np.int8)
    frame = pd.DataFrame(np.array(list("pqrs"), object)[cells]).add_prefix("c")
    labels = random.integers(0, 2, (4,) * 5)[tuple(cells[:, 2::4].T)]
    frame.mask(random.random(frame.shape) < 0.05).assign(label=labels).to_csv(path, index=False)


def gaps(folder: Path) -> None:
    print_header("Rows", "Testors", "Seconds", "Peak memory, MB")
    for rows in (100_000, 1_000_000):
        with ProcessPoolExecutor(1) as other:  # a child starts with its parent's peak memory
            other.submit(write_with_gaps, folder / "gaps.csv", rows).result()
        done = min(parsimon("testors", folder / "gaps.csv", "--count") for _ in range(2))
        print_row(f"{rows:,}", done.json["count"], f"{done.seconds:.1f}", f"{done.megabytes:.0f}")


PARTS = {"gaps": gaps, "keys": keys, "depend": depend, "share": share, "digits": digits}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        if part not in PARTS:
            raise SystemExit(__doc__)
        with tempfile.TemporaryDirectory() as temporary:
            PARTS[part](Path(temporary))
