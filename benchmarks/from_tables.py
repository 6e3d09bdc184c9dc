"""The whole way from a table's file to its keys or testors. Name the parts to run.

keys     Beside HPIValid, on one core in a running process. Needs the package desbordante.
tables   Every table of the data folder, beside an earlier version in a process of its own.
gaps     Ten times the rows, with 5% of the cells missing.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.environment import ROOT, data_folder
from benchmarks.running import check, parsimon, print_header, print_row, run, shown
from benchmarks.startup import RELEASE, source_of
from parsimon import minimal_keys, read_table
from parsimon.data.table import NumericColumn

REPEATS, CAP = 5, 10
KEY_TABLES = (
    "tables/adult.csv",
    "tables/letter.arff",
    "classification/pendigits.arff",
    "classification/sick.arff",
    "classification/colic.arff",
)
TALL_VALUES = (2, 3, 5, 10, 30, 100, 300, 1000, 3000, 10000, 50, 7, 20, 200, 2000, 4)
SLOW_BEFORE = (
    ("tables/letter.arff", {"strict": True}),
    ("tables/adult.csv", {}),
    ("tables/splice.csv", {"max_size": 4}),
    ("sklearn:digits", {"max_size": 4}),
)
COUNT = """
import json, sys, time, parsimon
source, options, times = sys.argv[1], json.loads(sys.argv[2]), []
table = parsimon.read_table(source, numeric=sys.argv[3:])
while len(times) < 7 and sum(times[1:]) < 1:
    began = time.perf_counter()
    found = parsimon.typical_testors(table, n_jobs=1, time_limit=10, **options).summary()
    times.append(time.perf_counter() - began)
print(json.dumps([found.count if found.complete else None, min(times)]))
"""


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
    frames = {Path(name).stem: as_codes(name) for name in KEY_TABLES} | {
        "tall": tall_frame(300_000)
    }
    path, ratios = folder / "codes.csv", []
    for name, frame in frames.items():
        (frame := frame.drop_duplicates()).to_csv(path, index=False)
        (theirs, expected), (ours, found) = best_of(
            lambda: by_hpivalid(path),
            lambda: list(minimal_keys(path, n_jobs=1)),
            repeats=3 if name == "tall" else 3 * REPEATS,
        )
        check(name, set(found), {tuple(f"c{at}" for at in sorted(e.indices)) for e in expected})
        ratios.append(theirs / ours)
        shape = "{:,} × {}".format(*frame.shape)
        print_row(
            name, shape, f"{len(found):,}", f"{theirs:.3g}", f"{ours:.3g}", f"{ratios[-1]:.1f}"
        )
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f}")
    (one, _), (two, _) = best_of(*(lambda n=n: list(minimal_keys(path, n_jobs=n)) for n in (1, 2)))
    print(f"The tall table: {one:.2f} s on one core, {two:.2f} s on two ({one / two:.2f} times)")


def tables(folder: Path) -> None:
    """From a table in memory. Those with more than 30 columns are searched up to size 3.

    Both versions are told which columns are numbers, since the first misread some ARFF files.
    """
    sources = source_of(RELEASE, folder), ROOT / "src"
    print_header("Table", "Options", "Testors", "Before", "Now", "Share")
    others = [
        (str(path), {"max_size": 3} if len(read_table(path).features) > 30 else {})
        for pattern in ("tables/*.csv", "tables/*.arff", "classification/*.arff")
        for path in sorted(data_folder().glob(pattern))
        if "costs" not in path.name
    ]
    for name, options in (*SLOW_BEFORE, *others):
        source = name if name.startswith("sklearn:") else data_folder() / name
        numeric = [e.name for e in read_table(source).features if isinstance(e, NumericColumn)]
        command = sys.executable, "-c", COUNT, source, json.dumps(options), *numeric
        runs = [run(*command, environment=os.environ | {"PYTHONPATH": str(e)}) for e in sources]
        (expected, before), (found, now) = (each.json for each in runs if each)
        check(name, found, found if expected is None else expected)
        times = (
            shown(None if expected is None else before, CAP),
            f"{now:.3g}",
            f"{now / before:.3f}",
        )
        print_row(Path(name).stem, options or "", f"{found:,}", *times)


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


PARTS = {"gaps": gaps, "keys": keys, "tables": tables}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        if part not in PARTS:
            raise SystemExit(__doc__)
        with tempfile.TemporaryDirectory() as temporary:
            PARTS[part](Path(temporary))
